import type { LiveEvents } from "@forgehand/shared/api";
import type { Context } from "@forgehand/queue";
import { HAS_NO_ITEM, IS_REFUSED, listItems, SET_ASIDE, type Tx } from "@forgehand/db";

/** Past this many changed items at once, fetching anew is cheaper for a client than hearing of each. */
const MAX_ITEMS = 100;
const MAX_MARKS = 2_000;

export type News = { [Name in keyof LiveEvents]: { name: Name; data: LiveEvents[Name] } }[keyof LiveEvents];
export const RESET: News = { name: "reset", data: {} };

/** Something that shows on an item and changes without a write to its row. `value` differs when it has changed. */
type Mark = { kind: "inbox" | "set aside" | "run" | "log"; itemId: string; run: number; value: string };

/** The database at one moment. The transactions from `xmax` on, and those `open` then, had not committed. */
export type Snapshot = { xmax: bigint; open: string[]; table: string; system: string; marks: Map<string, Mark> };

async function readMarks(tx: Tx): Promise<Map<string, Mark>> {
  const marks = await tx.$queryRaw<Mark[]>`
    WITH runs AS (
      SELECT id, "itemId", number, state FROM "Run" WHERE state IN ('admitted', 'running')
      UNION (SELECT id, "itemId", number, state FROM "Run"
        WHERE state = 'queued' AND "queuedAt" > now() - interval '1 minute' LIMIT ${MAX_MARKS})
      UNION (SELECT id, "itemId", number, state FROM "Run"
        WHERE "endedAt" > now() - interval '1 minute' ORDER BY "endedAt" DESC LIMIT ${MAX_MARKS}))
    SELECT 'run' AS kind, "itemId", number AS run, state::text AS value FROM runs
    UNION ALL SELECT 'log', "itemId", number,
      concat((SELECT max(position) FROM "RunLog" WHERE "runId" = runs.id), state = 'ended')
      FROM runs WHERE state IN ('running', 'ended')
    UNION ALL (SELECT 'inbox', "itemId", 0, count(*) || ' ' || max(id) FROM "Event"
      WHERE "handledAt" IS NULL AND "dueAt" IS NULL GROUP BY 2 ORDER BY max(id) DESC LIMIT ${MAX_MARKS})
    UNION ALL (SELECT 'set aside', "itemId", 0, count(*) || ' ' || max(since) FROM (${SET_ASIDE}) s
      GROUP BY 2 ORDER BY max(since) DESC LIMIT ${MAX_MARKS})`;
  return new Map(marks.map((mark) => [`${mark.kind} ${mark.itemId} ${mark.run}`, mark]));
}

export async function takeSnapshot(tx: Tx): Promise<Snapshot> {
  const [row] = await tx.$queryRaw<[Omit<Snapshot, "marks">]>`
    SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint AS xmax,
      ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text) AS open, pg_relation_filenode('"Item"')::text AS table,
      md5(concat(
        (SELECT string_agg(key || since || message, '' ORDER BY key) FROM "Problem"),
        (SELECT string_agg(v::text, '' ORDER BY name) FROM "Vm" v),
        (SELECT string_agg(p::text, '' ORDER BY scope) FROM "Pause" p),
        (SELECT string_agg(concat(c.id, c.issue, c.refusal, ${IS_REFUSED}), '' ORDER BY c.id) FROM "WorkRequest" c WHERE ${HAS_NO_ITEM}),
        (SELECT string_agg(md5(s::text), '' ORDER BY project, name) FROM "Schedule" s),
        (SELECT max("doneAt") FROM "VmCommand"),
        (SELECT string_agg(busy::text, '' ORDER BY busy::text) FROM (
          SELECT vm, state = 'queued', count(*) FROM "Run" WHERE state IN ('queued', 'admitted', 'running') GROUP BY 1, 2
        ) busy))) AS system`;
  return { ...row, marks: await readMarks(tx) };
}

function changedMarks(before: Snapshot, now: Snapshot): Mark[] {
  const changed = [...now.marks].filter(([key, { value }]) => before.marks.get(key)?.value !== value);
  // Any other mark that goes has only grown old, or has become a write to the item.
  const mended = [...before.marks].filter(([key, { kind }]) => kind === "set aside" && !now.marks.has(key));
  return [...changed, ...mended].map(([, mark]) => mark);
}

/** What committed after `before`. Whatever commits after `now` may be told here, and is told again the next time. */
export async function newsBetween({ db, config }: Context, before: Snapshot, now: Snapshot): Promise<News[]> {
  // Another server has taken this one's place, or a backup has been restored.
  if (now.xmax < before.xmax || now.table !== before.table) return [RESET];
  const written = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Item" WHERE "changedIn" >= ${before.xmax} OR "changedIn" = ANY(${before.open}::bigint[])
    LIMIT ${MAX_ITEMS + 1}`;
  const marks = changedMarks(before, now);
  const marked = marks.filter(({ kind }) => kind !== "log").map(({ itemId }) => itemId);
  const ids = [...new Set([...written.map(({ id }) => id), ...marked])];
  if (ids.length > MAX_ITEMS) return [RESET];

  const items = ids.length > 0 ? (await listItems(db, config, { ids, limit: MAX_ITEMS })).items : [];
  const news = items.map((data): News => ({ name: "item", data }));
  for (const { kind, itemId, run } of marks) if (kind === "log") news.push({ name: "log", data: { itemId, run } });
  if (before.system !== now.system || marks.some(({ kind }) => kind === "set aside")) {
    news.push({ name: "system", data: {} });
  }
  return news;
}
