import { expect } from "vitest";
import { addedByRestart, NOTHING, pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const RUN_TESTS = 'for each in test/*.sh; do [ ! -f "$each" ] || sh "$each" || exit 1; done';
const withTest = (script) => ({ write: { "greeting.txt": "hello\n", "test/greeting.sh": `${script}\n` } });

test("one comment says what each commit's tests prove, and the reviewer is told", { tags: "long" }, async ({
  world,
}) => {
  Object.assign(world.config.projects.demo, { reviewer: "script", checks: [RUN_TESTS] });
  world.agent.script({
    implement: [withTest("test -f greeting.txt || { echo nobody is greeted; exit 1; }")],
    repair: [withTest("true")],
  });
  await world.up();
  const issue = await world.approvedIssue();
  const { task, prompt } = await world.agent.started("review");
  const { pr, id, spent } = await issue.waitsFor("merge");
  const pull = pullOn(world, pr.number);
  const first = await pull.head();

  const comment = await issue.hears("The new tests fail without the change.", pr.number);
  expect(comment.body).toMatch(new RegExp(`for ${first.slice(0, 10)}[^]*for each in test[^]*nobody is greeted`));
  const evidence = { commit: first, result: "fails_without", command: RUN_TESTS, excerpt: "nobody is greeted" };
  expect(task.review.evidence).toMatchObject(evidence);
  expect(prompt).toMatch(/The new tests fail without the change[^]*nobody is greeted/);
  expect(await world.api(`/api/items/${id}`)).toMatchObject({ evidence });
  expect(spent.runs).toBe(3);

  await pull.review("COMMENT", "Loosen the test.");
  await world.agent.started("review", 2);
  const edited = await issue.hears("pass anyway", pr.number);
  expect(edited.id).toBe(comment.id);
  expect(edited.body).toContain(`for ${(await pull.head()).slice(0, 10)}`);
  expect(edited.body).not.toContain("nobody is greeted");
  await issue.waitsFor("merge");
  expect(await addedByRestart(world)).toEqual(NOTHING);
});

test("a slow search for evidence delays nothing, gives its slot to other work, and ends with the merge", {
  tags: "long",
}, async ({ world }) => {
  world.config.vms.local.slots = 1;
  Object.assign(world.config.projects.demo, { checks: ["test -f greeting.txt || sleep 600"], testPaths: ["qa"] });
  world.agent.script({ implement: [{ write: { "greeting.txt": "hello\n", "qa/greeting.txt": "hello\n" } }] });
  const sideRunsAre = (states) =>
    until(`side runs that are ${states}`, async () => {
      const rows = await world.sql(`SELECT state FROM "Run" WHERE spec->>'isSideRun' = 'true' ORDER BY number`);
      return rows.map(({ state }) => state).join(" ") === states;
    });
  await world.up();
  const issue = await world.approvedIssue();
  const { pr } = await issue.waitsFor("merge");
  await sideRunsAre("running");

  await (await world.assignedIssue()).waitsFor("approval");
  await sideRunsAre("ended running");

  await issue.merge();
  await issue.isDoneAndClosed();
  await sideRunsAre("ended ended");
  expect(await issue.botComments(pr.number)).toEqual([]);
});
