import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { SHORT_LIVED } from "../support/forgehand-process.ts";
import { runForgehand } from "../support/forgehand-process.ts";
import { until } from "../support/until.ts";
import { processesNaming, scratchFolder, startDemo } from "./demo-process.ts";

const demo = (args, env) => startDemo([process.execPath, ...SHORT_LIVED, inject("cli"), "demo", ...args], { env });

/** The demo with a shell script in the place of Claude Code. */
function demoWithAgent(script) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "claude"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const PATH = [folder, dirname(process.execPath), "/usr/bin", "/bin"].join(":");
  return demo(["--agent", "claude"], { PATH, ANTHROPIC_API_KEY: "test-only-key" });
}

test("with no terminal the demo goes from a failing test to a merged pull request, and leaves nothing", async () => {
  const run = await demo([], { DATABASE_URL: "not-for-the-demo", REDIS_URL: "not-for-the-demo" });

  const { code, output } = await run.ended();

  expect(code, output).toBe(0);
  const story = [
    "The agent is a script .* without a sandbox",
    "Password +\\w",
    "Board +http",
    "/queues\\s+Token +\\w",
    "✖ the first people pay the odd cents",
    "Plan \\(rev-1\\)",
    "comments `approve`",
    "`node --test` passed",
    "BLOCK",
    "src/bill.js:\\d+: `split\\(100.5, 3\\)`",
    "I have pushed",
    "SHIP",
    "\\+ +const oddCents",
    "pull request #2 is merged and the issue is closed",
    "@forgehand review",
    "src/discount.js:2: `discount\\(999, 10\\)` gives 899.1",
    "@forgehand ask Where",
    "/src/commit/[0-9a-f]{40}/src/bill.js#L2",
    "init` asks",
  ];
  expect(output).toMatch(new RegExp(story.join("[^]*")));
  expect(output).not.toContain("Ready at");
  expect(run.leftovers()).toEqual([]);
});

test("a demo that is interrupted while Gitea starts leaves nothing", async () => {
  const run = await demo([]);
  await run.prints("Starting a throw-away Gitea");

  run.signal("SIGINT");

  expect(await run.ended()).toMatchObject({ code: 1, output: expect.stringContaining("was interrupted") });
  expect(run.leftovers()).toEqual([]);
});

async function demoInTheMiddleOfARun() {
  const word = `busy-${randomUUID()}`;
  const run = await demoWithAgent(`exec node -e "setTimeout(() => {}, 600_000)" ${word}`);
  await until("the agent to start", () => processesNaming(word).length > 0);
  // In the sandbox, the agent's own process names no path of the demo's.
  return { ...run, leftovers: () => [...run.leftovers(), ...processesNaming(word)] };
}

test("a demo whose terminal closes in the middle of a run ends the agent too", { tags: "long" }, async () => {
  const run = await demoInTheMiddleOfARun();

  run.signal("SIGHUP");

  expect(await run.ended()).toMatchObject({ code: 1, output: expect.stringContaining("was interrupted") });
  expect(run.leftovers()).toEqual([]);
});

test("what a killed demo leaves is cleared away", { tags: "long" }, async () => {
  const run = await demoInTheMiddleOfARun();

  run.signal("SIGKILL");

  await expect.poll(run.leftovers, { timeout: 60_000, interval: 250 }).toEqual([]);
});

test("a failed run ends the demo with the reason and the log", { tags: "long" }, async () => {
  const run = await demoWithAgent("echo 'The model is away' >&2; exit 3");

  const { code, output } = await run.ended();

  expect(code).toBe(1);
  expect(output).toMatch(/The model is away[^]*log ends:[^]*Ready at[^]*The demo failed: a run ended badly/);
  expect(run.leftovers()).toEqual([]);
});

test("--agent claude names what is missing before it starts anything", async () => {
  const folder = scratchFolder();
  const attempt = () => runForgehand(["demo", "--agent", "claude"], { cwd: folder, env: { PATH: folder } });
  const refusal = (remedy) => ({ code: 2, stdout: "", stderr: expect.stringContaining(remedy) });

  expect(await attempt()).toEqual(
    refusal("npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code"),
  );
  writeFileSync(join(folder, "claude"), "", { mode: 0o755 });
  expect(await attempt()).toEqual(refusal("Set ANTHROPIC_API_KEY"));
});
