import { expect, inject } from "vitest";
import { apiOf } from "../support/issue.ts";
import { watchedPull } from "../support/seeded-pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("only what operators submit as a request is feedback, once, in order, across a crash", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling();
  const { issue, pull, intake, events, hears } = await watchedPull(world);
  const pending = await pull.review("colleague", "PENDING", "Unfinished", { 3: "Held back" });
  const bots = await pull.review("bot", "COMMENT", "Findings", { 1: "A finding" });
  await pull.review("writer", "REQUEST_CHANGES", "Not an operator", { 1: "Nor here" });
  const approval = await pull.review("operator", "APPROVED", "Fine", { 2: "A nit" });
  await pull.reply("operator", approval, 2, "Fix the nit after all");
  await hears("Fix the nit after all");

  await intake.crash();
  const dismissed = await pull.review("operator", "REQUEST_CHANGES", "Withdrawn", { 1: "Withdrawn too" });
  await apiOf("operator").post(`${pull.path}/reviews/${dismissed.id}/dismissals`, { message: "Never mind" });
  await pull.review("operator", "REQUEST_CHANGES", "First request");
  await pull.review("operator", "REQUEST_CHANGES", "x".repeat(21_000));
  await issue.say("A plain comment", "operator", pull.number);
  await apiOf("colleague").post(`${pull.path}/reviews/${pending.id}`, { event: "COMMENT", body: "Finished" });
  await pull.reply("operator", bots, 1, "I agree");
  await apiOf("operator").patch(pull.path, { state: "closed" });

  const reading = world.proxy.hold("read timeline");
  const interrupted = await world.serve(["intake"]);
  await reading();
  await interrupted.crash();
  await world.serve(["intake"]);
  await until("the closing", async () => (await events("pull.changed")).length > 0);
  expect(await events("pull.feedback", "message", "pull.changed")).toMatchObject([
    { text: "A nit", line: 2 },
    { text: "Fix the nit after all", operator: "lead", number: pull.number, path: "hello.txt", line: 2 },
    { text: "First request", path: null, line: null },
    { text: "x".repeat(21_000) },
    { text: "A plain comment", source: { channel: "pull request", pull: pull.number } },
    { text: "Finished", operator: "second" },
    { text: "Held back", operator: "second", line: 3 },
    { text: "I agree", line: 1 },
    { type: "pull.changed", state: "closed" },
  ]);
});

test("a merge that is seen before any hint does not overtake the review before it", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling();
  const { issue, pull, events } = await watchedPull(world);
  const headers = { "content-type": "application/json" };
  world.proxy.intercept("list changes", (request) => request.answer({ status: 200, headers, body: "[]" }));
  await world.proxy.more(2, "poll");
  await until("no hint about the pull request", async () => {
    return (await world.sql(`SELECT 1 FROM "Hint" WHERE pull IS NOT NULL`)).length === 0;
  });
  await pull.review("operator", "COMMENT", "", { 2: "One more thing" });
  await issue.mergePull(pull.number);

  await until("the merge", async () => (await events("pull.changed")).length > 0);
  expect(await events("pull.feedback", "pull.changed")).toMatchObject([
    { text: "One more thing" },
    { state: "merged" },
  ]);
});

/** Gitea's API adds the file in a second step, and calls the comment edited if that falls in a later second. */
function commentWithFile(world, pull, text, name) {
  const issues = `/repos/${world.repository.fullName}/issues`;
  const headers = { authorization: `token ${inject("accounts").operator.token}` };
  return until("a comment with a file that is not marked as edited", async () => {
    const { id } = await apiOf("operator").post(`${issues}/${pull.number}/comments`, { body: text });
    const body = new FormData();
    body.set("attachment", new Blob(["It broke."]), name);
    await fetch(`${inject("gitea").url}/api/v1${issues}/comments/${id}/assets`, { method: "POST", headers, body });
    const { created_at, updated_at } = await apiOf("operator").get(`${issues}/comments/${id}`);
    if (created_at !== updated_at) await apiOf("operator").delete(`${issues}/comments/${id}`);
    return created_at === updated_at;
  });
}

test("an approval's inline comments are feedback, and files that no agent gets are named", async ({ world }) => {
  world.onlyPolling();
  const { issue, pull, intake, events, hears } = await watchedPull(world);
  await intake.crash();
  const link = (name) => `![${name}](/attachments/${crypto.randomUUID()})`;
  await pull.review("operator", "APPROVED", "Fine", { 2: `A nit ${link("nit.png")}` });
  await pull.review("operator", "APPROVED", "Still fine");
  await pull.review("operator", "COMMENT", `Look ${link("summary.png")}`);
  await issue.say(`On the issue ${link("plan.png")}`);
  await commentWithFile(world, pull, "See the log", "run.txt");
  await pull.review("operator", "COMMENT", "That is all");
  await world.serve(["intake"]);

  await hears("That is all");
  expect((await events("pull.feedback")).map(({ text, unreadFiles }) => [text.split(" !")[0], unreadFiles])).toEqual([
    ["A nit", ["nit.png"]],
    ["Look", ["summary.png"]],
    ["That is all", undefined],
  ]);
  const messages = await events("message");
  expect(messages.map(({ source, unreadFiles }) => [source.channel, unreadFiles])).toEqual([
    ["issue", undefined],
    ["pull request", ["run.txt"]],
  ]);
});
