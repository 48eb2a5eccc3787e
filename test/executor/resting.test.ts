/** @module-tag long */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { executor } from "@forgehand/executor";
import { expect, onTestFinished, vi } from "vitest";
import { connect, disconnect } from "../../packages/runtimes/src/ssh/connection.ts";
import { SSH_FAILED, watchContact } from "../../packages/runtimes/src/ssh/contact.ts";
import { learnHostKey } from "../../packages/runtimes/src/ssh/host-key.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { fixtureOf } from "../upgrade/fixture.ts";
import { give, HOUR_MS, PLAN, reportTaker, SEALED, test, until } from "./bench.ts";

/** Repeats the lines in its workspace's pipe until one is "finish", and starts no process meanwhile. */
const QUIET = `
  mkfifo pipe; exec 3<>pipe; echo waiting
  while read -r line <&3 && [ "$line" != finish ]; do echo "$line"; done; ${give(PLAN)}`;

const say = (folder, line) => writeFileSync(join(folder, "box", "workspace", "pipe"), `${line}\n`);

/** The processes that this one starts from now on. */
function noteChildren() {
  const children = [];
  const note = ({ process: child }) => children.push(child);
  subscribe("child_process", note);
  onTestFinished(() => void unsubscribe("child_process", note));
  return children;
}

/** An executor, and a wait for some of its rounds over the resting runs. */
function countingRounds() {
  let rounds = 0;
  function service(context) {
    const $queryRaw = (query, ...values) => {
      if (query.sql?.includes('"isResting"')) rounds++;
      return context.db.$queryRaw(query, ...values);
    };
    const db = new Proxy(context.db, { get: (real, key) => (key === "$queryRaw" ? $queryRaw : real[key]) });
    return executor({ ...context, db });
  }
  return { service, rounds: (count, from = rounds) => until(() => rounds >= from + count) };
}

const leaseOf = (bench, run) => bench.db.lease.findFirst({ where: { groupName: run.id } });

async function isResting(bench, run) {
  const { expiresAt, failures } = await leaseOf(bench, run);
  return expiresAt === null && failures === 0;
}

async function startResting(bench) {
  const run = await bench.admit("plan");
  await run.logs("waiting");
  await until(() => isResting(bench, run));
  return run;
}

/** As if a try to send it had failed. No wake-up is sent. */
async function addPausedMessage({ db }, run, pauseMs) {
  const message = JSON.stringify({ id: "2-1", from: "lead", text: "Once more." });
  const pause = JSON.stringify({ sendPause: { failures: 1, until: Date.now() + pauseMs } });
  await db.$transaction([
    db.$executeRaw`UPDATE "Run" SET messages = messages || ${message}::jsonb WHERE id = ${run.id}`,
    db.$executeRaw`UPDATE "RunProgress" SET progress = progress || ${pause}::jsonb WHERE "runId" = ${run.id}`,
  ]);
}

/** Each process of the run's supervisor, with the page faults of the children that it has waited for. */
function processesOf(folder) {
  const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const tree = (pid) => [pid, ...(read(pid, `task/${pid}/children`).match(/\d+/g) ?? []).flatMap(tree)];
  const supervisor = readFileSync(join(folder, "pid"), "utf8").trim();
  return tree(supervisor).map((pid) => `${pid} ${read(pid, "stat").split(") ")[1].split(" ")[8]}`);
}

/** `troubles` are what befalls the run after its watcher's death, one by one. */
async function expectFollowed(bench, vm, folderOf, troubles = {}) {
  const { service, rounds } = countingRounds();
  const children = noteChildren();
  const watchers = () => children.filter(({ spawnargs, killed }) => !killed && spawnargs.join().includes("watch RUNS"));
  await bench.start({ script: QUIET, vm }, [service, reportTaker]);
  await until(async () => (await bench.db.vm.count({ where: { setupWanted: { not: null } } })) === 0);
  const run = await startResting(bench);
  const count = async () => ({
    started: children.length,
    turn: (await leaseOf(bench, run)).fence,
    onVm: process.platform === "linux" && processesOf(folderOf(run)),
  });
  // A turn that came while the run's start was still being reported has booked another for a second later.
  await until(async () => (await leaseOf(bench, run)).wakeAt?.getTime() > Date.now() + 60_000);
  await rounds(2);
  // Nor does a message that waits for its next try.
  await addPausedMessage(bench, run, HOUR_MS);

  const before = await count();
  await rounds(2);
  expect(await count()).toEqual(before);
  expect(watchers()).toHaveLength(1);

  const restart = () => bench.shutDown().then(() => bench.start());
  const all = { "a dead watcher": () => watchers()[0].kill("SIGKILL"), ...troubles, "a restart": restart };
  for (const [name, cause] of Object.entries(all)) {
    const { turn } = await count();
    await cause();
    await until(async () => (await count()).turn > turn && (await isResting(bench, run)));
    say(folderOf(run), `after ${name}`);
    await run.logs(`after ${name}`);
  }
  say(folderOf(run), "finish");
  expect((await run.ended()).outcome.kind).toBe("result");
}

test("a quiet run takes no turn and starts no process, and is followed after its watcher's death and a restart", ({
  bench,
}) => expectFollowed(bench, SEALED, (run) => run.folder));

suiteNeeding("sshd")("over SSH", () => {
  test("a quiet run takes no turn and starts no process, and is followed after a cut link too", async ({ bench }) => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    await bench.db.vm.create({ data: { name: "local", setupWanted: "key-0" } });
    const folderOf = (run) => join(sshd.workDir, "runs", "local", run.id);
    await expectFollowed(bench, { ...sshd.vm, ...SEALED }, folderOf, { "a cut link": sshd.drop });
  });

  test("a watcher's word ends an outage, so that two blips do not add up to one", async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const [owner, vm] = [randomUUID(), { ...sshd.vm, name: "box" }];
    const contact = watchContact(vm, 0);
    const hostKey = await learnHostKey(vm, contact);
    onTestFinished(() => disconnect(owner, vm));
    const drop = () => contact({ code: SSH_FAILED, stderr: "" }, null);
    const dropped = expect.objectContaining({ code: "vm_dropped" });
    for (let count = 0; count < 3; count++) expect(drop).toThrow(dropped);

    const machine = connect(owner, vm, { hostKey, generation: 0 }, contact);
    await once(await machine.spawn({ name: "watch", script: "echo beat", args: [] }), "close");

    const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 10_000);
    try {
      expect(drop).toThrow(dropped);
    } finally {
      later.mockRestore();
    }
  });
});

test("a message and a stop reach a resting run even if their wake-ups are lost", async ({ bench }) => {
  await bench.start({ script: QUIET });
  const run = await startResting(bench);
  const where = { id: run.id };

  await bench.db.run.update({ where, data: { messages: [{ id: "1-1", from: "lead", text: "Hello." }] } });
  await run.logs("Hello.");
  await addPausedMessage(bench, run, 0);
  await run.logs("Once more.");
  await bench.db.run.update({ where, data: { stopRequestedAt: new Date() } });

  expect((await run.ended()).outcome.kind).toBe("stopped");
});

test("an executor that never had a run's turn notices that its supervisor is killed", async ({ bench }) => {
  let first;
  const takingNoTurn = (context) => executor({ ...context, queues: { ...context.queues, consume: async () => {} } });
  await bench.start({ script: QUIET }, [
    takingNoTurn,
    async (context) => (first = await executor(context)),
    reportTaker,
  ]);
  const run = await startResting(bench);

  // It still takes the turns that it is woken for, but watches nothing.
  await first.stop();
  process.kill(Number(readFileSync(join(run.folder, "pid"), "utf8")), "SIGKILL");

  expect((await run.ended()).outcome.kind).toBe("vanished");
});

test("a run under the supervisor of release 1945b2d is followed to its end", async ({ bench }) => {
  const release = fixtureOf("1945b2d");
  const old = release.tables.Run.find(({ state, role }) => state === "running" && role === "plan");
  release.unpackData(bench.folder);
  const oldScript = readFileSync(join(bench.folder, ".forgehand/runs/local", old.id, "box/control/supervise.sh"));
  const run = await bench.admit("plan", { row: { state: "running", startedAt: new Date() } });
  const progress = { ...old.progress, log: { ...old.progress.log, offset: 0 }, activity: { size: 0, at: 0 } };
  await bench.db.runProgress.create({ data: { runId: run.id, vm: "local", progress } });
  const draft = join(run.folder, "draft");
  for (const name of ["control", "given", "workspace", "out"]) mkdirSync(join(draft, name), { recursive: true });
  writeFileSync(join(draft, "control/supervise.sh"), oldScript);
  writeFileSync(join(draft, "control/settings.sh"), "inside=$box writes=no has_teardown=no work_seconds=120; set --");
  writeFileSync(join(draft, "given/work.sh"), `cd "$1/workspace"; FORGEHAND_RESULT=$1/out/result.json; ${QUIET}`);
  const launch = [join(draft, "control/supervise.sh"), run.folder, `supervising:${run.id}`, "draft"];
  spawn("sh", launch, { detached: true, stdio: "ignore" });
  await until(() => existsSync(join(run.folder, "box/workspace/pipe")));

  await bench.start({});
  await run.logs("waiting");
  await until(() => isResting(bench, run));
  say(run.folder, "more");
  await run.logs("more");
  await until(() => isResting(bench, run));
  say(run.folder, "finish");

  expect((await run.ended()).outcome).toMatchObject({ kind: "result", result: PLAN });
});
