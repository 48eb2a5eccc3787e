import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { roleOf } from "@forgehand/shared/domain";
import { expect, onTestFinished, test } from "vitest";
import { resultSchemas } from "../../packages/agents/src/result/limits.ts";

const [, title, body] = /^# (.+)\n+([^]+)/.exec(readFileSync(assetPath("assets/demo/issue.md"), "utf8"));

function checkOutSample() {
  const home = mkdtempSync(join(tmpdir(), "forgehand-sample-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const options = {
    cwd: join(home, "checkout"),
    env: { PATH: process.env.PATH, HOME: home },
    encoding: "utf8",
  } as const;
  const git = (...args) => execFileSync("git", args, options).trim();
  cpSync(assetPath("assets/demo/repository"), options.cwd, { recursive: true });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=operator", "-c", "user.email=operator@example.invalid", "commit", "-m", "Start");

  function runAgent(role, issue = { number: 1, title, body }) {
    const files = { FORGEHAND_TASK: join(home, "task.json"), FORGEHAND_RESULT: join(home, "result.json") };
    writeFileSync(files.FORGEHAND_TASK, JSON.stringify({ role, project: "demo", issue, feedback: [] }));
    const env = { ...options.env, ...files, FORGEHAND_ROLE: role };
    execFileSync(process.execPath, [assetPath("assets/demo/agent.mjs")], { ...options, env });
    const result = JSON.parse(readFileSync(files.FORGEHAND_RESULT, "utf8"));
    return resultSchemas[result.status].parse(result);
  }
  return { git, runAgent, runTests: () => spawnSync(process.execPath, ["--test", "--test-reporter=tap"], options) };
}

test("one of the sample's tests fails until the agent commits its fix", () => {
  const sample = checkOutSample();
  expect(sample.runTests()).toMatchObject({ status: 1, stdout: expect.stringContaining("# pass 4\n# fail 1") });
  expect(sample.runAgent("review").verdict).toBe("BLOCK");

  expect(sample.runAgent("implement").status).toBe("done");

  expect(sample.runTests()).toMatchObject({ status: 0, stdout: expect.stringContaining("# pass 5\n# fail 0") });
  expect(sample.git("diff", "--name-only", "HEAD~", "HEAD")).toBe("src/bill.js");
  expect(sample.git("status", "--porcelain")).toBe("");
});

test("the review finds a real fault in the fix, and passes its repair", () => {
  const sample = checkOutSample();
  sample.runAgent("implement");
  const findings = [{ line: 8, text: expect.stringContaining("34 + 34 + 33") }];
  expect(sample.runAgent("review")).toMatchObject({ verdict: "BLOCK", findings });

  sample.runAgent("repair");
  expect(sample.runTests().stdout).toContain("# pass 6\n# fail 0");
  expect(sample.runAgent("review").verdict).toBe("SHIP");
  expect(sample.runAgent("repair").status).toBe("done");
  expect(sample.git("rev-list", "--count", "HEAD")).toBe("3");
});

test("the plan has one milestone, reports the failing tests and says that a script wrote it", () => {
  const plan = checkOutSample().runAgent("plan");
  expect(plan.milestones).toHaveLength(1);
  expect(plan.summary).toContain("it fails");
  expect(plan.summary).toContain("script, not from a model");
});

test.each(["architecture", "plan_review", "relevance", "answer"])(
  "the %s role finishes and changes nothing",
  (role) => {
    const sample = checkOutSample();
    expect(sample.runAgent(role).status).toBe(roleOf(role).result);
    expect(sample.git("status", "--porcelain")).toBe("");
  },
);

test("any other issue gets a question", () => {
  const result = checkOutSample().runAgent("plan", { number: 2, title: "Support euros", body: "" });
  expect(result.questions).toEqual([expect.stringContaining("only knows the sample bug")]);
});
