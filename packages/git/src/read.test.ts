import { expect, test } from "vitest";
import { listTree } from "./read.ts";
import { createRepository } from "./testing/index.ts";

test("a large tree is listed in several pieces, with no line cut or lost", async () => {
  const { gitDir, sh } = createRepository();
  const names = Array.from({ length: 5_000 }, (_, number) => `é-${String(number).padStart(4, "0")}`);
  const blob = sh("git hash-object -w --stdin </dev/null");
  const lines = names.map((name) => `100644 blob ${blob}\t${name}`);
  const commit = sh('git commit-tree -m Large "$(git mktree)"', Buffer.from(`${lines.join("\n")}\n`));

  const pieces = [];
  for await (const piece of listTree(gitDir, commit)) pieces.push(piece);

  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.flat().map((line) => Buffer.from(line, "latin1").toString())).toEqual(lines);
});
