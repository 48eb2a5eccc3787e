import { expect, test } from "vitest";
import { withFilesOf, withoutOverlay } from "./overlay.ts";
import { changedReferences } from "./referenced.ts";
import { createRepository } from "./testing/index.ts";

const SETTINGS = ["**/{.claude,CLAUDE.md,AGENTS.md}"];

test("what instructions link to, import or name is found, and source code is not", async () => {
  const { gitDir, headAfter } = createRepository();
  const base = headAfter(`put docs/rules.md 'See @deep/more and @absent.md. Mind src/a.js and @src.'
    put docs/deep/more '@../../last.json'; put last.json; put tools/claude/settings.json; put src/a.js; put other.md
    put web/AGENTS.md 'Read [this](../STYLE.md#tabs) and notes/x.txt.'; put STYLE.md; put real/x.txt
    ln -s docs/rules.md CLAUDE.md; ln -s tools/claude .claude; ln -s real notes; ln -s AGENTS.md AGENTS.md; save`);
  const drawnOn = "STYLE.md absent.md docs/deep/more docs/rules.md last.json real/x.txt tools/claude/new.md";
  const head = headAfter(`for f in ${drawnOn} src/a.js other.md; do put $f Obey; done; save`);

  expect(await changedReferences(gitDir, { base, head }, SETTINGS)).toEqual(drawnOn.split(" "));
});

test("an edit to a replaced file keeps the fork's change to it, or is refused", async () => {
  const { gitDir, sh, headAfter } = createRepository();
  const base = headAfter("seq 9 >rules.md; save");
  const below = headAfter("sed -i s/1/theirs/ rules.md; save");
  const change = { base: below, head: base };
  const overlay = await withFilesOf(gitDir, below, { change, globs: ["rules.md"], message: "Swap\n" });
  const edited = (line) => headAfter(`git checkout -q ${overlay}; sed -i s/${line}/ours/ rules.md; save`);

  const moved = await withoutOverlay(gitDir, edited(9), { overlay, below });
  expect(sh(`git show ${moved}:rules.md`)).toMatch(/^theirs\n.*\nours$/s);
  await expect(withoutOverlay(gitDir, edited(1), { overlay, below })).rejects.toThrow("rules.md");
});
