import assert from "node:assert/strict";
import { searchEntry } from "../../packages/db/src/index.ts";
import { install } from "../support/installation.mjs";
import { amount, compared } from "../support/report.mjs";
import { median, now, times } from "../support/timing.mjs";

const FEW = Number(process.env.BENCH_ITEMS ?? 1_000) * 10;
const MANY = FEW * 10;
const SAMPLES = Number(process.env.BENCH_ROUNDS ?? 5) * 8;
const [VOCABULARY, TITLE_WORDS, BODY_WORDS] = [20_000, 5, 25];
const [BATCH, PAGE] = [1_000, 100];
/** Letters come about as often as in English, so that words share pieces as real ones do. */
const LETTERS = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllccuummwfgypbvk";

/** Each word is planted in the items whose number passes its test. */
const PLANTED = { quokka: (n) => n <= 10, 全文検索: (n) => n <= 10, jazz: (n) => n % 100 === 0, fix: () => true };
const SEARCHES = [
  ["a word in the 10 oldest items", "QUOKKA", PLANTED.quokka],
  ["part of a Japanese word in those", "検索", PLANTED.quokka],
  ["a rare word with a common one", "fix quokka", PLANTED.quokka],
  ["a word in no item", "xylophone", () => false],
  ["`project#number`", "demo#77", (n) => n === 77],
  ["`#number`", "#77", (n) => n === 77],
  ["a word in 1% of the items", "jazz", PLANTED.jazz],
  ["a word in every item", "fix", PLANTED.fix],
];

/** The same items at every run. A word's frequency is inverse to its rank. */
function itemMaker() {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const letter = () => LETTERS[Math.floor(random() * LETTERS.length)];
  const vocabulary = times(VOCABULARY, () => times(3 + Math.floor(random() * 7), letter).join(""));
  const words = (count) => times(count, () => vocabulary[Math.floor(VOCABULARY ** random()) - 1]);
  return (issue) => {
    const title = words(TITLE_WORDS).join(" ");
    const body = [...words(BODY_WORDS), ...Object.keys(PLANTED).filter((word) => PLANTED[word](issue))].join(" ");
    const id = `00000000-0000-7000-8000-${String(issue).padStart(12, "0")}`;
    return { id, issue, title, ...searchEntry({ issue, title, body }) };
  };
}

const STORE = `
  WITH n AS (SELECT * FROM json_to_recordset($1) AS n (id text, issue int, title text, text text, terms int[])),
  items AS (
    INSERT INTO "Item" (id, "repositoryId", issue, stage, view)
    SELECT id, 1, issue, 'done', jsonb_build_object('title', title) || $2::jsonb FROM n)
  INSERT INTO "ItemSearch" SELECT id, text, terms FROM n`;
const NOTHING = { waitingFor: null, ask: null, milestone: null, pr: null, failure: null };
const VIEW = { ...NOTHING, url: "", owner: "lead", stage: "done", spent: { runs: 0, tokens: 0, usd: 0 } };

async function boardWith(lab, count) {
  const { start, sql, port, config } = await install(lab, "Postgres");
  await start("serve", "board");
  await sql(`INSERT INTO "Repository" (id, forge, "forgeUrl", "remoteId", "fullName", project, "configuredAs")
    VALUES (1, 'main', '', '1', 'operator/demo', 'demo', 'operator/demo')`);
  // Building the index once is much quicker than adding to it row by row.
  const [{ definition }] = await sql(`SELECT pg_get_indexdef('"ItemSearch_terms_idx"'::regclass) AS definition`);
  await sql(`DROP INDEX "ItemSearch_terms_idx"`);
  const itemOf = itemMaker();
  for (let done = 0; done < count; done += BATCH) {
    const items = times(Math.min(BATCH, count - done), (index) => itemOf(done + index + 1));
    await sql(STORE, JSON.stringify(items), JSON.stringify(VIEW));
  }
  await sql(definition);
  await sql("VACUUM ANALYZE");
  const [{ bytes }] = await sql(`SELECT pg_total_relation_size('"ItemSearch"')::float8 AS bytes`);

  async function time(q, expected) {
    const headers = { authorization: `Bearer ${config.server.token}` };
    const began = now();
    const response = await fetch(`http://127.0.0.1:${port}/api/items?q=${encodeURIComponent(q)}`, { headers });
    const { items } = await response.json();
    const ms = now() - began;
    assert.deepEqual(
      items.map(({ issue }) => issue),
      expected,
    );
    return ms;
  }
  const firstPage = (isMatch) =>
    times(count, (index) => count - index)
      .filter(isMatch)
      .slice(0, PAGE);
  return { time, firstPage, bytes };
}

export async function search(lab) {
  const boards = [await boardWith(lab, FEW), await boardWith(lab, MANY)];
  const rows = [];
  for (const [what, q, isMatch] of SEARCHES) {
    const sides = boards.map(({ time, firstPage }) => ({ time, expected: firstPage(isMatch), samples: [] }));
    for (let sample = 0; sample < SAMPLES; sample++)
      for (const { time, expected, samples } of sides) samples.push(await time(q, expected));
    const [baseline, figure] = sides.map(({ samples }) => median(samples));
    const comparison = { figure, baseline, unit: " ms", against: `with ${amount(FEW, "")}`, atMost: 2 };
    rows.push(compared(`Search of ${amount(MANY, " items")} for ${String(what)}`, comparison));
  }
  return { rows, notes: [`Search keeps ${amount(boards[1].bytes / MANY / 1_000, " kB")} for each of these items.`] };
}
