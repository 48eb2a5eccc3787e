import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { done, pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("an approval written in time wins, though Forgehand was down until after the deadline", { tags: "long" }, async ({
  world,
}) => {
  world.config.projects.demo.limits = { ask: "1h" };
  const forgehand = await world.up();
  const issue = await world.assignedIssue();
  await until("the timers", async () => (await world.sql(`SELECT 1 FROM "Event" WHERE "dueAt" > now()`)).length === 2);
  await forgehand.crash();
  await issue.say("approve");
  await world.sql(`UPDATE "Event" SET "dueAt" = now() WHERE "dueAt" IS NOT NULL`);

  await world.up();

  await issue.waitsFor("merge");
  expect(await world.sql(`SELECT rev, state FROM "Ask"`)).toEqual([{ rev: 1, state: "answered" }]);
  expect((await issue.headings()).join()).not.toMatch(/reminder|No answer/);
});

test.for(["is closed", "loses its branch"])(
  "`continue` keeps people's commits as they are, when their pull request %s",
  { tags: "long" },
  async (how, { world }) => {
    world.config.projects.demo.protectedPaths = ["owners.txt"];
    await world.up();
    const issue = await world.approvedIssue();
    const old = pullOn(world, (await issue.waitsFor("merge")).pr.number);
    const theirs = await old.commit("owners.txt", "A person's work.");
    // Gitea moves the pull request's own ref some time after a push, and only while it is open.
    const ref = `/repos/${world.repository.fullName}/git/refs/pull/${old.number}/head`;
    await until("the forge to copy the commit", async () =>
      JSON.stringify(await apiOf("operator").get(ref)).includes(theirs),
    );
    const branch = encodeURIComponent((await old.read()).head.label);
    await issue.setPullState(old.number, "closed");
    if (how !== "is closed") await apiOf("operator").delete(`/repos/${world.repository.fullName}/branches/${branch}`);
    await issue.waitsFor("answer");

    await issue.say("continue");

    const pull = pullOn(world, (await issue.waitsFor("merge")).pr.number);
    expect(pull.number).not.toBe(old.number);
    expect(await pull.file("owners.txt")).toBe("A person's work.");
    expect((await pull.history()).map(({ sha }) => sha)).toContain(theirs);
  },
);

test("each of a review's 120 comments reaches the agent whole", { tags: "long" }, async ({ world }) => {
  world.agent.script({ repair: [{ result: done("Saw to all of them.") }] });
  await world.up();
  const issue = await world.approvedIssue();
  const pull = pullOn(world, (await issue.waitsFor("merge")).pr.number);
  const texts = Array.from({ length: 120 }, (_, index) => `Point ${index}: ${"reword this ".repeat(25)}please.`);

  await pull.review(
    "COMMENT",
    "",
    texts.map((body) => ({ path: "milestone-1.txt", new_position: 1, body })),
  );

  await issue.hears("Saw to all of them.", pull.number);
  await world.settled();
  const prompts = world.agent
    .runs("repair")
    .map(({ prompt }) => prompt)
    .join();
  expect(texts.filter((text) => !prompts.includes(text))).toEqual([]);
});
