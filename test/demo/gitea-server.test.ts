import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { build } from "esbuild";
import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { createRepository, findGitea, giteaApi, startGitea } from "../../apps/demo/src/gitea/index.ts";
import { unique } from "../setup/support.ts";

const PATIENCE = { timeout: 30_000 };
const binary = await findGitea({ env: process.env, onProgress: console.log });

function scratchFolder(mode) {
  const folder = mkdtempSync("/tmp/forgehand-server-");
  chmodSync(folder, mode);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A TMPDIR of the test's own, so that whatever lies in it or names it belongs to this test. */
function ownTmpdir(mode = 0o755) {
  const folder = scratchFolder(mode);
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

function leftovers(folder) {
  const processes = execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n");
  return [...readdirSync(folder), ...processes.filter((line) => line.includes(folder))];
}

describe("a running Gitea", () => {
  const [gitea, { operator, bot }] = [inject("gitea"), inject("accounts")];
  const asOperator = giteaApi(gitea.url, operator.token);

  test("takes extra settings", async () => {
    expect(await asOperator.get("/settings/api")).toMatchObject({ max_response_items: 5 });
  });

  test("refuses what a token's scopes leave out, with a status and a body", async () => {
    await expect(giteaApi(gitea.url, bot.token).get("/notifications")).rejects.toMatchObject({
      status: 403,
      body: expect.stringContaining("read:notification"),
    });
  });

  test("leaves a repository without files empty", async () => {
    const { fullName } = await createRepository(gitea.url, operator, { name: unique("empty"), files: {} });
    expect(await asOperator.get(`/repos/${fullName}`)).toMatchObject({ empty: true, private: false });
  });

  test("checks pushes as any Gitea does", async () => {
    const repository = await createRepository(gitea.url, operator, { name: unique("guarded"), files: { a: "a" } });
    await asOperator.post(`/repos/${repository.fullName}/branch_protections`, { rule_name: "main" });
    const cwd = scratchFolder(0o700);
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const git = (...args) => execFileSync("git", args, { cwd, env, stdio: "pipe" });
    git("clone", repository.cloneUrl.replace("//", `//operator:${operator.token}@`), ".");
    git("-c", "user.name=Operator", "-c", "user.email=operator@example.invalid", "commit", "--allow-empty", "-mMore");

    expect(() => git("push", "origin", "main")).toThrow("protected branch");
    expect(() => git("push", "origin", "main:refs/pull/1/head")).toThrow("hook declined");
    git("push", "origin", "main:other");
    expect(await asOperator.get(`/repos/${repository.fullName}/branches/other`)).toMatchObject({ name: "other" });
  });
});

test("Gitea runs from private folders, without opening them up, and stops when told", async () => {
  const folder = ownTmpdir(0o700);
  const hidden = join(folder, "gitea");
  copyFileSync(binary, hidden);
  chmodSync(hidden, 0o700);
  const gitea = await startGitea({ binary: hidden });
  onTestFinished(gitea.stop);

  const repository = await createRepository(gitea.url, gitea.admin, { name: "hooks", files: { "a.txt": "a" } });
  const update = { content: btoa("b") };
  await giteaApi(gitea.url, gitea.admin.token).post(`/repos/${repository.fullName}/contents/b.txt`, update);
  await gitea.stop();

  expect([folder, hidden].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700]);
  expect(leftovers(folder)).toEqual(["gitea"]);
  await expect(giteaApi(gitea.url, "none").get("/version")).rejects.toMatchObject({ code: "gitea_unreachable" });
});

test("a Gitea that cannot start says why and leaves nothing", async () => {
  const folder = ownTmpdir();
  await expect(startGitea({ binary, settings: { database: { DB_TYPE: "abacus" } } })).rejects.toThrow("abacus");
  expect(leftovers(folder)).toEqual([]);
});

test("a cancelled start leaves nothing", async () => {
  const folder = ownTmpdir();
  const cancel = new AbortController();
  const starting = startGitea({ binary, signal: cancel.signal });
  await vi.waitUntil(() => leftovers(folder).some((line) => line.includes("--work-path")), PATIENCE);
  cancel.abort();
  await expect(starting).rejects.toMatchObject({ name: "AbortError" });
  expect(leftovers(folder)).toEqual([]);
});

test("Gitea outlives Ctrl-C, but not a parent that is killed", async () => {
  const contents = `
    import { startGitea } from "./apps/demo/src/gitea/server.ts";
    process.on("SIGINT", () => console.log("interrupted"));
    console.log((await startGitea({ binary: process.argv[2] })).url);
  `;
  const program = join(scratchFolder(0o700), "parent.mjs");
  const banner = { js: `const require = (await import("node:module")).createRequire(import.meta.url);` };
  const bundling = { banner, bundle: true, platform: "node", format: "esm", write: false } as const;
  const { outputFiles } = await build({ stdin: { contents, resolveDir: assetPath() }, ...bundling });
  writeFileSync(program, outputFiles[0].text);
  const folder = ownTmpdir();
  const parent = spawn(process.execPath, [program, binary], { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void parent.kill("SIGKILL"));
  const nextLine = async () => String(await once(parent.stdout, "data")).trim();
  const url = await nextLine();

  process.kill(-parent.pid, "SIGINT");
  expect(await nextLine()).toBe("interrupted");
  expect((await fetch(`${url}/api/healthz`)).status).toBe(200);
  expect(leftovers(folder)).not.toEqual([]);

  process.kill(-parent.pid, "SIGKILL");
  await expect.poll(() => leftovers(folder), PATIENCE).toEqual([]);
});
