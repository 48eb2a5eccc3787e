import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

async function logOf(world, role) {
  const rows = await world.sql(
    `SELECT text FROM "RunLog" JOIN "Run" ON id = "runId" WHERE role = '${role}' ORDER BY number, position`,
  );
  return rows.map((row) => row.text).join("");
}

test("a run outlives a crash and a clean stop, and is picked up with no second run and no gap in its log", async ({
  world,
}) => {
  world.agent.script({ implement: [{ waitFor: "restarts" }] });
  let forgehand = await world.up();
  const issue = await world.approvedIssue();

  for (const end of ["crash", "stop"]) {
    const before = (await logOf(world, "implement")).length;
    await until("more of the log", async () => (await logOf(world, "implement")).length > before + 50);
    await forgehand[end]();
    forgehand = await world.up();
  }
  world.agent.release("restarts");
  await issue.waitsFor("merge");

  expect(world.agent.runs("implement")).toHaveLength(1);
  const log = await logOf(world, "implement");
  const ticks = [...log.matchAll(/^tick (\d+)$/gm)].map(([, tick]) => Number(tick));
  expect(ticks).toEqual(ticks.map((_, index) => index + 1));
  expect(log).toContain(`tick ${ticks.length}\nfinished implement`);
});

/** The agent and the processes that the run put above it. */
function processesOfRun(agentPid) {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).trim().split("\n");
  const table = new Map(
    rows
      .map((row) => row.trim().split(/\s+/))
      .map(([pid, parent, ...args]) => [Number(pid), { parent: Number(parent), args: args.join(" ") }]),
  );
  const pids = [agentPid];
  while (table.get(table.get(pids[0]).parent)?.args.includes("forgehand-story-"))
    pids.unshift(table.get(pids[0]).parent);
  return pids;
}

test("a run that is gone after a restart is asked about, and continue goes on from its work", { tags: "long" }, async ({
  world,
}) => {
  world.agent.script({
    implement: [
      { write: { "half.txt": "Half done.\n" }, shell: "git add . && git commit -qm Half", waitFor: "never" },
      { read: ["half.txt"] },
    ],
  });
  const forgehand = await world.up();
  const issue = await world.approvedIssue();
  const { pid } = await world.agent.started("implement");
  await until("the commit", async () => (await logOf(world, "implement")).includes("tick"));
  await forgehand.crash();
  // As in a power cut, none of them sees another end.
  const pids = processesOfRun(pid);
  for (const each of pids) process.kill(each, "SIGSTOP");
  for (const each of pids.toReversed()) process.kill(each, "SIGKILL");

  await world.up();
  const { ask, comment } = await issue.waitsFor("operator");
  expect(ask.kind).toBe("recovery");
  expect(comment.body).toMatch(/The run is gone[\s\S]*`continue`[\s\S]*`retry`/);
  await issue.say("continue");
  await issue.waitsFor("merge");
  expect(world.agent.runs("implement")[1].seen).toEqual({ "half.txt": "Half done.\n" });
});

test("failing checks go back to the agent, and only a commit that passes is pushed", { tags: "long" }, async ({
  world,
}) => {
  world.config.projects.demo.checks = ["grep repair milestone-1.txt || { echo the greeting is wrong; exit 3; }"];
  await world.up();
  const issue = await world.approvedIssue();
  await issue.waitsFor("merge");

  expect(world.agent.runs("repair")[0].task.feedback.join()).toMatch(/exited with 3[\s\S]*the greeting is wrong/);
  expect(await world.file("milestone-1.txt", "forgehand/issue-1/m1-1")).toBe("repair 1\n");
  expect(await world.sql(`SELECT 1 FROM "Effect" WHERE type = 'pull.publish'`)).toHaveLength(1);
});

test("a VM runs no more than its slots, oldest first, and an item that waits for a person holds none", {
  tags: "long",
}, async ({ world }) => {
  world.config.vms.local.slots = 1;
  world.agent.script({ plan: [{ waitFor: "queue", silent: true }] });
  await world.up();
  await world.serve(["vm", "executor"]);
  const issues = [];
  for (let count = 1; count <= 3; count++) {
    issues.push(await world.assignedIssue());
    await until("the run to be queued", async () => (await world.sql(`SELECT 1 FROM "Run"`)).length === count);
  }
  await world.agent.started("plan");
  expect(await world.sql(`SELECT 1 FROM "Run" WHERE state = 'queued'`)).toHaveLength(2);

  world.agent.release("queue");
  for (const issue of issues) await issue.waitsFor("approval");
  expect(world.agent.runs().map((run) => run.task.issue.number)).toEqual([1, 2, 3]);
});
