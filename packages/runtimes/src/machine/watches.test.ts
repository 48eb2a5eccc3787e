import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { localMachine } from "../local/machine.ts";
import { openWatches } from "./watches.ts";

const dataDir = mkdtempSync(join(tmpdir(), "forgehand it's $a *-"));
const local = localMachine({ dataDir }, { name: "local", sandbox: false });
afterAll(() => rmSync(dataDir, { recursive: true }));

const SEEN = { logSize: 0, waits: 0, hasExit: false, pauseMs: 0 };
const HOUR_MS = 3_600_000;

/** A folder with a process that passes for its supervisor. */
async function liveRun() {
  const id = randomUUID();
  const folder = join(local.runsFolder, id);
  mkdirSync(join(folder, "box", "out"), { recursive: true });
  const script = 'mkfifo "$0/lifeline"; exec 9<>"$0/lifeline"; echo; read -r line';
  const supervisor = spawn("sh", ["-c", script, folder, `supervising:${id}`, "box"]);
  onTestFinished(() => void supervisor.kill());
  await once(supervisor.stdout, "data");
  writeFileSync(join(folder, "pid"), `${supervisor.pid}\n`);
  return { id, supervisor, write: (name) => appendFileSync(join(folder, name), "x\n") };
}

function watching({ beatMs, start = (script) => local.spawn(script) } = {}) {
  const [losses, told, started] = [[], [], []];
  const machine = { ...local, spawn: (script) => start(script).then((child) => (started.push(child), child)) };
  const watches = openWatches((why) => losses.push(why), beatMs);
  onTestFinished(() => watches.close());
  const watch = ({ id }, seen = {}) =>
    new Promise((resolve) => watches.watch(machine, id, { ...SEEN, ...seen }, () => resolve(told.push(id))));
  /** Returns once the watcher has looked at every run that it was given before. */
  const caughtUp = async () => {
    for (const id of ["gone-1", "gone-2"]) await watch({ id }).then(() => told.splice(told.indexOf(id), 1));
  };
  return { losses, told, started, watch, caughtUp };
}

/** Has Perl take this system for one that has no inotify. */
const asOnMacOs = ({ script, ...rest }) =>
  local.spawn({ ...rest, script: script.replace("exec perl ", () => `exec perl -e 'BEGIN { $^O = "darwin" }' `) });

/** The files that it is reading may close meanwhile. */
async function hasInotify({ pid }) {
  const opened = readdirSync(`/proc/${pid}/fd`).map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => ""));
  return (await Promise.all(opened)).includes("anon_inode:inotify");
}

describe.for([
  ["as this system allows", undefined],
  ["without inotify", asOnMacOs],
])("%s", ([, start]) => {
  test.for([
    ["output", (run) => run.write("log")],
    ["a request that waits", (run) => run.write("box/out/waits")],
    ["the agent's exit", (run) => run.write("exit")],
    ["a full disk", (run) => run.write("no-room")],
    ["the end", (run) => run.write("done")],
    ["the supervisor's death", (run) => run.supervisor.kill("SIGKILL")],
  ])("one watcher tells of %s, for that run alone", async ([, happen]) => {
    const { losses, told, started, watch, caughtUp } = watching({ start });
    const [run, other] = await Promise.all([liveRun(), liveRun()]);
    const [news] = [watch(run), watch(other)];
    await caughtUp();
    expect(told).toEqual([]);
    if (process.platform === "linux") expect(await hasInotify(started[0])).toBe(start !== asOnMacOs);

    happen(run);

    await news;
    expect({ told, losses, watchers: started.length }).toEqual({ told: [run.id], losses: [], watchers: 1 });
  });
});

test("output that came before the watch is told too", async () => {
  const { told, watch } = watching();
  const run = await liveRun();
  run.write("log");

  await watch(run);

  expect(told).toEqual([run.id]);
});

test("output waits for the pause, and the end does not", async () => {
  const { told, watch, caughtUp } = watching();
  const [paused, other] = await Promise.all([liveRun(), liveRun()]);
  for (const run of [paused, other]) run.write("log");
  const news = watch(paused, { pauseMs: HOUR_MS });
  await caughtUp();
  await watch(other);
  expect(told).toEqual([other.id]);

  paused.write("done");

  await news;
});

test("a watcher that falls silent is ended, its runs are told, and the next watch starts another", async () => {
  const { losses, started, watch, caughtUp } = watching({ beatMs: 400 });
  const run = await liveRun();
  const news = watch(run);
  await caughtUp();

  started[0].kill("SIGSTOP");

  await news;
  expect(losses).toEqual(["It does not answer."]);
  await expect.poll(() => started[0].signalCode, { timeout: 30_000 }).toBe("SIGKILL");
  await caughtUp();
  expect(started).toHaveLength(2);
});

test("where no watcher can start, a run is told all the same", async () => {
  const { losses, watch } = watching({ start: () => Promise.reject(new Error("No more processes")) });

  await watch(await liveRun());

  expect(losses).toEqual(["Error: No more processes"]);
});

test("a watcher ends with the process that started it", async () => {
  const { started, caughtUp } = watching();
  await caughtUp();

  started[0].stdin.end();

  expect(await once(started[0], "exit")).toEqual([0, null]);
});
