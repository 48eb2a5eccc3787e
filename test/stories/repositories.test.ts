import { expect, inject } from "vitest";
import { giteaApiByPassword } from "../../apps/demo/src/gitea/api.ts";
import { BOT_SCOPES } from "../../apps/demo/src/gitea/index.ts";
import { planOf } from "../support/agent.ts";
import { startForgeProxy } from "../support/forge-proxy.ts";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("any text, any default branch, and a repository that is renamed and moved on the way", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling("1500ms");
  await world.createRepository({ defaultBranch: "release/über-1", private: true });
  const summary = "Ωμέγα “日本語” 🎉.".repeat(1_000);
  world.agent.script({ plan: [{ result: { ...planOf("挨拶を追加"), summary } }] });
  await world.up();
  const title = '修复 «$(touch x)» `; --force\' "مرحبا" 🎉';
  const body = `{{title}} \${HOME} '); DROP TABLE "Item";--\r\n${"Ωμέγα 日本語 ".repeat(20_000)}the end`;
  const issue = await world.assignedIssue({ title, body });
  expect((await issue.waitsFor("approval")).comment.body).toContain(summary);
  expect(world.agent.runs()[0].task.issue).toEqual({ number: issue.number, title, body: (await issue.read()).body });

  const owner = apiOf("operator");
  const name = `${world.repository.fullName.split("/")[1]}-renamed`;
  await owner.patch(`/repos/${world.repository.fullName}`, { name });
  world.repository.fullName = `operator/${name}`;
  await issue.say("approve");
  const { pr } = await issue.waitsFor("merge");
  expect((await issue.pull(pr.number)).base.ref).toBe("release/über-1");

  await owner.post("/orgs", { username: `${name}-org` });
  await owner.post(`/repos/operator/${name}/transfer`, { new_owner: `${name}-org` });
  world.repository.fullName = `${name}-org/${name}`;
  await issue.merge();
  await issue.isDoneAndClosed();
  expect((await world.api("/api/items")).items).toMatchObject([{ title }]);
});

test("a repository that cannot be worked on is explained before any run", async ({ world }) => {
  await world.createRepository({ files: {} });
  await world.up();
  const issue = await world.assignedIssue();
  expect((await issue.waitsFor("operator")).comment.body).toContain("The repository has no commits");
  expect(world.agent.runs()).toEqual([]);

  await apiOf("operator").post(`/repos/${world.repository.fullName}/contents/README.md`, {
    content: btoa("Hello"),
    new_branch: "main",
  });
  await issue.say("continue");
  await issue.waitsFor("approval");
});

test("a project whose repository is missing is reported, and the others go on", { tags: "long" }, async ({ world }) => {
  world.config.projects.lost = { ...world.config.projects.demo, repo: "operator/no-such-repository" };
  await world.up();
  await (await world.assignedIssue()).waitsFor("approval");
  await world.problem("Check projects.lost.repo");
  expect((await world.run("status")).stdout).toContain("cannot see a repository operator/no-such-repository");
});

test("a project and its forge that are renamed in the configuration, with a new token, keep their items", {
  tags: "long",
}, async ({ world }) => {
  const forgehand = await world.up();
  const issue = await world.assignedIssue();
  await issue.waitsFor("approval");
  await forgehand.stop();

  const { forges, projects } = world.config;
  const { login, password } = inject("accounts").bot;
  const wanted = { name: world.repository.fullName, scopes: BOT_SCOPES };
  const { sha1 } = await giteaApiByPassword(inject("gitea").url, login, password).post(
    `/users/${login}/tokens`,
    wanted,
  );
  Object.assign(world.config, {
    forges: { home: { ...forges.main, token: sha1 } },
    operators: { lead: { home: "operator" } },
    projects: { renamed: { ...projects.demo, forge: "home" } },
  });
  await world.up();
  await issue.say("approve");
  await issue.waitsFor("merge");
  expect((await world.api("/api/items")).items).toMatchObject([{ project: "renamed", spent: { runs: 2 } }]);
  expect((await issue.headings()).filter((each) => /status|rev-/.test(each))).toEqual([
    "Forgehand status",
    "Plan (rev-1)",
  ]);
});

test("a link to a project's issue on another forge is read, and that forge's outage holds no plan up", {
  tags: "long",
}, async ({ world, onTestFinished }) => {
  world.onlyPolling();
  const other = await startForgeProxy(inject("gitea").url);
  onTestFinished(() => other.close());
  await world.createRepository();
  const home = { project: "library", repository: await world.createRepository() };
  const { forges, operators, projects } = world.config;
  forges.other = { ...forges.main, url: other.url };
  operators.lead.other = "operator";
  projects.library = { ...projects.demo, forge: "other", repo: home.repository.fullName };
  await world.openIssue({ title: "The wording", body: "Good day." }, "operator", home);
  await world.up();
  await until("both repositories", async () => (await world.sql(`SELECT 1 FROM "Repository"`)).length === 2);

  const ref = `${other.url}/${home.repository.fullName}/issues/1`;
  await world.assignedIssue({ body: `As in ${ref}.` });
  expect((await world.agent.started("plan")).task.linked).toEqual([{ ref, title: "The wording", body: "Good day." }]);

  other.fail("anything", 503);
  await world.assignedIssue({ body: `As in ${ref}.` });
  expect((await world.agent.started("plan", 2)).task.unread).toEqual([`${ref}: its forge did not answer`]);
});
