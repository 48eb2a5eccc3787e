import type { Tx } from "../connect.ts";
import { Prisma } from "../generated/client.ts";
import { needleOf, termsOf } from "./terms.ts";

/** The index gives all of its matches at once and in no order. A common word fills a page sooner from this many rows. */
const NEWEST_READ = 1_000;
const { sql } = Prisma;

/** `conditions` are on `"Item" i`. */
type Search = { needles: string[]; conditions: Prisma.Sql[] };

/** `project#12`, `owner/name#12` and `project#` are looked up and not indexed, because a project can be renamed. */
async function asReference(tx: Tx, word: string): Promise<Prisma.Sql | null> {
  const [, project, issue] = /^([^#]+)#(\d{0,9})$/.exec(word.normalize("NFKC").toLowerCase()) ?? [];
  if (!project) return null;
  const repositories = await tx.repository.findMany({ select: { id: true, project: true, fullName: true } });
  const ids = repositories
    .filter((each) => [each.project, each.fullName].some((name) => name.toLowerCase() === project))
    .map(({ id }) => id);
  if (ids.length === 0) return null;
  return sql`i."repositoryId" IN (${Prisma.join(ids)}) ${issue ? sql`AND i.issue = ${Number(issue)}` : Prisma.empty}`;
}

async function readSearch(tx: Tx, text: string): Promise<Search> {
  const search: Search = { needles: [], conditions: [] };
  for (const [word, quoted] of text.matchAll(/["“]([^"“”]*)["”]?|\S+/g)) {
    const reference = quoted === undefined && (await asReference(tx, word));
    const needle = needleOf(quoted || word);
    if (reference) search.conditions.push(reference);
    else if (needle) search.needles.push(needle);
  }
  return search;
}

/** The ids of the newest `limit` items that match `text` and `filter`, which is a condition on `"Item" i`. */
export async function findMatches(tx: Tx, text: string, filter: Prisma.Sql, limit: number): Promise<string[]> {
  const { needles, conditions } = await readSearch(tx, text);
  const where = Prisma.join([filter, ...conditions], " AND ");
  const patterns = needles.map((needle) => `%${needle.replace(/[\\%_]/g, "\\$&")}%`);
  const newest = sql`SELECT i.id FROM "Item" i WHERE ${where} ORDER BY i.id DESC`;

  // Being a subquery, the test is made in the candidates' order, and only until the page is full.
  async function firstOf(candidates: Prisma.Sql, test = sql`true`): Promise<string[]> {
    const rows = await tx.$queryRaw<{ id: string }[]>`
      SELECT c.id FROM (${candidates}) c
      WHERE (SELECT s.text LIKE ALL (${patterns}::text[]) AND ${test} FROM "ItemSearch" s WHERE s."itemId" = c.id)
      ORDER BY c.id DESC LIMIT ${limit}`;
    return rows.map(({ id }) => id);
  }

  const found = await firstOf(sql`${newest} LIMIT ${needles.length > 0 ? NEWEST_READ : limit}`);
  if (found.length === limit || needles.length === 0) return found;
  const [unread] = await tx.$queryRaw<{ id: string }[]>`${newest} OFFSET ${NEWEST_READ} LIMIT 1`;
  if (!unread) return found;

  // Joining '' to the id hides the primary key, which the planner would otherwise walk to save a sort.
  const indexed = sql`
    SELECT "itemId" || '' AS id FROM "ItemSearch"
    WHERE terms @> ${termsOf(needles)}::int[] AND "itemId" || '' <= ${unread.id} ORDER BY 1 DESC OFFSET 0`;
  const passesFilter = sql`EXISTS (SELECT 1 FROM "Item" i WHERE i.id = c.id AND ${where} OFFSET 0)`;
  // An item that started meanwhile moves the edge between the two reads, so they may overlap.
  return [...new Set([...found, ...(await firstOf(indexed, passesFilter))])].slice(0, limit);
}

/** Items from before an upgrade, or from an older backup, that the gate has yet to index. The newest come first. */
export async function unindexedItems(tx: Tx, limit: number): Promise<string[]> {
  const rows = await tx.$queryRaw<{ itemId: string }[]>`
    SELECT "itemId" FROM "ItemSearch" WHERE text IS NULL ORDER BY "itemId" DESC LIMIT ${limit}`;
  return rows.map(({ itemId }) => itemId);
}
