import type { Config } from "@forgehand/config";
import { SWEEP_LIMIT } from "@forgehand/queue";
import { Prisma, type Repository, type Tx } from "@forgehand/db";
import { isDue } from "./inbox.ts";

export const ITEMS_PER_BATCH = 250;
/** Of one item's rows of "Event". */
const IS_TROUBLED = Prisma.sql`bool_or(failures > 0 OR "setAsideAt" IS NOT NULL)`;

/** An item that this transaction has locked. `troubled`: one of its events has failed. */
export type Claimed = {
  id: string;
  repositoryId: number;
  issue: number;
  origin: Prisma.JsonValue;
  state: Prisma.JsonValue;
  stage: string | null;
  stageSince: Date | null;
  chat: string | null;
  allGates: boolean;
  troubled: boolean;
  repository: Pick<Repository, "project" | "forge" | "configuredAs">;
};

/** `asked` are the items that were woken. With `alone`, no other is taken along. `onClaim` is told how many were. */
export type Wanted = { asked: string[]; alone: boolean; onClaim?(items: number): void };

/**
 * Locks the items that have events due, those that have waited longest first. One that another worker holds is left to
 * it. One whose event has failed is taken only when it is woken, so that it is not retried with every batch.
 */
export async function claimItems(tx: Tx, config: Config, { asked, alone }: Wanted): Promise<Claimed[]> {
  const isAsked = Prisma.sql`"itemId" = ANY(${asked}::text[])`;
  // The same test as `projectOf`. An item that is claimed and cannot start would keep its place in every batch.
  const projects = [...config.projects.values()];
  const column = (key: "name" | "forge" | "repo") => Prisma.sql`${projects.map((project) => project[key])}::text[]`;
  const isConfigured = Prisma.sql`(r.project, r.forge, r."configuredAs") IN (
    SELECT * FROM unnest(${column("name")}, ${column("forge")}, ${column("repo")}))`;
  // FOR UPDATE would also block intake's inserts into the inbox, through the foreign key. The lock timeout keeps a row
  // that a frozen process holds from stalling every item.
  return tx.$queryRaw<Claimed[]>`
    WITH due AS MATERIALIZED (
      SELECT "itemId", min(id) AS first, ${IS_TROUBLED} AS troubled
      FROM "Event" WHERE ${isDue(config)} ${alone ? Prisma.sql`AND ${isAsked}` : Prisma.empty} GROUP BY "itemId"
    ), chosen AS MATERIALIZED (
      SELECT * FROM due WHERE NOT troubled OR ${isAsked} ORDER BY troubled DESC, first
    )
    SELECT i.*, chosen.troubled, set_config('lock_timeout', '500ms', true)
    FROM chosen, LATERAL (
      SELECT i.id, i."repositoryId", i.issue, i.origin, i.state, i.stage, i."stageSince", i.chat, i."allGates",
        jsonb_build_object('project', r.project, 'forge', r.forge, 'configuredAs', r."configuredAs") AS repository
      FROM "Item" AS i JOIN "Repository" AS r ON r.id = i."repositoryId"
      WHERE i.id = chosen."itemId"
        AND (i.stage IS NOT NULL OR ${isConfigured})
      FOR NO KEY UPDATE OF i SKIP LOCKED
    ) AS i LIMIT ${Prisma.raw(String(ITEMS_PER_BATCH))}`;
}

/** For the sweeper. Any claim takes along all items that have had no failure, so one wake-up does for those. */
export async function itemsToWake(tx: Tx, config: Config): Promise<string[]> {
  const rows = await tx.$queryRaw<{ itemId: string }[]>`
    WITH due AS (
      SELECT "itemId", ${IS_TROUBLED} AS troubled FROM "Event" WHERE ${isDue(config)}
      GROUP BY "itemId" HAVING bool_or("setAsideAt" IS NULL)
    )
    (SELECT "itemId" FROM due WHERE troubled LIMIT ${SWEEP_LIMIT})
    UNION ALL (SELECT "itemId" FROM due WHERE NOT troubled LIMIT 1)`;
  return rows.map((row) => row.itemId);
}
