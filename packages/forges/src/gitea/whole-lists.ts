// The timeline and the reviews lose rows after they are cut into pages: inline comments, and others' pending reviews. So a
// short or empty page is no end. Gitea 1.25 and Forgejo 12 give all of either when asked for no page. Later code gives the
// first page, and does not say so.
import type { z } from "zod";
import { Fault } from "@forgehand/shared/fault";
import { parse } from "../answers.ts";
import type { Response } from "../http.ts";
import { byId } from "../shapes.ts";
import { MAX_PAGES, PAGE_SIZE } from "./api.ts";

/** Nothing tells where a paged timeline ends. These are for what cannot be counted: the notes of others' pending reviews. */
const EMPTY_PAGES_AT_END = 3;
/** The server may be upgraded under a running Forgehand. */
const RECHECK_MS = 10 * 60_000;

type Row = { id: number };
/** Asks for the list, with this query. */
export type Ask = (query: string) => Promise<Response>;
export type TimelineReader = ReturnType<typeof timelineReader>;

async function readPages<T extends Row>(
  ask: Ask,
  schema: z.ZodType<T[]>,
  isOver: (seen: { rows: number; emptyPages: number; emptyInARow: number }) => boolean,
): Promise<T[]> {
  const rows = new Map<number, T>();
  async function read(page: number): Promise<number> {
    const found = parse(await ask(`?limit=${PAGE_SIZE}&page=${page}`), schema);
    for (const row of found) rows.set(row.id, row);
    return found.length;
  }

  let shortPages: number[] = [];
  for (let page = 1, emptyPages = 0, emptyInARow = 0; page <= MAX_PAGES; page++) {
    const count = await read(page);
    // A short page may have been the last when it was read, and have filled up since. That would leave a gap.
    if (count > 0) {
      for (const short of shortPages) await read(short);
      shortPages = [];
    }
    if (count < PAGE_SIZE) shortPages.push(page);
    emptyInARow = count === 0 ? emptyInARow + 1 : 0;
    if (count === 0) emptyPages++;
    if (isOver({ rows: rows.size, emptyPages, emptyInARow })) return [...rows.values()].sort(byId);
  }
  throw new Fault("forge_too_large", `A list did not end within ${MAX_PAGES} pages.`);
}

/** The stated total counts the hidden reviews too, and each empty page before the end hides at least one. */
export async function readReviews<T extends Row>(ask: Ask, schema: z.ZodType<T[]>): Promise<T[]> {
  const response = await ask("");
  const first = parse(response, schema);
  const total = Number(response.header("x-total-count"));
  return total > first.length ? readPages(ask, schema, ({ rows, emptyPages }) => rows + emptyPages >= total) : first;
}

/** A timeline states no true total, so this learns whether the server pages: one that does obeys a limit of one. */
export function timelineReader(now: () => number = Date.now) {
  let pages = false;
  let checkedAt = Number.NEGATIVE_INFINITY;

  return async <T extends Row>(ask: Ask, schema: z.ZodType<T[]>, countHiddenPages = async () => 0): Promise<T[]> => {
    if (!pages) {
      const rows = parse(await ask(""), schema);
      if (rows.length < 2 || now() - checkedAt < RECHECK_MS) return rows;
      if (parse(await ask("?limit=1"), schema).length > 1) {
        checkedAt = now();
        return rows;
      }
      pages = true;
    }
    const hiddenPages = await countHiddenPages();
    return readPages(
      ask,
      schema,
      ({ emptyPages, emptyInARow }) => emptyInARow >= EMPTY_PAGES_AT_END && emptyPages > hiddenPages,
    );
  };
}
