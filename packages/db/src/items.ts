import type { Config } from "@forgehand/config";
import {
  type Origin,
  ItemSheet,
  ItemSummary,
  type ItemView,
  isFinished,
  STAGES,
  type Stage,
} from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import type { Tx } from "./connect.ts";
import { storable } from "./json.ts";
import { boundedUsage } from "./usage.ts";
import { Prisma, type Repository } from "./generated/client.ts";
import { projectOf } from "./repositories.ts";
import { findMatches, unindexedItems } from "./search/find.ts";
import { SET_ASIDE } from "./set-aside.ts";

const PAGE_SIZE = 100;
const { sql } = Prisma;

/** Conditions on `"Item" i`. The first has the same words as the index "Item_waiting_idx". */
export const WAITS_FOR_PERSON = sql`i.view->>'waitingFor' IN ('approval', 'answer', 'start', 'merge', 'operator', 'budget')`;
export const IS_LIVE = sql`i.stage IN (${Prisma.join(STAGES.filter((stage) => !isFinished(stage)))})`;

const STANDINGS = {
  waiting: WAITS_FOR_PERSON,
  "under way": sql`${IS_LIVE} AND (${WAITS_FOR_PERSON}) IS NOT TRUE`,
  finished: sql`i.stage IN (${Prisma.join(STAGES.filter(isFinished))})`,
};

/** `waiting` is for a person's word or merge. */
export type Standing = keyof typeof STANDINGS;

export type ItemQuery = {
  /** Words to search for. */
  q?: string;
  project?: string;
  stage?: Stage;
  owner?: string;
  standing?: Standing;
  ids?: string[];
  cursor?: string;
  limit?: number;
};

type Row = Pick<Repository, "project" | "forge" | "configuredAs"> & {
  id: string;
  origin: Origin["kind"];
  issue: number;
  view: Prisma.JsonValue;
  updatedAt: Date;
  setAside: boolean;
};

async function whereOf(tx: Tx, { project, stage, owner, standing, ids, cursor }: ItemQuery): Promise<Prisma.Sql> {
  // Given ids in place of a join, the planner knows how large the project is.
  const repositories = project && (await tx.repository.findMany({ where: { project }, select: { id: true } }));
  const conditions = [
    stage ? sql`i.stage = ${stage}` : sql`i.stage IS NOT NULL`,
    repositories && sql`i."repositoryId" IN (${Prisma.join(repositories[0] ? repositories.map(({ id }) => id) : [0])})`,
    owner && sql`i.view->>'owner' = ${owner}`,
    standing && STANDINGS[standing],
    ids && sql`i.id = ANY(${ids})`,
    cursor && sql`i.id < ${cursor}`,
  ];
  return Prisma.join(conditions.filter(Boolean), " AND ");
}

function summaryOf({ view }: Row): ItemSummary {
  const summary = ItemSummary.parse(view);
  return { ...summary, spent: boundedUsage(summary.spent) };
}

/** One page, newest first. Pass `next` as the `cursor` for the page after it. A search is `incomplete` while older items await indexing. */
export async function listItems(
  tx: Tx,
  config: Config,
  query: ItemQuery,
): Promise<{ items: ItemView[]; next: string | null; incomplete?: true }> {
  const { limit = PAGE_SIZE } = query;
  const q = query.q?.trim();
  const isIncomplete = q && (await unindexedItems(tx, 1)).length > 0;
  const filter = await whereOf(tx, query);
  const where = q ? sql`i.id = ANY(${await findMatches(tx, q, filter, limit + 1)}::text[])` : filter;
  const rows = await tx.$queryRaw<Row[]>`
    SELECT page.*, r.project, r.forge, r."configuredAs", page.id IN (SELECT "itemId" FROM (${SET_ASIDE}) s) AS "setAside"
    FROM (SELECT i.id, i."repositoryId", i.origin->>'kind' AS origin, i.issue, i.view, i."updatedAt" FROM "Item" i
      WHERE ${where} ORDER BY i.id DESC LIMIT ${limit + 1}) page
    JOIN "Repository" r ON r.id = page."repositoryId" ORDER BY page.id DESC`;
  const items = rows.slice(0, limit).map((row) => ({
    id: row.id,
    project: row.project,
    origin: row.origin,
    issue: row.issue,
    ...summaryOf(row),
    updatedAt: row.updatedAt.toISOString(),
    frozen: projectOf(config, row) === null,
    setAside: row.setAside,
  }));
  return {
    items,
    next: rows.length > limit ? (items.at(-1)?.id ?? null) : null,
    ...(isIncomplete && { incomplete: true }),
  };
}

export async function countItems(
  tx: Tx,
  project?: string,
): Promise<{ stages: Record<Stage, number>; waiting: number }> {
  const rows = await tx.$queryRaw<{ name: string; count: number }[]>`
    SELECT i.stage::text AS name, count(*)::int FROM "Item" i WHERE ${await whereOf(tx, { project })} GROUP BY i.stage
    UNION ALL SELECT 'waiting', count(*)::int FROM "Item" i WHERE ${await whereOf(tx, { project, standing: "waiting" })}`;
  const count = (name: string) => rows.find((row) => row.name === name)?.count ?? 0;
  const stages = Object.fromEntries(STAGES.map((stage) => [stage, count(stage)])) as Record<Stage, number>;
  return { stages, waiting: count("waiting") };
}

const labelColumns = { id: true, issue: true, repository: { select: { project: true } } } as const;

/** `reference` is `project#issue` or the id. This also finds an item that the gate has not started. */
export async function identifyItem(tx: Tx, reference: string): Promise<{ id: string; label: string } | null> {
  const [, project, issue] = /^(.+)#(\d{1,9})$/.exec(reference) ?? [];
  const repositories = project && (await tx.repository.findMany({ where: { project }, select: { id: true } }));
  const where = repositories
    ? { repositoryId: { in: repositories.map(({ id }) => id) }, issue: Number(issue) }
    : { id: reference };
  const row = await tx.item.findFirst({ where, select: labelColumns, orderBy: { createdAt: "desc" } });
  return row && { id: row.id, label: itemLabel(row) };
}

/** `reference` is `project#issue` or the id. */
export async function findItem(tx: Tx, config: Config, reference: string): Promise<ItemView | null> {
  const id = reference.includes("#") ? (await identifyItem(tx, reference))?.id : reference;
  return id ? ((await listItems(tx, config, { ids: [id] })).items[0] ?? null) : null;
}

export async function readSheet(tx: Tx, id: string): Promise<ItemSheet> {
  const { sheet } = await tx.item.findUniqueOrThrow({ where: { id }, select: { sheet: true } });
  return ItemSheet.parse(sheet ?? { headline: "", options: [], milestones: [], approval: null });
}

/** How people know an item: `project#issue`. */
export function itemLabel(item: { issue: number; repository: { project: string } }): string {
  return `${item.repository.project}#${item.issue}`;
}

export async function labelOfItem(tx: Tx, id: string): Promise<string> {
  const item = await tx.item.findUnique({ where: { id }, select: labelColumns });
  return item ? itemLabel(item) : id;
}

export const noSuchItem = () =>
  new Fault("not_found", "There is no such item.", { remedy: "Name it as project#issue, or by its id." });

export async function requireItem({ db, config }: { db: Tx; config: Config }, reference: string): Promise<ItemView> {
  const item = await findItem(db, config, storable(reference));
  if (item) return item;
  throw noSuchItem();
}
