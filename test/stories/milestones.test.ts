import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("a three-milestone job, with a question, a revised plan and a pull request redone, ends merged and closed", async ({
  world,
}) => {
  const earlier = { read: ["milestone-1.txt", "milestone-2.txt"] };
  world.agent.script({
    plan: [
      { result: { status: "questions", questions: ["Which languages?"] } },
      { result: planOf("Greet in English", "Greet in French") },
      { result: planOf("Greet in English", "Greet in French", "Document the greetings") },
    ],
    implement: [{}, earlier, earlier, earlier],
  });
  await world.up();
  const issue = await world.assignedIssue();

  expect((await issue.waitsFor("answer")).comment.body).toContain("Which languages?");
  await issue.say("English and French.");
  await issue.waitsFor("approval", { rev: 2 });
  await issue.say("revise Add documentation.");
  const revised = await issue.waitsFor("approval", { rev: 3 });
  expect(revised.comment.body).toMatch(/Since rev-2[\s\S]*New: milestone 3/);
  expect(world.agent.runs("plan")[2].task.feedback.join()).toMatch(/English and French\.[\s\S]*Add documentation\./);
  await issue.say("approve");

  await issue.merge("squash");
  const { pr } = await issue.waitsFor("merge", { milestone: 2 });
  expect((await issue.read()).state).toBe("open");
  await issue.setPullState(pr.number, "closed");
  await issue.waitsFor("answer");
  await issue.say("Use the formal greeting.");
  await issue.merge("rebase");
  await issue.merge("merge");
  await issue.isDoneAndClosed();

  expect(await issue.pullRequests()).toMatchObject([
    { branch: "m1-1", state: "merged" },
    { branch: "m2-1", state: "closed" },
    { branch: "m2-2", state: "merged" },
    { branch: "m3-1", state: "merged" },
  ]);
  const [, , redone, last] = world.agent.runs("implement");
  expect(redone.task.feedback.join()).toContain("Use the formal greeting.");
  expect(redone.seen).toEqual({ "milestone-1.txt": "implement 1\n", "milestone-2.txt": null });
  expect(last.seen).toEqual({ "milestone-1.txt": "implement 1\n", "milestone-2.txt": "implement 3\n" });
  expect((await issue.statusSays("Done.")).body.match(/- \[x\]/g)).toHaveLength(3);
});

test("a pull request that is closed while its response was lost is not opened again, and may be reopened", {
  tags: "long",
}, async ({ world }) => {
  await world.up();
  const repo = `/repos/${world.repository.fullName}`;
  async function closedInDoubt(close) {
    const creation = world.proxy.hold("create pull request");
    const issue = await world.approvedIssue();
    const request = await creation();
    const pull = JSON.parse((await request.forward()).body);
    await close(issue, pull);
    request.drop();
    expect((await issue.waitsFor("answer")).comment.body).toContain("was closed without being merged");
    expect(await issue.pullRequests()).toEqual([{ number: pull.number, branch: "m1-1", state: "closed" }]);
    return { issue, pull };
  }

  const { issue, pull } = await closedInDoubt((each, { number }) => each.setPullState(number, "closed"));
  await issue.setPullState(pull.number, "open");
  expect(await issue.waitsFor("merge")).toMatchObject({ ask: null });
  await apiOf("operator").delete(`${repo}/issues/${pull.number}`);
  await issue.waitsFor("answer", { rev: 3 });

  const deleted = await closedInDoubt((_issue, { head }) => apiOf("operator").delete(`${repo}/branches/${head.label}`));
  await expect(apiOf("operator").get(`${repo}/branches/${deleted.pull.head.label}`)).rejects.toMatchObject({
    status: 404,
  });
  expect(world.proxy.seen("create pull request")).toHaveLength(2);
});

test("abandoning while a pull request's creation is in doubt closes it, and a new assignment starts anew", {
  tags: "long",
}, async ({ world }) => {
  world.config.forges.main.settle = "10m";
  await world.up();
  const creation = world.proxy.hold("create pull request");
  const issue = await world.approvedIssue();
  const request = await creation();
  request.drop();
  await issue.say("abandon");
  await issue.reaches({ stage: "abandoned" });
  const { number } = JSON.parse((await request.forward()).body);

  await issue.hears("I am closing this pull request", number);
  await until("it to be closed", async () => (await issue.item()).pr?.state === "closed");
  await issue.statusSays("Abandoned");
  const undone = `SELECT 1 FROM "Effect" WHERE "doneAt" IS NULL AND type <> 'status.show'`;
  await until("no write to wait for `settle`", async () => (await world.sql(undone)).length === 0);
  expect(await world.file("milestone-1.txt", "forgehand/issue-1/m1-1")).toBe("implement 1\n");

  await issue.unassign();
  await issue.assign("colleague");
  expect(await issue.waitsFor("approval")).toMatchObject({ owner: "second", ask: { rev: 2 }, spent: { runs: 3 } });
  await issue.say("approve");
  await issue.waitsFor("merge");
  expect(await issue.pullRequests()).toMatchObject([
    { branch: "m1-1", state: "closed" },
    { branch: "m1-2", state: "open" },
  ]);
});
