import { expect } from "vitest";
import { joinGitHub } from "../support/github.ts";
import { apiOf } from "../support/issue.ts";
import { done, pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const TEMPLATE = "## Summary\n<!-- Say why. -->\n\n## Checklist\n- [x] I added tests\n- [ ] I told support\n";
const loginsOf = (pull) => (pull.requested_reviewers ?? []).flatMap((user) => user?.login ?? []).sort();

test("a description follows the template that its agent ignored, and code owners whom Gitea overlooks are asked", {
  tags: "long",
}, async ({ world }) => {
  const files = {
    "CONTRIBUTING.md": "Be kind.\n",
    ".gitea/pull_request_template.md": TEMPLATE,
    ".github/CODEOWNERS": "* @colleague\n*.txt @left-long-ago @forgehand @writer\n",
  };
  await world.createRepository({ files });
  await pullOn(world).commit("notes.md", "Notes\n", "main");
  world.agent.script({ implement: [{ result: done("It greets @everyone.") }] });
  await world.up();
  const issue = await world.approvedIssue();
  const { pr } = await issue.waitsFor("merge");
  await world.settled();

  const [{ task, prompt }] = world.agent.runs("implement");
  expect(task.pullRequestTemplate).toBe(TEMPLATE);
  expect(prompt).toMatch(/Read `CONTRIBUTING\.md`[\s\S]*- Edit notes\.md[\s\S]*I told support/);
  const pull = await issue.pull(pr.number);
  expect(pull.body).toMatch(/^For #1.*\n\n## Summary\n\nIt greets @\u2060everyone\.\n\n## Checklist\n/);
  expect(pull.body).toContain("- [ ] I added tests\n- [ ] I told support\n\n---\n\n### Why");
  expect(pull.body).not.toContain("Say why");
  expect(loginsOf(pull)).toEqual(["operator", "writer"]);
});

test("code owners are asked when a draft ends, a team among them, but not those whom Gitea has asked", {
  tags: "long",
}, async ({ world }) => {
  const api = apiOf("operator");
  const { fullName } = await world.createRepository();
  const name = fullName.split("/")[1];
  await api.post("/orgs", { username: `${name}-org` });
  await api.post(`/repos/${fullName}/transfer`, { new_owner: `${name}-org` });
  world.repository.fullName = world.config.projects.demo.repo = `${name}-org/${name}`;
  const team = {
    name: "web",
    permission: "write",
    units: ["repo.code", "repo.pulls"],
    includes_all_repositories: true,
  };
  await api.post(`/orgs/${name}-org/teams`, team);
  await pullOn(world).commit(
    ".gitea/CODEOWNERS",
    `.* @writer\n/milestone-1.txt @colleague @${name}-org/web @other/Owners\n`,
    "main",
  );
  world.config.projects.demo.reviewer = "script";
  world.agent.script({ review: [{ waitFor: "looked" }] });
  await world.up();
  const issue = await world.approvedIssue();
  await world.agent.started("review");
  const { pr } = await issue.reaches({ stage: "reviewing" });
  expect(loginsOf(await issue.pull(pr.number))).toEqual([]);

  world.agent.release("looked");
  await issue.waitsFor("merge");
  await world.settled();
  const pull = await issue.pull(pr.number);
  // Gitea also lists whoever has reviewed, as the bot has.
  expect(loginsOf(pull)).toEqual(["colleague", "forgehand", "operator", "writer"]);
  expect(pull.requested_reviewers_teams.map((each) => each.name)).toEqual(["web"]);
  const requests = world.proxy.writes().filter(({ path }) => path.endsWith("/requested_reviewers"));
  expect(requests.map(({ text }) => text).join()).toMatch(/^(?!.*writer).*operator/);
});

test("on GitHub, a filled template stays as the agent wrote it, and code owners are asked", { tags: "long" }, async ({
  world,
}) => {
  const files = { ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE, "docs/CODEOWNERS": "*.txt @writer @team/gone\n" };
  const { ask, openIssue } = await joinGitHub(world, { files });
  const summary = "## Summary\n\nIt greets.\n\n## Checklist\n\n- [x] I added tests\n- [ ] I told support";
  world.agent.script({ implement: [{ result: done(summary) }] });
  await world.up();
  const issue = await openIssue({ labels: ["forgehand"] });
  await issue.waitsFor("approval");
  await issue.say("approve");
  const { pr } = await issue.waitsFor("merge");
  await world.settled();

  const read = () => ask("GET", `/pulls/${pr.number}`);
  await until("both reviews to be requested", async () => loginsOf(await read()).join() === "operator,writer");
  expect((await read()).body).toContain(`${summary}\n\n---`);
});
