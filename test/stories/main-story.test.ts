import { expect, inject } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { pullOn } from "../support/pull.ts";
import { startRedis } from "../support/redis.ts";
import { freePort } from "../support/until.ts";
import { SERVER_TOKEN, test, WEBHOOK_SECRET } from "../support/world.ts";

async function fromAssignmentToMerge(world) {
  const issue = await world.assignedIssue();
  const planned = await issue.waitsFor("approval");
  expect(planned).toMatchObject({ project: "demo", owner: "lead", stage: "planning", ask: { rev: 1, kind: "plan" } });
  expect(planned.comment.body).toContain("Add the greeting");
  expect(planned.comment.body).toContain("@operator Reply `approve`");
  expect(world.agent.runs().map((run) => run.role)).toEqual(["plan"]);

  const approval = await issue.say("approve");
  const { pr } = await issue.waitsFor("merge");
  expect(await issue.reactsTo(approval)).toBe("+1");
  expect((await issue.pull(pr.number)).body).toMatch(/approved by lead[\s\S]*`test -f milestone-1.txt` passed/);
  await issue.hears("There are no new tests", pr.number);
  // There are no code owners, so only the item's owner is asked for a review.
  await pullOn(world, pr.number).isReady();
  expect((await issue.pull(pr.number)).requested_reviewers.map(({ login }) => login)).toEqual(["operator"]);

  await issue.merge();
  await issue.isDoneAndClosed();
  expect(await issue.pullRequests()).toEqual([{ number: pr.number, branch: "m1-1", state: "merged" }]);
  expect(await world.file("milestone-1.txt")).toBe("implement 1\n");
  expect(await issue.item()).toMatchObject({ waitingFor: null, pr: { state: "merged" }, spent: { runs: 2 } });
  expect(await issue.headings()).toEqual([
    "Forgehand status",
    "Plan (rev-1)",
    expect.stringContaining("is ready for review"),
  ]);
}

test("an assigned issue becomes one merged pull request, with embedded Postgres holding the queues", async ({
  world,
}) => {
  delete world.env.DATABASE_URL;
  delete world.env.REDIS_URL;
  world.env.FORGEHAND_LOG_LEVEL = "debug";
  world.config.projects.demo.checks = ["test -f milestone-1.txt"];
  world.onlyWebhooks();
  const forgehand = await world.up();
  await fromAssignmentToMerge(world);

  expect(await forgehand.stop()).toBe(0);
  const lines = world
    .log()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ item: "demo#1", service: "gate", msg: "Now done" }));
  for (const secret of [inject("accounts").bot.token, SERVER_TOKEN, WEBHOOK_SECRET])
    expect(world.log()).not.toContain(secret);

  // With Forgehand stopped, this starts the embedded Postgres for a moment.
  const status = await world.run("status");
  expect(status.stdout).toMatch(/demo#1 +done +- +lead +#2 merged +- +Add a greeting/);
});

suiteNeeding("redis-server")("on Redis", () => {
  test("an assigned issue becomes one merged pull request, with each service in a process of its own", {
    tags: "long",
  }, async ({ world }) => {
    const redis = await startRedis();
    world.env.REDIS_URL = redis.url;
    world.config.projects.demo.checks = ["test -f milestone-1.txt"];
    const intakePort = await freePort();
    world.onlyWebhooks("form", intakePort);

    const services = [await world.serve(["intake"], intakePort)];
    for (const name of ["gate", "vm", "executor", "gateway", "publisher", "board"])
      services.push(await world.serve([name]));
    await fromAssignmentToMerge(world);

    expect(await redis.client.keys("forgehand:gate:*")).not.toEqual([]);
    expect(await Promise.all(services.map((service) => service.stop()))).toEqual([0, 0, 0, 0, 0, 0, 0]);
  });

  test("work goes on by itself after Redis loses everything", { tags: "long" }, async ({ world }) => {
    const redis = await startRedis();
    world.env.REDIS_URL = redis.url;
    world.agent.script({ implement: [{ waitFor: "flushed" }] });
    await world.up();
    const issue = await world.approvedIssue();
    await world.agent.started("implement");

    await redis.client.flushall();
    world.agent.release("flushed");
    await issue.merge();
    await issue.isDoneAndClosed();
    expect(await issue.pullRequests()).toHaveLength(1);
  });
});
