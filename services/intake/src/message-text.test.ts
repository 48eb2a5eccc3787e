import fc from "fast-check";
import { expect, test } from "vitest";
import { underMemoryCap } from "../../../test/support/memory-cap.ts";
import { check } from "../../../test/support/properties.ts";
import { isTextOf, messageTextOf } from "./message-text.ts";

test("a message is cut at 100,000 characters, can be stored, and is known again", async () => {
  const unit = fc.string({ unit: "binary", minLength: 1 });
  await check(
    fc.property(unit, fc.integer({ min: 99_990, max: 100_010 }), (piece, length) => {
      const body = piece.repeat(length).slice(0, length);
      const { text, cut = 0 } = messageTextOf(body);
      expect(cut).toBe(Math.max(length - 100_000, 0));
      expect([text.isWellFormed(), text.includes("\0"), isTextOf(text, body)]).toEqual([true, false, true]);
    }),
    { numRuns: 30 },
  );
});

test("a comment of 50 MB is cut before any parser sees it, with no copy of it made", async () => {
  const length = await underMemoryCap(
    new URL("./message-text.ts", import.meta.url),
    (parser) => parser.messageTextOf("> a\n".repeat(12_500_000)).text.length,
    80,
  );
  expect(length).toBeLessThan(100_100);
});
