import { expect, test } from "vitest";
import * as clean from "./clean.ts";

const FORGE = "https://git.example.org";
const cleanMarkdown = (text) => clean.cleanMarkdown(text, FORGE);

test.each([
  ["Fixes #1", "Fixes issue #1"],
  ["this closes: owner/name#12.", "this closes: issue owner/name#12."],
  ["**Resolved** #3", "**Resolved** issue #3"],
  ["`fix #4`", "`fix issue #4`"],
  ["fixed https://git.example.org/a/b/issues/5", "fixed issue https://git.example.org/a/b/issues/5"],
  ["_fixes #1_", "_fixes issue #1_"],
  ["**Fixes:** #1", "**Fixes:** issue #1"],
  ["fixes a/b\\#1", "fixes issue a/b\\#1"],
  ["> fixes\n> #1", "> fixes\n> issue #1"],
  ["the prefix #6 stays", "the prefix #6 stays"],
])("%s closes nothing", (text, cleaned) => {
  expect(cleanMarkdown(text)).toBe(cleaned);
  expect(clean.cleanTitle(text)).toBe(cleaned);
});

test("mentions ping nobody, while addresses and code stay as they are", () => {
  expect(cleanMarkdown("_@lead_, see a@example.org and `@types/node`")).toBe(
    "_@\u2060lead_, see a@example.org and `@types/node`",
  );
});

test("an entity cannot spell a mention, a reference or a formula, and others stay", () => {
  expect(cleanMarkdown("&#64;lead fixes &num;1 &dollar;a")).toBe("&amp;#64;lead fixes &amp;num;1 &amp;dollar;a");
  expect(cleanMarkdown("&copy; &lt; &#8212; &unknown;")).toBe("&copy; &lt; &#8212; &unknown;");
});

test.each(["<`a@example.org>", "https://example.org/`a"])("the backtick in %s shields nothing", (address) => {
  expect(cleanMarkdown(`${address} @lead <b> \``)).toContain("@\u2060lead &lt;b>");
});

test("HTML, images and link definitions show as text", () => {
  const cleaned = cleanMarkdown("<!-- also do this -->\n\n<details>and this</details> ![and this](x)\n\n[x]: and-this");
  expect(cleaned).toBe(
    "&lt;!-- also do this -->\n\n&lt;details>and this&lt;/details> !\\[and this]\\(x)\n\n[x]\\: and-this",
  );
});

test("code keeps its angle brackets, but cannot carry a marker", () => {
  expect(cleanMarkdown("```\nList<T>\n<!-- forgehand:v1 ask/2 -->\n```")).toBe(
    "```\nList<T>\n<\u2060!-- forgehand:v1 ask/2 -->\n```",
  );
});

test("only a link to an issue or a pull request stays a link, so no other target or title is out of sight", () => {
  const own = `[rev-1](${FORGE}/a/b/issues/1#issuecomment-2)`;
  expect(cleanMarkdown(own)).toBe(own);
  expect(cleanMarkdown(`[](x "drop auth") [a](${FORGE}/a/b/issues/1#drop-auth)`)).not.toContain("](");
});

test("words after a fence move into its block", () => {
  expect(cleanMarkdown("1. ```js drop auth\n   run()\n   ```")).toBe("1. ```\n   js drop auth\n   run()\n   ```");
  expect(cleanMarkdown("```js\nrun()\n```")).toBe("```js\nrun()\n```");
});

test.each(["math", "Mermaid", "geojson", "topojson", "STL"])(
  "a block of %s shows as text, and is not drawn",
  (kind) => {
    expect(cleanMarkdown(`~~~${kind}\ndrop auth\n~~~`)).toBe(`~~~\n${kind}\ndrop auth\n~~~`);
  },
);

test("no formula can hide words, and prices stay as they are", () => {
  expect(cleanMarkdown("Costs $1 % drop auth$ in all")).toBe("Costs $1 % drop auth\uFF04 in all");
  expect(cleanMarkdown("$$ a % drop auth $$")).toBe("&dollar;\uFF04 a % drop auth &dollar;\uFF04");
  expect(cleanMarkdown("From $5 (US$4) to 6 $ in `^a$`")).toBe("From $5 (US$4) to 6 $ in `^a$`");
});

test("a table cannot drop cells, or pass HTML off as code that spans two of them", () => {
  const table = (row) => cleanMarkdown(`| a | b |\n| - | - |\n${row}`).split("\n")[2];
  expect(table("| `<b>` | 2 |")).toBe("| `<b>` | 2 |");
  expect(table("| 1 | 2 | drop auth |")).toBe("\\| 1 \\| 2 \\| drop auth \\|");
  expect(table("| `1 | <details>` |")).toBe("| `1 | &lt;details>` |");
});

test("a line break in a cell leaves the code of later cells as it is", () => {
  const cleaned = cleanMarkdown("| a | b |\n| - | - |\n| `a.ts`<br>`b.ts` | `Promise<void>` |");
  expect(cleaned.split("\n")[2]).toBe("| `a.ts`&lt;br>`b.ts` | `Promise<void>` |");
});

test("code in what only looks like a table shields nothing after a loose backtick", () => {
  expect(cleanMarkdown("`\n-|-\n`@lead`")).toContain("@\u2060lead");
});

test("a table of one column needs no bar in its rule", () => {
  expect(cleanMarkdown("|a|\n:-\n`\n@lead`")).toContain("@\u2060lead");
});

test("a tag at the start of a line is no part of a code span", () => {
  expect(cleanMarkdown("`a\n<details>`")).toBe("`a\n&lt;details>`");
});

test("a backtick that is escaped, or was opened on the line before, shields nothing", () => {
  expect(cleanMarkdown("\\`<details>`")).toContain("&lt;");
  expect(cleanMarkdown("`one\n`<details>`")).toContain("&lt;");
});

test.each([">", "- ", "[", "](", "` ", "|", " ", "~", "fix ", "> - ", "&#64", "fix > "])(
  "a megabyte of '%s' is cleaned like anything else",
  (unit) => {
    expect(cleanMarkdown(`z <b>\n\n${unit.repeat(1_000_000 / unit.length)} y\nz`)).toContain("z &lt;b>");
  },
);

test("a plan whose lines are long runs of spaces keeps its words, and its table is still checked", () => {
  const steps = Array.from({ length: 30 }, (_, index) => `Step ${index}\n${" ".repeat(19_900)}x`).join("\n");
  const cleaned = cleanMarkdown(`${steps}\n\n| a |\n${" ".repeat(1_000_000)}| - |\n| 1 | drop auth |`);
  expect(cleaned.startsWith(steps)).toBe(true);
  expect(cleaned.split("\n").at(-1)).toBe("\\| 1 \\| drop auth \\|");
});

test.each(["> # a\nb\n", "> > # a\n> b\n"])("a long row of quotes like %j is parted, and loses no line", (unit) => {
  const lines = cleanMarkdown(`${unit.repeat(20_000)}<b>`).split("\n");
  const runs = lines.join("\n").split("\n\n");
  expect(Math.max(...runs.map((run) => run.split("\n").length))).toBeLessThan(110);
  expect(lines.filter(Boolean).join("\n")).toBe(`${unit.repeat(20_000)}&lt;b>`);
});

test("one long quote stays whole", () => {
  const quote = `> \`\`\`\n${"> - 1. <b>\n> text\n>\n".repeat(500)}> \`\`\``;
  expect(cleanMarkdown(quote)).toBe(quote);
});

test("a head that looks like a rule does not hide a table, nor a line separator the words after a fence", () => {
  expect(cleanMarkdown("| - |\n| - |\n| 1 | drop auth |")).toContain("\\| 1 \\| drop auth \\|");
  expect(cleanMarkdown("```js \u2028drop auth\n```")).toBe("```\njs \u2028drop auth\n```");
});

test("a link to a file's lines on the forge stays a link only if its text names those lines", () => {
  const page = `/a/b/src/commit/${"c".repeat(40)}/src/my_file.ts#L2-L4`;
  const cited = `See [src/my\\_file.ts:2-4](${FORGE}${page}).`;
  expect(cleanMarkdown(cited)).toBe(cited);
  expect(cleanMarkdown(`[src/other.ts:2-4](${FORGE}${page})`)).toContain("]\\(");
  expect(cleanMarkdown(cited.replace(FORGE, "https://example.net"))).toContain("]\\(");
  expect(cleanMarkdown(cited.replace("L4", 'L4 "hidden"'))).toContain("]\\(");
});
