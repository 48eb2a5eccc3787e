// The feed of changes misses statuses, a moved base, edited comments and deleted issues. These find the items that such things may concern.
import { type Hint, Prisma, type Tx } from "@forgehand/db";

/** Polling comes round to any that are left over. */
const MAX_HINTS_PER_DELIVERY = 200;

const HINTED = Prisma.sql`EXISTS (SELECT 1 FROM "Hint" WHERE "repositoryId" = w."repositoryId" AND issue = w.issue)`;

/** The least recently synced first. The hints name no pull request, since they give no reason to read its reviews. */
async function liveItems(tx: Tx, repositoryId: number, pull: Prisma.Sql): Promise<Hint[]> {
  const rows = await tx.$queryRaw<{ issue: number }[]>`
    SELECT w.issue FROM "PullRequest" AS p
    JOIN "Item" AS i ON i.id = p."itemId"
    JOIN "Watch" AS w ON w."repositoryId" = i."repositoryId" AND w.issue = i.issue
    WHERE w."repositoryId" = ${repositoryId} AND w."syncedAt" IS NOT NULL AND (${pull})
    ORDER BY w."syncedAt" LIMIT ${MAX_HINTS_PER_DELIVERY}`;
  return rows.map(({ issue }) => ({ repositoryId, issue, pull: null }));
}

/** A sync that is under way may be about to store this very head, without the status. So those items count too. */
export function hintsForCommit(tx: Tx, repositoryId: number, commit: string): Promise<Hint[]> {
  const pull = Prisma.sql`p.head = ${commit} OR ((p.head IS NOT NULL OR p.readings = 0) AND ${HINTED})`;
  return liveItems(tx, repositoryId, pull);
}

export function hintsForBase(tx: Tx, repositoryId: number, branch: string): Promise<Hint[]> {
  const pull = Prisma.sql`p."baseBranch" = ${branch} OR (p.readings = 0 AND ${HINTED})`;
  return liveItems(tx, repositoryId, pull);
}

export type OpenPull = { repositoryId: number; issue: number; number: number; digest: string | null };
type Among = { repositoryIds: number[]; limit: number };
type Place = Pick<OpenPull, "repositoryId" | "number">;

/** In a fixed order that wraps round, so that no pattern of syncs can keep one from its turn. */
function pullsAfter(tx: Tx, { repositoryIds, limit }: Among, last: Place, wanted: Prisma.Sql): Promise<OpenPull[]> {
  return tx.$queryRaw<OpenPull[]>`
    SELECT w."repositoryId", w.issue, p.number, p.digest FROM "PullRequest" AS p
    JOIN "Item" AS i ON i.id = p."itemId"
    JOIN "Watch" AS w ON w."repositoryId" = i."repositoryId" AND w.issue = i.issue
    WHERE w."repositoryId" = ANY(${repositoryIds}::int[]) AND w."syncedAt" IS NOT NULL AND ${wanted}
      AND NOT EXISTS (SELECT 1 FROM "Hint" WHERE "repositoryId" = w."repositoryId" AND issue = w.issue AND NOT "wordsOnly")
    ORDER BY (w."repositoryId", p.number) <= (${last.repositoryId}::int, ${last.number}::int), w."repositoryId", p.number
    LIMIT ${limit}`;
}

export const nextOpenPulls = (tx: Tx, among: Among, last: Place) =>
  pullsAfter(tx, among, last, Prisma.sql`p.head IS NOT NULL`);

export const nextExpectingCi = (tx: Tx, among: Among, last: Place) =>
  pullsAfter(tx, among, last, Prisma.sql`p."expectUntil" > now()`);

/** However short the time between polls, an item is not synced on the off chance more often than every two seconds. */
export async function leastRecentlySynced(tx: Tx, { repositoryIds, limit }: Among): Promise<Hint[]> {
  const rows = await tx.$queryRaw<{ repositoryId: number; issue: number }[]>`
    SELECT "repositoryId", issue FROM "Watch" AS w
    WHERE "repositoryId" = ANY(${repositoryIds}::int[]) AND "syncedAt" < now() - interval '2 seconds' AND NOT ${HINTED}
    ORDER BY "syncedAt" LIMIT ${limit}`;
  return rows.map((row) => ({ ...row, pull: null, wordsOnly: true }));
}

/** The ids of those in which a sync or a write is failing, as they do when the repository has been renamed or lost. */
export async function heldUpRepositories(tx: Tx): Promise<Set<number>> {
  const rows = await tx.$queryRaw<{ id: number }[]>`
    WITH writes AS (
      SELECT "groupName" FROM "Lease" WHERE queue = 'publisher' AND failures > 0
      UNION SELECT "groupName" FROM "Effect" WHERE queue = 'publisher' AND "doneAt" IS NULL AND "retryAt" IS NOT NULL)
    SELECT split_part("groupName", '/', 1)::int AS id FROM "Lease" WHERE queue = 'sync' AND failures > 0
    UNION SELECT i."repositoryId" FROM writes JOIN "Item" AS i ON i.id = writes."groupName"
    UNION SELECT r.id FROM writes JOIN "WorkRequest" AS c ON c.id = split_part(writes."groupName", '/', 2)
      JOIN "Repository" AS r ON r.project = c.project`;
  return new Set(rows.map(({ id }) => id));
}
