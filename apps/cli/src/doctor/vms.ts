import { AGENT_KINDS } from "@forgehand/agents/registry";
import { agentNamesOf, type Config, kindOf, skip, type Verdict, type VmConfig, warn } from "@forgehand/config";
import { judgeLimits, setupOf, type TrialMachine } from "@forgehand/runtimes";
import { RUNTIME_KINDS } from "@forgehand/runtimes/registry";
import { isFault } from "@forgehand/shared/fault";
import { judgeExposure, judgeLogin, judgeProgram, trialGateway } from "./agent.ts";
import { examine, failureOf, type Finding, within } from "./finding.ts";
import type { VmRecord } from "./postgres.ts";

const AGENT_DEADLINE_MS = 90_000;

/** Each agent that works on the VM, with the first project that uses it there. */
function agentsOn(config: Config, vm: VmConfig) {
  const projects = [...config.projects.values()].filter((project) => project.vm === vm.name);
  return [...config.agents.values()].flatMap((agent) => {
    const project = projects.find((each) => agentNamesOf(each).has(agent.name));
    return project ? [{ agent, project }] : [];
  });
}

export function isToolchainDue(vm: VmConfig, records: VmRecord[] | null): boolean {
  const row = records?.find(({ name }) => name === vm.name);
  return Boolean(setupOf(vm)?.toolchain.length) && (!row?.setUpFor || row.setupWanted !== null);
}

/** A VM and its agents. `records` are what Forgehand has stored about VMs, or null if that cannot be read. */
export async function checkVm(
  config: Config,
  vm: VmConfig,
  records: VmRecord[] | null,
  tryLogins: boolean,
): Promise<Finding[]> {
  const { doctor, pinsHostKey } = kindOf(RUNTIME_KINDS, vm);
  const topic = { check: doctor.check, subject: `vms.${vm.name}` };
  const agents = agentsOn(config, vm);
  if (agents.length === 0) return [{ ...topic, ...skip("No project uses it.") }];
  // The agents' keys must not go to whatever answers at its address.
  if (pinsHostKey && !records) return [{ ...topic, ...skip("Not tried, since its pinned host key cannot be read.") }];

  const row = records?.find(({ name }) => name === vm.name);
  const toolchainDue = isToolchainDue(vm, records);
  let reached: TrialMachine;
  try {
    reached = await within(doctor.connect(config, vm, row?.hostKey ?? null));
  } catch (error) {
    if (toolchainDue && isFault(error, "vm_unfit")) {
      const remedy = `Its toolchain runs at the next start, and may mend that. If not: ${error.remedy}`;
      return [{ ...topic, ...warn(error.message, remedy) }];
    }
    const untried = skip(`Not tried, since ${topic.subject} fails.`);
    const skipped = agents.map(({ agent }) => ({ check: "agent", subject: `agents.${agent.name}`, ...untried }));
    const failure = (await doctor.explain?.(vm, error, failureOf(error))) ?? failureOf(error);
    return [{ ...topic, ...failure }, ...skipped];
  }

  const tried = agents.map(async ({ agent, project }) => {
    const { cli } = kindOf(AGENT_KINDS, agent);
    const trial = { config, machine: reached.machine, project, agent, openGateway: trialGateway(config) };
    const check = (name: string, look: () => Promise<Verdict>) =>
      examine({ check: name, subject: `agents.${agent.name}` }, look, AGENT_DEADLINE_MS);
    const program = await check("agent", () => judgeProgram(trial, vm, toolchainDue));
    const exposure = judgeExposure(trial).map((verdict) => ({
      check: "key",
      subject: `agents.${agent.name}`,
      ...verdict,
    }));
    if (program.status !== "ok" || !cli || !tryLogins) return [program, ...exposure];
    return [program, ...exposure, await check("login", () => judgeLogin(trial, cli.howToLogIn))];
  });
  const limits = await examine({ ...topic, check: "limits" }, () => judgeLimits(reached.machine, vm));
  const findings = await Promise.all(tried);
  // What is left over is empty, or closes by itself.
  await reached.close().catch(() => {});
  return [{ ...topic, ...reached.verdict }, limits, ...findings.flat()];
}
