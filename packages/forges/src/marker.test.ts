import fc from "fast-check";
import { expect, test } from "vitest";
import { underMemoryCap } from "../../../test/support/memory-cap.ts";
import { check } from "../../../test/support/properties.ts";
import {
  askIdentity,
  askRevOf,
  continuedBy,
  continuing,
  digestOf,
  markerOf,
  recordedItemOf,
  recordIdentity,
  withMarker,
  withoutCopyNote,
} from "./marker.ts";

const identity = fc.stringMatching(/^[a-z0-9/-]{1,80}$/);
const piece = fc.oneof(
  fc.constantFrom("\n", "\r\n", " ", "_", "<!--", " -->", "<!-- forgehand:v1 ", "ask/1", "after/", "item/"),
  identity.map((name) => withMarker(name, "")),
  fc.string().map((previous) => continuing(previous, "")),
  fc.string({ unit: "binary", maxLength: 5 }),
);
const body = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(""));

test("a marker is read back whatever stands under it, and with either line ending", async () => {
  await check(
    fc.property(identity, body, (name, text) => {
      const marked = withMarker(name, text);
      expect([markerOf(marked), markerOf(marked.replace("\n", "\r\n"))]).toEqual([name, name]);
    }),
  );
});

test("an ask's rev and a record's item are read back, and neither passes for the other", async () => {
  await check(
    fc.property(fc.integer({ min: 1, max: 999_999_999 }), fc.uuid(), body, (rev, id, text) => {
      const marked = [askIdentity(rev), recordIdentity(id)].map((name) => withMarker(name, text));
      expect(marked.map(askRevOf)).toEqual([rev, null]);
      expect(marked.map(recordedItemOf)).toEqual([null, id]);
    }),
  );
});

test("a marker counts only as the whole first line", async () => {
  const before = fc.oneof(fc.constantFrom("> ", "\n", " ", "```\n", "\uFEFF"), fc.string({ minLength: 1 }));
  await check(
    fc.property(before, identity, body, (other, name, text) => {
      expect(markerOf(other + withMarker(name, text))).toBeNull();
      expect(markerOf(withMarker(name, text).replace("\n", ` ${other}\n`))).toBeNull();
    }),
  );
});

test("what is read as a marker is what would be written for it", async () => {
  await check(
    fc.property(body, (text) => {
      const name = markerOf(text);
      return name === null || text.replace("\r\n", "\n").startsWith(withMarker(name, ""));
    }),
    { numRuns: 1000 },
  );
});

test("a part names the part before it, only at its very end, and keeps its own marker", async () => {
  await check(
    fc.property(body, identity, body, (previous, name, text) => {
      const part = continuing(previous, withMarker(name, text));
      expect([continuedBy(part), markerOf(part), continuedBy(`${part}\nMore.`)]).toEqual([
        digestOf(previous),
        name,
        null,
      ]);
    }),
  );
});

test("a copy without its note is the ask as it was first posted", async () => {
  await check(
    fc.property(identity, fc.string(), body, (name, note, text) => {
      expect(withoutCopyNote(withMarker(name, `_${note}_\n\n${text}`))).toBe(withMarker(name, text));
    }),
  );
});

test("an identity of over 80 characters, or a rev of over nine digits, is none", () => {
  expect(markerOf(withMarker("a".repeat(81), ""))).toBeNull();
  expect(askRevOf(withMarker(askIdentity(1_000_000_000), ""))).toBeNull();
});

// At this size a quadratic path takes hours.
test("ten megabytes that only begin like a marker are refused in 128 MB", async () => {
  const found = await underMemoryCap(new URL("./marker.ts", import.meta.url), (parser) =>
    [
      ["<!-- forgehand:v1 ", "a"],
      ["<!-- forgehand:v1 ask/", "1"],
      ["", "<!-- forgehand:v1 after/0"],
      ["\n_", "_"],
      ["", "\n_"],
    ].filter(([start, unit]) => {
      const text = `${start}${unit.repeat(10_000_000 / unit.length)} -->\n`;
      const readings = [parser.markerOf, parser.askRevOf, parser.recordedItemOf, parser.continuedBy];
      return readings.some((read) => read(text) !== null) || parser.withoutCopyNote(text) !== text;
    }),
  );
  expect(found).toEqual([]);
});
