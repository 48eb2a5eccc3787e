import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { simulate } from "../../../../test/simulation/simulate.ts";
import { underMemoryCap } from "../../../../test/support/memory-cap.ts";
import { check } from "../../../../test/support/properties.ts";
import { decide } from "../rules/decide.ts";
import { BOT } from "../testing/samples.ts";
import { isQuestion } from "./questions.ts";
import { mentionsBot, readMessage } from "./read-message.ts";
import { readRoomWords } from "./room-words.ts";

const kindOf = (text) => readMessage(text, BOT).kind;

const command = fc.constantFrom("approve", "/go", "@forgehand stop", "revise less", "abandon", "project complete");
const markup = fc.constantFrom(
  ..."\n|\n\n|\r|\r\n|\t|    |> |- |1. |# |---|`|```|~~~|<!--|-->|<pre>|</pre>|<q>|</blockquote>|\\|\0|\u00A0".split(
    "|",
  ),
);
const message = fc
  .array(fc.oneof(command, markup, markup, fc.string({ unit: "binary", maxLength: 5 })), { maxLength: 20 })
  .map((parts) => parts.join(""));
const withCommand = fc.tuple(message, command, message).map((parts) => parts.join("\n\n"));

const prefixed = (prefix) => (text) => prefix + text.split(/\r\n?|\n/).join(`\n${prefix}`);
const fenced = (mark) => (text) => `${mark.repeat(100)}\n${text}\n${mark.repeat(100)}`;
const WRAPPERS = {
  "a quote": prefixed("> "),
  "a quote in a quote": prefixed(">> "),
  "an email's quote": (text) => `On Monday, Forgehand wrote:\n${prefixed(">")(text)}`,
  "indented code": prefixed("    "),
  "a backtick fence": fenced("`"),
  "a tilde fence": fenced("~"),
  "a comment": (text) => `<!--\n${text.replaceAll("-->", "-- >")}\n-->`,
  "a blockquote tag": (text) => `<blockquote>\n\n${text.replaceAll("</blockquote", "</ blockquote")}\n\n</blockquote>`,
};

test("reading never throws", async () => {
  const anything = fc.oneof(message, fc.string({ unit: "binary" }));
  await check(
    fc.property(anything, fc.string(), (text, bot) => {
      const results = [
        readMessage(text, bot).kind,
        readRoomWords(text, [bot]).kind,
        mentionsBot(text, bot),
        isQuestion(text),
      ];
      expect(results.map((result) => typeof result)).toEqual(["string", "string", "boolean", "boolean"]);
    }),
    { numRuns: 3000 },
  );
});

test.each(Object.entries(WRAPPERS))("nothing in %s is a command", async (_, wrap) => {
  await check(
    fc.property(withCommand, (text) => kindOf(wrap(text)) === "quoted"),
    { numRuns: 500 },
  );
});

test.each(Object.entries(WRAPPERS))(
  "nothing in %s mentions the bot, asks a question or starts work in a room",
  async (_, wrap) => {
    const said = fc.constantFrom(`@${BOT} hello`, "Why is it so?", "new demo Add a greeting");
    await check(
      fc.property(said, message, (line, rest) => {
        const text = wrap(`${line}\n\n${rest}`);
        expect([mentionsBot(text, BOT), isQuestion(text), readRoomWords(text, ["demo"]).kind]).toEqual([
          false,
          false,
          "talk",
        ]);
      }),
    );
  },
);

test("a code span does not mention the bot, however many backticks it has", async () => {
  await check(
    fc.property(fc.integer({ min: 1, max: 5 }), (length) => {
      const span = `${"`".repeat(length)}@${BOT} stop${"`".repeat(length)}`;
      expect([mentionsBot(`Type ${span}.`, BOT), mentionsBot(`Is ${span} right, @${BOT}?`, BOT)]).toEqual([
        false,
        true,
      ]);
    }),
    { numRuns: 20 },
  );
});

test("the kind of line ending changes nothing", async () => {
  await check(
    fc.property(message, fc.constantFrom("\r\n", "\r"), (text, ending) => {
      const lines = text.split(/\r\n?|\n/);
      expect(readMessage(lines.join(ending), BOT)).toEqual(readMessage(lines.join("\n"), BOT));
    }),
    { numRuns: 500 },
  );
});

test("a command below any quote is found", async () => {
  await check(fc.property(message, (text) => kindOf(`${WRAPPERS["a quote"](text)}\n\napprove`) === "command"));
});

test("the bot's own messages hold no command, whether echoed or quoted", () => {
  const texts = new Set();
  function listening(item, event) {
    const decision = decide(item, event);
    for (const { text, note, body } of decision.effects) if (text ?? note ?? body) texts.add(text ?? note ?? body);
    return decision;
  }
  simulate({ seed: 1, episodeCount: 20, mutant: { decide: listening } });
  expect(texts.size).toBeGreaterThan(500);

  const forms = (text) => [
    text,
    `<!-- forgehand:v1 ask/1 -->\n${text}`,
    `@forgehand ${text}`,
    WRAPPERS["a quote"](text),
  ];
  expect([...texts].flatMap(forms).filter((text) => kindOf(text) === "command")).toEqual([]);
});

// The work is done inside regular expressions and the Markdown parser, where it cannot be counted. At this size a
// quadratic path takes from several minutes to days.
describe("reading takes linear time", () => {
  const LENGTH = 2_000_000;

  test.each([
    ["quotes that each end early", "", ">> # a\n> b\n", "", "quoted"],
    ["quotes between code spans", "", "> # a\n`b`\n", "", "quoted"],
    ["nested quotes", "", ">", "", "quoted"],
    ["nested lists", "", "- ", "a", "text"],
    ["a tag with no-break spaces", "<a b=", "x\u00A0\u00A0c=", "", "text"],
    ["a tag that never ends", "<a", " b=c", "", "text"],
    ["spaces in a tag", "<a b", " ", "c'", "text"],
    ["unclosed quoting tags", "<pre>", "<pre ", "", "quoted"],
    ["comments", "", "<!-- -->", "approve", "command"],
    ["comment openings", "", "<!--", "", "quoted"],
    ["fences", "", "```\n", "", "quoted"],
    ["backticks", "a", "`", "a", "text"],
    ["a code span that never ends", "`", "a", "", "text"],
    ["link definitions", "", "[a]: b\n", "", "text"],
    ["spaces in a line", "a", " ", "b", "text"],
    ["spaces in a heading", "# a", " ", "b #", "text"],
    ["closing punctuation", "approve", ".", "a", "hedged"],
    ["punctuation after a verb", "revise", "!", "a", "text"],
    ["revs", "approve", " rev-1", "a", "hedged"],
    ["a mention", "@", ".", "", "text"],
    ["bare mentions", "", "@forgehand\n", "approve", "command"],
    ["blank lines", "approve", "\n ", "a", "command"],
    ["attributions", "approve\n", "On a wrote: ", "", "command"],
  ])("on megabytes of %s", (_, start, unit, end, kind) => {
    expect(kindOf(start + unit.repeat(Math.ceil(LENGTH / unit.length)) + end)).toBe(kind);
  });
});

test("the longest message that intake stores is read in 64 MB", async () => {
  const kinds = await underMemoryCap(
    new URL("./read-message.ts", import.meta.url),
    (parser) =>
      ["\n", "# a\n", "- a\n", "> a\n\n", "<q>"].map(
        (unit) => parser.readMessage(`approve\n${unit.repeat(100_000 / unit.length)}`, "bot").kind,
      ),
    64,
  );
  expect(kinds).toEqual(Array(5).fill("command"));
});
