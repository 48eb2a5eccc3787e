import { isIPv6 } from "node:net";
import { nullIfNever } from "./duration.ts";
import { databaseUrl, type Environment, redisUrl } from "./environment.ts";
import { kindOf, type Kinds } from "./kind.ts";
import { toProject } from "./project.ts";
import type { Settings } from "./schema.ts";
import { valueAt } from "./tree.ts";

/** The configuration after validation: defaults filled in, paths absolute, durations in milliseconds. */
export type Config = ReturnType<typeof toConfig> & {
  /** Every value that must stay out of logs and out of anything that is posted. */
  secrets: string[];
  /** The same wherever the settings are the same. */
  digest: string;
  /** By digest, what this process had in force before, for the runs that began then. */
  earlier?: ReadonlyMap<string, RunSettings>;
  /** No file sets this. `forgehand eval` does, for the services that it starts. */
  replay?: Replay;
  /** For the services that `eval` and `doctor` start beside a Forgehand: its data folder, which holds their own. */
  outerDataDir?: string;
};

/** What a run keeps to its end. */
export type RunSettings = Pick<ReturnType<typeof toConfig>, "agents" | "projects" | "caFile">;

/** Has runs work on a past commit, with what came after it out of their reach. */
type Replay = {
  /** Runs start here, in place of the base branch's tip. It is in the repository's cache already. */
  base: string | null;
  /** Takes from a list of hosts those that lead to the forge. */
  withoutForge(entries: string[]): string[];
};
export type ServerConfig = Config["server"];

type Operator = {
  name: string;
  /** By forge name, a login without its `@`, to be compared without regard to case. By chat name, a user id. */
  accounts: ReadonlyMap<string, string>;
};

/** Puts together settings whose references have been checked. `written` is the data that they were parsed from. */
export function toConfig(file: string, settings: Settings, written: unknown, kinds: Kinds, environment: Environment) {
  function toUserId(place: string, id: string): string {
    const chat = settings.chats.get(place);
    return `${(chat && kindOf(kinds.chats, chat).userId.prefix) ?? ""}${id}`;
  }
  const { lease, logRetention, defaults: _, ...rest } = settings;
  const instructed = [settings.defaults, ...settings.projects.values()].flatMap((each) => each.instructionsFile ?? []);
  return {
    ...rest,
    file,
    leaseMs: lease,
    logRetentionMs: nullIfNever(logRetention),
    caFile: settings.caFile?.path ?? null,
    /** The text of each `instructionsFile`, by its path. */
    instructionsFiles: new Map(instructed.map(({ path, text }) => [path, text])),
    server: { ...settings.server, publicUrl: settings.server.publicUrl ?? defaultPublicUrl(settings.server) },
    forges: mapEntries(settings.forges, withName),
    chats: mapEntries(settings.chats, withName),
    operators: mapEntries(settings.operators, (name, accounts) => ({ name, accounts: mapEntries(accounts, toUserId) })),
    agents: mapEntries(settings.agents, withName),
    vms: mapEntries(settings.vms, withName),
    projects: mapEntries(settings.projects, (name, own) =>
      toProject(name, own, valueAt(written, ["projects", name]), settings),
    ),
    databaseUrl: databaseUrl(environment),
    redisUrl: redisUrl(environment),
  };
}

export function defaultPublicUrl({ host, port }: { host: string; port: number }): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function withName<T>(name: string, entry: T) {
  return { name, ...entry };
}

function mapEntries<From, To>(all: Map<string, From>, to: (name: string, entry: From) => To): ReadonlyMap<string, To> {
  return new Map([...all].map(([name, entry]) => [name, to(name, entry)]));
}

/** `place` is the name of a forge or a chat. */
export function operatorByLogin(config: Pick<Config, "operators">, place: string, login: string): Operator | null {
  const wanted = login.toLowerCase();
  return [...config.operators.values()].find(({ accounts }) => accounts.get(place)?.toLowerCase() === wanted) ?? null;
}
