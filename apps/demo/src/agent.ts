import { AGENT_CLI_NAMES, agentKind } from "@forgehand/agents/registry";
import { assetPath } from "@forgehand/system/assets";
import { Fault } from "@forgehand/shared/fault";
import { findOnPath, runProgram } from "@forgehand/system";

const PROBE_TIMEOUT_MS = 10_000;

export type DemoAgent = {
  /** Its entry under `agents` in the configuration. */
  settings: object;
  /** What that entry takes from the environment. */
  env: NodeJS.ProcessEnv;
  sandbox: boolean;
  description: string;
  /** The longest that one step of the story may take. */
  patienceMs: number;
};

export async function chooseAgent(kind: string | undefined, env: NodeJS.ProcessEnv): Promise<DemoAgent> {
  if (kind) return realAgent(kind, env);
  return {
    settings: { kind: "command", command: [process.execPath, assetPath("assets/demo/agent.mjs")] },
    env: {},
    sandbox: false,
    description: `The agent is a script that knows one bug, and runs without a sandbox. For a real one: --agent ${AGENT_CLI_NAMES.join(" or ")}`,
    patienceMs: 2 * 60_000,
  };
}

async function realAgent(kind: string, env: NodeJS.ProcessEnv): Promise<DemoAgent> {
  const { title, cli } = agentKind(kind);
  if (!cli) throw new Fault("bad_usage", `The demo has no program for --agent ${kind}.`);
  const { installCommand, logins, howToLogIn, endpoint } = cli;
  const program = findOnPath(cli.program, env);
  if (!program) {
    throw new Fault("bad_usage", `--agent ${kind} needs ${title}, and \`${cli.program}\` is not on PATH.`, {
      remedy: `Install it with \`${installCommand}\`, or leave --agent out.`,
    });
  }
  const login = logins.find((name) => env[name]);
  if (!login) {
    throw new Fault("bad_usage", `--agent ${kind} needs a key, since a run never uses your own ${title} login.`, {
      remedy: howToLogIn,
    });
  }
  const names = [login, endpoint].filter((name) => env[name]);
  const lack = await whyNoSandbox(env);
  const place = lack
    ? `without a sandbox, because ${lack}: it can read and change all that you can`
    : "in a bubblewrap sandbox";
  return {
    settings: {
      kind,
      command: [program],
      env: Object.fromEntries(names.map((name) => [name, `\${${name}}`])),
    },
    env: Object.fromEntries(names.map((name) => [name, env[name]])),
    sandbox: lack === null,
    description: `The agent is ${title}, paid for by your ${login}. It runs ${place}.`,
    patienceMs: 15 * 60_000,
  };
}

async function whyNoSandbox(env: NodeJS.ProcessEnv): Promise<string | null> {
  const trial = ["--unshare-all", "--share-net", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc"];
  return runProgram("bwrap", [...trial, "/bin/sh", "-c", ":"], { env, timeout: PROBE_TIMEOUT_MS }).then(
    () => null,
    () => "bubblewrap is missing or does not work here",
  );
}
