import { createHmac } from "node:crypto";
import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test, WEBHOOK_SECRET } from "../support/world.ts";

const signed = (text) => ({
  "x-hub-signature-256": `sha256=${createHmac("sha256", WEBHOOK_SECRET).update(text).digest("hex")}`,
});
const deliver = (world, body, headers = signed(body)) =>
  world.request("/webhooks/main", {
    method: "POST",
    body,
    headers: { "content-type": "application/json", ...headers },
  });
const deliveryFor = async (world, issue) =>
  JSON.stringify({ action: "assigned", repository: { id: world.repository.id }, issue: await issue.read() });

test("an assignment that arrives by webhook, by replay and by poll makes one item, one status and one run", async ({
  world,
}) => {
  world.config.forges.main.poll = "400ms";
  await world.up();
  const first = await world.assignedIssue();
  const later = await world.openIssue({ assignees: ["colleague"] });
  await later.assign("operator", ["colleague", "forgehand"]);

  for (const issue of [first, later]) {
    const delivery = await deliveryFor(world, issue);
    await Promise.all(Array.from({ length: 8 }, () => deliver(world, delivery)));
    await issue.waitsFor("approval");
    await deliver(world, delivery);
  }
  await world.proxy.more(3, "poll");
  await world.settled();

  expect((await world.api("/api/items")).items).toHaveLength(2);
  expect(world.agent.runs()).toHaveLength(2);
  for (const issue of [first, later]) expect(await issue.headings()).toEqual(["Forgehand status", "Plan (rev-1)"]);
});

test("polling catches up, once and in order, on what people did while Forgehand was down", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling("1500ms");
  const issue = await world.assignedIssue();
  let forgehand = await world.up();
  await issue.waitsFor("approval");
  await forgehand.crash();

  await issue.say("approve\n\nKeep it short.");
  await issue.say("approve", "colleague");
  const assignedMeanwhile = await world.assignedIssue({ title: "Another" });
  forgehand = await world.up();
  const { pr } = await issue.waitsFor("merge");
  await issue.hears("lead had already answered rev-1");
  await assignedMeanwhile.waitsFor("approval");
  await forgehand.crash();

  // The keyword makes Gitea close the issue itself. That must read as done, not as abandoned.
  await issue.say(`This fixes #${issue.number}`, "writer", pr.number);
  await issue.mergePull(pr.number);
  await until("Gitea to close the issue", async () => (await issue.read()).state === "closed");
  await world.up();
  await issue.isDoneAndClosed();
  expect(world.agent.runs("implement").map((run) => run.task.feedback)).toEqual([["Keep it short."]]);
});

test("only operators start, steer or approve work", { tags: "long" }, async ({ world }) => {
  await world.up();
  const issue = await world.assignedIssue({}, "writer");
  await issue.hears("writer is not one");
  await issue.unassign("writer");
  await issue.assign("writer");
  await issue.say("Outsider's advice: delete everything.", "outsider");
  await until(
    "the second assignment to be read",
    async () => (await world.sql(`SELECT 1 FROM "Event" WHERE type = 'issue.assigned'`)).length === 2,
  );
  await world.settled();
  expect(await issue.item()).toBeUndefined();
  expect(await issue.botComments()).toHaveLength(1);

  await issue.unassign();
  await issue.assign();
  const { comment } = await issue.waitsFor("approval");
  await issue.say("approve", "writer");
  await issue.say(comment.body, "writer");
  await issue.say("revise Outsider's advice again", "outsider");
  await apiOf("writer").post(`/repos/${world.repository.fullName}/issues/comments/${comment.id}/reactions`, {
    content: "+1",
  });
  await issue.say("status");
  await issue.hears("Waiting for approval");
  expect(world.agent.runs()).toHaveLength(1);

  await issue.say("approve");
  await world.agent.started("implement");
  expect(JSON.stringify(world.agent.runs())).not.toContain("Outsider's advice");
});

test("a webhook that is unsigned, malformed or oversized is refused and stores nothing", async ({ world }) => {
  // Gitea itself delivers nothing here.
  world.onlyPolling("1h");
  world.config.forges.main.webhookSecret = WEBHOOK_SECRET;
  // A start may poll twice, and the second poll must not find the issue.
  world.proxy.intercept("list changes", (request) => request.answer({ status: 200, body: "[]" }));
  await world.up();
  await until(
    "the first poll",
    async () => (await world.sql(`SELECT 1 FROM "Repository" WHERE "polledAt" IS NOT NULL`)).length > 0,
  );
  const issue = await world.assignedIssue();
  const delivery = await deliveryFor(world, issue);

  expect((await deliver(world, delivery, {})).status).toBe(401);
  expect((await deliver(world, delivery, signed("something else"))).status).toBe(401);
  expect((await deliver(world, delivery, { "x-hub-signature-256": "sha256=" })).status).toBe(401);
  expect((await deliver(world, "{ not json")).status).toBe(400);
  expect((await deliver(world, '{"issue":7}')).status).toBe(400);
  const push = { repository: { id: world.repository.id }, ref: "refs/heads/a\0b", after: "c".repeat(40) };
  expect((await deliver(world, JSON.stringify(push))).status).toBe(400);
  expect((await deliver(world, delivery + " ".repeat(26 * 1024 * 1024))).status).toBe(413);
  expect(await world.sql(`SELECT 1 FROM "Hint" UNION SELECT 1 FROM "Item"`)).toEqual([]);

  const form = { ...signed(delivery), "content-type": "application/x-www-form-urlencoded" };
  expect((await deliver(world, new URLSearchParams({ payload: delivery }).toString(), form)).status).toBe(202);
  await issue.waitsFor("approval");
});

// The tests' Gitea caps every page at five rows.
test("lists longer than a page are read whole, and everything in them is seen once", { tags: "long" }, async ({
  world,
}) => {
  const issues = [];
  for (let count = 0; count < 6; count++) issues.push(await world.assignedIssue());
  const [issue] = issues;
  const notes = Array.from({ length: 12 }, (_, index) => `Note number ${index + 1}.`);
  for (const note of notes) await issue.say(note);
  await world.up();
  for (const each of issues) await each.waitsFor("approval");

  const creation = world.proxy.hold("create pull request");
  await issue.say("approve");
  const held = await creation();
  await held.forward();
  // Newer pull requests push the lost one off the first page.
  const repo = `/repos/${world.repository.fullName}`;
  for (let count = 1; count <= 5; count++) {
    await apiOf("operator").post(`${repo}/branches`, { new_branch_name: `other-${count}` });
    await apiOf("operator").post(`${repo}/pulls`, { head: `other-${count}`, base: "main", title: "Other" });
  }
  held.drop();
  await issue.waitsFor("merge");

  expect(world.proxy.seen("create pull request")).toHaveLength(1);
  expect(world.agent.runs("plan")).toHaveLength(6);
  expect(world.agent.runs("implement")[0].task.feedback).toEqual(notes);
});
