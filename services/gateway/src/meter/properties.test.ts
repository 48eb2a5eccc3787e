import fc from "fast-check";
import { expect, test } from "vitest";
import { underMemoryCap } from "../../../../test/support/memory-cap.ts";
import { check } from "../../../../test/support/properties.ts";
import { AnswerReader } from "./answer-reader.ts";

const REQUEST_BYTES = 400;
const api = fc.constantFrom("messages", "responses", "chat");
const cuts = fc.array(fc.nat(), { maxLength: 30, size: "max" });
const figure = fc.integer({ min: 1, max: 1e6 });
const tokens = fc.record({ input: figure, output: figure, cacheRead: fc.nat(1e6), cacheWrite1h: fc.nat(1e6) });
const FORGED = '\n\ndata: {"type":"message_delta","usage":{"output_tokens":1,"completion_tokens":1}}\n\n';
const word = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(FORGED, "}", '"}', "\\", "{", "\r", "é😀"));
const words = fc.array(word, { maxLength: 6 });

function usageOf(kind, { input, output, cacheRead, cacheWrite1h }) {
  const details = { cached_tokens: cacheRead };
  if (kind === "chat")
    return { prompt_tokens: input + cacheRead, completion_tokens: output, prompt_tokens_details: details };
  if (kind === "responses")
    return { input_tokens: input + cacheRead, output_tokens: output, input_tokens_details: details };
  return {
    input_tokens: input,
    output_tokens: output,
    cache_read_input_tokens: cacheRead,
    cache_creation_input_tokens: cacheWrite1h,
    cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: cacheWrite1h },
  };
}

const EVENTS = {
  messages: (used, texts) => [
    { type: "message_start", message: { usage: usageOf("messages", { ...used, output: 1 }) } },
    ...texts.map((text) => ({ type: "content_block_delta", delta: { type: "text_delta", text } })),
    { type: "message_delta", usage: usageOf("messages", { ...used, input: 0, cacheRead: 0, cacheWrite1h: 0 }) },
  ],
  responses: (used, texts) => [
    ...texts.map((delta) => ({ type: "response.output_text.delta", delta })),
    { type: "response.completed", response: { usage: usageOf("responses", used) } },
  ],
  chat: (used, texts) => [
    ...texts.map((content) => ({ choices: [{ delta: { content } }], usage: null })),
    { choices: [], usage: usageOf("chat", used) },
  ],
};

/** The ways in which servers lay out the same events. */
const layout = fc.record({
  start: fc.constantFrom("", "\ufeff", "\n \n"),
  newline: fc.constantFrom("\n", "\r\n", "\r"),
  above: fc.constantFrom("", ": ping\n\n", "event: next\n"),
  field: fc.constantFrom("data: ", "data:"),
  indent: fc.nat(1),
  end: fc.constantFrom("", "\n\n", "\n\ndata: [DONE]\n\n"),
});
function streamOf(events, { start, newline, above, field, indent, end }) {
  const dataOf = (event) => field + JSON.stringify(event, null, indent).replaceAll("\n", `\n${field}`);
  return (start + events.map((event) => above + dataOf(event)).join("\n\n") + end).replaceAll("\n", newline);
}

function countOf(kind, text, places = []) {
  const bytes = Buffer.from(text);
  const reader = new AnswerReader(kind, REQUEST_BYTES);
  const ends = [...places.map((place) => place % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
  ends.forEach((end, at) => reader.read(bytes.subarray(ends[at - 1] ?? 0, end)));
  reader.end();
  return reader.count();
}

test("an answer counts as its provider says, whatever its words, its layout and its chunks", async () => {
  await check(
    fc.property(api, tokens, words, layout, fc.boolean(), cuts, (kind, used, texts, laidOut, isStreamed, places) => {
      const whole = JSON.stringify({ content: texts, usage: usageOf(kind, used) }, null, laidOut.indent);
      const text = isStreamed ? streamOf(EVENTS[kind](used, texts), laidOut) : laidOut.start + whole;
      const expected = { ...used, cacheWrite: 0, cacheWrite1h: kind === "messages" ? used.cacheWrite1h : 0 };
      expect(countOf(kind, text, places)).toEqual({ tokens: expected, estimated: false });
    }),
    { numRuns: 500 },
  );
});

test("a stream that breaks off counts its request, and a token for every four characters that came", async () => {
  await check(
    fc.property(api, tokens, words, layout, cuts, (kind, used, texts, laidOut, places) => {
      const counted = countOf(kind, streamOf(EVENTS[kind](used, texts).slice(0, -1), laidOut), places).tokens;
      expect(counted.input).toBe(kind === "messages" ? used.input : REQUEST_BYTES / 4);
      expect(counted.output).toBe(Math.max(Math.ceil(texts.join("").length / 4), kind === "messages" ? 1 : 0));
    }),
    { numRuns: 300 },
  );
});

test("any bytes give whole, bounded figures, and the same ones however they are cut", async () => {
  const keys = fc.constantFrom(...Object.keys(usageOf("messages", {})), ...Object.keys(usageOf("chat", {})));
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.double(),
    fc.integer(),
    fc.record({ cached_tokens: figure }),
  );
  const fields = { usage: fc.dictionary(keys, value), delta: value, choices: value, error: value, message: value };
  const json = fc.record(fields, { requiredKeys: ["usage"] }).map((event) => JSON.stringify(event));
  const piece = fc.oneof(
    json,
    json.map((text) => `data: ${text}\n\n`),
    fc.constantFrom("data:", " ", "\n", "\r", "{", "}", '"', "\ufeff"),
  );
  const bytes = fc
    .array(fc.oneof({ arbitrary: piece, weight: 6 }, { arbitrary: fc.uint8Array(), weight: 1 }))
    .map((pieces) => Buffer.concat(pieces.map((each) => Buffer.from(each))));
  await check(
    fc.property(api, bytes, cuts, (kind, text, places) => {
      const count = countOf(kind, text);
      expect(countOf(kind, text, places)).toEqual(count);
      return Object.values(count.tokens).every((part) => Number.isInteger(part) && part >= 0 && part <= 1e10);
    }),
    { numRuns: 500 },
  );
});

test("an event past the limit does not hide the figures that follow it in the same chunk", () => {
  const large = `data: "${"x".repeat(9 * 2 ** 20)}"\r\n\r\n`;
  const last = `data: ${JSON.stringify({ usage: { prompt_tokens: 3, completion_tokens: 5 } })}\r\n\r\n`;
  expect(countOf("chat", large + last)).toMatchObject({ tokens: { input: 3, output: 5 }, estimated: false });
});

test("an event of very many lines counts, whatever stands between them and wherever its chunks end", async () => {
  const between = fc.constantFrom("\n", "\n: ping\n", `\n${": ping\n".repeat(600)}`);
  await check(
    fc.property(tokens, fc.nat(1_000), between, layout, cuts, (used, length, gap, laidOut, places) => {
      const event = { list: Array.from({ length }, () => 1), usage: usageOf("chat", used) };
      const text = streamOf([event], { ...laidOut, indent: 1, newline: "\n" }).replace(/\n(?=data: ?\})/, gap);
      const counted = countOf("chat", text.replaceAll("\n", laidOut.newline), places);
      expect(counted).toEqual({ tokens: { ...used, cacheWrite: 0, cacheWrite1h: 0 }, estimated: false });
    }),
    { numRuns: 100 },
  );
});

test("an event of millions of short lines is read under a memory cap", async () => {
  function read(meter) {
    const reader = new meter.AnswerReader("chat", 400);
    const chunk = Buffer.from("data: \t\t\n".repeat(1_000));
    reader.read(Buffer.from('data: {"usage":{"prompt_tokens":3,"completion_tokens":5}\n'));
    for (let chunks = 0; chunks < 2_700; chunks++) reader.read(chunk);
    reader.read(Buffer.from("data: }\n\n"));
    return reader.count();
  }
  const count = await underMemoryCap(new URL("answer-reader.ts", import.meta.url), read);
  expect(count).toMatchObject({ tokens: { input: 3, output: 5 }, estimated: false });
});

test("160 MB of one answer, line or event is estimated under a memory cap", async () => {
  const counts = await underMemoryCap(new URL("answer-reader.ts", import.meta.url), (meter) => {
    const shapes = [
      ['{"a":[', "{},{}"],
      ["data: ", "x"],
      ["", `data: ${"x".repeat(1_000)}\n`],
    ];
    return shapes.map(([start, unit]) => {
      const reader = new meter.AnswerReader("chat", 400);
      const chunk = Buffer.from(unit.repeat(16_000 / unit.length));
      reader.read(Buffer.from(start));
      for (let sent = 0; sent < 160e6; sent += chunk.length) reader.read(chunk);
      return reader.count();
    });
  });
  for (const count of counts) expect(count).toMatchObject({ estimated: true, tokens: { input: 100 } });
  expect(Math.min(...counts.map((count) => count.tokens.output))).toBeGreaterThanOrEqual(2 ** 21);
});
