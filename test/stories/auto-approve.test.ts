import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const milestone = { title: "Mend the guide", description: "Mend it.", paths: ["docs/**"] };
const plan = { result: { status: "plan", summary: "Mend the guide.", milestones: [milestone] } };

test("a labelled issue is built with no approval, within the rule's paths, and a writer's label counts for nothing", {
  tags: "long",
}, async ({ world }) => {
  world.config.projects.demo.autoApprove = { label: "auto", maxMilestones: 1, paths: ["docs/**"] };
  world.agent.script({
    plan: [plan, plan],
    implement: [{ write: {}, waitFor: "never" }, { write: { "docs/a.md": "Mended.\n", "code.js": "stray\n" } }],
    repair: [{ write: { "docs/a.md": "Mended again.\n" } }],
  });
  await world.up();
  const issue = await world.openIssue();
  await issue.label("Auto");
  await issue.assign();

  const posted = await issue.hears("Approved by this project's `autoApprove` rule");
  await issue.statusSays(`#issuecomment-${posted.id}) approved by autoApprove`);
  await world.agent.started("implement");
  expect(world.agent.runs("plan")[0].prompt).toContain("Give `paths` for every milestone");
  expect(await world.sql(`SELECT rev, kind, state, "answeredBy" FROM "Ask"`)).toEqual([
    { rev: 1, kind: "plan", state: "answered", answeredBy: "autoApprove" },
  ]);

  await issue.say("stop");
  await issue.waitsFor("operator");
  await issue.say("continue");
  expect((await issue.waitsFor("answer")).comment.body).toContain("`code.js` is outside");
  expect(world.proxy.seen("push")).toEqual([]);
  await issue.say("allow code.js");
  const { pr } = await issue.waitsFor("merge");
  expect((await issue.pull(pr.number)).body).toContain("approved by autoApprove");

  const other = await world.openIssue();
  const labels = (await issue.read()).labels.map(({ id }) => id);
  await apiOf("writer").post(`/repos/${world.repository.fullName}/issues/${other.number}/labels`, { labels });
  await other.assign();
  expect((await other.waitsFor("approval")).comment.body).toContain("no label `auto` that an operator put there");
  expect(world.agent.runs("implement")).toHaveLength(2);
});

test("a writer who renames an operator's label to the rule's approves nothing", { tags: "long" }, async ({ world }) => {
  world.config.projects.demo.autoApprove = { label: "auto" };
  const issue = await world.openIssue();
  await issue.label("bug");
  await world.up();
  await until("the first poll", async () => (await world.sql(`SELECT labels FROM "Repository"`))[0]?.labels);

  const [{ id }] = (await issue.read()).labels;
  await apiOf("writer").patch(`/repos/${world.repository.fullName}/labels/${id}`, { name: "auto" });
  await issue.assign();
  expect((await issue.waitsFor("approval")).comment.body).toContain("no label `auto` that an operator put there");
});
