/** @module-tag long */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { executor } from "@forgehand/executor";
import { expect } from "vitest";
import { DONE, give, HOUR_MS, isAlive, PLAN, TASK, test, until } from "./bench.ts";

/** Leaves a plain child, one that has left its parent and session, and one with no variables. Then says their pids. */
const CHILDREN = `
  sleep 600 & plain=$!
  daemon=$(node -p 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); c.pid')
  bare=$(env -i /bin/sh -c 'sleep 600 >/dev/null & echo $!')
  echo "pids $plain $daemon $bare $$ ."`;

async function pidsOf(run) {
  await run.logs("pids ");
  return /pids (.*) \./
    .exec(await run.log())[1]
    .split(" ")
    .map(Number);
}

const supervisorOf = (run) => Number(readFileSync(join(run.folder, "pid"), "utf8"));

test("other executors go on with a run, with no gap, no repeat and no second start", async ({ bench }) => {
  const script = `
    echo one; printf 'very-sec'; await_file down
    printf 'ret-key \\342\\202'; await_file up
    printf '\\254\\nthree'; ${give(PLAN)}`;
  await bench.start({ script, agent: { env: { API_KEY: "very-secret-key" } } });
  const run = await bench.admit("plan");
  await run.logs("one");

  await bench.shutDown();
  bench.touch("down");
  await Promise.all([bench.start(), bench.start()]);
  await until(async () => (await run.read()).progress.activity.size === 22);
  bench.touch("up");

  expect((await run.ended()).outcome.kind).toBe("result");
  expect(await run.log()).toBe("one\n[redacted] €\nthree\n");
});

test("a run that was launched but not recorded as running is adopted", async ({ bench }) => {
  await bench.start({ script: `echo started | tee -a ${bench.folder}/starts; await_file go; ${give(PLAN)}` });
  const run = await bench.admit("plan");
  await run.logs("started");
  await bench.shutDown();
  await bench.db.run.update({ where: { id: run.id }, data: { state: "admitted", startedAt: null } });
  await bench.db.event.deleteMany({ where: { itemId: bench.item.id } });

  bench.touch("go");
  await bench.start();

  expect((await run.ended()).outcome.kind).toBe("result");
  expect(readFileSync(join(bench.folder, "starts"), "utf8")).toBe("started\n");
  expect(await bench.events()).toEqual(["run/1/started", "run/1/ended"]);
});

test("a half-made draft is passed over, and the folders of unknown runs are swept", async ({ bench }) => {
  const run = await bench.admit("plan");
  const stray = join(bench.runsFolder, randomUUID());
  for (const folder of [run.folder, stray]) mkdirSync(join(folder, "draft-1", "workspace"), { recursive: true });

  await bench.start({ script: give(PLAN) });

  expect((await run.ended()).outcome.kind).toBe("result");
  await until(() => !existsSync(stray) && !existsSync(run.folder));
});

test("the sweep leaves the runs of another Forgehand, and takes those that a restore has made unknown", async ({
  bench,
}) => {
  await bench.start({ script: `cp ../control/owner ${bench.folder}/owner; ${give(PLAN)}` });
  await bench.run("plan");
  // The sweep goes by the order of the names.
  const [theirs, forgotten] = ["0", "f"].map((digit) => join(bench.runsFolder, digit.repeat(36)));
  for (const folder of [theirs, forgotten]) mkdirSync(join(folder, "box", "control"), { recursive: true });
  writeFileSync(join(theirs, "box", "control", "owner"), "0123456789abcdef");
  writeFileSync(join(forgotten, "box", "control", "owner"), readFileSync(join(bench.folder, "owner")));

  await bench.shutDown();
  await bench.db.lease.deleteMany();
  await bench.start();

  await until(() => !existsSync(forgotten));
  expect(existsSync(theirs)).toBe(true);
});

test("a run that is stopped before its launch never starts", async ({ bench }) => {
  await bench.start({ script: "echo started" });

  const end = await bench.run("implement", { row: { stopRequestedAt: new Date() } });

  expect(end).toMatchObject({ outcome: { kind: "stopped" }, work: null, usage: null, log: "" });
  expect(await bench.events()).toEqual(["run/1/ended"]);
});

test("a stop that comes while the run is being prepared keeps it from starting", async ({ bench }) => {
  const run = await bench.admit("plan", {
    task: { brief: { ...TASK.brief, attachments: [{ id: "1", name: "a.png" }] } },
  });
  // The deleting of old files waits for the same lock.
  const waiting = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'
    AND query NOT LIKE '%DELETE%'`;

  await bench.db.$transaction(async (tx) => {
    await tx.$executeRaw`SET LOCAL idle_in_transaction_session_timeout = 0`;
    await tx.$executeRaw`LOCK TABLE "Attachment"`;
    await bench.start({ script: `touch ${bench.folder}/started` });
    await until(async () => (await bench.db.$queryRawUnsafe(waiting)).length > 0);
    await run.stop();
  });

  expect((await run.ended()).outcome.kind).toBe("stopped");
  expect(await bench.events()).toEqual(["run/1/ended"]);
  expect(existsSync(join(bench.folder, "started"))).toBe(false);
});

test("a stop ends every process, keeps the work and tears down, even without the project", async ({ bench }) => {
  const script = `echo half >half; trap '' TERM; ${CHILDREN}; sleep 600`;
  await bench.start({ script, project: { teardown: ["echo swept"] } });
  const run = await bench.admit("implement");
  const pids = await pidsOf(run);
  await bench.shutDown();
  await bench.start({ project: { repo: "someone/else" } });

  await run.stop();

  expect(await run.ended()).toMatchObject({ outcome: { kind: "stopped" }, work: { changed: true } });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(await run.log()).toContain("\nswept\n");
});

test("a stopped script does not go on to its next line", async ({ bench }) => {
  await bench.start({ script: `echo waiting; sleep 600; ${give(PLAN)}` });
  const run = await bench.admit("plan");
  await run.logs("waiting");

  await run.stop();

  expect((await run.ended()).outcome.kind).toBe("stopped");
});

test("an agent that finishes leaves no children behind", async ({ bench }) => {
  await bench.start({ script: `${CHILDREN}; ${give(PLAN)}` });
  const run = await bench.admit("plan");

  expect((await run.ended()).outcome.kind).toBe("result");
  expect((await pidsOf(run)).filter(isAlive)).toEqual([]);
});

test("the idle limit fails a silent run", async ({ bench }) => {
  await bench.start({ script: "sleep 600", project: { limits: { idle: "1500ms" } } });

  const { outcome } = await bench.run("plan");

  expect(outcome.failure).toMatchObject({ exitCode: null, headline: expect.stringContaining("limits.idle") });
});

test("the idle limit leaves a written result standing, and fails a check that hangs, with its output", async ({
  bench,
}) => {
  const checks = ["echo fine", "echo waiting for a port; sleep 600", "echo never"];
  const project = { checks, limits: { run: "3h", idle: "1h" } };
  await bench.start({ script: `${give(DONE)}; echo written; sleep 600`, project });
  const [finished, hung] = [await bench.admit("relevance"), await bench.admit("checks")];
  await finished.logs("written\n");
  await hung.logs("\nwaiting for a port\n");
  await bench.shutDown();

  for (const run of [finished, hung]) await run.age(2 * HOUR_MS);
  await bench.start();

  expect((await finished.ended()).outcome).toEqual({ kind: "result", result: DONE });
  expect((await hung.ended()).outcome.checks).toEqual([
    { command: checks[0], exitCode: 0, excerpt: "fine" },
    {
      command: checks[1],
      exitCode: 124,
      excerpt: expect.stringMatching(/^waiting for a port/),
      timedOut: expect.stringContaining("limits.idle"),
    },
  ]);
});

test("the time limit ends a run and its teardown while no executor is up", async ({ bench }) => {
  const project = { limits: { run: "2s" }, teardown: ["sleep 600"] };
  // Until the report of its start is taken, the executor does no more for the run.
  await bench.start({ script: "while echo busy; do sleep 0.1; done", project }, [executor]);
  const run = await bench.admit("plan");
  await until(() => bench.db.executorReport.count());
  await bench.shutDown();

  await until(() => existsSync(join(run.folder, "done")));
  await bench.start();

  expect((await run.ended()).outcome.failure.headline).toContain("time limit of 2s");
  expect(await run.log()).toContain("teardown took too long");
});

test("a run whose supervisor died has vanished, even if its pid is in use again, and its work is kept", async ({
  bench,
}) => {
  await bench.start({ script: `echo half >half; ${CHILDREN}; sleep 600`, project: { teardown: ["echo swept"] } });
  const run = await bench.admit("implement");
  const pids = await pidsOf(run);
  await bench.shutDown();
  process.kill(supervisorOf(run), "SIGKILL");
  writeFileSync(join(run.folder, "pid"), `${process.pid}\n`);

  await bench.start();

  expect(await run.ended()).toMatchObject({ outcome: { kind: "vanished" }, work: { changed: true } });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(await run.log()).toContain("\nswept\n");
});

test("a run whose folder is gone has vanished, and is not started again", async ({ bench }) => {
  await bench.start({ script: `echo started; await_file go; ${give(DONE)}` });
  const run = await bench.admit("implement");
  await run.logs("started");
  await bench.shutDown();
  bench.touch("go");
  await until(() => existsSync(join(run.folder, "done")));
  rmSync(run.folder, { recursive: true });

  await bench.start();

  expect(await run.ended()).toMatchObject({ outcome: { kind: "vanished" }, work: null });
  expect(await run.log()).toBe("started\n");
});
