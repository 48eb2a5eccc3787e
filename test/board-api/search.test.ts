import { expect, test } from "vitest";
import { gate } from "../../services/gate/src/index.ts";
import { until } from "../support/until.ts";
import { idOf, SECRET, startBoard } from "./bench.ts";

/** Gives items these texts, and leaves all of them to be indexed, as the migration does. */
async function boardWith(count, bodies) {
  const board = await startBoard(count);
  for (const [issue, body] of Object.entries(bodies))
    await board.db.item.update({ where: { id: idOf(issue) }, data: { state: { issue: { brief: { body } } } } });
  await board.sql(`INSERT INTO "ItemSearch" ("itemId") SELECT id FROM "Item"`);
  const page = (q, rest = "") => board.get(`/api/items?q=${encodeURIComponent(q)}&${rest}`);
  async function found(q, filter = "") {
    const issues = [];
    for (let cursor = ""; cursor !== null; ) {
      const { items, next } = await page(q, `${filter}&cursor=${cursor}`);
      issues.push(...items.map(({ issue }) => issue));
      cursor = next;
    }
    return issues;
  }
  async function index() {
    await gate(board.context);
    await until("the index", async () => !(await page("item")).incomplete);
  }
  return { ...board, page, found, index };
}

test("search finds old and new items alike, with filters and pages", { tags: "long" }, async () => {
  // The first three lie beyond the newest thousand, so only the index leads to them.
  const texts = ["Die Straße: login timeout, 100% a_b", "全文検索 timeout at login", `Ошибка ${SECRET} 1000 axb c\\d`];
  const board = await boardWith(
    1_200,
    Object.fromEntries([1, 2, 3].flatMap((n) => [n, n + 1_100].map((issue) => [issue, texts[n - 1]]))),
  );
  expect(await board.page("login")).toEqual({ items: [], next: null, incomplete: true });
  expect(await board.page(" ")).not.toHaveProperty("incomplete");
  await board.index();

  const expected = {
    STRASSE: [1_101, 1],
    検索: [1_102, 2],
    ОШИБ: [1_103, 3],
    "timeout LOGIN": [1_102, 1_101, 2, 1],
    '"login timeout"': [1_101, 1],
    "login quokka": [],
    "100%": [1_101, 1],
    "%": [1_101, 1],
    a_b: [1_101, 1],
    "c\\": [1_103, 3],
    "'; --": [],
    '"': [],
    12: [12],
    "#12": [12],
    "BIG#12": [12],
    "small#12": [],
    "small#100": [100],
    "big#2 login": [2],
    "small# 200": [200],
    "none#12": [],
    [SECRET.slice(0, -1)]: [],
  };
  for (const [q, issues] of Object.entries(expected)) expect(await board.found(q), q).toEqual(issues);
  expect(await board.found("item")).toEqual(Array.from({ length: 1_200 }, (_, index) => 1_200 - index));
  expect(await board.found("login", "limit=1")).toEqual([1_102, 1_101, 2, 1]);
  expect(await board.found("login", "stage=working")).toEqual([1_101, 1]);
  await board.sql(`UPDATE "Item" SET view = view || '{"owner": "second"}' WHERE issue = 1`);
  expect(await board.found("login", "owner=lead")).toEqual([1_102, 1_101, 2]);
  await board.sql(`UPDATE "Repository" SET project = 'Renamed' WHERE project = 'big'`);
  expect(await board.found("renamed#12")).toEqual([12]);
  await board.sql(`UPDATE "Repository" SET "fullName" = 'Team/Shop.js' WHERE project = 'Renamed'`);
  expect(await board.found("team/shop.js#12")).toEqual([12]);
  expect((await board.page("x".repeat(201))).error).toMatch(/^q: .*200/);
});

test("status --search lists matches, and says when it may miss some", { tags: "long" }, async () => {
  const board = await boardWith(60, { 7: "Quokka" });
  expect(await board.run("status", "--search", "quokka")).toMatchObject({
    stdout: "No item matches.\n",
    stderr: expect.stringContaining("may be missing"),
  });
  await board.index();
  expect((await board.run("status", "--search", "item")).stdout).toMatch(
    /^Matches \(50\)\n.*\nbig#60 [^]*More items match/,
  );
  expect(JSON.parse((await board.run("status", "--search", "QUOKKA", "--json")).stdout).items).toMatchObject([
    { issue: 7 },
  ]);
  expect((await board.run("status", "--search", "login", "page")).stderr).toContain("in quotes");
  expect((await board.run("status", "--search", " ")).stderr).toContain("Give a word");
});
