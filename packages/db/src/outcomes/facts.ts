// What the outcomes are worked out from. Times are milliseconds since 1970.
import { Fault } from "@forgehand/shared/fault";
import type { Tx } from "../connect.ts";
import { Prisma } from "../generated/client.ts";
import type { Span } from "./waiting.ts";

const MAX_ROWS = 50_000;

export type Period = { since: Date; by: "project" | "agent"; project: string | null };

/** One of Forgehand's own pull requests. `asks` and `runs` are those of its item, and empty unless it was merged. */
export type PullFacts = {
  name: string;
  begunAt: number;
  openedAt: number;
  mergedAt: number | null;
  closedAt: number | null;
  edited: boolean | null;
  reverted: boolean;
  asks: Span[];
  runs: Span[];
};
export type SpendFacts = { name: string; day: string; usd: number; unpriced: boolean };
export type FailureFacts = { name: string; kind: string; detail: string | null; count: number };

const { sql } = Prisma;
const ms = (time: Prisma.Sql) => sql`(extract(epoch FROM ${time}) * 1000)::float8`;
const OUTCOME_EVENT = sql`e."type" IN ('pull.changed', 'pull.read', 'pull.refused', 'work.refused')`;

/** Joins the item as `i`, and keeps to the period's project. */
const itemOf = ({ project }: Period, itemId: Prisma.Sql) => sql`
  JOIN "Item" i ON i.id = ${itemId}
  JOIN "Repository" r ON r.id = i."repositoryId" AND (${project}::text IS NULL OR r.project = ${project})`;

/**
 * Planning, reviews and repairs count for the agent that wrote the change, or a merge would look cheaper than it was.
 * `nearest` orders the item's `implement` runs, as `w`. An item with none goes by its latest agent.
 */
const nameOf = ({ by }: Period, nearest: Prisma.Sql) =>
  by === "project"
    ? sql`r.project`
    : sql`coalesce((
        SELECT w.agent FROM "Run" w WHERE w."itemId" = i.id AND w.agent IS NOT NULL
        ORDER BY w.role <> 'implement', ${nearest}, w.number DESC LIMIT 1), 'unknown')`;

const lastBefore = (time: Prisma.Sql) => sql`w."queuedAt" > ${time}`;
/** A plan leads to the next writing. Any other run follows one. */
const AROUND_RUN = sql`CASE WHEN run.role IN ('architecture', 'plan', 'plan_review')
  THEN CASE WHEN w.number > run.number THEN w.number END ELSE (w.number > run.number)::int END`;

function bounded<Row>(rows: Row[]): Row[] {
  if (rows.length <= MAX_ROWS) return rows;
  throw new Fault("bad_usage", "That period has more than 50,000 rows.", { remedy: "Start from a later day." });
}

/** Those that were opened, merged or closed in the period. A person's pull request has its item's own number. */
export async function readPulls(tx: Tx, period: Period): Promise<PullFacts[]> {
  const { since } = period;
  const at = sql`(e.payload->>'at')::timestamptz`;
  const rows = await tx.$queryRaw<PullFacts[]>`
    SELECT ${nameOf(period, lastBefore(sql`p."openedAt"`))} AS name,
      ${ms(sql`begun.at`)} AS "begunAt", ${ms(sql`p."openedAt"`)} AS "openedAt", ${ms(sql`m."mergedAt"`)} AS "mergedAt",
      (SELECT CASE WHEN e.payload->>'state' = 'closed' THEN ${ms(at)} END FROM "Event" e
        WHERE m.number IS NULL AND e."itemId" = i.id AND e.type = 'pull.changed' AND e.payload->'number' = to_jsonb(p.number)
        ORDER BY e.id DESC LIMIT 1) AS "closedAt",
      m.edited, m."revertedBy" IS NOT NULL AS reverted,
      (SELECT coalesce(json_agg(ARRAY[${ms(sql`a."openedAt"`)}, ${ms(sql`coalesce(a."closedAt", now())`)}]), '[]')
        FROM "Ask" a WHERE a."itemId" = m."itemId") AS asks,
      (SELECT coalesce(json_agg(ARRAY[${ms(sql`run."queuedAt"`)}, ${ms(sql`coalesce(run."endedAt", now())`)}]), '[]')
        FROM "Run" run WHERE run."itemId" = m."itemId" AND run.role <> 'answer') AS runs
    FROM (
      SELECT "itemId", number FROM "PullRequest" WHERE "openedAt" >= ${since}
      UNION SELECT "itemId", number FROM "Merge" WHERE "mergedAt" >= ${since}
      UNION SELECT e."itemId", (e.payload->>'number')::int FROM "Event" e
        WHERE ${OUTCOME_EVENT} AND e.type = 'pull.changed' AND e."createdAt" >= ${since}
    ) touched
    JOIN "PullRequest" p USING ("itemId", number) LEFT JOIN "Merge" m USING ("itemId", number)
    ${itemOf(period, sql`p."itemId"`)},
    LATERAL (SELECT greatest(
      coalesce((SELECT min(${at}) FROM "Event" e WHERE e."itemId" = i.id AND e.type = 'issue.assigned'
        AND e.payload->>'operator' IS NOT NULL AND ${at} <= p."openedAt"), i."createdAt"),
      (SELECT max("mergedAt") FROM "Merge" WHERE "itemId" = i.id AND number < p.number AND "mergedAt" <= m."mergedAt")
    ) AS at) begun
    WHERE p.number <> i.issue LIMIT ${MAX_ROWS + 1}`;
  return bounded(rows);
}

/** An earlier release stored any figure that an agent gave. */
export async function readSpend(tx: Tx, period: Period): Promise<SpendFacts[]> {
  const rows = await tx.$queryRaw<SpendFacts[]>`
    SELECT ${nameOf(period, AROUND_RUN)} AS name, run."endedAt"::date::text AS day,
      sum(least(run.usd, 1e12)) AS usd, bool_or(run.unpriced) AS unpriced
    FROM "Run" run ${itemOf(period, sql`run."itemId"`)}
    WHERE run."endedAt" >= ${period.since} AND run.tokens IS NOT NULL GROUP BY 1, 2 LIMIT ${MAX_ROWS + 1}`;
  return bounded(rows);
}

/** The runs that gather evidence are meant to fail their checks. CI counts once for each commit. */
export async function readFailures(tx: Tx, period: Period): Promise<FailureFacts[]> {
  return tx.$queryRaw<FailureFacts[]>`
    SELECT name, kind, detail, count(*)::int AS count FROM (
      SELECT ${nameOf(period, AROUND_RUN)} AS name, coalesce(o #>> '{result,status}', o->>'kind') AS kind,
        coalesce(o #>> '{failure,headline}', jsonb_path_query_first(o, '$.checks[*] ? (@.exitCode != 0)')->>'command') AS detail
      FROM "Run" run ${itemOf(period, sql`run."itemId"`)}, LATERAL (SELECT run.outcome->'outcome' AS o) ended
      WHERE run."endedAt" >= ${period.since} AND CASE o->>'kind'
        WHEN 'stopped' THEN false
        WHEN 'result' THEN o #>> '{result,status}' IN ('limited', 'reimage')
        WHEN 'checked' THEN run.spec->'isSideRun' IS NULL AND jsonb_path_exists(o, '$.checks[*] ? (@.exitCode != 0)')
        ELSE o IS NOT NULL END
      UNION ALL
      SELECT ${nameOf(period, lastBefore(sql`seen.at`))}, seen.type, seen.detail FROM (
        SELECT e."itemId", e.type, min(e."createdAt") AS at, min(e.payload #>> '{reading,failures,0,name}') AS detail
        FROM "Event" e JOIN "Item" own ON own.id = e."itemId"
        WHERE ${OUTCOME_EVENT} AND e."createdAt" >= ${period.since} AND CASE e.type
          WHEN 'pull.changed' THEN false
          WHEN 'pull.read' THEN e.payload #> '{reading,failures,0}' IS NOT NULL AND e.payload #> '{reading,number}' <> to_jsonb(own.issue)
          ELSE e.payload->'updated' IS NULL END
        GROUP BY 1, 2, coalesce(e.payload #>> '{reading,head}', e.key)
      ) seen ${itemOf(period, sql`seen."itemId"`)}
    ) failures GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT ${MAX_ROWS}`;
}
