import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("when every response to a write is lost, each comment and the pull request still exist once", async ({
  world,
}) => {
  for (const kind of ["create comment", "create pull request", "close issue"]) {
    world.proxy.intercept(kind, (request) => request.forward().then(request.drop));
  }
  await world.up();
  const issue = await world.approvedIssue();
  await issue.merge();
  await issue.isDoneAndClosed();
  await world.settled();

  expect(await issue.pullRequests()).toMatchObject([{ state: "merged" }]);
  expect(world.proxy.seen("create pull request")).toHaveLength(1);
  expect(world.proxy.seen("create comment")).toHaveLength(3);
});

test("a pull request that was merged while its response was lost is not opened again", { tags: "long" }, async ({
  world,
}) => {
  await world.up();
  const creation = world.proxy.hold("create pull request");
  const issue = await world.approvedIssue();
  const request = await creation();
  const { number } = JSON.parse((await request.forward()).body);
  // Once it is merged, Gitea itself would take a second one from the same branch.
  await issue.mergePull(number);
  request.drop();

  await until("the outcome", async () => (await issue.item()).pr);
  expect(await issue.pullRequests()).toEqual([{ number, branch: "m1-1", state: "merged" }]);
  await issue.isDoneAndClosed();
});

test("a request that reaches the forge very late is waited for, not repeated", { tags: "long" }, async ({ world }) => {
  world.config.forges.main.settle = "10m";
  await world.up();
  const creation = world.proxy.hold("create pull request");
  const issue = await world.approvedIssue();
  const request = await creation();
  request.drop();
  await world.proxy.more(3, "list pull requests");
  await request.forward();

  await issue.waitsFor("merge");
  await issue.say("continue");
  await issue.say("start milestone 1");
  await issue.hears("That `start milestone 1` changed nothing");
  expect(world.proxy.seen("create pull request")).toHaveLength(1);
});

test("a publisher frozen past its lease records nothing, and the duplicate that it sends is closed", {
  tags: "long",
}, async ({ world }) => {
  world.config.lease = "4s";
  await world.serve(["intake", "gate", "vm", "executor", "board"]);
  const frozen = await world.serve(["publisher"]);
  const creation = world.proxy.hold("create pull request");
  const issue = await world.approvedIssue();
  const stale = await creation();
  frozen.freeze();

  await world.serve(["publisher"]);
  const { pr } = await issue.waitsFor("merge");
  await world.settled();

  // Gitea lets a duplicate through when two requests overlap. Moving the first aside does the same, without the race.
  const repo = `/repos/${world.repository.fullName}`;
  await apiOf("operator").post(`${repo}/branches`, { new_branch_name: "aside" });
  await apiOf("operator").patch(`${repo}/pulls/${pr.number}`, { base: "aside" });
  const response = await stale.forward();
  expect(response.status).toBe(201);
  stale.answer(response);
  frozen.thaw();

  await until(
    "the duplicate to be counted",
    async () => (await world.sql(`SELECT 1 FROM "Effect" WHERE healed = 1`)).length === 1,
  );
  expect((await issue.pullRequests()).map(({ state }) => state)).toEqual(["open", "closed"]);
  expect(await world.sql(`SELECT number FROM "PullRequest"`)).toEqual([{ number: pr.number }]);
  expect(await issue.item()).toMatchObject({ waitingFor: "merge", pr: { number: pr.number, state: "open" } });
});

test("two of every service, racing, publish everything once", { tags: "long" }, async ({ world }) => {
  delete world.env.REDIS_URL;
  // A process that stood still past its lease could rightly send a request twice.
  world.config.lease = "10m";
  await world.up();
  await world.serve(["intake", "gate", "vm", "executor", "publisher"]);
  const issues = [await world.assignedIssue(), await world.assignedIssue(), await world.assignedIssue()];
  await Promise.all(issues.map((issue) => issue.approve().then(() => issue.waitsFor("merge"))));
  await world.settled();

  expect(world.proxy.seen("create pull request")).toHaveLength(3);
  expect(world.proxy.seen("create comment")).toHaveLength(9);
  expect(world.agent.runs()).toHaveLength(6);
});

test("an agent that changes nothing opens no pull request, and a refused push is explained", { tags: "long" }, async ({
  world,
}) => {
  world.agent.script({ implement: [{ write: {}, shell: "git commit --allow-empty -qm Nothing" }] });
  await world.up();
  const issue = await world.approvedIssue();
  const empty = await issue.waitsFor("answer");
  expect(empty).toMatchObject({ ask: { kind: "question" }, failure: null });
  expect(empty.comment.body).toContain("Nothing was changed");
  expect(world.proxy.seen("push")).toEqual([]);

  const protections = `/repos/${world.repository.fullName}/branch_protections`;
  await apiOf("operator").post(protections, { rule_name: "forgehand/**" });
  await issue.say("Please add the file.");
  expect((await issue.waitsFor("operator")).comment.body).toContain("Not allowed to push to protected branch");

  await apiOf("operator").delete(`${protections}/${encodeURIComponent("forgehand/**")}`);
  await issue.say("continue");
  await issue.waitsFor("merge");
  expect(world.agent.runs("implement")).toHaveLength(2);
});

test("an edit of the status that lands after a newer one is undone", { tags: "long" }, async ({ world }) => {
  world.config.forges.main.settle = "10m";
  await world.up();
  const edit = world.proxy.hold("edit comment", "Waiting for approval");
  const issue = await world.assignedIssue();
  const late = await edit();
  late.drop();
  await issue.say("abandon");
  await issue.statusSays("Abandoned");
  await late.forward();
  await issue.statusSays("Waiting for approval");

  await world.sql(`UPDATE "Effect" SET "recheckAt" = now() WHERE "recheckAt" IS NOT NULL`);
  await world.sql(`UPDATE "Lease" SET "wakeAt" = now() WHERE queue = 'publisher'`);
  expect((await issue.statusSays("Abandoned")).body).not.toContain("Waiting");
});
