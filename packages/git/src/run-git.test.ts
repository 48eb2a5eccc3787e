import { expect, test } from "vitest";
import { git } from "./run-git.ts";
import { memoryCapMib } from "./spawn-git.ts";
import { createRepository } from "./testing/index.ts";

test("a failure names the command, also when it ran in another folder", async () => {
  const { gitDir } = createRepository();
  await expect(git(gitDir, ["-C", gitDir, "read-tree", "missing"])).rejects.toThrow(/^git read-tree failed/);
});

test("a command that lists paths has its memory cap, whatever options come before it", () => {
  expect(memoryCapMib(["-c", "core.bigFileThreshold=1m", "diff-tree", "-r"])).toBe(1_024);
  expect(memoryCapMib(["-C", "folder", "-c", "a=b", "merge-recursive"])).toBe(1_024);
  expect(memoryCapMib(["-C", "diff", "fetch"])).toBeNull();
});
