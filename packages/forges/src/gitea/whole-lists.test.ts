import { expect, test } from "vitest";
import { z } from "zod";
import { readReviews, timelineReader } from "./whole-lists.ts";

const rows = z.array(z.object({ id: z.number() }));
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => ({ id: from + index }));

/** Cuts a page out of `count` rows, and only then takes the hidden ones out. */
function serving(count, { alwaysPages = false, hidden = [0, 0], cap = 50 } = {}) {
  const server = { alwaysPages, asked: [] };
  server.ask = async (query) => {
    server.asked.push(query);
    const search = new URLSearchParams(query);
    const page = Number(search.get("page") ?? server.alwaysPages);
    const size = Math.min(Number(search.get("limit") ?? 30), cap);
    const cut = page ? range(1, count).slice((page - 1) * size, page * size) : range(1, count);
    const shown = cut.filter(({ id }) => id < hidden[0] || id > hidden[1]);
    return { status: 200, header: () => String(count), body: Buffer.from(JSON.stringify(shown)) };
  };
  return server;
}

test("a timeline that comes whole costs one request, once that is known", async () => {
  const [server, read] = [serving(70), timelineReader()];
  for (let times = 0; times < 3; times++) expect(await read(server.ask, rows)).toEqual(range(1, 70));
  expect(server.asked).toEqual(["", "?limit=1", "", ""]);
});

test("a timeline that is always paged is read past pages of nothing but inline comments", async () => {
  const { ask } = serving(230, { alwaysPages: true, hidden: [11, 180] });
  expect(await timelineReader()(ask, rows)).toEqual([...range(1, 10), ...range(181, 230)]);
});

test("a server that begins to page after an upgrade is found out", async () => {
  let now = 0;
  const [server, read] = [serving(70), timelineReader(() => now)];
  await read(server.ask, rows);
  server.alwaysPages = true;
  now += 10 * 60_000;
  expect(await read(server.ask, rows)).toEqual(range(1, 70));
});

test("reviews are read to the stated total, however many pages hold only hidden ones", async () => {
  const { ask } = serving(14, { alwaysPages: true, hidden: [2, 12], cap: 2 });
  expect(await readReviews(ask, rows)).toEqual([{ id: 1 }, ...range(13, 14)]);
});

test("reviews that are all there cost one request", async () => {
  const server = serving(70);
  expect(await readReviews(server.ask, rows)).toEqual(range(1, 70));
  expect(server.asked).toEqual([""]);
});

test("a route that answers every page alike is an error, and no endless loop", async () => {
  const { ask } = serving(1);
  const endless = async () => ({ ...(await ask("")), header: () => "2" });
  await expect(readReviews(endless, rows)).rejects.toMatchObject({ code: "forge_too_large" });
});

test("a paged timeline is read past a review with any number of inline comments", async () => {
  const { ask } = serving(700, { alwaysPages: true, hidden: [11, 690] });
  expect(await timelineReader()(ask, rows, async () => 13)).toEqual([...range(1, 10), ...range(691, 700)]);
});

test("a timeline that grows between two pages has no gap", async () => {
  const [before, after] = [49, 52].map((count) => serving(count, { alwaysPages: true }));
  const growing = (query) => (before.asked.at(-1)?.endsWith("&page=1") ? after : before).ask(query);
  expect(await timelineReader()(growing, rows)).toEqual(range(1, 52));
});
