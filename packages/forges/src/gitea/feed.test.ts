import { expect, test } from "vitest";
import { readFeed } from "./feed.ts";

const DATE = "Thu, 01 Jan 2026 00:00:00 GMT";
const owned = (count, owner = "team") =>
  Array.from({ length: count }, (_, index) => ({ remoteId: String(index), fullName: `${owner}/${index}` }));

/** `lists` has the whole list, as ids of repositories, at the time of each request. Pages hold two rows. */
async function read(repositories, ...lists) {
  const asked = [];
  async function call(_method, path) {
    const query = new URLSearchParams(path.split("?")[1]);
    const list = lists[Math.min(asked.push(query), lists.length) - 1];
    const from = (query.get("page") - 1) * 2;
    const rows = list.slice(from, from + 2).map((id) => ({ repository: id && { id } }));
    const headers = { date: DATE, "x-total-count": String(list.length) };
    return { status: 200, header: (name) => headers[name] ?? null, body: Buffer.from(JSON.stringify(rows)) };
  }
  return { ...(await readFeed({ call }, repositories, new Date(0))), asked };
}

test("every page is read, and the time is the forge's", async () => {
  expect(await read(owned(9), [1, 2, 2, 3, 4])).toMatchObject({
    remoteIds: ["1", "2", "3", "4"],
    readAt: new Date(DATE),
    asked: { length: 3 },
  });
});

test("a page that only repeats rows, since others have joined the list, is not its end", async () => {
  expect((await read(owned(9), [1, 2, 3], [7, 8, 1, 2, 3])).remoteIds).toEqual(["1", "2", "3"]);
});

test("a list that shrinks between pages, or has a row with no repository, vouches for nothing", async () => {
  expect((await read(owned(9), [1, 2, 3, 4], [2, 3, 4])).remoteIds).toBeNull();
  expect((await read(owned(9), [1, null])).remoteIds).toBeNull();
});

test("a list that is too long is given up at its first page", async () => {
  expect(await read(owned(2), [1, 2, 3, 4, 5])).toMatchObject({ remoteIds: null, asked: { length: 1 } });
  expect(await read(owned(1_000), Array(81).fill(1))).toMatchObject({ remoteIds: null, asked: { length: 1 } });
});

test("the search is narrowed to the one owner of a few repositories", async () => {
  const ownerAsked = async (repositories) => (await read(repositories, [])).asked[0].get("owner");
  expect(await ownerAsked(owned(30))).toBe("team");
  expect(await ownerAsked(owned(31))).toBeNull();
  expect(await ownerAsked([...owned(1), ...owned(1, "other")])).toBeNull();
});
