import { expect } from "vitest";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("while the forge refuses comments the pull request is opened, the status says why, and replay posts them once", {
  tags: "long",
}, async ({ world }) => {
  await world.up();
  const issue = await world.assignedIssue();
  const { id } = await issue.waitsFor("approval");
  const mended = world.proxy.fail("create comment", 403);
  await issue.say("status");
  await world.problem("demo#1 is held up in posting a comment");
  await issue.say("approve");
  await issue.waitsFor("merge");
  await issue.statusSays("posting a comment");

  const waiting = `"Effect" WHERE type = 'comment.post' AND "doneAt" IS NULL`;
  await until("each comment to have been tried, and to rest for long", async () => {
    const rows = await world.sql(`
      SELECT failures > 0 AND "retryAt" > now() + interval '30 minutes'
        AND NOT EXISTS (SELECT 1 FROM "Lease" WHERE queue = 'publisher' AND "expiresAt" IS NOT NULL) AS rests
      FROM ${waiting}`);
    await world.sql(`UPDATE "Effect" SET "retryAt" = now() + interval '1 hour' WHERE failures > 0`);
    return rows.length === 3 && rows.every(({ rests }) => rests);
  });
  mended();
  await world.api(`/api/items/${id}/replay`, {});
  await issue.hears("is ready for review");
  await world.settled();

  const comments = (await issue.botComments()).map(({ body }) => body);
  expect(comments).toEqual([
    expect.not.stringContaining("posting a comment"),
    expect.stringContaining("Plan (rev-1)"),
    expect.stringContaining("Waiting for approval"),
    expect.stringContaining("is ready for review"),
  ]);
  expect((await world.api("/api/problems")).problems).toEqual([]);
});

test("a pull request is closed, and counts as closed, although the forge refuses the note on it", {
  tags: "long",
}, async ({ world }) => {
  await world.up();
  const issue = await world.approvedIssue();
  await issue.waitsFor("merge");
  world.proxy.intercept("create comment", (request) => request.answer({ status: 403, body: "{}" }), "I am closing");
  await issue.say("abandon");
  await issue.reaches({ stage: "abandoned" });
  await world.settled();
  expect(await issue.pullRequests()).toMatchObject([{ state: "closed" }]);
  expect((await world.api("/api/outcomes?by=agent")).rows).toMatchObject([
    { opened: 1, merged: 0, closed: 1, usdPerMerged: null },
  ]);
});
