import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, inject, test } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { listenerFor } from "../../apps/cli/src/init/webhook-steps.ts";
import { apiOf } from "../support/issue.ts";
import { newcomerTo, refusal } from "./newcomer.ts";
import { newRepository } from "./support.ts";

const { url } = inject("gitea");
const { bot, operator } = inject("accounts");
const NODE_FILES = { "package.json": '{ "scripts": { "test": "node --test" } }', "package-lock.json": "{}" };
let repo;
beforeAll(async () => void (repo = await newRepository({ files: NODE_FILES })));

const newcomer = (answers) => newcomerTo({ url, repo }, bot.token, answers);

test("on a terminal, a wrong answer is explained and asked again, and the proposals can be taken", async () => {
  const answers = [
    [`${url}/git`, `${url}/`],
    ["0".repeat(40), bot.token],
    ["operator/not-there", `${url}/${repo}.git`],
    ["forgehand", "@operator"],
    [undefined, undefined],
    ["command", "no-such-agent --fast", "later"],
    [false],
  ].flat();
  const user = newcomer(answers);
  await user.init();

  expect(answers).toEqual([]);
  expect(user.told().match(/^fail/gm)).toHaveLength(5);
  expect(user.told()).toContain('assign an issue to forgehand, or give it the label "forgehand"');
  expect(user.told()).toContain(`${url}/${repo}/issues/new`);
  const config = loadConfig(user.config, {});
  expect([...config.projects.values()]).toMatchObject([
    {
      repo,
      install: { run: ["npm ci"], inputs: ["package.json", "package-lock.json"] },
      setup: [],
      checks: ["npm test"],
    },
  ]);
  expect(config.forges.get("main")).toMatchObject({ kind: "gitea", url, token: bot.token, webhookSecret: null });
  expect(config.agents.get("coder").command).toEqual(["no-such-agent", "--fast"]);
  expect(user.told() + user.read("forgehand.yaml")).not.toContain(bot.token);
});

test("with no terminal, what is missing or wrong is refused, and nothing is written", async () => {
  const user = newcomer();
  expect(await refusal(user.init({ url: undefined, agent: "codex" }, {}))).toMatch(
    /^bad_usage: .*needs: --url, FORGE_TOKEN \(or --token\), OPENAI_API_KEY or/,
  );
  expect(await refusal(user.init({ token: "0".repeat(40) }))).toContain("refuses the token");
  expect(await refusal(user.init({ caFile: process.execPath + ".pem" }))).toContain("cannot be read");
  expect(await refusal(user.init({ operator: "nobody-here" }))).toContain("no account called nobody-here");
  expect(await refusal(user.init({ agentCommand: ["no-such-agent"] }))).toContain("was not found");
  expect(readdirSync(user.folder)).toEqual([]);
});

test("others' lines in .env stay, git never sees it, and a configuration is replaced only when asked", async () => {
  const user = newcomer();
  const git = (...args) => execFileSync("git", args, { cwd: user.folder, encoding: "utf8" });
  const theirs = "# mine\nFORGE_TOKEN=for-something-else";
  user.write(".env", theirs);
  git("init", "--quiet");
  git("add", ".env");
  expect(await refusal(user.init())).toContain("git rm --cached .env");
  git("rm", "--cached", "--quiet", ".env");

  await user.init({ setup: [""], check: ["test ${HOME} != 'a: b'"] });
  expect(user.read(".env")).toBe(`${theirs}\nFORGE_TOKEN_2=${bot.token}\n`);
  expect(statSync(join(user.folder, ".env")).mode & 0o777).toBe(0o600);
  expect(git("status", "--short")).toBe("?? .gitignore\n?? forgehand.yaml\n");
  expect([...loadConfig(user.config, {}).projects.values()]).toMatchObject([
    { install: null, setup: [], checks: ["test ${HOME} != 'a: b'"] },
  ]);

  const first = user.read("forgehand.yaml");
  expect(await refusal(user.init())).toMatch(/^bad_usage: .*exists already/);
  await user.init({ force: true });
  expect(user.read("forgehand.yaml.bak")).toBe(first);
  expect(user.read(".env")).toBe(`${theirs}\nFORGE_TOKEN_2=${bot.token}\n`);
});

test.each(["forgehand.yaml", "#my [own]*.yaml"])(
  "the copy of a replaced %s is private, and git never sees it",
  async (name) => {
    const user = newcomer();
    const git = (...args) => execFileSync("git", args, { cwd: user.folder, encoding: "utf8" });
    git("init", "--quiet");
    // The second line undoes the first.
    user.write(".gitignore", ".env\n!.env\n");
    user.write(name, "token: written-by-hand\n");
    for (let times = 0; times < 2; times++) await user.init({ force: true, config: join(user.folder, name) });

    expect(user.read(`${name}.bak`)).toContain("written-by-hand");
    for (const copy of [".bak", ".bak2"]) expect(statSync(join(user.folder, name + copy)).mode & 0o777).toBe(0o600);
    expect(git("ls-files", "--others", "--exclude-standard").trim().split("\n").sort()).toEqual(
      [".gitignore", name].sort(),
    );
  },
);

test("projects are added whole or not at all, after the file's own text, each with one webhook", async () => {
  const user = newcomer();
  const second = await newRepository({ files: { "go.mod": "module x\n" } });
  const hooksOf = async (name) => (await apiOf("operator").get(`/repos/${name}/hooks`)).map((hook) => hook.config.url);
  await user.init({ webhook: "http://127.0.0.1:8799", adminToken: bot.token });
  expect(user.told()).toMatch(/warn: .*403.*\nwarn: .* is left to you.*settings\/hooks/);
  const before = `defaults: { vm: local, setup: make deps } # ours\n${user.read("forgehand.yaml")}`;
  user.write("forgehand.yaml", before);

  expect(await refusal(user.add([second, "operator/not-there"]))).toContain("cannot see");
  expect(user.read("forgehand.yaml")).toBe(before);
  const admin = { FORGE_ADMIN_TOKEN: operator.token };
  await user.add([second, repo], {}, admin);
  await user.add([second], {}, admin);

  const added = [
    `  ${second.split("/")[1]}:`,
    `repo: ${second}`,
    "forge: main",
    "agent: coder",
    "checks: [go vet ./..., go test ./...]",
  ];
  expect(user.read("forgehand.yaml")).toBe(`${before}${added.join("\n    ")}\n`);
  for (const name of [repo, second]) expect(await hooksOf(name)).toEqual(["http://127.0.0.1:8799/webhooks/main"]);
  expect(user.read(".env") + user.told()).not.toContain(operator.token);
});

test("a new project gets the reviewer that the others have, but not their variables", async () => {
  const user = newcomer();
  await user.init();
  user.write("forgehand.yaml", `${user.read("forgehand.yaml")}    reviewer: coder\n    env: { MODE: test }\n`);
  await user.add([await newRepository()], { name: "second" });

  const { reviewer, env } = loadConfig(user.config, {}).projects.get("second");
  expect({ reviewer, env }).toEqual({ reviewer: "coder", env: {} });
  expect(user.told()).toMatch(/Copied from the other projects: reviewer\.\nskip: Not copied: env\./);
});

test.each([
  ["http://localhost:9000", { host: "127.0.0.1", port: 9000 }],
  ["http://192.168.1.5:8700", { host: "0.0.0.0", port: 8700 }],
  ["https://example.org/forgehand", {}],
])("a webhook to %s decides where Forgehand listens", (publicUrl, listener) => {
  expect(listenerFor(publicUrl)).toEqual({ publicUrl, ...listener });
});
