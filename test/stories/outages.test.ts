import { expect, inject } from "vitest";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("all services share one back-off that honours Retry-After, and no item fails", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling();
  await world.serve(["intake", "gate", "vm", "board"]);
  await world.serve(["executor", "publisher"]);
  const issue = await world.assignedIssue();
  await issue.waitsFor("approval");
  await world.settled();

  const limited = world.proxy.fail("anything", 429, { "retry-after": "3600" });
  await world.problem("answered 429");
  const [{ minutes }] = await world.sql(`SELECT extract(epoch FROM "retryAt" - now()) / 60 AS minutes FROM "Backoff"`);
  expect(Number(minutes)).toBeGreaterThan(55);

  // The other process, which has never been told to wait, now gets work. It takes its turn and sends nothing.
  const lookups = world.proxy.seen("list comments").length;
  await world.sql(`UPDATE "Effect" SET "doneAt" = NULL WHERE type = 'ask.post'`);
  await until(
    "the publisher to rest",
    async () =>
      (await world.sql(`SELECT 1 FROM "Lease" WHERE queue = 'publisher' AND "wakeAt" IS NOT NULL`)).length > 0,
  );
  expect(world.proxy.seen("list comments")).toHaveLength(lookups);

  limited();
  // A turn that is under way may have met the pause, and would then rest for the hour.
  await until("the pause to be ended between turns", async () => {
    const ended = await world.sql(`
      UPDATE "Backoff" SET "retryAt" = now()
      WHERE NOT EXISTS (SELECT 1 FROM "Lease" WHERE "expiresAt" IS NOT NULL) RETURNING 1`);
    return ended.length > 0;
  });
  await world.sql(`UPDATE "Lease" SET "wakeAt" = now()`);
  await issue.say("approve");
  for (const fault of [
    (request) => request.answer({ status: 502, body: "Bad gateway" }),
    (request) => request.drop(),
  ]) {
    const mended = world.proxy.intercept("anything", fault);
    await world.proxy.more(2, "anything");
    mended();
  }
  expect(await issue.waitsFor("merge")).toMatchObject({ failure: null, spent: { runs: 2 } });
  expect((await world.api("/api/problems")).problems).toEqual([]);
});

test("a bad token is reported once, with the remedy, and work starts when it is mended", { tags: "long" }, async ({
  world,
}) => {
  world.config.forges.main.token = "not-the-right-token";
  const issue = await world.assignedIssue();
  const forgehand = await world.up();
  await world.problem("set it as forges.main.token");
  await world.proxy.more(1, "anything");
  await forgehand.stop();
  expect(world.log().match(/refuses the token/g)).toHaveLength(1);
  expect(world.log()).not.toContain("not-the-right-token");

  world.config.forges.main.token = inject("accounts").bot.token;
  await world.up();
  await issue.waitsFor("approval");
  expect((await world.api("/api/problems")).problems).toEqual([]);
});

test("while the lookup fails nothing is created, and a long failure is reported", { tags: "long" }, async ({
  world,
}) => {
  await world.up();
  const mended = world.proxy.intercept("list pull requests", (request) =>
    request.answer({ status: 200, body: "<html>Log in</html>" }),
  );
  const issue = await world.approvedIssue();
  await world.problem(`demo#${issue.number} is held up`);
  mended();
  for (const status of [404, 500]) {
    const failing = world.proxy.fail("list pull requests", status);
    for (let tries = 0; tries < 2; tries++) {
      const looked = world.proxy.more(1, "list pull requests");
      await world.sql(`UPDATE "Lease" SET "wakeAt" = now(), failures = 1 WHERE queue = 'publisher'`);
      await looked;
    }
    expect(world.proxy.seen("create pull request")).toEqual([]);
    failing();
  }

  await issue.waitsFor("merge");
  expect(await issue.pullRequests()).toHaveLength(1);
  expect((await world.api("/api/problems")).problems).toEqual([]);
});

test("a hundred polls over waiting and finished items write nothing", { tags: "long" }, async ({ world }) => {
  const forgehand = await world.up();
  const finished = await world.approvedIssue();
  const [published, waiting] = [await world.assignedIssue(), await world.assignedIssue()];
  await finished.merge();
  // Work from before that merge would conflict with it, and the forge would say so only some time later.
  await published.approve();
  await finished.isDoneAndClosed();
  const { pr } = await published.waitsFor("merge");
  await until("the open pull request to be read", async () => {
    const rows = await world.sql(`SELECT payload FROM "Event" WHERE type = 'pull.read' ORDER BY id`);
    return rows.map(({ payload }) => payload.reading).findLast(({ number }) => number === pr.number)?.mergeable;
  });
  await waiting.waitsFor("approval");
  await world.settled();
  await forgehand.stop();
  world.config.forges.main.poll = "20ms";
  await world.up();

  const stored = () =>
    world.sql(`SELECT (SELECT count(*) FROM "Event") AS events, (SELECT count(*) FROM "Effect") AS effects`);
  const before = { writes: world.proxy.writes().length, stored: await stored() };
  // Each wait has a deadline of its own, and one is too short for them all on a busy machine.
  for (let waits = 0; waits < 4; waits++) await world.proxy.more(25, "poll");
  expect({ writes: world.proxy.writes().length, stored: await stored() }).toEqual(before);
});

test("a push that meets a 503 makes the whole forge wait, and goes through later", { tags: "long" }, async ({
  world,
}) => {
  await world.up();
  const mended = world.proxy.fail("push", 503);
  const issue = await world.approvedIssue();
  await until(
    "a back-off",
    async () => (await world.sql(`SELECT 1 FROM "Backoff" WHERE server = 'forge/main'`)).length > 0,
  );
  mended();

  expect(await issue.waitsFor("merge")).toMatchObject({ failure: null });
});

test("reads that lag behind writes lose no assignment, double no status and close no pull request", {
  tags: "long",
}, async ({ world }) => {
  const { proxy } = world;
  world.config.forges.main.settle = "60s";
  const empty = { status: 200, body: "[]" };
  // Only the webhook tells of the assignment, so nothing else can make up for one that is dropped.
  proxy.intercept("list changes", (request) => request.answer(empty));
  const lags = [
    { path: /issues\/1\/timeline$/, answer: empty, reads: 3 },
    { path: /issues\/1\/comments$/, answer: empty, reads: 3, after: "create comment" },
    { path: /issues\/2(\/timeline)?$/, answer: { status: 404, body: "{}" }, reads: 6 },
  ];
  proxy.intercept("anything", (request) => {
    const isDue = ({ reads, after = "anything" }) => reads > 0 && proxy.seen(after).length > 0;
    const lag = request.method === "GET" && lags.find((each) => each.path.test(request.path) && isDue(each));
    if (!lag) return request.pass();
    lag.reads--;
    return request.answer(lag.answer);
  });
  await world.up();
  // A webhook for a repository that is not known yet is left to the first poll.
  await until("the repository", async () => (await world.sql(`SELECT 1 FROM "Repository"`)).length > 0);

  const issue = await world.approvedIssue();
  await until("the lags to pass", () => lags.every(({ reads }) => reads === 0));
  await world.settled();
  expect(await issue.headings()).toEqual([
    "Forgehand status",
    "Plan (rev-1)",
    expect.stringContaining("is ready for review"),
  ]);
  await issue.waitsFor("merge");
});
