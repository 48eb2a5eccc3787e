import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

async function succeeds(world, ...args) {
  const { code, stdout, stderr } = await world.run(...args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

test("after a restore into the running, embedded database, the pull requests made since are adopted", {
  tags: "long",
}, async ({ world }) => {
  delete world.env.DATABASE_URL;
  world.agent.script({ plan: [{ result: planOf("One", "Two") }] });
  await world.up();
  const issue = await world.assignedIssue();
  await issue.waitsFor("approval");
  expect(await succeeds(world, "backup", "yesterday.backup")).toContain("Backed up 1 item");

  await issue.say("approve");
  await issue.merge("squash");
  const { pr } = await issue.waitsFor("merge", { milestone: 2 });
  expect(await succeeds(world, "restore", "yesterday.backup")).toContain("before-restore-");

  await issue.hears(`already has pull request [#${pr.number}]`);
  expect(await issue.waitsFor("merge", { milestone: 2 })).toMatchObject({ pr });
  await issue.say("Make it friendlier.", "operator", pr.number);
  await issue.hears("Did the repair work.", pr.number);
  await issue.merge();
  await issue.isDoneAndClosed();
  expect(await issue.pullRequests()).toMatchObject([
    { branch: "m1-1", state: "merged" },
    { branch: "m2-1", state: "merged" },
  ]);
  expect(await world.file("milestone-2.txt")).toContain("repair");
});

test("after a restore, no rev is used again and no old approval approves a new plan", { tags: "long" }, async ({
  world,
}) => {
  const first = await world.up();
  const revised = await world.assignedIssue();
  await revised.waitsFor("approval");
  await succeeds(world, "backup", "yesterday.backup");

  await revised.say("revise shorter");
  await revised.waitsFor("approval", { rev: 2 });
  await revised.say("approve");
  const later = await world.approvedIssue();
  await Promise.all([revised.waitsFor("merge"), later.waitsFor("merge")]);
  await world.settled();
  await first.stop();
  await succeeds(world, "restore", "yesterday.backup");
  await world.up();

  await revised.waitsFor("approval", { rev: 3 });
  await later.waitsFor("approval", { rev: 2 });
  await world.settled();
  expect(world.agent.runs("implement")).toHaveLength(2);
  const revsOf = async (issue) => (await issue.headings()).filter((heading) => heading.startsWith("Plan"));
  expect(await revsOf(revised)).toEqual(["Plan (rev-1)", "Plan (rev-2)", "Plan (rev-3)"]);
  expect(await revsOf(later)).toEqual(["Plan (rev-1)", "Plan (rev-2)"]);

  await later.say("approve");
  expect((await world.agent.started("repair")).task.feedback.join()).toContain("an earlier plan");
  await later.waitsFor("merge");
  expect(await later.pullRequests()).toMatchObject([{ branch: "m1-1", state: "open" }]);
});

test("a restored item that is abandoned closes its forgotten pull request, even if git can fetch nothing", {
  tags: "long",
}, async ({ world }) => {
  world.agent.script({ implement: [{ waitFor: "backup" }] });
  const first = await world.up();
  const issue = await world.approvedIssue();
  await world.agent.started("implement");
  await succeeds(world, "backup", "yesterday.backup");
  world.agent.release("backup");
  await issue.waitsFor("merge");
  await first.stop();
  await succeeds(world, "restore", "yesterday.backup");

  world.proxy.fail("fetch", 404);
  await issue.say("abandon");
  await world.up();

  await until("its closing", async () => (await issue.pullRequests())[0].state === "closed");
});

test("a removed project's items freeze, stay readable and can be abandoned, while the others go on", {
  tags: "long",
}, async ({ world }) => {
  await world.createRepository();
  const other = { project: "other", repository: await world.createRepository() };
  world.config.projects.other = { ...world.config.projects.demo, repo: other.repository.fullName };
  const first = await world.up();
  const frozen = await world.approvedIssue();
  await frozen.waitsFor("merge");
  await first.stop();

  delete world.config.projects.demo;
  await world.up();
  await frozen.say("stop");
  await (await world.assignedIssue({}, "operator", other)).waitsFor("approval");
  expect(await world.api("/api/items/demo%231")).toMatchObject({
    waitingFor: "merge",
    frozen: true,
    asks: [{ rev: 1 }],
  });

  await succeeds(world, "say", "demo#1", "abandon");
  await frozen.statusSays("Abandoned");
  await world.settled();
  expect(await frozen.pullRequests()).toMatchObject([{ state: "closed" }]);
  expect(await world.api("/api/problems")).toEqual({ problems: [] });
});
