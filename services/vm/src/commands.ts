import { VmCommand, VmReport } from "@forgehand/shared/domain";
import type { Context, WakeUp } from "@forgehand/queue";
import {
  addEvents,
  addRoomFact,
  agentScope,
  clearProblem,
  fingerprintOf,
  happened,
  toJson,
  type Tx,
  vmNamed,
} from "@forgehand/db";
import { blockVm, ensureVm, NO_REIMAGE, vmProblem } from "./blocks.ts";
import { applyPause, endPause } from "./pauses.ts";
import { requestSetup } from "./setup.ts";

const COMMANDS_PER_LOOK = 200;
const NAMES_OFFERED = 20;

/** Lifts the block and begins a new generation. The setup that follows at once trusts whichever host key it meets. */
async function declareReady({ config, log }: Context, tx: Tx, name: string): Promise<WakeUp[]> {
  await ensureVm(tx, name);
  const data = { ...NO_REIMAGE, blockReason: null, outOfReach: false, hostKey: null, generation: { increment: 1 } };
  const row = await tx.vm.update({ where: { name }, data });
  await clearProblem(tx, vmProblem(name));
  log.info({ vm: name }, "The VM was declared ready");
  const vm = config.vms.get(name);
  return (vm && (await requestSetup(tx, row, vm))) ?? [];
}

async function apply(
  context: Context,
  tx: Tx,
  command: VmCommand,
  by: string,
): Promise<{ report?: VmReport; wakeUps?: WakeUp[] }> {
  const { config } = context;
  switch (command.type) {
    case "pause":
    case "unpause":
      return { report: await applyPause(context, tx, command, by) };
    case "agent.resume":
      await endPause(context, tx, agentScope(command.agent));
      return {};
    case "vm.block":
    case "vm.ready": {
      const vm = vmNamed(config, command.vm);
      if (!vm)
        return { report: { state: "unknown", vm: command.vm, known: [...config.vms.keys()].slice(0, NAMES_OFFERED) } };
      if (command.type === "vm.ready")
        return { report: { state: "ready", vm, hostKey: null }, wakeUps: await declareReady(context, tx, vm) };
      await blockVm(context, tx, vm, { reason: command.reason, by });
      return { report: { state: "blocked", vm, reason: command.reason } };
    }
  }
}

export async function applyCommands(context: Context, tx: Tx): Promise<WakeUp[]> {
  const rows = await tx.vmCommand.findMany({
    where: { doneAt: null, appliedAt: null },
    orderBy: { id: "asc" },
    take: COMMANDS_PER_LOOK,
  });
  if (rows.length === 0) return [];
  const all: WakeUp[] = [...context.config.vms.keys()].map((group) => ({
    queue: "vm",
    group,
    reason: "after a command",
  }));
  for (const { id, payload, by } of rows) {
    const command = VmCommand.parse(payload);
    context.log.info({ command, by }, "A command was given");
    const { report, wakeUps = [] } = await apply(context, tx, command, by);
    await tx.vmCommand.updateMany({
      where: { id },
      data: { appliedAt: new Date(), report: report && toJson(report) },
    });
    all.push(...wakeUps);
  }
  return all;
}

/** Null while the VM is being set up. */
async function afterSetup(tx: Tx, vm: string): Promise<VmReport | null> {
  const { blockReason, setupWanted, hostKey } = await ensureVm(tx, vm);
  if (blockReason !== null) return { state: "blocked", vm, reason: blockReason };
  return setupWanted ? null : { state: "ready", vm, hostKey: hostKey && fingerprintOf(hostKey) };
}

/** Finishes the commands whose result is known, and tells the items that they were said on. */
export async function reportOnCommands({ config }: Context, tx: Tx): Promise<WakeUp[]> {
  const rows = await tx.vmCommand.findMany({
    where: { doneAt: null, appliedAt: { not: null } },
    orderBy: { id: "asc" },
    take: COMMANDS_PER_LOOK,
  });
  const wakeUps: WakeUp[] = [];
  for (const { id, itemId, report: stored } of rows) {
    const first = stored === null ? null : VmReport.parse(stored);
    const report = first?.state === "ready" ? await afterSetup(tx, first.vm) : first;
    if (first && !report) continue;
    await tx.vmCommand.updateMany({
      where: { id },
      data: { doneAt: new Date(), report: report ? toJson(report) : undefined },
    });
    if (report?.state === "ready") {
      // Every chat was told of the block.
      for (const chat of config.chats.keys()) {
        wakeUps.push(await addRoomFact(tx, chat, `command/${id}`, { type: "vm.reported", report }));
      }
    }
    if (!report || !itemId) continue;
    await addEvents(tx, itemId, [happened(`command/${id}`, { type: "vm.reported", report })]);
    wakeUps.push({ queue: "gate", group: itemId, reason: `a command's report: ${report.state}` });
  }
  return wakeUps;
}
