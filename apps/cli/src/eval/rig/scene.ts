// To the services, each try at a case is a repository of its own. So it has its own caches on the VM, which get the
// history up to the case's parent and nothing that another case, or another agent, has left.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProjectConfig } from "@forgehand/config";
import { addEvents, happened } from "@forgehand/db";
import { cacheName, formatOf, openCache, useFormat } from "@forgehand/git";
import { removeCaches } from "@forgehand/runtimes";
import type { Fact } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { waitUntil } from "@forgehand/system";
import type { Rig } from "./index.ts";
import { insertItem, insertRepository } from "./rows.ts";

const LOOK_EVERY_MS = 250;
const LOOKS_PER_HEALTH_CHECK = 8;
/** Time for a run that is stopped to tear down. After it, the run is ended by force. */
const STOP_MS = 120_000;
/** What preparing and collecting may add to the longest run. */
const SLACK_MS = 30 * 60_000;
const FAILURES_OF_A_STEP = 12;

/** `cache` is the executor's, on this machine. It has the agent's commits, and borrows the whole history. */
export type Scene = { rig: Rig; project: ProjectConfig; parent: string; cache: string; repositoryId: number };

export async function withScene<T>(
  rig: Rig,
  project: ProjectConfig,
  parent: string,
  name: string,
  use: (scene: Scene) => Promise<T>,
): Promise<T> {
  rig.signal.throwIfAborted();
  const found = { forgeUrl: rig.dataDir, remoteId: name, fullName: project.repo };
  const repository = await insertRepository(rig.db, project, found);
  const cache = await openCache(rig.dataDir, repository);
  await useFormat(cache, formatOf(parent));
  await mkdir(join(cache, "objects", "info"), { recursive: true });
  await writeFile(join(cache, "objects", "info", "alternates"), `${join(rig.history.cache, "objects")}\n`);
  const clearVm = () => rig.tidy((machine) => removeCaches(machine, [cacheName(repository)]));
  await clearVm();
  rig.aim(project, parent);
  try {
    return await use({ rig, project, parent, cache, repositoryId: repository.id });
  } finally {
    await clearVm();
    await rm(cache, { recursive: true, force: true });
  }
}

export async function addItem({ rig: { db }, repositoryId }: Scene): Promise<string> {
  return insertItem(db, repositoryId, (await db.item.count()) + 1);
}

/** Each fact is told once, by its key. */
export async function tellGate({ rig }: Scene, itemId: string, facts: Record<string, Fact>): Promise<void> {
  const events = Object.entries(facts).map(([key, fact]) => happened(key, fact));
  if ((await addEvents(rig.db, itemId, events)) > 0) rig.queues.wake("gate", itemId, "eval");
}

/** Waits for an item that has been told to stop, until it has no run and nothing that could start one. */
export async function waitUntilIdle({ rig: { db } }: Scene, itemId: string): Promise<void> {
  async function isIdle(): Promise<boolean> {
    const busy = [
      { events: { some: { handledAt: null, dueAt: null, setAsideAt: null } } },
      { effects: { some: { queue: "vm", doneAt: null } } },
      { runs: { some: { state: { not: "ended" as const } } } },
    ];
    if ((await db.item.count({ where: { id: itemId, OR: busy } })) === 0) return true;
    // A run on a VM that is out of reach cannot be stopped.
    return (await db.vm.count({ where: { outOfReach: true } })) > 0;
  }
  await waitUntil(isIdle, STOP_MS);
}

/** Looks until there is an answer. Throws where a running Forgehand would wait for a person to mend something. */
export async function watch<T>(scene: Scene, itemId: string, look: () => Promise<T | null>): Promise<T> {
  const { signal } = scene.rig;
  const startedAt = new Date();
  for (let looks = 1; ; looks++) {
    const found = await look();
    if (found !== null) return found;
    const trouble = looks % LOOKS_PER_HEALTH_CHECK === 0 && (await findTrouble(scene, itemId, startedAt));
    if (trouble) throw new Fault("eval_stopped", trouble, { remedy: "Mend that, and run the eval again to go on." });
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
}

async function findTrouble({ rig: { db }, project }: Scene, itemId: string, startedAt: Date): Promise<string | null> {
  const blocked = await db.vm.findFirst({ where: { blockReason: { not: null } } });
  if (blocked) return `The VM ${blocked.name} cannot take runs: ${blocked.blockReason}`;
  const setAside = await db.event.findFirst({ where: { itemId, setAsideAt: { not: null } } });
  if (setAside) return `The gate cannot go on: ${setAside.error}`;
  if (await db.lease.findFirst({ where: { failures: { gte: FAILURES_OF_A_STEP } } }))
    return "A step keeps failing, as the warnings above say.";
  const { _max: last } = await db.run.aggregate({ where: { itemId }, _max: { queuedAt: true } });
  const isOverdue = Date.now() - +(last.queuedAt ?? startedAt) > project.limits.runMs + SLACK_MS;
  return isOverdue ? "A run has not ended long after its time limit." : null;
}
