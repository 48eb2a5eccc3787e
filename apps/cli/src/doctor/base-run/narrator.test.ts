import { expect, test } from "vitest";
import { createNarrator } from "./narrator.ts";

test("a step that lasts is named again every half minute with its last output, and a refused host once", () => {
  const lines = [];
  let now = 0;
  const narrator = createNarrator(
    (line) => lines.push(line),
    () => now,
  );
  narrator.read("[forgehand] install: npm ci\nnpm warn retrying\n\n");
  for (now of [29_000, 30_000, 31_000]) {
    narrator.refused(["cdn.example.org"]);
    narrator.tick();
  }
  expect(lines).toEqual([
    "install: npm ci",
    "the run was kept from cdn.example.org",
    "still at install: npm ci (30 s, last output: npm warn retrying)",
  ]);
});
