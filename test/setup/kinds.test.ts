/** @module-tag long */
import { generateKeyPairSync } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { kindsAt, requireKind } from "../../apps/cli/src/doctor/kind.ts";
import { forgeAt } from "../../apps/cli/src/init/forge-steps.ts";
import { askServer } from "../../apps/cli/src/init/webhook-steps.ts";
import { github as githubKind } from "../../packages/forges/src/github/descriptor.ts";
import { GITHUB_COM } from "../../packages/forges/src/github/settings.ts";
import { actAsForgejo } from "../forge/as-forgejo.ts";
import { startGitHub } from "../forge/github/server/index.ts";
import { startForgeProxy } from "../support/forge-proxy.ts";
import { apiOf } from "../support/issue.ts";
import { freePort } from "../support/until.ts";
import { newcomerTo, refusal } from "./newcomer.ts";
import { configWith, doctor, newFolder, newRepository, unique } from "./support.ts";

const gitea = inject("gitea");
const accounts = inject("accounts");
const PATIENT = { webhookWaitMs: 60_000 };
/** What `init` tells people to give an App. */
const PERMISSIONS = {
  metadata: "read",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  actions: "read",
  checks: "read",
  statuses: "read",
};

let github, operator, bot, app;
beforeAll(async () => {
  github = await startGitHub();
  [operator, bot] = ["operator", "forgehand"].map((login) => github.createUser(login));
  app = github.createApp("builder", PERMISSIONS);
});
afterAll(() => github.close());

function onGitHub({ installed = true } = {}) {
  const { fullName } = github.createRepository(operator, unique("shop"), { private: true, collaborators: [bot] });
  if (installed) app.install(fullName);
  return { url: github.url, repo: fullName };
}

async function forgejo() {
  const proxy = await startForgeProxy(gitea.url);
  onTestFinished(() => proxy.close());
  return { url: proxy.url, hooks: actAsForgejo(proxy, gitea.url) };
}

function keyFile(text = app.privateKey) {
  const path = join(newFolder(), "app.pem");
  writeFileSync(path, text);
  return path;
}

const ownWebhook = async () => `http://127.0.0.1:${await freePort()}`;
const forgeOf = (user) => loadConfig(user.config, {}).forges.get("main");
const failures = (findings) => Object.values(findings).filter((line) => line.startsWith("fail"));

test("Forgejo is found, gets a webhook of its own type, and doctor tries that by a branch that it removes", async () => {
  const { url, hooks } = await forgejo();
  const repo = await newRepository();
  const user = newcomerTo({ url, repo }, accounts.bot.token);
  await user.init({ webhook: await ownWebhook(), adminToken: accounts.operator.token });
  expect(forgeOf(user).kind).toBe("forgejo");
  const events = ["issues", "pull_request", "push", "action_run_failure", "action_run_success"];
  expect(hooks).toMatchObject([{ type: "forgejo", events }]);

  const findings = await doctor(loadConfig(user.config, {}), PATIENT);
  expect(findings).toMatchObject({
    forge: `ok: Forgejo 16.0.0 answers at ${url}.`,
    webhook: expect.stringMatching(/^ok: A test delivery arrived/),
  });
  expect(await apiOf("operator").get(`/repos/${repo}/branches`)).toMatchObject([{ name: "main" }]);
  expect(user.told() + JSON.stringify(findings)).not.toContain("Gitea");
});

test("GitHub is found, and with a token init adds the webhook and doctor hears it", async () => {
  const user = newcomerTo(onGitHub(), bot.token);
  await user.init({ url: github.apiUrl, webhook: await ownWebhook(), adminToken: operator.token });
  expect(forgeOf(user)).toMatchObject({ kind: "github", url: github.url, token: bot.token, app: null });
  expect(user.told()).toContain('assign an issue to forgehand, or give it the label "forgehand"');

  const findings = await doctor(loadConfig(user.config, {}), PATIENT);
  expect(failures(findings)).toEqual([]);
  expect(findings.webhook).toMatch(/^ok: A test delivery arrived/);
  expect(user.told() + JSON.stringify(findings)).not.toContain("Gitea");
  expect(github.violations).toEqual([]);
});

test("an App is asked for again until it works, keeps its key in .env, and is given work by the label", async () => {
  const { url, repo } = onGitHub();
  const elsewhere = onGitHub({ installed: false }).repo;
  const anotherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  });
  const answers = [
    [url, "app"],
    ["my app", "999", keyFile("hello"), keyFile()],
    [String(app.id), keyFile(anotherKey)],
    [undefined, keyFile()],
    [elsewhere, repo, "operator", undefined, "true", "command", "true"],
    [true, await ownWebhook()],
  ].flat();
  const user = newcomerTo({}, null, answers);
  await user.init();

  expect(answers).toEqual([]);
  expect(user.told().match(/^fail.*/gm)).toEqual(
    [
      /not an App's id/,
      /holds no private key/,
      /no App with the id 999/,
      /refuses the App's id or key/,
      /Install the App/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  const wanted = { kind: "github", token: null, app: { id: String(app.id), privateKey: app.privateKey.trim() } };
  expect(forgeOf(user)).toMatchObject(wanted);
  expect(user.told() + user.read("forgehand.yaml")).not.toContain("PRIVATE KEY");
  expect(user.told()).toMatch(/In the App's settings, make the webhook active.*give an issue the label "forgehand"/s);
  expect(user.told() + user.asked()).not.toMatch(/Gitea|assign an issue|administrator/);

  await user.add([onGitHub().repo], { check: ["true"], setup: [""] });
  expect(loadConfig(user.config, {}).projects.size).toBe(2);
  const findings = await doctor(loadConfig(user.config, {}));
  expect(failures(findings)).toEqual([]);
  expect(findings).toMatchObject({
    token: expect.stringMatching(/^ok: The App writes as builder\[bot\]/),
    webhook: expect.stringMatching(/^skip: Not tried, since the bot may not .*403.*Recent Deliveries/),
  });
  expect(github.violations).toEqual([]);
});

test("a script gives an App by flags, and what is missing or does not go together is refused", async () => {
  const user = newcomerTo(onGitHub(), bot.token);
  const flags = { appId: app.clientId, appKeyFile: keyFile() };
  expect(await refusal(user.init({ appId: "1" }))).toContain("needs: --app-key-file (or FORGE_APP_KEY).");
  expect(await refusal(user.init({ ...flags, token: bot.token }))).toContain("only one of them");
  expect(await refusal(user.init({ ...flags, url: gitea.url }))).toContain("Gitea has no Apps");
  expect(await refusal(user.init({ ...flags, appKeyFile: app.privateKey }))).toMatch(
    /^bad_usage: That is the key itself/,
  );
  expect(await refusal(user.init({ kind: "forgejo", url: gitea.url }))).toMatch(/is Gitea 1.*Give --kind gitea/);
  expect(await refusal(user.init({ url: `${gitea.url}/git` }))).toMatch(/neither Gitea, Forgejo nor GitHub.*sub-path/);
  expect(readdirSync(user.folder)).toEqual([]);

  await user.init({ ...flags, kind: "github" });
  const stored = user.read(".env");
  await user.init({ appId: app.clientId, force: true });
  expect(forgeOf(user).app.id).toBe(app.clientId);
  expect(user.read(".env")).toBe(stored);
});

test("doctor names what a token or an App lacks, and what it cannot tell of a fine-grained token", async () => {
  const tokenOf = async (forge) =>
    (await doctor(await configWith({ forge: { kind: "github", url: github.url, ...forge } }))).token;
  expect(await tokenOf({ token: github.createToken(bot, { scopes: ["gist"] }) })).toMatch(
    /^fail: .*lacks the scope repo/,
  );
  expect(await tokenOf({ token: github.createToken(bot, { fineGrained: true }) })).toMatch(/^warn: .*fine-grained/);
  const { id, privateKey } = github.createApp("reader", { ...PERMISSIONS, contents: "read" });
  expect(await tokenOf({ token: null, app: { id: String(id), privateKey } })).toMatch(
    /^fail: The App lacks contents: write/,
  );
});

test("doctor says which kind answers when it is not the configured one", async () => {
  const other = await startGitHub();
  onTestFinished(() => other.close());
  const urls = { gitea: gitea.url, forgejo: (await forgejo()).url, github: other.url };
  for (const [actual, url] of Object.entries(urls)) {
    for (const kind of Object.keys(urls).filter((each) => each !== actual)) {
      const { forge } = await doctor(await configWith({ forge: { kind, url } }));
      const wanted = `^fail: What answers at .* is ${actual} .*kind given is ${kind}\\. → Set forges.main.kind to ${actual}\\.$`;
      expect(forge).toMatch(new RegExp(wanted, "i"));
    }
  }
});

test("github.com is known without asking, and cannot reach a webhook on loopback", async () => {
  const address = { url: GITHUB_COM, kind: githubKind, caFile: null };
  expect(kindsAt(GITHUB_COM)).toEqual([githubKind]);
  expect(await refusal(requireKind(forgeAt(GITHUB_COM, "gitea"), null))).toContain("kind to github");
  expect(await refusal(askServer({ ask: null }, address, { webhook: "http://localhost:8700" }))).toContain(
    "cannot reach",
  );
});
