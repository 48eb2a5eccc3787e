/** @module-tag long */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { assetPath } from "@forgehand/system/assets";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { layoutOf } from "../../packages/postgres/src/layout.ts";
import { findPostmaster, stopPostmaster } from "../../packages/postgres/src/postmaster.ts";
import { findPrograms } from "../../packages/postgres/src/programs.ts";
import { chooseRunner } from "../../packages/postgres/src/runner.ts";
import { canReach, commandLine, sendSignal, unprivilegedUser } from "../../packages/system/src/index.ts";
import { query } from "../support/postgres.ts";

/** Stands for Forgehand: prints what happens as JSON lines, and releases the server when its input ends. */
const PROGRAM = `
  import { useEmbeddedPostgres } from "./packages/postgres/src/index.ts";
  const say = (line) => console.log(JSON.stringify(line));
  process.on("SIGINT", () => say({ notice: "interrupted" }));
  const options = { onNotice: (notice) => say({ notice }), settings: { fsync: "off", ...JSON.parse(process.argv[3]) } };
  try {
    const postgres = await useEmbeddedPostgres(process.argv[2], options);
    say({ url: postgres.url });
    process.stdin.resume().on("end", () => postgres.release());
  } catch (error) {
    say({ fault: { code: error.code, message: error.message, remedy: error.remedy } });
  }`;

const nobody = unprivilegedUser();
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
const isAlive = (pid) => commandLine(pid) !== "";
let scratch, installation, node, programs;

/** Forgehand outside the checkout, and a Postgres that it will find on PATH. */
beforeAll(async () => {
  scratch = fs.mkdtempSync(join(nobody ? "/tmp" : tmpdir(), "forgehand-embedded-"));
  installation = join(scratch, "installation");
  const banner = { js: `const require = (await import("node:module")).createRequire(import.meta.url);` };
  const stdin = { contents: PROGRAM, resolveDir: assetPath() };
  const outfile = join(installation, "program.mjs");
  await build({ stdin, outfile, banner, bundle: true, platform: "node", format: "esm" });
  programs = await findPrograms(await chooseRunner(layoutOf(scratch)), { env: process.env, onProgress: console.log });
  node = process.execPath;
  if (nobody && !canReach(nobody, node)) fs.copyFileSync(process.execPath, (node = join(scratch, "node")));
  execFileSync("chmod", ["-R", "a+rX", scratch]);
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

/** A data folder inside a 0700 folder of the user's, and the means to run programs on it. */
function machine(user = null) {
  const parent = fs.mkdtempSync(join(scratch, "home-"));
  if (user) fs.chownSync(parent, user.uid, user.gid);
  const dataDir = join(parent, "data dir");
  const layout = layoutOf(dataDir);
  const children = [];
  onTestFinished(async () => {
    for (const child of children) child.kill("SIGKILL");
    const postmaster = findPostmaster(layout);
    if (postmaster) await stopPostmaster(postmaster);
  });

  function launch({ wrapper = [], settings = {}, env = {} } = {}) {
    const [program, ...args] = [...wrapper, node, join(installation, "program.mjs"), dataDir, JSON.stringify(settings)];
    const options = {
      uid: user?.uid,
      gid: user?.gid,
      cwd: "/",
      env: { PATH: `${process.env.PATH}:${programs}`, ...env },
    };
    const child = spawn(program, args, { ...options, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    children.push(child);
    const closed = once(child, "close");
    const lines = [];
    createInterface(child.stdout).on("line", (line) => lines.push(JSON.parse(line)));
    return {
      pid: Number(child.pid),
      outcome: () => until(() => lines.find((line) => line.url ?? line.fault)),
      notices: (text) => until(() => lines.some((line) => line.notice?.includes(text))),
      async release() {
        child.stdin.end();
        expect(await closed).toEqual([0, null]);
      },
      async kill() {
        child.kill("SIGKILL");
        await closed;
      },
    };
  }

  async function start(options?) {
    const forgehand = launch(options);
    const { url, fault } = await forgehand.outcome();
    expect(fault).toBeUndefined();
    return { ...forgehand, url };
  }

  const pidFile = join(layout.cluster, "postmaster.pid");
  const serverPid = () => Number.parseInt(fs.readFileSync(pidFile, "utf8"), 10);
  return { ...layout, parent, pidFile, serverPid, launch, start };
}

const addRow = (url) => query(url, "CREATE TABLE kept AS SELECT 'żółw 🐢' AS word");
const expectRow = async (url) => expect(await query(url, "SELECT word FROM kept")).toEqual([{ word: "żółw 🐢" }]);
const mode = (path) => fs.statSync(path).mode & 0o777;

const accounts = [{ name: "a normal user", user: nobody }, ...(nobody ? [{ name: "root", user: null }] : [])];

describe.for(accounts)("as $name", ({ user }) => {
  test("processes that start together share one private server, and the last to leave stops it", async () => {
    const host = machine(user);
    const [first, second, last] = await Promise.all([host.start(), host.start(), host.start()]);
    expect([second.url, last.url]).toEqual([first.url, first.url]);

    const [settings] = await query(first.url, "SELECT json_object_agg(name, setting) AS all FROM pg_settings");
    expect(settings.all).toMatchObject({
      server_encoding: "UTF8",
      listen_addresses: "127.0.0.1",
      unix_socket_directories: "",
      max_connections: "200",
      TimeZone: "UTC",
    });
    const methods = await query(first.url, "SELECT DISTINCT auth_method FROM pg_hba_file_rules");
    expect(methods).toEqual([{ auth_method: "scram-sha-256" }]);
    expect([host.password, host.home, host.parent].map(mode)).toEqual([0o600, 0o700, 0o700]);

    await first.release();
    await second.kill();
    const pids = [host.serverPid(), ...(await query(last.url, "SELECT pid FROM pg_stat_activity")).map((r) => r.pid)];
    await last.release();
    expect(pids.filter(isAlive)).toEqual([]);
  });

  test("the server outlives Ctrl-C and kill -9 of Forgehand, and is picked up again", async () => {
    const host = machine(user);
    const killed = await host.start();
    const pid = host.serverPid();
    process.kill(-killed.pid, "SIGINT");
    await killed.notices("interrupted");
    await addRow(killed.url);
    await killed.kill();

    const next = await host.start();
    await next.notices("Picked up");
    expect([host.serverPid(), next.url]).toEqual([pid, killed.url]);
    await expectRow(next.url);
    await next.release();
    expect(isAlive(pid)).toBe(false);
  });

  test("a server killed while in use comes back on its port with its rows", { tags: "long" }, async () => {
    const host = machine(user);
    const [starter, other] = [await host.start(), await host.start()];
    await addRow(starter.url);
    await starter.release();
    process.kill(host.serverPid(), "SIGKILL");
    await other.notices("running again");
    await expectRow(other.url);
    const pid = host.serverPid();
    await other.release();
    expect(isAlive(pid)).toBe(false);
  });

  test("after everything was killed, a stranger with the server's pid is left alone and the rows are back", {
    tags: "long",
  }, async () => {
    const host = machine(user);
    const killed = await host.start();
    await addRow(killed.url);
    await killed.kill();
    process.kill(host.serverPid(), "SIGKILL");
    const stranger = spawn("sleep", ["300"], { uid: nobody?.uid, gid: nobody?.gid, cwd: "/" });
    onTestFinished(() => void stranger.kill());
    fs.writeFileSync(host.pidFile, fs.readFileSync(host.pidFile, "utf8").replace(/^\d+/, String(stranger.pid)));

    const next = await host.start();
    await expectRow(next.url);
    await next.release();
    expect(isAlive(stranger.pid)).toBe(true);
  });
});

test("a first start that is killed during initdb does not wedge the next", { tags: "long" }, async () => {
  const host = machine();
  const drafts = () => fs.readdirSync(host.home).filter((name) => name.startsWith("draft-"));
  // This initdb does the real one's work and never returns, so the kill cannot come too late.
  const endless = fs.mkdtempSync(join(scratch, "programs-"));
  fs.symlinkSync(join(programs, "postgres"), join(endless, "postgres"));
  fs.writeFileSync(join(endless, "initdb"), `#!/bin/sh\n"${programs}/initdb" "$@" && exec sleep 300\n`);
  for (const path of [endless, join(endless, "initdb")]) fs.chmodSync(path, 0o755);
  const killed = host.launch({ env: { PATH: `${endless}:${process.env.PATH}` } });
  await killed.notices("Creating");
  await until(() => drafts().some((draft) => fs.existsSync(join(host.home, draft, "cluster", "PG_VERSION"))));
  const initdb = Number(execFileSync("pgrep", ["-P", String(killed.pid)], { encoding: "utf8" }));
  await killed.kill();
  sendSignal(-initdb, "SIGKILL");
  expect(fs.existsSync(host.cluster)).toBe(false);

  const next = await host.start();
  await addRow(next.url);
  await expectRow(next.url);
  expect(drafts()).toEqual([]);
});

test("no second server starts while a backend of the killed one still runs", async () => {
  const host = machine();
  const forgehand = await host.start();
  await addRow(forgehand.url);
  const walWriter = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walwriter'";
  const { pid } = await until(async () => (await query(forgehand.url, walWriter))[0]);
  process.kill(pid, "SIGSTOP");
  try {
    process.kill(host.serverPid(), "SIGKILL");
    await until(() => fs.readFileSync(host.log, "utf8").includes("is still in use"));
    await expect(query(forgehand.url, "SELECT 1")).rejects.toThrow();
  } finally {
    process.kill(pid, "SIGKILL");
  }
  await forgehand.notices("running again");
  await expectRow(forgehand.url);
});

test("a server that cannot start, and a lost password, are explained and leave nothing running", async () => {
  const host = machine();
  expect((await host.launch({ settings: { max_connections: "many" } }).outcome()).fault).toMatchObject({
    code: "postgres_unusable",
    message: expect.stringMatching(/did not start.*max_connections/s),
  });
  fs.writeFileSync(host.password, "wrong");
  expect((await host.launch().outcome()).fault).toMatchObject({
    code: "postgres_unusable",
    message: expect.stringContaining("does not hold the embedded Postgres's password"),
  });
  expect(findPostmaster(host)).toBeNull();
});

describe.runIf(nobody)("as root only", () => {
  const works = ([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0;
  const fewCapabilities = ["setpriv", "--bounding-set=-all,+chown,+dac_override,+setuid,+setgid,+kill"];
  const onlyRoot = ["unshare", "--map-root-user"];

  function expectOwnId(host) {
    const { uid } = fs.statSync(host.cluster);
    expect(fs.statSync(host.pidFile).uid).toBe(uid);
    expect(spawnSync("id", [String(uid)]).status).toBe(1);
    expect(canReach(nobody, `/proc/${host.serverPid()}/cwd/PG_VERSION`)).toBe(false);
    return uid;
  }

  test("an installation under a 0700 folder works with a container's capabilities", {
    tags: "long",
  }, async () => {
    const host = machine();
    fs.chmodSync(installation, 0o700);
    onTestFinished(() => fs.chmodSync(installation, 0o755));
    const wrapper = works(fewCapabilities) ? fewCapabilities : [];
    const forgehand = await host.start({
      wrapper,
      env: { PATH: process.env.PATH, HOME: host.parent, TMPDIR: host.parent },
    });
    await query(forgehand.url, "DO $$ BEGIN PERFORM now() AT TIME ZONE 'Asia/Tokyo'; END $$");
    expectOwnId(host);
    expect([installation, host.parent].map(mode)).toEqual([0o700, 0o700]);
  });

  test("a database that an earlier release gave to nobody gets a user id of its own, and keeps it", async () => {
    const host = machine();
    const first = await host.start();
    expectOwnId(host);
    await addRow(first.url);
    await first.release();
    execFileSync("chown", ["-R", `${nobody.uid}:${nobody.gid}`, host.cluster]);
    const outside = join(host.parent, "outside");
    fs.mkdirSync(outside);
    fs.writeFileSync(join(outside, "file"), "");
    fs.symlinkSync(outside, join(host.cluster, "link"));

    const second = await host.start();
    await expectRow(second.url);
    const uid = expectOwnId(host);
    expect([outside, join(outside, "file")].map((path) => fs.statSync(path).uid)).toEqual([0, 0]);
    await second.release();
    await host.start();
    expect(expectOwnId(host)).toBe(uid);
  });

  test("a person's database stays theirs after a start under sudo", async () => {
    const host = machine();
    await (await host.start()).release();
    execFileSync("chown", ["-R", "4242:4242", host.cluster]);
    await addRow((await host.start()).url);
    expect(fs.statSync(host.pidFile).uid).toBe(4242);
  });

  test.runIf(nobody && works(onlyRoot))("a sandbox with no other user works, or says what to do", async () => {
    const host = machine();
    const withoutUnshare = [...onlyRoot, "env", "PATH=/nonexistent"];
    expect((await host.launch({ wrapper: withoutUnshare }).outcome()).fault).toMatchObject({
      code: "postgres_refuses_root",
      remedy: expect.stringContaining("DATABASE_URL"),
    });
    const forgehand = await host.start({ wrapper: onlyRoot });
    await addRow(forgehand.url);
    const pid = host.serverPid();
    await forgehand.release();
    expect(isAlive(pid)).toBe(false);
  });
});
