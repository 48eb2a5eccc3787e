// The ledger: the gateway's count of each request to a model, and the sums that limits are held against.
import { SpendLimit, type Usage } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";
import { Prisma } from "./generated/client.ts";

/** `openForMs` is how long the gateway may take to write the charge again, and null once it is final. */
export type Charge = {
  runId: string;
  id: string;
  tokens: number;
  usd: number | null;
  estimated: boolean;
  openForMs: number | null;
};

/** A guess about a request in flight stops no run, since the provider's figure is about to replace it. */
const COUNTS = Prisma.sql`(c.estimated AND c."openUntil" > now()) IS NOT TRUE`;
const MIDNIGHT = Prisma.sql`date_trunc('day', now())`;

/** An earlier release stored any figure that an agent gave. Rounding lets ten times 0.1 reach a limit of 1. */
const sumOf = (figure: Prisma.Sql) =>
  Prisma.sql`coalesce(round(sum(least(coalesce(${figure}, 0), 1e12))::numeric, 9), 0)::float8`;

/** Each run of a project with what it has spent since midnight UTC. An agent's own word counts on the day of the end. */
const TODAY = Prisma.sql`(
  SELECT r.project, part.usd FROM (
    SELECT run."itemId", CASE
      WHEN run."queuedAt" >= ${MIDNIGHT} THEN run.usd
      ELSE run.usd - (SELECT coalesce(sum(c.usd), 0) FROM "Charge" c WHERE c."runId" = run.id AND c."createdAt" < ${MIDNIGHT})
      END AS usd
    FROM "Run" run WHERE run."endedAt" >= ${MIDNIGHT}
    UNION ALL
    SELECT run."itemId", (
      SELECT sum(c.usd) FROM "Charge" c WHERE c."runId" = run.id AND c."createdAt" >= ${MIDNIGHT} AND ${COUNTS})
    FROM "Run" run WHERE run.state IN ('admitted', 'running')
  ) part JOIN "Item" i ON i.id = part."itemId" JOIN "Repository" r ON r.id = i."repositoryId") today`;

const TODAY_USD = sumOf(Prisma.sql`greatest(today.usd, 0)`);

/** Writing a charge twice counts it once. */
export async function storeCharge(tx: Tx, { runId, id, tokens, usd, estimated, openForMs }: Charge): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "Charge" ("runId", id, tokens, usd, estimated, "openUntil")
    VALUES (${runId}, ${id}::uuid, ${tokens}, ${usd}, ${estimated}, now() + ${openForMs}::int * interval '1 millisecond')
    ON CONFLICT ("runId", id) DO UPDATE SET tokens = excluded.tokens, usd = excluded.usd,
      estimated = excluded.estimated, "openUntil" = excluded."openUntil"`;
}

/** A run's first refusal stands. */
export async function storeSpendRefusal(tx: Tx, runId: string, reason: SpendLimit): Promise<void> {
  await tx.spendRefusal.createMany({ data: { runId, reason }, skipDuplicates: true });
}

/** What all the runs of an item have used, live ones included, and the limits that `budget` has given it. */
export type ItemSpend = {
  tokens: number;
  usd: number;
  budgetTokens: number | null;
  budgetUsd: number | null;
  /** Zero unless it was asked for. */
  todayUsd: number;
};

/** For the item of a run. It is one statement, so a run that ends meanwhile is counted once. */
export async function readItemSpend(tx: Tx, runId: string, todayOf: string | null): Promise<ItemSpend> {
  const today = todayOf ? Prisma.sql`(SELECT ${TODAY_USD} FROM ${TODAY} WHERE project = ${todayOf})` : Prisma.sql`0`;
  const [spend] = await tx.$queryRaw<ItemSpend[]>`
    SELECT spent.tokens, spent.usd, ${today}::float8 AS "todayUsd",
      (item.view #>> '{raisedBudget,tokens}')::float8 AS "budgetTokens", (item.view #>> '{raisedBudget,usd}')::float8 AS "budgetUsd"
    FROM "Run" own JOIN "Item" item ON item.id = own."itemId", LATERAL (
      SELECT ${sumOf(Prisma.sql`tokens`)} AS tokens, ${sumOf(Prisma.sql`usd`)} AS usd FROM (
        SELECT tokens, usd FROM "Run" WHERE "itemId" = item.id AND state = 'ended'
        UNION ALL
        SELECT c.tokens, c.usd FROM "Run" run JOIN "Charge" c ON c."runId" = run.id
        WHERE run."itemId" = item.id AND run.state <> 'ended' AND ${COUNTS}) parts) spent
    WHERE own.id = ${runId}`;
  if (!spend) throw new Error(`The run ${runId} does not exist.`);
  return spend;
}

/** US dollars since midnight UTC, by project. */
export async function readDailySpend(tx: Tx): Promise<{ project: string; usd: number }[]> {
  return tx.$queryRaw`SELECT project, ${TODAY_USD} AS usd FROM ${TODAY} GROUP BY project`;
}

export type RunSpend = {
  /** Null if the gateway has had no request from the run. */
  usage: Usage | null;
  /** A gateway is still reading one of its answers. */
  isOpen: boolean;
  refusal: { limit: SpendLimit; at: Date } | null;
};

/** The tokens of `readRunSpend`'s "known" part, for use within a query. */
export const knownTokensOf = (runId: Prisma.Sql) =>
  Prisma.sql`(SELECT ${sumOf(Prisma.sql`c.tokens`)} FROM "Charge" c WHERE c."runId" = ${runId} AND ${COUNTS})`;

/** `all` adds the guesses about requests in flight. */
export async function readRunSpend(tx: Tx, runId: string, part: "known" | "all"): Promise<RunSpend> {
  type Sums = Record<"charges" | "tokens" | "usd" | "unpricedTokens", number>;
  type Row = Sums & { isOpen: boolean | null; reason: unknown; refusedAt: Date | null };
  const counted = (figure: Prisma.Sql) =>
    sumOf(Prisma.sql`CASE WHEN ${part === "all"} OR ${COUNTS} THEN ${figure} END`);
  const [row] = await tx.$queryRaw<[Row]>`
    SELECT count(*)::int AS charges, bool_or(c."openUntil" > now()) AS "isOpen",
      ${counted(Prisma.sql`c.tokens`)} AS tokens, ${counted(Prisma.sql`c.usd`)} AS usd,
      ${counted(Prisma.sql`CASE WHEN c.usd IS NULL THEN c.tokens END`)} AS "unpricedTokens",
      (SELECT reason FROM "SpendRefusal" WHERE "runId" = ${runId}),
      (SELECT "createdAt" FROM "SpendRefusal" WHERE "runId" = ${runId}) AS "refusedAt"
    FROM "Charge" c WHERE c."runId" = ${runId}`;
  const { tokens, usd, unpricedTokens } = row;
  const refusal = row.refusedAt && { limit: SpendLimit.parse(row.reason), at: row.refusedAt };
  const usage =
    row.charges > 0 || refusal ? { tokens, usd, ...(unpricedTokens > 0 && { unpriced: true as const }) } : null;
  return { usage, isOpen: row.isOpen === true, refusal };
}

/** An ended run has its totals in its own row, so its charges serve only the daily sum. */
export async function deleteOldCharges(tx: Tx): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM "Charge" WHERE ctid IN (
      SELECT c.ctid FROM "Charge" c JOIN "Run" run ON run.id = c."runId"
      WHERE run."endedAt" < now() - interval '2 days' LIMIT 100000 FOR UPDATE OF c SKIP LOCKED)`;
}
