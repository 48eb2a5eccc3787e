/** @module-tag long */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addVmCommand } from "@forgehand/db";
import { executor } from "@forgehand/executor";
import { expect, onTestFinished, vi } from "vitest";
import { applyCommands } from "../../services/vm/src/commands.ts";
import { applyReports } from "../../services/vm/src/reports.ts";
import { give, isAlive, PLAN, test, until } from "./bench.ts";

const BROKEN = give({ status: "reimage", reason: "The disk is failing." });
const read = (bench, name) =>
  existsSync(join(bench.folder, name)) ? readFileSync(join(bench.folder, name), "utf8") : "";
const vmOf = ({ db }) => db.vm.findUnique({ where: { name: "local" } });
const problemOf = ({ db }) => until(() => db.problem.findUnique({ where: { key: "blocked/local" } }));

function childrenOf(parent) {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  const all = lines.map((line) => line.trim().split(/ +/));
  return all.filter(([, ppid]) => ppid === parent).map(([pid, , ...words]) => ({ pid, command: words.join(" ") }));
}

function start(bench, reimage, script = BROKEN) {
  onTestFinished(() => Promise.all([bench.db.problem.deleteMany(), bench.db.vmCommand.deleteMany()]));
  return bench.start({ script, vm: { sandbox: false, reimage } });
}

test("a reimage waits for other runs, runs once through a restart, and ends in Forgehand's own vm ready", async ({
  bench,
  site,
}) => {
  vi.stubEnv("BOT_TOKEN", site.gitea.admin.token);
  vi.stubEnv("HYPERVISOR", "pve");
  onTestFinished(() => vi.unstubAllEnvs());
  const rebuild = `echo "$FORGEHAND_VM $HYPERVISOR \${BOT_TOKEN-none} $(ls other-ended)" >>journal
    setsid sleep 600 >/dev/null 2>&1 & echo $! >daemon
    until [ -e rebuilt ]; do sleep 0.02; done`;
  writeFileSync(join(bench.folder, "rebuild-vm.sh"), `#!/bin/sh\n${rebuild}\n`, { mode: 0o755 });
  const other = `echo begun; await_file go; touch "${bench.folder}/other-ended"; ${give(PLAN)}`;
  await start(bench, ["./rebuild-vm.sh"], `if [ "$FORGEHAND_SLOT" = 1 ]; then ${other}; else ${BROKEN}; fi`);
  await (await bench.admit("plan")).logs("begun");
  await bench.run("plan");
  await until(() => bench.db.lease.count({ where: { groupName: "reimage/local", wakeAt: { not: null } } }));
  expect(await vmOf(bench)).toMatchObject({ blockReason: "The disk is failing.", reimaging: true, reimageId: null });

  bench.touch("go");
  const daemon = Number(await until(() => read(bench, "daemon")));
  onTestFinished(() => process.kill(daemon));
  await bench.shutDown();
  await bench.start();
  await bench.start(null, [executor]);
  bench.touch("rebuilt");

  const command = await until(() => bench.db.vmCommand.findFirst());
  expect(command).toMatchObject({ by: "Forgehand", payload: { type: "vm.ready", vm: "local" }, itemId: bench.item.id });
  expect(read(bench, "journal")).toBe("local pve none other-ended\n");
  expect(isAlive(daemon)).toBe(true);
  expect(await bench.db.problem.count()).toBe(0);
});

test("a reimage that fails leaves the block to a person, with the end of its output", async ({ bench }) => {
  await start(bench, ["echo no such snapshot; exit 3", "touch went-on"]);
  await bench.run("plan");

  const { message } = await problemOf(bench);

  expect(message).toContain("vm ready local");
  expect(message).toContain("The reimage command `echo no such snapshot; exit 3` exited with 3.\nno such snapshot");
  expect(await vmOf(bench)).toMatchObject({ reimaging: false, blocks: 2 });
  expect(existsSync(join(bench.folder, "went-on"))).toBe(false);
});

test("a reimage is ended after 30 minutes, with what it started", { tags: "long" }, async ({ bench }) => {
  await start(bench, ["sleep 600 & echo $! >sleeper; wait"]);
  await bench.run("plan");
  const sleeper = await until(() => read(bench, "sleeper"));
  const supervisor = read(bench, `data/reimage/local/${(await vmOf(bench)).reimageId}/pid`).trim();
  const timer = await until(() =>
    childrenOf(supervisor)
      .flatMap(({ pid }) => childrenOf(pid))
      .find(({ command }) => /^perl -e alarm .* 1800$/.test(command)),
  );

  process.kill(Number(timer.pid), "SIGALRM");

  expect((await problemOf(bench)).message).toContain("wait` was ended at the limit of 30m.");
  expect(isAlive(Number(sleeper))).toBe(false);
});

test("a reimage is ended after 16 MiB of output", async ({ bench }) => {
  await start(bench, ["yes copying | head -c 17000000; sleep 600"]);
  await bench.run("plan");

  expect((await problemOf(bench)).message).toContain("was ended for writing too much output.\ncopying\n");
  await until(() => readdirSync(join(bench.folder, "data/reimage/local")).length === 0);
});

test("a reimage that was about to begin when Forgehand stopped is carried out, however much later", async ({
  bench,
}) => {
  const { db } = bench;
  await start(bench, ["true"]);
  await bench.shutDown();
  await db.vm.create({ data: { name: "local", blockReason: "Broken", reimaging: true } });
  await bench.start(null, [executor]);
  await until(() => db.executorReport.count());
  await bench.shutDown();
  await bench.start(null, [(context) => applyReports(context, db)]);
  await db.vm.updateMany({ data: { reimageSince: new Date(0) } });

  await bench.start();

  await until(async () => (await db.vmCommand.count()) + (await db.problem.count()));
  expect(await db.problem.findMany()).toEqual([]);
});

test("an operator's block during a reimage stays when the commands have succeeded", async ({ bench }) => {
  await start(bench, ["echo yes >begun; until [ -e rebuilt ]; do sleep 0.02; done"]);
  await bench.run("plan");
  await until(() => read(bench, "begun"));

  await addVmCommand(bench.db, { type: "vm.block", vm: "local", reason: "Upkeep" }, "lead");
  await bench.start(null, [(context) => applyCommands(context, bench.db)]);
  bench.touch("rebuilt");

  await until(() => readdirSync(join(bench.folder, "data/reimage/local")).length === 0);
  expect(await vmOf(bench)).toMatchObject({ blockReason: "Upkeep", reimaging: false });
  expect(await bench.db.vmCommand.count()).toBe(1);
});

test("an item's third request for a reimage goes to a person", async ({ bench }) => {
  await start(bench, ["true"]);
  for (const rebuilds of [1, 2]) {
    await bench.run("plan");
    await until(async () => (await bench.db.vmCommand.count()) === rebuilds);
    await bench.db.vm.updateMany({ data: { blockReason: null } });
  }

  await bench.run("plan");

  expect((await problemOf(bench)).message).toContain("the same item has asked for that 3 times. The disk is failing.");
  expect((await vmOf(bench)).reimaging).toBe(false);
});

test("a VM that holds work that could not be collected is not rebuilt", async ({ bench }) => {
  await start(bench, ["touch wiped"], `rm "$HOME/../given/commit-message"; touch x; ${BROKEN}`);
  await bench.run("implement");

  expect((await problemOf(bench)).message).toContain("that could not be collected");
  expect(existsSync(join(bench.folder, "wiped"))).toBe(false);
});
