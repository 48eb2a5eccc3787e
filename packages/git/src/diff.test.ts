import { expect, test } from "vitest";
import { readDiff } from "./diff.ts";
import { createRepository } from "./testing/index.ts";

function diffOf(script: string) {
  const { gitDir, headAfter } = createRepository();
  const base = headAfter("for f in edited moved turned; do put $f $f; done; put sql '-- note'; save");
  return readDiff(gitDir, { base, head: headAfter(`${script}; save`) });
}

test("each file gets its own patch, whatever its name, type or content", async () => {
  const { files } = await diffOf(String.raw`printf 'a\0b' >binary; put edited 'diff --git a/x b/x'; mv moved 'né e'
    rm sql turned; ln -s edited turned; put "$(printf 'z\tz')"`);

  expect(files).toMatchObject([
    { path: "binary", lines: null },
    { path: "edited", lines: { added: 1, removed: 0 }, patch: "@@ -1 +1,2 @@\n edited\n+diff --git a/x b/x\n" },
    { path: "né e", renamedFrom: "moved", patch: "" },
    { path: "sql", patch: "deleted file mode 100644\n@@ -1 +0,0 @@\n--- note\n" },
    { path: "turned", patch: expect.stringMatching(/-turned\nnew file mode 120000\n.*\n\+edited/) },
    { path: "z\tz", patch: expect.stringContaining("+text") },
  ]);
});

test("a large file does not hide the next, and a very large change is still listed", async () => {
  const { files, moreFiles } =
    await diffOf(`seq 30000 >a; put b; yes "$(seq -s, 300)" | head -c 900000 | tee c0 c1 c2 c3 c4 c5 c6 c7 c8 >c9
    for n in $(seq 500); do echo same >d$n; done`);

  expect(files.slice(0, 2)).toMatchObject([
    { path: "a", lines: { added: 30_000 }, patch: null },
    { path: "b", patch: expect.stringContaining("+text") },
  ]);
  expect([files.length, moreFiles]).toEqual([500, 12]);
  expect(files.at(-1)).toMatchObject({ lines: { added: 1 }, patch: null });
});

test("commits that undo each other have no files", async () => {
  expect(await diffOf("put a; save; rm a")).toMatchObject({ files: [], moreFiles: 0 });
});
