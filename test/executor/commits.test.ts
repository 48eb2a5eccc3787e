import { existsSync, mkdirSync } from "node:fs";
import { expect } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { DONE, give, test, until } from "./bench.ts";

const commit = (name) => `echo ${name} >${name} && git add -A && git commit -qm "Add ${name}"`;
const changes = (bench, work) => bench.git("diff", "--name-only", work.base, work.head).split("\n");
const subjects = (bench, work) => bench.git("log", "--format=%s", `${work.base}..${work.head}`).split("\n");
/** The agent runs its feedback as a script, so that one executor serves several cases. */
const OBEY = `eval "$(node -p 'require(process.env.FORGEHAND_TASK).feedback[0]')"; ${give(DONE)}`;
const told = (script, from = null) => ({ task: { feedback: [script] }, from });
const UNCOLLECTABLE = 'rm "$HOME/../given/commit-message"; touch a';

test("commits and uncommitted changes come back, and a later run goes on from them", async ({ bench }) => {
  await bench.start({ script: OBEY });

  const first = await bench.run("implement", told(`${commit("a")}; echo b >b`));
  const idle = await bench.run("repair", told("test -f b || exit 1", first.work));
  const undone = await bench.run("repair", told("rm a b", first.work));

  expect(subjects(bench, first.work)).toEqual(["Add a greeting", "Add a"]);
  expect(first.work.changed).toBe(true);
  expect(idle).toMatchObject({ outcome: { kind: "result" }, work: first.work });
  expect(undone.work).toMatchObject({ base: first.work.base, changed: false });
  expect(await bench.db.bundle.count({ where: { itemId: bench.item.id } })).toBe(2);
  expect((await bench.run("implement", told(":"))).work).toBeNull();
});

test("work is kept when the agent switches branch, detaches, amends or leaves its branch", { tags: "long" }, async ({
  bench,
}) => {
  await bench.start({ script: OBEY });
  const { work: from } = await bench.run("implement", told(commit("a")));
  const runs = [];
  for (const script of [
    `git checkout -qb other; ${commit("b")}`,
    `git checkout -q --detach; ${commit("b")}`,
    "echo b >b; git add b; git commit -q --amend -m Amended",
    `git checkout -qb other; ${commit("b")}; git checkout -q main`,
    "git checkout -q --detach HEAD~; echo b >b",
    "git checkout -q --orphan new; echo b >b; touch .git/index.lock; git init -q nested",
  ]) {
    runs.push(await bench.admit("repair", told(script, from)));
  }

  for (const run of runs) {
    const { work } = await run.ended();
    expect(changes(bench, work)).toEqual(["a", "b"]);
    expect(bench.git("rev-parse", `${work.head}^`)).toBe(from.head);
  }
  const strayed = await bench.run(
    "repair",
    told(`git checkout -qb other; ${commit("b")}; git checkout -q main; touch c`, from),
  );
  expect(changes(bench, strayed.work)).toEqual(["a", "b", "c"]);
});

test("what setup leaves is not committed, unless the agent changes it", async ({ bench }) => {
  const setup = ["mkdir made; touch 'made/a [1]*' junk; echo setup >>README.md; echo setup >>AGENTS.md"];
  const script = `touch made/mine; echo agent >>AGENTS.md; ${commit("a")}; ${give(DONE)}`;
  await bench.start({ script, project: { setup, teardown: ["rm a"] } });

  const { work } = await bench.run("implement");

  expect(changes(bench, work)).toEqual(["AGENTS.md", "a", "made/mine"]);
});

suiteNeeding("bwrap")("collecting in the sandbox", () => {
  test("a nested repository and unreadable files come back without .git, and an ignored file is named", async ({
    bench,
  }) => {
    await bench.start({ script: OBEY, sandbox: true });
    const { work: from } = await bench.run("implement", told("touch earlier"));
    const script = "git init -q app; mkdir ignored; touch app/a b ignored/c; chmod 0 app/a app b; rm -rf .git";

    const { work, leftOut } = await bench.run("repair", told(script, from));

    expect(changes(bench, work)).toEqual(["app/a", "b", "earlier"]);
    expect(leftOut).toEqual([{ path: "ignored/", why: "is ignored by a .gitignore" }]);
  });
});

test("the workspace's hooks, filters and monitors do not run when its changes are committed", async ({ bench }) => {
  const mark = `touch ${bench.folder}/ran`;
  const script = `
    for hook in pre-commit post-index-change reference-transaction; do
      printf '#!/bin/sh\\n${mark}\\n' >.git/hooks/$hook; chmod +x .git/hooks/$hook
    done
    echo '* filter=mine' >.gitattributes
    git config filter.mine.clean '${mark}; cat'; git config --global core.fsmonitor '${mark}'
    ${give(DONE)}`;
  await bench.start({ script });

  const { work } = await bench.run("implement");

  expect(changes(bench, work)).toEqual([".gitattributes"]);
  expect(existsSync(`${bench.folder}/ran`)).toBe(false);
});

test("commits that are too large, spoilt or gone fail the run, whose folder stays until the item is finished", {
  tags: "long",
}, async ({ bench }) => {
  const teardown = [`[ ! -f spoil ] || truncate -s -30 "$HOME/../out/bundle"`];
  await bench.start({ script: OBEY, project: { teardown } });

  const large = await bench.admit("implement", told("head -c 34000000 /dev/urandom >big"));
  const spoilt = await bench.admit("implement", told("touch spoil"));
  const gone = await bench.admit("implement", told(UNCOLLECTABLE));

  expect((await large.ended()).outcome.failure.headline).toContain("over limits.changeSize (32MiB)");
  expect((await spoilt.ended()).outcome.failure.headline).toContain("commits cannot be used");
  expect((await gone.ended()).outcome.failure.headline).toContain("could not be committed");
  expect(await bench.db.bundle.count({ where: { itemId: bench.item.id } })).toBe(0);

  // The sweep goes by the order of the names, so it has passed the runs once this folder is gone.
  const stray = `${bench.runsFolder}/ffffffff-ffff-ffff-ffff-ffffffffffff`;
  await bench.shutDown();
  mkdirSync(stray);
  await bench.start();
  await until(() => !existsSync(stray));
  expect((await large.ended()).outcome.failure.excerpt).toContain(`${large.folder}/box/workspace`);
  expect(existsSync(`${large.folder}/box/workspace/big`)).toBe(true);
  expect([spoilt, gone].map((run) => existsSync(run.folder))).toEqual([true, true]);

  await bench.shutDown();
  await bench.db.item.update({ where: { id: bench.item.id }, data: { stage: "abandoned" } });
  await bench.start();
  await until(() => [large, spoilt, gone].every((run) => !existsSync(run.folder)));
});

test("a reimage says when the work could not be saved", async ({ bench }) => {
  await bench.start({ script: OBEY });
  const reimage = give({ status: "reimage", reason: "The disk is failing." });

  const unsaved = await bench.run("implement", told(`rm "$HOME/../given/commit-message"; touch x; ${reimage}; exit`));

  expect(unsaved.outcome.result.reason).toMatch(/^This run's work could not be saved.*The disk is failing\.$/);
});
