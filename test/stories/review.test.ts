import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { addedByRestart, done, NOTHING, pullOn, verdict } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("a BLOCK is repaired and reviewed again, and SHIP makes the draft ready, once", { tags: "long" }, async ({
  world,
}) => {
  Object.assign(world.config.projects.demo, { roles: { review: "critic" }, checks: ["cat milestone-1.txt"] });
  const { script } = world.config.agents;
  world.config.agents.critic = { ...script, env: { ...script.env, PLAYED_BY: "critic" } };
  const findings = [
    { text: "This line is rude.", path: "milestone-1.txt", line: 1 },
    { text: "There is no test.", path: "missing.txt", line: 9 },
  ];
  world.agent.script({
    review: [verdict("BLOCK", ...findings), { waitFor: "looked", silent: true }],
    repair: [{ result: done("It is polite now.") }],
  });
  // The first verdict's response is lost on the way back.
  const lost = world.proxy.intercept("create review", (request) => request.forward().then(request.drop).then(lost));
  await world.up();
  const issue = await world.approvedIssue();

  // Each wait has a deadline of its own, and one is too short for six runs on a busy machine.
  await world.agent.started("review");
  await world.agent.started("repair");
  const second = await world.agent.started("review", 2);
  const { pr } = await issue.reaches({ stage: "reviewing" });
  const pull = pullOn(world, pr.number);
  expect((await pull.read()).draft).toBe(true);
  expect(world.agent.runs("repair")[0].task.feedback.join()).toMatch(/milestone-1\.txt:1.*is rude[\s\S]*no test/);
  expect(world.agent.runs("review")[0].prompt).toMatch(/One new file\.[\s\S]*\+implement 1/);
  expect(second.task.review).toMatchObject({ cycle: 2, reply: "It is polite now.", checks: [{ excerpt: "repair 1" }] });
  expect((await pull.read()).body).toContain(second.task.review.description);
  expect([second, world.agent.runs("repair")[0]].map((run) => run.playedBy)).toEqual(["critic", undefined]);
  expect(second.prompt).toMatch(/This line is rude[\s\S]*-implement 1\n\+repair 1/);
  world.agent.release("looked");

  await issue.waitsFor("merge", { stage: "pr_open" });
  await pull.isReady();
  expect((await issue.hears("It is polite now.", pr.number)).body).toContain((await pull.head()).slice(0, 10));
  expect(await addedByRestart(world)).toEqual(NOTHING);
  expect(await pull.botReviews()).toMatchObject([
    {
      state: "COMMENT",
      body: expect.stringMatching(/BLOCK[\s\S]*no test/),
      notes: [{ path: "milestone-1.txt", position: 1, body: "This line is rude." }],
    },
    { state: "COMMENT", body: expect.stringContaining("SHIP") },
  ]);
  expect((await issue.headings()).filter((line) => line.includes("is ready for review"))).toHaveLength(1);
  expect((await world.sql(`SELECT role FROM "Run" ORDER BY number`)).map(({ role }) => role).join(" ")).toBe(
    "plan implement checks review repair checks review",
  );

  await issue.merge("squash");
  await issue.isDoneAndClosed();
  expect(await issue.pullRequests()).toHaveLength(1);
});

test("an unreadable verdict, a repair with no commit and the cycle limit each ask once, and accept overrules", {
  tags: "long",
}, async ({ world }) => {
  Object.assign(world.config.projects.demo, { reviewer: "script", limits: { cycles: 2 } });
  const block = verdict("BLOCK", { text: "Still wrong." });
  world.agent.script({ review: [verdict("probably SHIP"), verdict("BLOCK"), block, block], repair: [{ write: {} }] });
  await world.up();
  const issue = await world.approvedIssue();

  const escalations = [
    { heard: "could not be read", reply: "retry" },
    { heard: "no new commit", reply: "Try harder." },
    { heard: "Still wrong.", reply: "accept" },
  ];
  let pull;
  for (const [index, { heard, reply }] of escalations.entries()) {
    await world.agent.started("review", index + 1);
    const { comment, failure, pr } = await issue.waitsFor("answer", { rev: index + 2 });
    pull = pullOn(world, pr.number);
    expect(comment.body).toContain(heard);
    expect(failure).toBeNull();
    if (reply === "accept") expect(await addedByRestart(world)).toEqual(NOTHING);
    await world.settled();
    expect((await pull.read()).draft).toBe(true);
    await issue.say(reply);
  }
  await issue.waitsFor("merge");
  await pull.isReady();
  expect(world.agent.runs("review")).toHaveLength(4);
  expect(await world.sql(`SELECT rev FROM "Ask" ORDER BY rev`)).toEqual([1, 2, 3, 4].map((rev) => ({ rev })));
});

test("a review waits for a place among the project's chains, and none runs for a commit that an outside reviewer has", {
  tags: "long",
}, async ({ world }) => {
  Object.assign(world.config.projects.demo, {
    reviewer: "script",
    outsideReviewers: ["writer"],
    limits: { chains: 1 },
  });
  world.config.vms.local.slots = 3;
  world.agent.script({
    review: [{ ...verdict("BLOCK"), waitFor: "queued", silent: true }],
    repair: [{ waitFor: "asked", silent: true }],
  });
  await world.up();
  const first = await world.approvedIssue();
  await world.agent.started("review");
  const second = await world.approvedIssue();
  await second.reaches({ stage: "reviewing" });
  await until("its review to queue", async () => (await world.api("/api/vms")).vms[0].waiting === 1);

  world.agent.release("queued");
  await world.agent.started("repair");
  const { pr } = await first.item();
  await apiOf("operator").post(`/repos/${world.repository.fullName}/pulls/${pr.number}/requested_reviewers`, {
    reviewers: ["writer"],
  });
  expect(world.agent.runs("review")).toHaveLength(1);
  world.agent.release("asked");

  for (const issue of [first, second]) await issue.waitsFor("merge");
  expect(world.agent.runs("review").map((run) => run.task.issue.number)).toEqual([first.number, second.number]);
});

test("a SHIP that is still on its way makes no draft ready after abandon", { tags: "long" }, async ({ world }) => {
  world.config.projects.demo.reviewer = "script";
  // The request that is held must not time out.
  world.config.forges.main.settle = "10m";
  const posting = world.proxy.hold("create review");
  await world.up();
  const issue = await world.approvedIssue();
  await world.agent.started("review");
  const request = await posting();

  await issue.say("abandon");
  const { pr } = await issue.reaches({ stage: "abandoned" });
  await request.pass();

  const pull = pullOn(world, pr.number);
  await until("it to be closed", async () => (await pull.read()).state === "closed");
  expect((await pull.read()).draft).toBe(true);
  expect(world.proxy.writes().filter(({ path }) => path.endsWith("/requested_reviewers"))).toEqual([]);
});
