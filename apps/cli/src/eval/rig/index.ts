// The real gate, vm service, executor and gateway, over a throwaway database and folders of their own on the VM.
// There is no publisher, so nothing can be written to the forge.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Config, kindOf, type ProjectConfig, type VmConfig } from "@forgehand/config";
import { openForge } from "@forgehand/forges";
import { FORGE_KINDS } from "@forgehand/forges/registry";
import { openCache, withBackoff } from "@forgehand/git";
import { createLogger } from "@forgehand/observability/log";
import { stopEmbeddedPostgres } from "@forgehand/postgres";
import { type Context, sharedBackoff } from "@forgehand/queue";
import { awaitsHostKey, listRuns, type Machine, openRun, openRuntimes, setupOf } from "@forgehand/runtimes";
import { RUNTIME_KINDS } from "@forgehand/runtimes/registry";
import { explain, Fault } from "@forgehand/shared/fault";
import { readRecords, type VmRecord } from "../../doctor/postgres.ts";
import { startServices } from "../../start.ts";
import type { History } from "../cases.ts";
import { digest } from "../contenders.ts";
import { withoutForge } from "../forge-hosts.ts";
import { insertVm } from "./rows.ts";

export type Rig = Pick<Context, "db" | "queues"> & {
  dataDir: string;
  history: History;
  signal: AbortSignal;
  /** Has the runs from now on use these settings, and start at this commit. */
  aim(project: ProjectConfig, base: string): void;
  /** Leaves nothing of earlier runs on the VM. A VM that cannot be reached is reported, and is no error. */
  tidy(more?: (machine: Machine) => Promise<void>): Promise<void>;
  close(): Promise<void>;
};

type Surroundings = { signal: AbortSignal; say: (line: string) => void };

export async function openRig(real: Config, project: ProjectConfig, folder: string, { signal, say }: Surroundings) {
  const forge = real.forges.get(project.forge);
  const configured = real.vms.get(project.vm);
  if (!forge || !configured) throw new Error(`The project ${project.name} has no forge or no VM.`);
  const record = await recordOf(real, configured);
  const apart = kindOf(RUNTIME_KINDS, configured).apart?.(
    configured,
    `eval-${digest(folder).slice(0, 8)}`,
    Boolean(record?.setUpFor),
  );
  const vm = { ...(apart ?? configured), reimage: [] };
  if ("sandbox" in vm && !vm.sandbox)
    say(`Warning: the VM ${vm.name} has no sandbox, so an agent that looks for the fix can find it.`);
  else if (project.network.kind === "open")
    say("The project's network is open. These runs reach only package sources.");

  const dataDir = join(folder, "rig");
  const { contentDomains } = kindOf(FORGE_KINDS, forge);
  const replay: NonNullable<Config["replay"]> = {
    base: null,
    withoutForge: (entries) => withoutForge(entries, forge.url, contentDomains),
  };
  const projects = new Map([[project.name, unattended(project)]]);
  const config: Config = {
    ...real,
    dataDir,
    outerDataDir: real.dataDir,
    replay,
    projects,
    vms: new Map([[vm.name, vm]]),
    chats: new Map(),
    operators: new Map(),
    server: { ...real.server, host: "127.0.0.1" },
    databaseUrl: null,
    redisUrl: null,
  };

  const runtimes = await openRuntimes(config);
  let trust = record && { hostKey: record.hostKey, generation: 0 };
  async function tidy(more?: (machine: Machine) => Promise<void>): Promise<void> {
    if (awaitsHostKey(vm, trust)) return;
    try {
      const machine = runtimes(vm).open(vm, trust);
      for (const id of await listRuns(machine)) await openRun(machine, id).discard();
      await more?.(machine);
    } catch (error) {
      say(`Warning: the eval's folders on ${vm.name} were left for the next eval to remove. ${explain(error)}`);
    }
  }
  async function removeAll(): Promise<void> {
    await tidy();
    await stopEmbeddedPostgres(dataDir);
    await rm(dataDir, { recursive: true, force: true });
  }

  // An eval that was killed outright has left its runs and its database.
  await removeAll();
  const log = createLogger({ secrets: real.secrets, env: { FORGEHAND_LOG_LEVEL: "warn", ...process.env } });
  const services = await startServices(config, ["gate", "vm", "executor"], log, 0);
  const { db, queues } = services;
  async function close(): Promise<void> {
    await services.stop();
    await removeAll();
  }

  try {
    if (record) await insertVm(db, vm.name, record.hostKey);
    const rig: Rig = {
      db,
      queues,
      dataDir,
      signal,
      history: await openHistory({ config, db, log }, project, folder),
      aim(settings, base) {
        projects.set(project.name, unattended(settings));
        replay.base = base;
      },
      async tidy(more) {
        trust = await db.vm.findUnique({ where: { name: vm.name } });
        await tidy(more);
      },
      close,
    };
    return rig;
  } catch (error) {
    await close();
    throw error;
  }
}

/** Nobody is there to wait for, and an open network would lead to the forge. */
function unattended(project: ProjectConfig): ProjectConfig {
  const network = project.network.kind === "open" ? { kind: "sealed" as const, allow: [] } : project.network;
  return { ...project, network, chat: null, limits: { ...project.limits, askMs: null, dailyUsd: null } };
}

/** What Forgehand knows of a VM that needs setting up: the host key that it trusts, and whether the toolchain is there. */
async function recordOf(real: Config, vm: VmConfig): Promise<VmRecord | null> {
  if (!setupOf(vm)) return null;
  const { database, vms } = await readRecords(real);
  await database?.release();
  if (vms) return vms.find(({ name }) => name === vm.name) ?? null;
  throw new Fault("database_unreachable", `The database cannot be read, and it has the host key of ${vm.name}.`, {
    remedy: "Run `forgehand doctor`.",
  });
}

async function openHistory(
  context: Pick<Context, "config" | "db" | "log">,
  project: ProjectConfig,
  folder: string,
): Promise<History> {
  const { forges, caFile } = context.config;
  const settings = forges.get(project.forge);
  const forge = settings && (await openForge(settings, caFile, sharedBackoff(context, "forge", project.forge)));
  const facts = await forge?.findRepositoryByName(project.repo);
  if (!settings || !forge || !facts) {
    throw new Fault("repository_unusable", `The bot cannot see the repository ${project.repo}.`, {
      remedy: "Check the project's repo, and give the bot's account access to it.",
    });
  }
  const repository = forge.repository(facts);
  return {
    repository,
    remote: async () => withBackoff(context, project.forge, await repository.git()),
    fullName: facts.fullName,
    base: project.base ?? facts.defaultBranch,
    cache: await openCache(folder, { forgeUrl: settings.url, remoteId: facts.remoteId }),
  };
}
