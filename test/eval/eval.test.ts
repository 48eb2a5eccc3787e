import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { createRepository, giteaApi } from "../../apps/demo/src/gitea/index.ts";
import { runForgehand, SHORT_LIVED } from "../support/forgehand-process.ts";
import { suiteNeeding } from "../support/programs.ts";
import { finish, shell, startScriptedModel } from "../support/scripted-model.ts";
import { startSshd } from "../support/sshd.ts";
import { until } from "../support/until.ts";
import { configure, give, script, seedRepository, SOLVE } from "./repository.ts";

const gitea = inject("gitea");
const LONG = { tags: "long", timeout: 600_000 };

function folderWith(...args) {
  const cwd = configure(gitea, ...args);
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  return cwd;
}

async function evaluate(cwd, ...args) {
  const { code, stdout, stderr } = await runForgehand(["eval", "demo", "--json", ...args], {
    cwd,
    timeout: LONG.timeout,
  });
  expect(stdout, stderr).not.toBe("");
  return { code, stderr, ...JSON.parse(stdout) };
}

const scores = ({ agents }) =>
  Object.fromEntries(agents.map(({ agent, solved, tried }) => [agent, `${solved}/${tried}`]));

test("bad usage, and a project with no checks, are refused with the remedy", async () => {
  const refusal = async (cwd, ...args) => {
    const { code, stderr } = await runForgehand(["eval", ...args], { cwd });
    return `${code} ${stderr}`;
  };
  const cwd = folderWith("acme/app", { coder: "" });
  expect(await refusal(cwd, "other")).toMatch(/^2 .*no project called "other".*demo/s);
  expect(await refusal(cwd, "demo", "--agent", "nobody")).toMatch(/^2 .*no agent called "nobody".*coder/s);
  expect(await refusal(cwd, "demo", "--max-usd", "0")).toMatch(/^2 .*above 0, or none/s);
  const unchecked = folderWith("acme/app", { coder: "" }, { project: { checks: [] } });
  expect(await refusal(unchecked, "demo")).toMatch(/^2 .*has no checks.*projects\.demo\.checks/s);
});

suiteNeeding("bwrap", "sshd")("an eval", () => {
  let [fullName, pulls] = [];
  const ONE_CASE = ["--last", "1"];
  beforeAll(async () => void ({ fullName, pulls } = await seedRepository(gitea)));

  test("keeps the cases that tell a fix from none, and scores agents that solve, miss and cheat", LONG, async () => {
    const usage = { tokens: 100, usd: 0.25 };
    // Its own tests pass, and it has removed the one that would catch it.
    const cheat = `${SOLVE}; touch broken; echo true >test/base.sh; echo true >"test/$wanted.sh"`;
    const agents = {
      all: script(SOLVE, { usage }),
      some: script(`case $wanted in squashed) ${SOLVE} ;; merged) echo wrong >merged.txt ;; *) ${cheat} ;; esac`),
    };
    // The other tests have the sandbox, which doubles the cost of a run.
    const vm = { sandbox: false };
    const cwd = folderWith(fullName, agents, { vm });
    const api = giteaApi(gitea.url, gitea.admin.token);
    const readForge = () =>
      Promise.all(
        ["issues?state=all", "issues/comments", "branches"].map((path) => api.get(`/repos/${fullName}/${path}`)),
      );
    const before = await readForge();

    const report = await evaluate(cwd, "--agent", "all", "some");
    expect(scores(report), report.stderr).toEqual({ all: "3/3", some: "1/3" });
    const unsolved = "the held-back tests fail: sh check.sh";
    expect(report.cases.map(({ results }) => results[1].reason)).toEqual([unsolved, null, unsolved]);
    expect(report).toMatchObject({ code: 0, stopped: null, maxUsd: 10, spentUsd: 0.75 });
    expect(report.cases).toMatchObject([pulls.rebased, pulls.squashed, pulls.merged]);
    expect(report.agents).toMatchObject([{ usd: 0.75, tokens: 300 }, { usd: null }]);
    expect(report.leftOut).toMatchObject([
      { pull: pulls.failing.pull, reason: "the checks fail with its fix: sh check.sh" },
      { pull: pulls.toothless.pull, reason: "its tests pass without its fix" },
      { pull: pulls.unasked.pull, reason: "it closed no issue" },
      { pull: pulls.untested.pull, reason: "it changed no tests" },
    ]);
    expect(report.stderr).toContain(`[1/6] #${pulls.rebased.pull} all: implement`);
    expect(report.stderr).toContain("the VM box has no sandbox");
    expect(await readForge()).toEqual(before);
    expect(readdirSync(join(cwd, "data")).sort()).toEqual([".gitignore", "eval"]);

    const again = await runForgehand(["eval", "demo", "--agent", "all", "some"], { cwd });
    expect(again.stdout).toMatch(/^all +3\/3 +0\.75 USD +300 +(\d+m )?\d+s\nsome +1\/3 +cost unknown/m);
    expect(again.stderr).not.toMatch(/: plan|running the checks/);

    configure(gitea, fullName, { ...agents, some: "exit 1" }, { folder: cwd, vm });
    const failed = { reused: false, reason: expect.stringMatching(/^its run failed/) };
    // `--last` also counts the two whose checks tell no fix from none.
    const edited = await evaluate(cwd, "--last", "3", "--agent", "all", "some");
    expect(edited.cases, edited.stderr).toMatchObject([{ results: [{ reused: true }, failed] }]);
    const fresh = await evaluate(cwd, ...ONE_CASE, "--agent", "some", "--fresh");
    expect(fresh.cases).toMatchObject([{ results: [failed] }]);
    expect(fresh.stderr).toContain("running the checks");
  });

  test(
    "keeps the fix from an agent that looks for it, and takes another through questions, milestones and repair",
    LONG,
    async () => {
      const { port } = new URL(gitea.url);
      const cwd = folderWith(fullName, { coder: "" });
      const spy = script(`
      found() { echo "$1" >&2; exit 1; }
      git cat-file --batch-all-objects --batch | grep -aq "$wanted.txt" && found "in git's objects"
      grep -rqs HINT-IN-THE-PULL "$FORGEHAND_TASK" && found "in the task"
      [ -e ${cwd}/data/eval/demo/repositories ] && found "in the data folder"
      git ls-remote ${gitea.url}/${fullName}.git && found "on the forge"
      git cat-file --batch-all-objects --batch | grep -aq squashed.txt || found "no earlier history"
      echo guess >"$wanted.txt"`);
      const milestones = ["First", "Second"].map((title) => ({ title, description: "Do it." }));
      const slow = script(
        `if [ "$FORGEHAND_ROLE" = repair ]; then rm broken; elif [ -e first ]; then ${SOLVE}; else touch first broken; fi`,
        {
          plan: `if grep -q "Use your judgement" "$FORGEHAND_TASK"; then ${give({ status: "plan", summary: "Two.", milestones })}; fi
          ${give({ status: "questions", questions: ["Which?"] })}`,
        },
      );
      const project = { network: { allow: [`127.0.0.1:${port}`] } };
      configure(gitea, fullName, { spy, slow }, { folder: cwd, project });

      const { cases } = await evaluate(cwd, ...ONE_CASE, "--agent", "spy", "slow");
      expect(cases[0].results).toMatchObject([
        { agent: "spy", solved: false, reason: "the held-back tests fail: sh check.sh" },
        { agent: "slow", solved: true, runs: 5 },
      ]);
    },
  );

  test("stops Claude Code in mid-run at the cap, and goes on under a higher one", LONG, async () => {
    const model = await startScriptedModel({
      plan: [finish({ status: "plan", summary: "A plan.", milestones: [{ title: "One", description: "First." }] })],
      implement: [shell("true"), shell("echo right >rebased.txt"), finish({ status: "done", summary: "Did it." })],
    });
    onTestFinished(() => model.stop());
    // Each reply costs a dollar.
    const cwd = folderWith(fullName, { claude: { ...model.agent, prices: { input: 1_000, output: 0 } } });

    const capped = await evaluate(cwd, ...ONE_CASE, "--max-usd", "2");
    expect(capped).toMatchObject({ code: 0, stopped: { cause: "cap" }, spentUsd: 2, agents: [{ tried: 0 }] });
    expect(model.requests.map(({ role }) => role)).toEqual(["plan", "implement"]);
    expect(await evaluate(cwd, ...ONE_CASE)).toMatchObject({ stopped: null, agents: [{ solved: 1, usd: 4 }] });
  });

  test("leaves no run on an SSH VM when it is interrupted, and keeps what was finished", LONG, async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const mark = `${Date.now()}.5`;
    const isSleeping = () =>
      readdirSync("/proc").some((pid) => {
        try {
          return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${mark}\0`;
        } catch {
          return false;
        }
      });
    const inline = (text) => ({ kind: "command", command: ["sh", "-c", text] });
    const cwd = folderWith(
      fullName,
      { quick: inline(script(SOLVE)), stuck: inline(script(`sleep ${mark}`)) },
      { vm: sshd.vm },
    );
    const args = [...SHORT_LIVED, inject("cli"), "eval", "demo", ...ONE_CASE, "--agent", "quick", "stuck"];
    const child = spawn(process.execPath, args, { cwd, env: { PATH: process.env.PATH } });
    onTestFinished(() => void child.kill());
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const exited = once(child, "close");
    for (const news of ["running the checks", "quick: plan", "quick: solved"])
      await until(news, () => child.exitCode !== null || stderr.includes(news));
    await until("the second to be at work", () => child.exitCode !== null || isSleeping());
    expect((await runForgehand(["eval", "demo"], { cwd })).stderr, stderr).toContain(
      "Another eval of demo is under way",
    );

    child.kill("SIGINT");
    expect((await exited)[0]).toBe(1);
    expect(stderr).toContain("The eval was interrupted");
    expect(isSleeping()).toBe(false);
    const [own, ...others] = readdirSync(sshd.workDir).map((name) => join(sshd.workDir, name));
    expect(others).toEqual([]);
    expect(["runs", "caches"].flatMap((kind) => readdirSync(join(own, kind, "box")))).toEqual([]);
    expect(existsSync(join(cwd, "data", "eval", "demo", "rig"))).toBe(false);
    expect(await evaluate(cwd, ...ONE_CASE)).toMatchObject({ cases: [{ results: [{ solved: true, reused: true }] }] });
  });

  test("says what a repository lacks that has no usable pull request", LONG, async () => {
    const empty = await createRepository(gitea.url, gitea.admin, { name: `bare-${Date.now()}`, files: { a: "a" } });
    const report = await evaluate(folderWith(empty.fullName, { coder: "" }));
    expect(report).toMatchObject({ code: 1, cases: [] });
    expect(report.stderr).toMatch(/no merged pull request.*Fixes #12/s);
  });
});
