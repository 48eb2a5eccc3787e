// The real vm service, executor and gateway, over a throwaway database and folders of their own on each VM. So they
// share nothing with a Forgehand that is running, and with no gate or publisher nothing is written to the forge.
import { rm } from "node:fs/promises";
import { hostname } from "node:os";
import { type Config, kindOf, type VmConfig } from "@forgehand/config";
import { createLogger } from "@forgehand/observability/log";
import { stopEmbeddedPostgres } from "@forgehand/postgres";
import type { Context } from "@forgehand/queue";
import { awaitsHostKey, listRuns, openRun, openRuntimes, removeFolder, setupOf } from "@forgehand/runtimes";
import { RUNTIME_KINDS } from "@forgehand/runtimes/registry";
import { digest } from "../../eval/contenders.ts";
import { insertVm } from "../../eval/rig/rows.ts";
import { startServices } from "../../start.ts";
import { within } from "../finding.ts";
import type { VmRecord } from "../postgres.ts";
import { scratchDatabase } from "./database.ts";

const TIDY_DEADLINE_MS = 5 * 60_000;

/** Has `use` work with services for the projects of `real`, which all are on `vm`. It leaves nothing behind. */
export async function withServices<T>(
  real: Config,
  { vm: configured, record, dataDir }: { vm: VmConfig; record: VmRecord | undefined; dataDir: string },
  use: (context: Context) => Promise<T>,
): Promise<T> {
  const id = digest(hostname(), dataDir).slice(0, 8);
  const apart = kindOf(RUNTIME_KINDS, configured).apart?.(configured, `doctor/${id}`, true);
  const vm = { ...(apart ?? configured), reimage: [] };
  const settings: Config = {
    ...real,
    dataDir,
    outerDataDir: real.dataDir,
    vms: new Map([[vm.name, vm]]),
    chats: new Map(),
    operators: new Map(),
    server: { ...real.server, host: "127.0.0.1" },
    redisUrl: null,
  };
  const runtimes = await openRuntimes(settings);
  let hostKey = record?.hostKey ?? null;

  async function clearVm(): Promise<void> {
    const trust = { hostKey, generation: 0 };
    if (awaitsHostKey(vm, trust)) return;
    const machine = runtimes(vm).open(vm, trust);
    for (const run of await listRuns(machine)) await openRun(machine, run).discard();
    await removeFolder(machine, (apart && setupOf(apart)?.workDir) ?? machine.cachesFolder);
  }
  async function removeAll(): Promise<void> {
    // What a VM that has gone away keeps is removed the next time.
    await within(clearVm(), TIDY_DEADLINE_MS).catch(() => {});
    await stopEmbeddedPostgres(dataDir);
    await rm(dataDir, { recursive: true, force: true });
  }

  // A doctor that was killed outright has left its run and its database.
  await removeAll();
  const database = await scratchDatabase(real, `forgehand_doctor_${id}`);
  try {
    const config = { ...settings, databaseUrl: database.url };
    const log = createLogger({ secrets: real.secrets, env: { FORGEHAND_LOG_LEVEL: "error" } });
    const services = await startServices(config, ["vm", "executor"], log, 0);
    const { db, queues } = services;
    try {
      if (hostKey) await insertVm(db, vm.name, hostKey);
      return await use({ config, db, queues, log });
    } finally {
      hostKey ??= (await db.vm.findUnique({ where: { name: vm.name } }).catch(() => null))?.hostKey ?? null;
      await services.stop();
    }
  } finally {
    await database.drop();
    await removeAll();
  }
}
