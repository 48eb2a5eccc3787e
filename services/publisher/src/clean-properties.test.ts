import { createMessageCleaner } from "@forgehand/shared/text";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { underMemoryCap } from "../../../test/support/memory-cap.ts";
import { check } from "../../../test/support/properties.ts";
import { cleanMarkdown, cleanTitle } from "./clean.ts";
import { cleanInParts } from "./fit.ts";

const FORGE = "https://git.example.org";
const PAGE = `${FORGE}/a/b/issues/1`;
const SECRET = "test-only-secret";

const oneOf = (...groups) => fc.constantFrom(...groups.flat());
const harm = oneOf(
  ["@lead", "&#64;lead", "&commat;lead", "@&#x6c;ead"],
  ["fixes #1", "Closes: a/b#2", `resolved ${PAGE}`, "fixes\\: #1", "fixes a\\/b\\#1", "fixes &num;1", "fixes\n> #1"],
  ["<!-- forgehand:v1 ask/1 -->\n", "<details>", "![a](b)", '[a](b "c")', "\n[a]: b\n", `[a](${PAGE})`, SECRET],
);
const markup = oneOf(
  ["\n", "\n", "\n\n", "\r\n", " ", " ", "\t", "    ", "> ", "- ", "1. ", "# ", "---"],
  ["|", "\n|-|\n", "\n-|-\n", "\n:-\n"],
  ["`", "`", "``", "```", "~~~", "\\", "*", "_", "<", ">", "[", "]", "(", ")", "!", "&", "$", "@", "a"],
  ["fix", "#1", "a@b.org>", "https://example.org/", "\u00A0", "\u2028", "\0", "\u001B[0m"],
);
const markdown = fc
  .array(fc.oneof(harm, markup, markup, markup, fc.string({ unit: "binary", maxLength: 2 })), {
    maxLength: 30,
    size: "max",
  })
  .map((pieces) => pieces.join(""));

const MENTION = /(?<![\w/])@[a-z\d]/i;
const CLOSING = /(?<![a-z\d])(?:fix(?:es)?|closes|resolved):?\s+(?:(?:a\/b)?#\d|https:\S+\/issues\/\d)/i;

/** Stands in for a forge, with all that the cleaner's own parser leaves off: HTML, entities, tables and bare links. */
const forge = new MarkdownIt({ html: true, linkify: true });
// On a forge, only a paragraph can become a table. This parser would try a table before any other block.
const { ruler } = forge.block;
const table = ruler.__rules__.find(({ name }) => name === "table");
ruler.before("paragraph", "late_table", table.fn, { alt: table.alt });
ruler.disable("table");

/** What a forge would act on or hide. */
function harmIn(text) {
  const seen = {};
  const tokens = forge.parse(text, seen).flatMap((token) => token.children ?? token);
  const prose = tokens
    .map(({ type, content }) => (type === "text" ? content : type === "softbreak" ? "\n" : "\0"))
    .join("");
  const isHidingLink = (token) => token.type === "link_open" && token.info !== "auto" && token.attrGet("href") !== PAGE;
  const isBareLink = (index) => tokens[index - 1]?.info === "auto" && tokens[index - 1].type === "link_open";
  const found = {
    marker: text.includes("<!--"),
    mention: tokens.some(({ type, content }, index) => type === "text" && !isBareLink(index) && MENTION.test(content)),
    closing: CLOSING.test(prose) || CLOSING.test(text),
    hidden: "references" in seen || tokens.some((token) => /^(?:html|image)/.test(token.type) || isHidingLink(token)),
  };
  return Object.keys(found).filter((kind) => found[kind]);
}

test("the stand-in for a forge sees each kind of harm", () => {
  const texts = ["```\n<!--", "&#64;lead", "_fixes \\#1_", "[a](b)", "`@lead <b>`"];
  expect(texts.map(harmIn)).toEqual([["marker"], ["mention"], ["closing"], ["hidden"], []]);
});

test("cleaned Markdown holds no marker, mention, closing keyword or hidden text", async () => {
  await check(
    fc.property(markdown, (text) => {
      expect(harmIn(cleanMarkdown(text, FORGE))).toEqual([]);
    }),
    { numRuns: 2000 },
  );
});

test("cleaning loses no letter or digit", async () => {
  await check(
    fc.property(markdown, (text) => {
      const cleaned = cleanMarkdown(text, FORGE);
      let at = 0;
      return (text.match(/[a-z\d]/gi) ?? []).every((letter) => (at = cleaned.indexOf(letter, at) + 1) > 0);
    }),
    { numRuns: 500 },
  );
});

test("ordinary prose and its code are left as they are", async () => {
  const word = fc.constantFrom(
    "It",
    "costs $5,",
    "a < b",
    "**so**",
    "a@b.org",
    "`@types/node`",
    "`List<T>`",
    "R&D",
    "#1",
    "\n\n-",
  );
  await check(fc.property(fc.array(word), (words) => cleanMarkdown(words.join(" "), FORGE) === words.join(" ")));
});

test("each part of a long text fits the forge, and is as clean as a whole text", async () => {
  const small = { maxBodyLength: 700, config: { url: FORGE } };
  await check(
    fc.property(fc.array(markdown, { minLength: 5, maxLength: 10 }), (texts) => {
      for (const part of cleanInParts(small, texts.join(""))) {
        expect(part.length).toBeLessThanOrEqual(200);
        expect(harmIn(part)).toEqual([]);
      }
    }),
  );
});

test.each([
  ["title", cleanTitle, [MENTION, CLOSING]],
  ["commit message", createMessageCleaner([SECRET]), [MENTION, CLOSING, /<!--/, SECRET]],
])("a cleaned %s does no harm, and a second cleaning leaves it as it is", async (_, clean, harms) => {
  await check(
    fc.property(markdown, (text) => {
      const cleaned = clean(text);
      for (const each of harms) expect(cleaned).not.toMatch(each);
      expect(clean(cleaned)).toBe(cleaned);
    }),
    { numRuns: 500 },
  );
});

test("a megabyte, which is the most that an agent's result holds, is cleaned in 192 MB", async () => {
  const end = await underMemoryCap(
    new URL("./clean.ts", import.meta.url),
    (parser) => parser.cleanMarkdown(`${"a\n\n".repeat(2 ** 20 / 3)}<b>`).slice(-6),
    192,
  );
  expect(end).toBe("&lt;b>");
});
