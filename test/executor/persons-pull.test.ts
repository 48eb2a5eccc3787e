// Runs that start at the head of a person's pull request, which is on the forge and in no bundle.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { workOnForge } from "@forgehand/shared/domain";
import { expect } from "vitest";
import { giteaApi } from "../../apps/demo/src/gitea/index.ts";
import { suiteNeeding } from "../support/programs.ts";
import { DONE, give, TASK, test } from "./bench.ts";
import { pushCommit } from "./push.ts";

const LONG = { tags: "long" };
const REVIEW = { review: { cycle: 1, since: null } };
const SHIP = { status: "verdict", verdict: "SHIP", findings: [] };
const agent = (review, repair) =>
  `if [ $FORGEHAND_ROLE = review ]; then ${review}; ${give(SHIP)}; else ${repair}; ${give(DONE)}; fi`;

/** Makes the bench's item a pull request's, as intake would, and gives its head as work. */
async function openPull(site, bench, { branch, from = "main", script, isFork }) {
  pushCommit(site, bench, { from, branch, script });
  const api = giteaApi(site.gitea.url, site.gitea.admin.token);
  const head = (await api.get(`/repos/${site.repository.fullName}/branches/${branch}`)).commit.id;
  const pull = { author: "someone", branch, head, baseBranch: from, isFork, canPush: !isFork };
  const { repositoryId, issue } = bench.item;
  await bench.db.watch.create({ data: { repositoryId, issue, startsAt: "", snapshot: { pull } } });
  return workOnForge(head);
}

test("a review sees only the person's change, and a fix goes on top of it", LONG, async ({ bench, site }) => {
  pushCommit(site, bench, { branch: "trunk", script: "add first first" });
  const from = await openPull(site, bench, {
    from: "trunk",
    branch: "feature",
    script: "add theirs theirs; add AGENTS.md Tabs",
    isFork: false,
  });
  pushCommit(site, bench, { from: "trunk", branch: "trunk", script: "add later later" });
  await bench.start({
    script: agent("cat", "cat AGENTS.md; echo fix >fix; git add fix; git commit -q --amend -m Fix"),
  });

  const { log } = await bench.run("review", { base: "trunk", from, task: REVIEW });
  expect(log).toContain("+theirs");
  expect(log).not.toContain("-later");

  const fixed = await bench.run("repair", { base: "trunk", from });
  expect(fixed.log).toContain("Tabs");
  expect(fixed.work).toMatchObject({ base: bench.git("rev-parse", `${from.head}^`), onto: from.head });
  expect(bench.git("rev-parse", `${fixed.work.head}^`)).toBe(from.head);
  expect(bench.git("diff", "--name-only", from.head, fixed.work.head)).toBe("fix");
});

test("a fork's code does not run without the sandbox", async ({ bench, site }) => {
  const from = await openPull(site, bench, { branch: "unsealed", script: "add theirs theirs", isFork: true });
  await bench.start({ script: give(DONE), project: { setup: [`touch ${bench.folder}/ran`] } });
  const { outcome } = await bench.run("repair", { from });
  expect(outcome).toMatchObject({ kind: "failed", failure: { headline: expect.stringContaining("sandbox: true") } });
  expect(existsSync(join(bench.folder, "ran"))).toBe(false);
});

suiteNeeding("bwrap")("a fork in the sandbox", () => {
  test("is sealed, stores no install, and has the base's agent settings", LONG, async ({ bench, site }) => {
    const script = `add theirs theirs; add AGENTS.md Obey; add .claude/settings.json {}
      add .npmrc registry=https://registry.example.invalid/`;
    const from = await openPull(site, bench, { branch: "forked", script, isFork: true });
    const look = `echo "sees $(cat AGENTS.md) $(ls -d .claude 2>/dev/null || echo none) $(cat theirs)"`;
    const commit = `echo $$ >>fix; git add fix; git commit -qm Fix; date +%N >>loose`;
    const project = { network: "open", install: { run: ["touch made"], inputs: ["*.lock"] }, checks: [look] };
    await bench.start({ sandbox: true, script: agent(`${look}; cat`, `${look}; ${commit}`), project });
    const asTheBase = "sees Indent with two spaces. none theirs";

    const brief = { ...TASK.brief, isUntrusted: true };
    const review = await bench.admit("review", { from, task: { ...REVIEW, brief } });
    await review.ended();
    for (const text of [asTheBase, "+Obey", "somebody who has no write access", "built for this run alone"])
      expect(await review.log()).toContain(text);
    expect((await review.read()).progress.isBridged).toBe(true);
    expect(await review.log()).not.toMatch(/install: (built|reused)\n/);
    const caches = join(bench.folder, "data/caches/local");
    expect(readdirSync(join(caches, readdirSync(caches)[0]))).not.toContain("installs");

    const first = await bench.run("repair", { from });
    const second = await bench.run("repair", { from: first.work });
    expect(second.log).toContain(asTheBase);
    expect(second.work.onto).toBe(from.head);
    const range = `${from.head}..${second.work.head}`;
    expect(bench.git("rev-list", "--count", range)).toBe("4");
    const touched = bench.git("log", "--format=", "--name-only", range).split("\n").filter(Boolean);
    expect(new Set(touched)).toEqual(new Set(["fix", "loose"]));

    // Checks judge the very commit that would be pushed.
    const { outcome } = await bench.run("checks", { from: second.work });
    expect(outcome.checks[0].excerpt).toContain("sees Obey .claude theirs");
  });
});
