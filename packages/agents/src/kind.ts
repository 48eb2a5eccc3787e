import type { AgentKindSettings } from "@forgehand/config";
import type { Adapter } from "./adapter.ts";

/** What `init` and `doctor` need to know of a coding agent's published program. */
export type AgentCli = {
  /** The command that `installCommand` installs. It answers to `--version`. */
  program: string;
  installCommand: string;
  /** The variables that can hold a login, the usual one first. */
  logins: readonly [string, ...string[]];
  /** The variable for a login that a person has typed, if it is not the usual one. */
  loginFor?(secret: string): string | undefined;
  /** The variable that names another address for the provider. */
  endpoint: string;
  /** How `init` asks for a login. */
  question: { message: string; help: string };
  howToLogIn: string;
  /** Variables that `doctor` adds when it tries the login. */
  loginTrialEnv?: Record<string, string>;
};

/** A login that the gateway cannot swap for a stand-in, so that the run holds it. */
export type DirectLogin = {
  /** The variable that names it. */
  variable: string;
  /** What a run can read, as the object of a sentence. */
  exposes: string;
  /** Its provider's hosts, as `network.allow` takes them. */
  hosts: string[];
  /** The variable that names another address for that provider. */
  endpoint: string;
  /** A folder on the VM in which the agent keeps and renews it. */
  folder?: string;
};

/** Something that a VM must have besides the agent's program. `test` is a shell command that fails without it. */
export type Need = { test: string; message: string; remedy: string };

/** One kind of agent. Every command loads the descriptors, so they import their adapters lazily. */
export type AgentKind = AgentKindSettings & {
  /** Null where the program is the user's own. */
  cli: AgentCli | null;
  needs?: Need;
  /** Globs for the files in a repository that instruct or configure it. The path policy protects them in every project. */
  settingsPaths: string[];
  /** The file in which a repository keeps its guidance for this agent, if that is not AGENTS.md. */
  guidanceFile?: string;
  /** The direct login that these variables would have the agent use, if any. */
  directLogin?: (env: Record<string, string>) => DirectLogin | null;
  loadAdapter(): Promise<Adapter>;
};
