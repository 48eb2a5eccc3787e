import { expect, test } from "vitest";
import { unresolvedIn } from "./merge.ts";
import { takeBase, takeBranch, takeMerge } from "./rebuild.ts";
import { squashCommits } from "./rewrite.ts";
import { BOT, createRepository } from "./testing/index.ts";

/** A base, and a pull request's branch with one pushed commit on it. */
function pullRequest() {
  const repository = createRepository();
  const base = repository.headAfter("seq 20 > shared.txt; save Base");
  const pushed = repository.headAfter("put feature.txt one; save Feature");
  const on = (commit, script) => repository.headAfter(`git checkout -q --detach ${commit}; ${script}`);
  return {
    ...repository,
    base,
    pushed,
    on,
    workAt: (head) => ({ base, head, changed: true, onto: pushed }),
    files: (commit) => repository.sh(`git ls-tree -r --name-only ${commit}`).split("\n"),
    parents: (commit) => repository.sh(`git log -1 --format=%P ${commit}`).split(" "),
  };
}

test("a fix is rebuilt on top of a person's commit, which stays as it is", async () => {
  const { gitDir, base, pushed, on, workAt, files, parents, sh } = pullRequest();
  const fix = on(pushed, "put fix.txt; save 'The fix'");
  const tip = on(pushed, "put theirs.txt; save Theirs");
  const { work, conflicts } = await takeBranch(gitDir, workAt(fix), { tip, baseTip: base }, BOT);
  expect({ conflicts, onto: work.onto, parents: parents(work.head) }).toEqual({
    conflicts: [],
    onto: tip,
    parents: [tip],
  });
  expect(files(work.head)).toEqual(["feature.txt", "fix.txt", "shared.txt", "theirs.txt"]);
  expect(sh(`git log -1 --format=%s ${work.head}`)).toBe("The fix");
  expect(await takeBranch(gitDir, workAt(fix), { tip: pushed, baseTip: base }, BOT)).toBeNull();
});

test("what a person's force push removed does not come back", async () => {
  const { gitDir, base, pushed, on, workAt, files } = pullRequest();
  const fix = on(pushed, "put fix.txt; save");
  const tip = on(base, "put instead.txt; save");
  expect(files((await takeBranch(gitDir, workAt(fix), { tip, baseTip: base }, BOT)).work.head)).toEqual([
    "fix.txt",
    "instead.txt",
    "shared.txt",
  ]);
});

test("a base that has moved is left alone unless git finds a conflict, even across a rename", async () => {
  const { gitDir, base, pushed, on } = pullRequest();
  const tip = on(pushed, "sed -i.old 1s/1/one/ shared.txt; rm *.old; save");
  const baseTip = on(base, "git mv shared.txt moved.txt; put moved.txt 21; save");
  expect(await takeBase(gitDir, { tip, baseTip }, "main", BOT)).toBeNull();
  expect(await takeBase(gitDir, { tip, baseTip: base }, "main", BOT)).toBeNull();
});

test("a conflict comes with its markers, and its resolution squashes into one merge without them", async () => {
  const { gitDir, base, pushed, on, parents, files, sh } = pullRequest();
  const tip = on(pushed, "put 'naïve file.txt' ours; put shared.txt ours; save");
  const baseTip = on(base, "put 'naïve file.txt' theirs; git rm -q shared.txt; put new.txt; save");
  const { work, conflicts } = await takeBase(gitDir, { tip, baseTip }, "main", BOT);
  expect(conflicts).toEqual(["naïve file.txt", "shared.txt"]);
  expect(work).toMatchObject({ base: baseTip, onto: tip });
  expect(sh(`git show ${work.head}:shared.txt`)).toContain("ours");
  expect(await unresolvedIn(gitDir, work.head)).toEqual(["naïve file.txt"]);

  const resolved = on(work.head, "echo both > 'naïve file.txt'; save Resolve");
  const head = await squashCommits(gitDir, { head: resolved, onto: tip, base: baseTip, title: "Feature" }, [], BOT);
  expect(parents(head)).toEqual([tip, baseTip]);
  expect(await unresolvedIn(gitDir, head)).toEqual([]);
  expect(files(head)).toContain("new.txt");
  expect(sh(`git rev-list ${head}`)).not.toContain(work.head);
});

test("after a squash merge, only what lies beyond the merged commit is carried to the new base", async () => {
  const { gitDir, base, pushed, on, workAt, parents, sh } = pullRequest();
  const fix = on(pushed, "put feature.txt two; save 'The fix'");
  const baseTip = on(base, "put feature.txt one; put other.txt; save Squashed");
  const latePush = { ...workAt(fix), onto: fix };
  for (const left of [workAt(fix), latePush]) {
    const { work, conflicts } = await takeMerge(gitDir, left, { merged: pushed, baseTip }, BOT);
    expect({ conflicts, parents: parents(work.head) }).toEqual({ conflicts: [], parents: [baseTip] });
    expect(work).toEqual({ base: baseTip, head: work.head, changed: true });
    expect(sh(`git diff --numstat ${baseTip} ${work.head}`)).toBe("1\t0\tfeature.txt");
  }
  expect(await takeMerge(gitDir, latePush, { merged: fix, baseTip }, BOT)).toBeNull();
});

test("nothing is carried over from a branch that a person rebased and changed before merging it", async () => {
  const { gitDir, base, pushed, on, workAt } = pullRequest();
  const merged = on(base, "put feature.txt reworded; save");
  expect(await takeMerge(gitDir, workAt(pushed), { merged, baseTip: merged }, BOT)).toBeNull();
});

test("a commit that a person wound the branch back from before merging stays out, unlike a late push", async () => {
  const { gitDir, base, pushed, on, workAt, files } = pullRequest();
  const fix = on(pushed, "put fix.txt; save");
  const baseTip = on(base, "put feature.txt one; save Squashed");
  const leftOver = (head, tip) =>
    takeMerge(gitDir, { ...workAt(head), onto: fix }, { merged: pushed, baseTip, tip }, BOT);
  expect(await leftOver(fix, pushed)).toBeNull();
  const unpushed = on(fix, "put next.txt; save");
  expect(files((await leftOver(unpushed, pushed)).work.head)).toEqual(["feature.txt", "next.txt", "shared.txt"]);
  expect(files((await leftOver(fix, fix)).work.head)).toContain("fix.txt");
});
