/** @module-tag long */
import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { examine } from "../../apps/cli/src/doctor/finding.ts";
import { checkForge } from "../../apps/cli/src/doctor/projects.ts";
import {
  addWebhook,
  BOT_SCOPES,
  createAccount,
  createRepository,
  findGitea,
  giteaApi,
  startGitea,
} from "../../apps/demo/src/gitea/index.ts";
import { git, remoteEnvironment } from "../../packages/git/src/index.ts";
import { withScratch } from "../../apps/cli/src/doctor/scratch-repository.ts";
import { apiOf } from "../support/issue.ts";
import { freePort } from "../support/until.ts";
import { byCheck, configWith, doctor, lineOf, newRepository, unique } from "./support.ts";

const gitea = inject("gitea");
const owner = apiOf("operator");
let sound;
beforeAll(async () => void (sound = await newRepository()));

const remoteOf = (repo) => ({
  url: `${gitea.url}/${repo}.git`,
  authorization: `token ${inject("accounts").bot.token}`,
  caFile: null,
});

async function forgeFindings(settings) {
  const config = await configWith(settings);
  return byCheck(
    await checkForge(config, config.forges.get("main"), { server: config.server, deliveries: null, waitMs: 0 }),
  );
}

async function serving(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("an address that is not Gitea's fails, and its projects are not tried", async () => {
  const at = (url) => forgeFindings({ forge: { url } });
  expect(await at(`http://127.0.0.1:${await freePort()}`)).toEqual({
    forge: expect.stringMatching(/^fail: .*ECONNREFUSED.*Check the address/),
    repository: "skip: Not tried, since forges.main fails.",
  });
  expect((await at(`${gitea.url}/git`)).forge).toMatch(/^fail: Gitea's API is not at .*sub-path/);
  expect((await at(gitea.url.replace("http:", "https:"))).forge).toContain(`plain HTTP there, use ${gitea.url}.`);
  const moved = await serving(({ url }, response) => response.writeHead(308, { location: gitea.url + url }).end());
  expect((await at(moved)).forge).toContain(`Use ${gitea.url}, where it redirects to.`);
});

test("a limit in dollars is warned of where the gateway holds no key for a CLI", async () => {
  const agents = { coder: { kind: "command", command: "true" }, critic: { kind: "codex" } };
  const limitsOf = async (project) => (await forgeFindings({ agents, project })).limits;

  expect(await limitsOf({ reviewer: "critic", limits: { dailyUsd: 5 } })).toMatch(
    /^warn: .*critic.*dailyUsd.*itemTokens/,
  );
  expect(await limitsOf({ agent: "critic", limits: { itemUsd: 5 } })).toMatch(/^warn: .*critic.*itemUsd/);
  expect(await limitsOf({ roles: { repair: "critic" }, limits: { itemUsd: 5 } })).toMatch(/^warn: .*critic/);
  expect(await limitsOf({ limits: { itemUsd: 5 } })).toBeUndefined();
  expect(await limitsOf({ agent: "critic" })).toBeUndefined();
});

test("a limit in dollars needs a price for a model that the gateway carries", async () => {
  const limitsOf = async (coder) => {
    const agents = { coder: { kind: "codex", env: { OPENAI_API_KEY: "a-made-up-key" }, ...coder } };
    return (await forgeFindings({ agents, project: { limits: { itemUsd: 5 } } })).limits;
  };

  expect(await limitsOf({ model: "home-made" })).toMatch(/^fail: .*home-made.*agents\.coder\.prices/);
  expect(await limitsOf({})).toMatch(/^warn: .*agents\.coder\.prices/);
  expect(await limitsOf({ model: "gpt-5" })).toBeUndefined();
  expect(await limitsOf({ model: "home-made", prices: { input: 0, output: 0 } })).toBeUndefined();
});

test("a check that gets no answer ends at its deadline", async () => {
  const silent = await serving(() => {});
  expect(lineOf(await examine({}, () => fetch(silent), 50))).toMatch(/^fail: No answer came in/);
});

test("a token that is wrong, lacks a scope or is an administrator's", async () => {
  const tokenOf = async (token) => (await forgeFindings({ forge: { token } })).token;
  const scoped = async (scopes) => tokenOf((await createAccount(gitea, unique("bot"), scopes)).token);
  expect(await tokenOf("0".repeat(40))).toMatch(/^fail: .* refuses the token.*user\/settings\/applications/);
  expect(await scoped(["read:repository", "read:issue", "read:user"])).toContain(
    "lacks write:repository and write:issue.",
  );
  expect(await scoped(["write:repository", "write:issue"])).toContain("lacks read:user.");
  expect(await tokenOf(gitea.admin.token)).toMatch(/^warn: .* administers the whole forge/);

  const { login, token } = await createAccount(gitea, unique("bot"), BOT_SCOPES);
  const change = { login_name: login, source_id: 0, must_change_password: true };
  await giteaApi(gitea.url, gitea.admin.token).patch(`/admin/users/${login}`, change);
  expect(await tokenOf(token)).toMatch(/^fail: .*password.*Sign in to Gitea as the bot/);
});

test("each obstacle in a repository is named, with its remedy", async () => {
  const accessTo = async (repo, more) => (await forgeFindings({ project: { repo, ...more } })).repository;
  const repo = await newRepository({ files: {}, collaborators: [], private: true });
  const change = (settings) => owner.patch(`/repos/${repo}`, settings);
  const grant = (permission) => owner.put(`/repos/${repo}/collaborators/forgehand`, { permission });

  expect(await accessTo(repo)).toMatch(/^fail: forgehand cannot see .*settings\/collaboration/);
  await grant("read");
  expect(await accessTo(repo)).toMatch(/^fail: .*Give it write access/);
  await grant("write");
  expect(await accessTo(repo)).toMatch(/^fail: .*Push a first commit/);
  await owner.post(`/repos/${repo}/contents/a.txt`, { content: btoa("a"), new_branch: "main" });
  await change({ has_issues: false });
  await expect.poll(() => accessTo(repo), { timeout: 30_000 }).toMatch(/^fail: .*issues are switched off/);
  await change({ has_issues: true, has_pull_requests: false });
  expect(await accessTo(repo)).toMatch(/^fail: .*Pull requests are switched off/);
  await change({ archived: true });
  expect(await accessTo(repo)).toMatch(/^fail: .*Unarchive/);
  expect(await accessTo(sound, { base: "develop" })).toMatch(/^fail: .* has no branch develop/);
});

test("git that is not let through where the API is fails, and LFS and a submodule do not", async () => {
  const repo = await newRepository({ files: { "art/.gitattributes": "*.psd filter=lfs -text\n" } });
  expect((await forgeFindings({ project: { repo } })).git).toMatch(/^ok: Git can fetch/);
  await withScratch(async (gitDir) => {
    const tree = await git(gitDir, ["mktree"], { input: Buffer.from(`160000 commit ${"1".repeat(40)}\tlib\n`) });
    const commit = await git(gitDir, ["-c", "user.name=a", "-c", "user.email=a@b", "commit-tree", "-m", "a", tree]);
    const remote = remoteOf(repo);
    await git(gitDir, ["push", remote.url, `${commit}:refs/heads/linked`], { env: remoteEnvironment(remote) });
  });
  await expect
    .poll(async () => (await forgeFindings({ project: { repo, base: "linked" } })).git, { timeout: 30_000 })
    .toMatch(/^ok: Git can fetch linked/);

  const url = await serving(async ({ url: path, method, headers: { authorization = "" } }, response) => {
    if (!path.startsWith("/api/")) return void response.writeHead(403).end();
    const answer = await fetch(gitea.url + path, { method, headers: { authorization } });
    response.writeHead(answer.status).end(await answer.text());
  });
  expect((await forgeFindings({ forge: { url }, project: { repo: sound } })).git).toMatch(
    /^fail: .*git ls-remote failed.*403/s,
  );
});

test("an open base branch and empty checks are warnings, until they are mended", async () => {
  const repo = await newRepository();
  expect(await forgeFindings({ project: { repo, checks: [] } })).toMatchObject({
    base: expect.stringMatching(/^warn: .*could merge into.*settings\/branches/),
    checks: expect.stringMatching(/^warn: .*projects\.demo\.checks/),
  });
  await owner.post(`/repos/${repo}/branch_protections`, { rule_name: "main" });
  expect((await forgeFindings({ project: { repo } })).base).toMatch(/^warn/);
  const onlyPeople = { enable_merge_whitelist: true, merge_whitelist_usernames: ["operator"] };
  await owner.patch(`/repos/${repo}/branch_protections/main`, onlyPeople);
  expect(Object.values(await forgeFindings({ project: { repo } })).filter((line) => !line.startsWith("ok"))).toEqual(
    [],
  );
});

test.each([
  ["nobody-here", /^fail: .*no account called nobody-here/],
  ["ForgeHand", /^fail: .*the bot's own account/],
  ["outsider", /^warn: outsider can assign issues in no project/],
  ["OPERATOR", /^ok/],
])("the operator %s", async (login, wanted) => {
  expect((await forgeFindings({ operators: { lead: { main: login } }, project: { repo: sound } })).operator).toMatch(
    wanted,
  );
});

test("a webhook that is missing, wrongly signed or sound is told apart while Forgehand is stopped", async () => {
  const repo = await newRepository();
  const config = await configWith({ forge: { webhookSecret: "the-right-secret" }, project: { repo } });
  const target = `${config.server.publicUrl}/webhooks/main`;
  const hook = (secret) => addWebhook(gitea.url, inject("accounts").operator, repo, { target, secret });

  const missing = (await doctor(config, { webhookWaitMs: 200 })).webhook;
  expect(missing).toMatch(/^warn: No test delivery arrived.*add 127\.0\.0\.1 to ALLOWED_HOST_LIST/);
  expect(missing).toContain(target);
  await hook("another-secret");
  await expect
    .poll(async () => (await doctor(config, { webhookWaitMs: 1_000 })).webhook, { timeout: 60_000 })
    .toMatch(/^warn: A delivery arrived with the wrong signature/);
  await hook("the-right-secret");
  expect((await doctor(config, { webhookWaitMs: 60_000 })).webhook).toMatch(/^ok: A test delivery arrived/);

  const remote = remoteOf(repo);
  const refs = await withScratch((gitDir) =>
    git(gitDir, ["ls-remote", "--refs", remote.url], { env: remoteEnvironment(remote) }),
  );
  expect(refs).toMatch(/^\w+\trefs\/heads\/main$/);
  expect((await owner.get(`/repos/${repo}/commits/main/status`)).statuses).toBeNull();
});

test("the forge is not blamed for a delivery that the database could not pass on", async () => {
  const config = await configWith({ forge: { webhookSecret: "the-right-secret" }, project: { repo: sound } });
  const listening = { server: config.server, deliveries: [], misses: [new Error("Connection terminated")], waitMs: 1 };
  const { webhook } = byCheck(await checkForge(config, config.forges.get("main"), listening));
  expect(webhook).toMatch(/^skip: Not known.*Connection terminated/);
});

test("a Gitea that wants a sign-in and refuses private addresses, as by default, is told of ALLOWED_HOST_LIST", {
  tags: "long",
}, async () => {
  const settings = {
    webhook: { ALLOWED_HOST_LIST: "external" },
    service: { REQUIRE_SIGNIN_VIEW: true },
    mirror: { ENABLED: true },
    migrations: { ALLOW_LOCALNETWORKS: true },
  };
  const strict = await startGitea({ binary: await findGitea({ env: process.env }), settings });
  onTestFinished(() => strict.stop());
  const { url, admin } = strict;
  const { fullName: repo } = await createRepository(url, admin, { name: "strict", files: { "a.txt": "a" } });
  const forge = { url, token: admin.token, webhookSecret: "the-right-secret" };
  const config = await configWith({ forge, project: { repo } });
  await addWebhook(url, admin, repo, {
    target: `${config.server.publicUrl}/webhooks/main`,
    secret: forge.webhookSecret,
  });
  expect(await doctor(config, { webhookWaitMs: 2_000 })).toMatchObject({
    forge: `ok: Gitea answers at ${url}.`,
    webhook: expect.stringMatching(/^warn: No test delivery arrived.*ALLOWED_HOST_LIST/),
  });

  const mirror = { clone_addr: `${gitea.url}/${sound}.git`, repo_name: "mirror", mirror: true };
  await giteaApi(url, admin.token).post("/repos/migrate", mirror);
  expect((await forgeFindings({ forge, project: { repo: `${admin.login}/mirror` } })).repository).toMatch(
    /^fail: .*is a mirror/,
  );
});
