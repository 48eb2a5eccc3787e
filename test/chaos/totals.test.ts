import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeTotals, readPieces, recordPiece } from "./totals.mjs";

test("the totals add up the pieces that passed, and name those that failed or never ended", () => {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-totals-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "pieces.jsonl");
  const counts = { items: 3, recoveries: 1, seconds: 10, peakMb: 900, peakProcesses: 50, failure: null };
  const ends = [
    { ...counts, faults: { kill: 2, freeze: 1 } },
    { ...counts, faults: { kill: 100 }, failure: "Its test failed." },
    null,
    { ...counts, faults: { kill: 4, flush: 5 } },
  ];
  ends.forEach((end, seed) => {
    const begun = { id: `piece ${seed}`, seed, commit: "abc" };
    recordPiece({ ...begun, failure: "It was interrupted." }, file);
    if (end) recordPiece({ ...begun, ...end }, file);
  });

  expect(describeTotals(readPieces(file)).split("\n")).toEqual([
    "Seed 0 at abc: 3 items, 3 faults, 10 s, at most 900 MB and 50 processes",
    "Seed 1 at abc: FAILED, and not counted. Its test failed.",
    "Seed 2 at abc: FAILED, and not counted. It was interrupted.",
    "Seed 3 at abc: 3 items, 9 faults, 10 s, at most 900 MB and 50 processes",
    "Pieces: 2 passed, 2 failed",
    "In those that passed: 6 items, 12 faults, 20 s",
    "  6 × kill",
    "  1 × freeze",
    "  5 × flush",
    "Operators had to step in 2 times",
  ]);
});
