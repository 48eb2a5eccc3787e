import { expect, test } from "vitest";
import { revertedBy } from "./reverts.ts";

const id = (digit: string) => digit.repeat(40);
const MERGES = [
  { number: 2, title: "Add a greeting", commit: id("a"), commits: [id("b")] },
  { number: 4, title: "Tidy", commit: id("c"), commits: [] },
  { number: 6, title: "Tidy", commit: id("d"), commits: [] },
];

test.each([
  [`Undo it\n\nThis reverts commit ${id("a")}, reversing\nchanges made to ${id("c")}.`, [2]],
  ["This reverts commit bbbbbbb.", [2]],
  [`Revert "Tidy"\n\nThis reverts commit ${id("d")}.`, [6]],
  ['Revert "Tidy"\nReverts Team/Shop#4', [4]],
  ["Revert #6", [6]],
  ['Revert "Tidy (#4)" (#9)', [4]],
  ['Revert "Add a greeting"', [2]],
  ['Revert "Tidy"', []],
  ["Reverts other/shop#4", []],
  ["Do not revert #4", []],
  [`Revert "Revert "Tidy (#4)""\n\nThis reverts commit ${id("e")}.`, []],
  [`Revert "Add a greeting"\n\nThis reverts commit ${id("e")}.`, []],
])("%j reverts %j", (text, numbers) => {
  const found = revertedBy({ commit: id("f"), number: 9, text }, MERGES, "team/shop");
  expect(found.map(({ number }) => number)).toEqual(numbers);
});

test("a squash does not revert itself", () => {
  expect(revertedBy({ commit: id("a"), text: `This reverts commit ${id("b")}.` }, MERGES, "team/shop")).toEqual([]);
});
