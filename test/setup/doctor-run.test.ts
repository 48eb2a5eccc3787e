import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { withClient } from "../../apps/cli/src/database.ts";
import { diagnose } from "../../apps/cli/src/doctor/index.ts";
import { runForgehand } from "../support/forgehand-process.ts";
import { createDatabase } from "../support/postgres.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { commitTo } from "../support/submodules.ts";
import { freePort } from "../support/until.ts";
import { byCheck, configWith, doctor, newFolder, newRepository } from "./support.ts";

const LONG = { tags: "long" };
const beginRuns = () => ({});
const entry = async (settings) => ({
  forge: "main",
  repo: await newRepository(),
  vm: "box",
  agent: "coder",
  ...settings,
});

async function withDatabase() {
  const database = await createDatabase(inject("postgresUrl"));
  onTestFinished(database.drop);
  return { DATABASE_URL: database.url };
}

suiteNeeding("bwrap")("in the sandbox", () => {
  test("doctor runs each project's commands on its base, shows each step, and leaves nothing", LONG, async () => {
    const cwd = newFolder();
    const closed = `127.0.0.1:${await freePort()}`;
    const throughProxy = `env -u NO_PROXY -u no_proxy git ls-remote http://${closed}/library.git`;
    const settings = {
      server: { port: await freePort() },
      forges: { main: { url: inject("gitea").url, token: inject("accounts").bot.token } },
      operators: { lead: { main: "operator" } },
      agents: { coder: { kind: "command", command: "true" } },
      vms: { box: { slots: 2 } },
      projects: {
        sound: await entry({
          install: { run: ["cp README.md made"], inputs: ["README.md"] },
          setup: ["cp made ready"],
          checks: ["grep Hello ready", `test ! -e ${cwd}/forgehand.yaml`, 'test "$FORGEHAND_SLOT" = 3'],
        }),
        refused: await entry({ install: { run: [throughProxy], inputs: ["README.md"] } }),
        hanging: await entry({ setup: ["sleep 600"], limits: { idle: "8s" } }),
        red: await entry({ checks: ["echo 1 test failed; false", "no-such-program"] }),
        absent: await entry({ repo: "operator/none" }),
      },
    };
    writeFileSync(join(cwd, "forgehand.yaml"), stringify(settings));

    const { code, stdout, stderr } = await runForgehand(["doctor"], { cwd, timeout: 150_000 });
    const of = (name) => stdout.split(`projects.${name}\n`).at(-1).split(/^\S/m)[0];
    expect(of("sound")).toMatch(
      /install: cp README.*setup: cp made.*check: grep.*ok .*passed install, setup and checks/s,
    );
    expect(of("refused")).toMatch(/FAIL {2}The run on main failed at "install: env/);
    expect(of("refused")).toContain(`FAIL  The run was kept from ${closed}.`);
    expect(of("hanging")).toMatch(/FAIL .*"setup: sleep 600".*limits\.idle/);
    expect(of("red")).toMatch(/warn .*fails on main itself.*\| 1 test failed.*FAIL .*"no-such-program" cannot run/s);
    expect(of("absent")).toMatch(/skip .*not run.*"repository"/);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("5 failures") });
    expect(readdirSync(cwd)).toEqual(["forgehand.yaml"]);

    const skipped = await runForgehand(["doctor", "--skip-run", "--json"], { cwd });
    expect(byCheck(JSON.parse(skipped.stdout).findings)).not.toHaveProperty("run");
  });
});

test("the run has the base's private submodule, and one that cannot be had is named", LONG, async () => {
  const [repo, library] = [await newRepository(), await newRepository({ private: true })];
  const authorization = `token ${inject("accounts").operator.token}`;
  const commit = (name, change) =>
    commitTo(newFolder(), { url: `${inject("gitea").url}/${name}.git`, authorization }, change);
  const pinned = await commit(library, { files: { version: "1" } });
  await commit(repo, {
    links: [
      ["lib", `../../${library}.git`, pinned],
      ["stray", null, pinned],
    ],
  });

  const config = await configWith({ project: { repo, checks: "grep 1 lib/version" } }, await withDatabase());
  expect(await doctor(config, { beginRuns })).toMatchObject({
    run: expect.stringMatching(/^ok: .*passed checks/),
    checkout: expect.stringMatching(/^warn: stray /),
  });
});

test("an interrupted run is torn down, a second doctor keeps off it, and its database is dropped", LONG, async () => {
  const [tornDown, env] = [join(newFolder(), "torn-down"), await withDatabase()];
  const project = { repo: await newRepository(), setup: "sleep 600", teardown: `touch ${tornDown}` };
  const config = await configWith({ project }, env);
  const databases = () =>
    withClient(env.DATABASE_URL, config, async (db) => {
      const rows = await db.$queryRaw`SELECT datname::text FROM pg_database WHERE datname LIKE 'forgehand_doctor_%'`;
      return rows.map(({ datname }) => datname);
    });
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const lines = [];
  const first = diagnose(config, {
    beginRuns: () => ({ signal: stopping.signal, onProgress: (_subject, line) => lines.push(line) }),
  });
  await expect.poll(() => lines, { timeout: 60_000 }).toContain("setup: sleep 600");
  const during = await databases();
  expect((await doctor(config, { beginRuns })).run).toMatch(/^warn: .*another doctor/);

  stopping.abort();
  expect(byCheck(await first).run).toBe("skip: The run was interrupted.");
  expect(existsSync(tornDown)).toBe(true);
  expect(during).not.toEqual([]);
  expect(await databases()).not.toEqual(expect.arrayContaining(during));
  expect(await withClient(env.DATABASE_URL, config, (db) => db.item.count())).toBe(0);
});

suiteNeeding("sshd", "bwrap")("over SSH", () => {
  test("the run has folders of its own, which it removes, and waits for a toolchain", LONG, async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const [project, env] = [{ repo: await newRepository(), checks: "grep Hello README.md" }, await withDatabase()];
    const runOn = async (box) => (await doctor(await configWith({ project, vms: { box } }, env), { beginRuns })).run;

    expect(await runOn(sshd.vm)).toBe("ok: A run on the VM box checked main out, and passed checks.");
    expect(readdirSync(sshd.workDir, { recursive: true })).toEqual(["doctor"]);
    expect(await runOn({ ...sshd.vm, toolchain: "true" })).toMatch(/^skip: .*toolchain of vms\.box has yet to run/);
  });
});
