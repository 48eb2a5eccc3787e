import { STAGES } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { listVms, projectOf, SET_ASIDE, type Tx, WAITS_FOR_PERSON } from "@forgehand/db";
import type { Registry } from "prom-client";
import { gauge } from "./gauge.ts";

/** `name` is a stage, or `waiting`. A project may have several rows of each. */
function countItemsByProject(tx: Tx): Promise<{ project: string; name: string; count: number }[]> {
  return tx.$queryRaw`
    SELECT r.project, c.name, c.count FROM (
      SELECT "repositoryId", stage::text AS name, count(*)::int FROM "Item" WHERE stage IS NOT NULL GROUP BY 1, stage
      UNION ALL SELECT "repositoryId", 'waiting', count(*)::int FROM "Item" i WHERE ${WAITS_FOR_PERSON} GROUP BY 1
    ) c JOIN "Repository" r ON r.id = c."repositoryId"`;
}

async function addItems(registry: Registry, { config, db }: Context): Promise<void> {
  const items = gauge(registry, "items", "Items in each stage", "project", "stage");
  const waiting = gauge(registry, "items_waiting", "Items that wait for a person", "project");
  for (const project of config.projects.keys()) {
    for (const stage of STAGES) items.set({ project, stage }, 0);
    waiting.set({ project }, 0);
  }
  for (const { project, name, count } of await countItemsByProject(db)) {
    if (name === "waiting") waiting.inc({ project }, count);
    else items.inc({ project, stage: name }, count);
  }
}

async function addVms(registry: Registry, { config, db }: Context): Promise<void> {
  const runs = gauge(registry, "vm_runs", "Runs that have a slot, and those that wait for one", "vm", "state");
  const slots = gauge(registry, "vm_slots", "Configured slots", "vm");
  const blocked = gauge(registry, "vm_blocked", "1 while the VM is blocked", "vm");
  for (const { name: vm, ...now } of await listVms(db, config)) {
    runs.set({ vm, state: "running" }, now.running);
    runs.set({ vm, state: "waiting" }, now.waiting);
    slots.set({ vm }, now.slots);
    blocked.set({ vm }, now.blocked ? 1 : 0);
  }
}

async function addTrouble(registry: Registry, { config, db }: Context): Promise<void> {
  gauge(registry, "problems", "Problems that need an administrator").set(await db.problem.count());
  const [{ held }] = await db.$queryRaw<[{ held: number }]>`
    SELECT count(DISTINCT "itemId")::int AS held FROM (${SET_ASIDE}) s`;
  gauge(registry, "items_set_aside", "Items with an event set aside, or a step that keeps failing").set(held);

  const age = gauge(registry, "poll_age_seconds", "Since the time up to which its changes have been read", "project");
  const feeds = new Map((await db.feed.findMany()).map(({ forge, readAt }) => [forge, readAt?.getTime()]));
  for (const repository of await db.repository.findMany()) {
    const { project, forge, polledAt, dueAt } = repository;
    if (!polledAt || !projectOf(config, repository)) continue;
    // The feed vouches for a repository until that falls due.
    const vouchedMs = Math.min(feeds.get(forge) ?? 0, dueAt?.getTime() ?? Number.POSITIVE_INFINITY);
    age.set({ project }, Math.max(Date.now() - Math.max(polledAt.getTime(), vouchedMs), 0) / 1000);
  }
}

export async function addStateGauges(registry: Registry, context: Context): Promise<void> {
  for (const add of [addItems, addVms, addTrouble]) await add(registry, context);
}
