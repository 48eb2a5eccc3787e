import type { Config } from "@forgehand/config";
import { jsonText, searchEntry, type Tx, unindexedItems } from "@forgehand/db";
import { createRedactor } from "@forgehand/shared/text";
import type { Item } from "./state/item.ts";

/** The gate's group for items that were stored before there was an index. */
export const INDEXING_GROUP = "search-index";
const ITEMS_PER_TURN = 100;

export function hasNewWords(before: Item, after: Item): boolean {
  if (after.kind === "unstarted") return false;
  if (before.kind === "unstarted") return true;
  const [old, now] = [before.issue.brief, after.issue.brief];
  return old.title !== now.title || old.body !== now.body;
}

/** Reads the stored JSON as it is, so that an item whose state no longer parses can still be found. */
async function entriesOf(tx: Tx, config: Config, ids: string[]): Promise<string> {
  const rows = await tx.$queryRaw<{ id: string; issue: number; title: string; body: string }[]>`
    SELECT id, issue, coalesce(view->>'title', '') AS title, coalesce(state#>>'{issue,brief,body}', '') AS body
    FROM "Item" WHERE id = ANY(${ids}::text[])`;
  // A secret that the API masks could otherwise be guessed letter by letter.
  const redact = createRedactor(config.secrets);
  return jsonText(
    rows.map(({ id, issue, title, body }) => ({
      id,
      ...searchEntry({ issue, title: redact(title), body: redact(body) }),
    })),
  );
}

/** Call it in the transaction that has stored these items. */
export async function indexItems(tx: Tx, config: Config, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await tx.$executeRaw`
    INSERT INTO "ItemSearch" ("itemId", text, terms)
    SELECT * FROM json_to_recordset(${await entriesOf(tx, config, ids)}::text::json) AS n (id text, text text, terms int[])
    ON CONFLICT ("itemId") DO UPDATE SET text = excluded.text, terms = excluded.terms`;
}

/** Indexes some of the older items, and says whether more may be left. A row that was filled meanwhile is newer, and stays. */
export async function indexOlderItems(tx: Tx, config: Config): Promise<boolean> {
  const ids = await unindexedItems(tx, ITEMS_PER_TURN);
  if (ids.length === 0) return false;
  await tx.$executeRaw`
    UPDATE "ItemSearch" AS s SET text = n.text, terms = n.terms
    FROM json_to_recordset(${await entriesOf(tx, config, ids)}::text::json) AS n (id text, text text, terms int[])
    WHERE s."itemId" = n.id AND s."itemId" = ANY(${ids}::text[]) AND s.text IS NULL`;
  return ids.length === ITEMS_PER_TURN;
}
