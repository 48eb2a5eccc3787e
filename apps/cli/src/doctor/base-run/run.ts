import { setTimeout as sleep } from "node:timers/promises";
import type { ProjectConfig } from "@forgehand/config";
import { readRefusedHosts, runStep, lastStall, toJson } from "@forgehand/db";
import { openForges } from "@forgehand/forges";
import type { Context } from "@forgehand/queue";
import { RunEnd, type VmEffect } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { waitUntil } from "@forgehand/system";
import { insertItem, insertRepository } from "../../eval/rig/rows.ts";
import { within } from "../finding.ts";
import type { Narrator } from "./narrator.ts";

const LOOK_EVERY_MS = 100;
/** What fetching and tearing down may add to the longest run. */
const SLACK_MS = 30 * 60_000;
/** Time for a run that is stopped to tear down. After it, the run is ended by force. */
const STOP_MS = 130_000;
const FORGE_AWAY_MS = 30_000;
const PIECES_AT_ONCE = 50;

const cannotGoOn = (why: string) => new Fault("check_failed", why, { remedy: "Mend that, and run doctor again." });

/** Asks for a run of the checks on the tip of the base branch, as the gate would, and sees it to its end. */
export async function runOnBase(context: Context, project: ProjectConfig, narrator: Narrator, signal?: AbortSignal) {
  const { db, queues } = context;
  const { forge: forgeName, repo, vm } = project;
  const forge = (await openForges(context))(forgeName);
  const facts = await within(forge.findRepositoryByName(repo));
  if (!facts) throw cannotGoOn(`The bot cannot see the repository ${repo}.`);
  const { remoteId, fullName } = facts;
  const repository = await insertRepository(db, project, { forgeUrl: forge.config.url, remoteId, fullName });
  const itemId = await insertItem(db, repository.id, 0);
  async function request(effect: VmEffect): Promise<void> {
    const { type } = effect;
    await db.effect.create({ data: { itemId, key: type, type, queue: "vm", groupName: vm, payload: toJson(effect) } });
    queues.wake("vm", vm, type);
  }

  const base = project.base ?? facts.defaultBranch;
  narrator.begin(`fetching ${base}`);
  await request({ type: "run.start", vm, spec: { number: 1, role: "checks", base, from: null } });
  try {
    return { base, end: await follow(context, project, itemId, narrator, signal) };
  } catch (error) {
    await request({ type: "run.stop", vm, run: 1 });
    const isOver = async () =>
      (await db.run.count({ where: { itemId, state: "running" } })) === 0 ||
      (await db.vm.count({ where: { outOfReach: true } })) > 0;
    await waitUntil(isOver, STOP_MS);
    throw error;
  }
}

async function follow(
  context: Context,
  project: ProjectConfig,
  itemId: string,
  narrator: Narrator,
  signal?: AbortSignal,
): Promise<RunEnd> {
  const { db } = context;
  const deadline = Date.now() + project.limits.runMs + SLACK_MS;
  let next = 0;
  while (Date.now() < deadline) {
    const run = await db.run.findFirst({ where: { itemId } });
    if (run) {
      const where = { runId: run.id, position: { gte: next } };
      const pieces = await db.runLog.findMany({ where, orderBy: { position: "asc" }, take: PIECES_AT_ONCE });
      for (const { text, position } of pieces) {
        narrator.read(text);
        next = position + 1;
      }
      if (pieces.length === PIECES_AT_ONCE) continue;
      narrator.refused(await readRefusedHosts(db, run.id));
      if (run.state === "ended") return RunEnd.parse(run.outcome);
      const { reason } = await lastStall(db, { itemId, name: runStep(run.number, run.state) });
      if (reason) throw cannotGoOn(`The run cannot go on: ${reason.split("The cause: ").at(-1)}`);
    }
    await requireNoHold(context, project);
    narrator.tick();
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
  throw cannotGoOn("The run has not ended long after its time limit.");
}

/** Throws where a running Forgehand would wait for something to be mended. */
async function requireNoHold({ db }: Context, { forge }: ProjectConfig): Promise<void> {
  const blocked = await db.vm.findFirst({ where: { blockReason: { not: null } } });
  if (blocked) throw cannotGoOn(`The VM ${blocked.name} cannot take runs: ${blocked.blockReason}`);
  const since = { lt: new Date(Date.now() - FORGE_AWAY_MS) };
  if (await db.backoff.count({ where: { server: `forge/${forge}`, since } })) {
    throw cannotGoOn(`The forge ${forge} has stopped answering, or is limiting requests.`);
  }
}
