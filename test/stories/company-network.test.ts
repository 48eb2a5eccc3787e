// Every server is on loopback. Only the proxy can reach the forge, the mirror and the model.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { planOf } from "../support/agent.ts";
import { startTlsProxy } from "../setup/tls-proxy.ts";
import { portOf, startCompanyProxy } from "../support/company-proxy.ts";
import { runForgehand } from "../support/forgehand-process.ts";
import { apiOf } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { LFS_RULE, onGitea, pointerTo } from "../support/submodules.ts";
import { test } from "../support/world.ts";

const AGENT = `curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" --json '{"model":"any"}' || exit
  case $FORGEHAND_ROLE in
    plan) echo '${JSON.stringify(planOf("Greet"))}' ;;
    *) env | grep -i _proxy= >hello.txt; cat lib/version logo.bin >both.bin
      echo '{ "status": "done", "summary": "Greeted." }' ;;
  esac >"$FORGEHAND_RESULT"`;

function newFolder(world, name) {
  mkdirSync(join(world.folder, name), { recursive: true });
  return join(world.folder, name);
}

/** Stands in for the company's DNS, which knows none of the names that the proxy does. */
const NO_DNS = `
  const dns = require("node:dns");
  const [{ lookup }, { lookup: promised }] = [dns, dns.promises];
  const unknown = () => Object.assign(new Error("getaddrinfo ENOTFOUND"), { code: "ENOTFOUND" });
  dns.lookup = (name, ...rest) => (name.endsWith(".test") ? setImmediate(rest.at(-1), unknown()) : lookup(name, ...rest));
  dns.promises.lookup = (name, ...rest) => (name.endsWith(".test") ? Promise.reject(unknown()) : promised(name, ...rest));
  require("node:module").syncBuiltinESMExports();`;

/** The forge and the mirror, which also plays the model, have different CAs. */
async function startCompany(world) {
  writeFileSync(join(world.folder, "dns.cjs"), NO_DNS);
  world.env.NODE_OPTIONS = `--require ${join(world.folder, "dns.cjs")}`;
  writeFileSync(join(newFolder(world, "package"), "package.json"), '{ "name": "mirrored", "version": "1.0.0" }');
  const tarball = execFileSync("tar", ["-cz", "-C", world.folder, "package"]);
  const server = createServer(({ url }, response) => response.end(url.endsWith(".tgz") ? tarball : "{}"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const behindTls = (name, target) => startTlsProxy(newFolder(world, name), target, "", `DNS:${name}.test`);
  const forge = await behindTls("forge", world.proxy.url);
  const mirror = await behindTls("mirror", `http://127.0.0.1:${server.address().port}`);
  const proxy = await startCompanyProxy({ "forge.test:443": portOf(forge.url), "mirror.test:443": portOf(mirror.url) });
  const bothCas = join(world.folder, "both.pem");
  writeFileSync(bothCas, [forge, mirror].map(({ caFile }) => readFileSync(caFile, "utf8")).join(""));

  const manifest = { name: "project", dependencies: { mirrored: "1.0.0" } };
  const locked = { version: "1.0.0", resolved: "https://mirror.test/mirrored.tgz" };
  const lock = { name: "project", lockfileVersion: 3, packages: { "": manifest, "node_modules/mirrored": locked } };
  const files = {
    "package.json": JSON.stringify(manifest),
    "package-lock.json": JSON.stringify(lock),
    ".gitignore": "node_modules\n",
    // A team's own proxy setting, which leads nowhere from inside the sandbox.
    ".npmrc": "registry=https://mirror.test/\nhttps-proxy=http://proxy.test:3128\nupdate-notifier=false\n",
  };
  const [app, lib] = [await onGitea(world, { files }), await onGitea(world)];
  // Gitea asks for no upload of an object that another repository has.
  const logo = randomUUID();
  await app.upload(logo);
  await app.commit({
    files: { ...LFS_RULE, "logo.bin": pointerTo(logo) },
    links: [["lib", `https://forge.test/${lib.fullName}.git`, await lib.commit({ files: { version: "1" } })]],
  });

  world.env.HTTPS_PROXY = proxy.url;
  world.config.forges.main.url = "https://forge.test";
  const env = { ANTHROPIC_API_KEY: "the-models-made-up-key", ANTHROPIC_BASE_URL: "https://mirror.test" };
  world.config.agents.script = { kind: "command", command: ["sh", "-c", AGENT], env };
  Object.assign(world.config.projects.demo, {
    setup: ["npm ci --no-audit"],
    checks: ["test -f node_modules/mirrored/package.json"],
    network: { allow: ["mirror.test"] },
  });
  return { forge, mirror, proxy, bothCas, logo };
}

async function buildsWithoutShowingTheProxy(world, issue, { forge, mirror, proxy, logo }) {
  await issue.approve();
  await issue.waitsFor("merge");
  expect(mirror.paths).toEqual(expect.arrayContaining(["/mirrored.tgz", "/v1/messages"]));
  expect(forge.paths).toContainEqual(expect.stringMatching(/git-receive-pack$/));
  const branch = "forgehand/issue-1/m1-1";
  const media = `/repos/${world.repository.fullName}/media/both.bin?ref=${branch}`;
  expect(await world.file("both.bin", branch)).toBe(`${pointerTo(`1\n${logo}`)}\n`);
  expect(await apiOf("operator").get(media)).toBe(`1\n${logo}`);
  const variables = await world.file("hello.txt", branch);
  expect(variables).toContain("HTTPS_PROXY=");
  expect(variables).not.toContain(proxy.withoutLogin.replace("http://", ""));
  expect(variables + world.log()).not.toContain("pr0xy");
}

suiteNeeding(
  "bwrap",
  "curl",
  "openssl",
)("behind a company's proxy and CA", () => {
  test("what is missing is named, and then an issue is merged", { tags: "long" }, async ({ world }) => {
    const company = await startCompany(world);
    const { forge, proxy, bothCas } = company;
    const init = async (env, ...flags) =>
      await runForgehand(["init", "--url", world.config.forges.main.url, ...flags], {
        cwd: newFolder(world, "new"),
        env: { NODE_OPTIONS: world.env.NODE_OPTIONS, FORGE_TOKEN: inject("accounts").bot.token, ...env },
      });
    const flags = [
      "--repo",
      world.repository.fullName,
      "--operator",
      "operator",
      "--agent",
      "command",
      "--agent-command",
      "true",
    ];

    expect((await init({}, ...flags)).stderr).toContain("set HTTPS_PROXY");
    expect((await init({ HTTPS_PROXY: proxy.withoutLogin }, ...flags)).stderr).toContain("valid login in HTTPS_PROXY");
    expect((await init({ HTTPS_PROXY: proxy.url }, ...flags)).stderr).toContain("--ca-file");
    expect(await init({ HTTPS_PROXY: proxy.url }, ...flags, "--ca-file", bothCas)).toMatchObject({
      code: 0,
      stderr: "",
    });

    world.config.vms.local = { kind: "local" };
    const trustingNone = await world.up();
    await world.problem("If a private CA signed it, set caFile");
    await trustingNone.stop();

    world.config.caFile = forge.caFile;
    const trustingTheForge = await world.up();
    const issue = await world.assignedIssue();
    expect((await issue.waitsFor("operator")).comment.body).toContain("set `caFile`");
    await trustingTheForge.stop();

    world.config.caFile = bothCas;
    await world.up();
    await issue.say("continue");
    await buildsWithoutShowingTheProxy(world, issue, company);
    await issue.merge();

    const { findings } = JSON.parse((await world.run("doctor", "--json", "--skip-login")).stdout);
    expect(findings.filter(({ status }) => status === "fail")).toEqual([]);
    expect(findings).toContainEqual(expect.objectContaining({ check: "proxy", status: "ok" }));
  });

  suiteNeeding("sshd")("over SSH", () => {
    test("a VM that knows of neither runs `npm ci`", { tags: "long" }, async ({ world }) => {
      const company = await startCompany(world);
      const sshd = await startSshd();
      onTestFinished(() => sshd.stop());
      world.config.vms.local = sshd.vm;
      world.config.caFile = company.bothCas;
      await world.up();

      await buildsWithoutShowingTheProxy(world, await world.assignedIssue(), company);
    });
  });
});
