import { cut } from "@forgehand/shared/text";
import { type AgentTrial, findAgent, tryLogin } from "@forgehand/executor/diagnostics";
import { AGENT_KINDS } from "@forgehand/agents/registry";
import { type AgentConfig, type Config, fail, kindOf, ok, type Verdict, type VmConfig, warn } from "@forgehand/config";
import { createGateway, createProxy, grantInMemory } from "@forgehand/gateway";
import { createLogger } from "@forgehand/observability/log";
import { setupOf } from "@forgehand/runtimes";
import { isFault } from "@forgehand/shared/fault";

const MAX_QUOTED = 300;

/** A trial has no row in the database, so its gateway holds its grant in memory, and counts nothing. */
export function trialGateway(config: Config): AgentTrial["openGateway"] {
  return (token, grant) => {
    const log = createLogger({ secrets: config.secrets, env: { FORGEHAND_LOG_LEVEL: "error" } });
    const proxy = createProxy({ caFile: config.caFile });
    const gateway = createGateway({ config, log, grants: grantInMemory(token, grant), proxy });
    return { connect: async () => gateway.connect(), close: gateway.close };
  };
}

/** Nothing for an agent whose keys all stay with the gateway. */
export function judgeExposure({ agent, project }: AgentTrial): Verdict[] {
  const { directLogin, cli } = kindOf(AGENT_KINDS, agent);
  const login = directLogin?.({ ...project.env, ...agent.env });
  if (!login) return [];
  const hosts = login.hosts.length > 0 ? login.hosts.join(", ") : "its provider";
  return [
    warn(
      `${login.variable} is a login that the gateway cannot hold. The agent, and any script that its run starts, can read ` +
        `${login.exposes} and reach ${hosts}. Its spend is the agent's own word, and no limit on spend stops a run under way.`,
      `To keep the secret out of runs, use ${cli?.logins[0] ?? "an API key"} instead.`,
    ),
  ];
}

function howToInstall(agent: AgentConfig, vm: VmConfig): string {
  const where = setupOf(vm) ? ` on the VM, or from vms.${vm.name}.toolchain` : "";
  const { cli } = kindOf(AGENT_KINDS, agent);
  const how = cli ? ` with \`${cli.installCommand}\`` : "";
  return `Install it${how}${where}, or give its full path (--agent-command for init, agents.${agent.name}.command in the configuration).`;
}

/** `toolchainDue`: the VM's toolchain has yet to run, and may install what is missing. */
export async function judgeProgram(trial: AgentTrial, vm: VmConfig, toolchainDue: boolean): Promise<Verdict> {
  try {
    return ok(`On the VM ${vm.name}: ${cut(await findAgent(trial), MAX_QUOTED)}`);
  } catch (error) {
    if (!isFault(error, "git_missing", "agent_missing", "agent_broken", "vm_unfit")) throw error;
    const message = `On the VM ${vm.name}: ${cut(error.message, MAX_QUOTED)}`;
    if (toolchainDue) return warn(message, "Its toolchain runs at the next start. Run doctor again after that.");
    if (error.code === "git_missing") return fail(message, "Install git on the VM.");
    return fail(message, error.remedy ?? howToInstall(trial.agent, vm));
  }
}

export async function judgeLogin(trial: AgentTrial, howToLogIn: string): Promise<Verdict> {
  const outcome = await tryLogin(trial);
  const entry = `agents.${trial.agent.name}`;
  if (outcome.kind === "works") return ok(`The model answered, for ${outcome.usage.tokens} tokens.`);
  if (outcome.kind === "limited") {
    const until = outcome.until ? ` until ${outcome.until.toISOString()}` : "";
    return warn(
      `The login is known, but its quota is used up${until}.`,
      "Add credit, or wait: runs do so by themselves.",
    );
  }
  const said = cut(outcome.said, MAX_QUOTED);
  if (outcome.kind === "refused") {
    const remedy = `A run has only what ${entry}.env gives it, and never your own login. ${howToLogIn}`;
    return fail(`The login is refused: ${said}`, remedy);
  }
  return fail(
    `The model did not answer: ${said}`,
    `Check ${entry}.model and env, and that this machine can reach the provider.`,
  );
}
