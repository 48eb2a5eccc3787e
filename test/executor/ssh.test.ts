/** @module-tag long */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { executor } from "@forgehand/executor";
import { fingerprintOf } from "@forgehand/db";
import { vm as vmService } from "@forgehand/vm";
import { expect } from "vitest";
import { clientFolder, digestOf, filesStartingWith } from "../../packages/runtimes/src/ssh/client.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { test as base, DONE, give, HOUR_MS, isAlive, PLAN, TASK, until } from "./bench.ts";

/** The sshd, with the vm service's part played by the test. */
const test = base.extend({
  async vm({ bench }, use) {
    const sshd = await startSshd();
    const where = { name: "local" };
    const row = () => bench.db.vm.findUniqueOrThrow({ where });
    const vm = {
      sshd,
      row,
      blocked: () => until(async () => (await row()).blockReason),
      isSetUp: () => until(async () => (await row()).setupWanted === null),
      async declareReady() {
        const { generation } = await row();
        const cleared = { blockReason: null, outOfReach: false, hostKey: null, setUpFor: null };
        const data = { ...cleared, generation: generation + 1, setupWanted: `key-${generation + 1}` };
        await bench.db.vm.update({ where, data });
      },
      /** Most agents here wait for files of the test's, or give their pids, so they have no sandbox. */
      async start({ toolchain = [], sandbox = false, ...settings } = {}) {
        await bench.db.vm.create({ data: { ...where, setupWanted: "key-0" } });
        await bench.start({ ...settings, vm: { ...sshd.vm, toolchain, sandbox } });
      },
      folderOf: (run) => join(sshd.workDir, "runs", "local", run.id),
    };
    await use(vm);
    await bench.shutDown();
    sshd.stop();
  },
});

async function pidsOf(run) {
  await run.logs("pids ");
  return /pids (.*) \./
    .exec(await run.log())[1]
    .split(" ")
    .map(Number);
}

suiteNeeding("sshd")("over SSH", () => {
  test("a message reaches the run under way", async ({ bench, vm }) => {
    const wait = 'until [ -s "$FORGEHAND_MESSAGES" ]; do sleep 0.02; done';
    await vm.start({ script: `echo begun; ${wait}; cat "$FORGEHAND_MESSAGES"; ${give({ ...DONE, read: ["1-1"] })}` });
    await vm.isSetUp();
    const run = await bench.admit("implement");
    await run.logs("begun");
    const message = { id: "1-1", from: "lead", text: "It's $HOME,\nplease." };

    await run.send(message);

    expect((await run.ended()).read).toEqual(["1-1"]);
    expect(await run.log()).toContain(JSON.stringify(message));
  });

  test("a toolchain runs once across a restart, and runs find what it installed, all on one connection", {
    tags: "long",
  }, async ({ bench, vm }) => {
    const install = (folder, name) =>
      `mkdir -p ${folder}; echo 'echo ${name}' >${folder}/${name}; chmod +x ${folder}/${name}`;
    const toolchain = [
      `echo begun >>tries; until [ -e ${bench.folder}/go ]; do sleep 0.02; done`,
      `${install(".local/bin", "first")}; ${install("tools", "second")}; echo 'PATH=$HOME/tools:$PATH' >>.profile`,
      "first && second",
    ];
    const script = `
      first; second; wc -c <"$FORGEHAND_TASK" | awk '{ print ($1 > 3000000) }'; env | grep -c SSH_
      node -p 'const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); c.unref(); "pids " + c.pid + " ."'
      echo work >>work; ${give(DONE)}`;
    await vm.start({ toolchain, script });
    await until(() => existsSync(join(vm.sshd.home, "tries")));
    await bench.shutDown();
    await bench.start();
    bench.touch("go");
    await vm.isSetUp();

    const run = await bench.admit("implement", { task: { brief: { ...TASK.brief, body: "'$(x) ".repeat(600_000) } } });
    const { work } = await run.ended();
    const second = await bench.run("repair", { from: work });

    expect(await run.log()).toMatch(/^first\nsecond\n1\n0\npids/);
    expect((await pidsOf(run)).filter(isAlive)).toEqual([]);
    expect(bench.git("show", `${second.work.head}:work`)).toBe("work\nwork");
    expect(readFileSync(join(vm.sshd.home, "tries"), "utf8")).toBe("begun\n");
    expect(await vm.row()).toMatchObject({ setUpFor: "key-0", blocks: 0 });
    expect(fingerprintOf((await vm.row()).hostKey)).toBe(vm.sshd.fingerprint());
    expect(vm.sshd.connections, "first contact, and the shared one").toBe(2);

    await vm.declareReady();
    await vm.isSetUp();
    expect(vm.sshd.connections).toBe(4);
    await until(() => vm.sshd.openConnections() === 1);
  });

  test("while a VM is out of reach, runs go back, rest or stop, and their limits stand still", {
    tags: "long",
  }, async ({ bench, vm }) => {
    const script = `echo "pids $$ ."; await_file go; ${give(PLAN)}`;
    await vm.start({ script, project: { limits: { run: "90m", idle: "1h" } } });
    await vm.isSetUp();
    const [resting, stopped] = [await bench.admit("plan"), await bench.admit("plan")];
    const [pids] = await Promise.all([pidsOf(stopped), pidsOf(resting)]);

    vm.sshd.goDown();
    const unlaunched = await bench.admit("plan");
    expect(await vm.blocked()).toMatch(/could not be reached over SSH for \d+s/);
    await until(async () => (await unlaunched.read()).state === "queued");
    await stopped.stop();
    expect((await stopped.ended()).outcome).toEqual({ kind: "stopped" });
    expect(await vm.row()).toMatchObject({ outOfReach: true, firstItemId: bench.item.id });
    expect(pids.filter(isAlive)).toEqual(pids);
    await until(async () => (await resting.read()).progress.unseenSince);
    await bench.shutDown();
    await resting.age(2 * HOUR_MS);
    await bench.start();

    vm.sshd.comeUp();
    await vm.declareReady();
    await vm.isSetUp();
    expect(pids.filter(isAlive)).toEqual([]);
    expect(existsSync(vm.folderOf(stopped))).toBe(false);
    await until(async () => (await resting.read()).progress.unseenMs > 2 * HOUR_MS);
    expect(existsSync(join(vm.folderOf(resting), "halt.work"))).toBe(false);
    bench.touch("go");
    expect((await resting.ended()).outcome.kind).toBe("result");
  });

  test("a stop ends the run's processes, a changed key blocks at once, and a reimaged run has vanished", async ({
    bench,
    vm,
  }) => {
    await vm.start({ script: `sleep 600 & echo "pids $! $$ ."; wait` });
    await vm.isSetUp();
    const [stopped, lost] = [await bench.admit("plan"), await bench.admit("implement")];
    const [pids] = await Promise.all([pidsOf(stopped), pidsOf(lost)]);
    await stopped.stop();
    expect((await stopped.ended()).outcome.kind).toBe("stopped");
    expect(pids.filter(isAlive)).toEqual([]);
    const before = vm.sshd.fingerprint();

    vm.sshd.reimage();

    expect(await vm.blocked()).toBe(`Its host key changed from ${before} to ${vm.sshd.fingerprint()}.`);
    expect(fingerprintOf((await vm.row()).hostKey)).toBe(before);
    await vm.declareReady();
    expect((await lost.ended()).outcome).toEqual({ kind: "vanished" });
  });

  test("a run that is stopped while its VM is out of reach hands in its commits when the VM answers again", {
    tags: "long",
  }, async ({ bench, vm }) => {
    await vm.start({ script: "echo half >half; echo written; sleep 600" });
    await vm.isSetUp();
    const run = await bench.admit("implement");
    await run.logs("written");
    vm.sshd.goDown();
    await vm.blocked();

    await run.stop();
    await until(async () => (await run.stalls()).length > 0);
    vm.sshd.comeUp();

    expect(await run.ended()).toMatchObject({ outcome: { kind: "stopped" }, work: { changed: true } });
    expect(await run.stalls()).toEqual([expect.stringContaining("commits are on the VM local"), null]);
    expect(await vm.row()).toMatchObject({ outOfReach: false, blockReason: expect.any(String) });
  });

  test("a renamed VM is not rebuilt while it holds work from under its old name", { tags: "long" }, async ({
    bench,
    vm,
  }) => {
    const script = `rm "$HOME/../given/commit-message"; touch x; ${give(DONE)}`;
    const settings = { script, vm: { ...vm.sshd.vm, sandbox: false, reimage: ["echo wiped; exit 1"] } };
    await bench.start(settings, [executor, vmService]);
    await bench.run("implement", { row: { state: "queued", slot: null } });
    await bench.shutDown();
    await bench.start({ ...settings, vmName: "build" }, [executor, vmService]);

    const where = { name: "build" };
    await until(() => bench.db.vm.findUnique({ where }));
    await bench.db.vm.update({ where, data: { blockReason: "Broken", reimaging: true } });

    const { blockReason } = await until(() => bench.db.vm.findFirst({ where: { ...where, reimaging: false } }));
    expect(blockReason).toContain("that could not be collected");
  });

  test("a renamed VM keeps its live run, its queue, its slots, its key and its block", async ({ bench, vm }) => {
    const script = `echo work >work; echo written; await_file go; ${give(DONE)}`;
    const settings = { script, vm: { ...vm.sshd.vm, slots: 2, sandbox: false } };
    const queue = () => bench.admit("implement", { row: { state: "queued", slot: null } });
    await bench.start(settings, [executor, vmService]);
    const live = await queue();
    await live.logs("written");
    await bench.shutDown();
    const { hostKey } = await bench.db.vm.update({ where: { name: "local" }, data: { blockReason: "Upkeep" } });
    const waiting = await queue();

    await bench.start({ ...settings, vmName: "build" }, [executor, vmService]);

    const where = { name: "build" };
    await until(async () => (await waiting.read()).hold);
    expect(await bench.db.vm.findUnique({ where })).toMatchObject({ hostKey, blockReason: "Upkeep" });
    await bench.db.vm.update({ where, data: { blockReason: null } });
    await waiting.logs("written");
    expect(await waiting.read()).toMatchObject({ vm: "build", slot: 2 });
    bench.touch("go");
    for (const run of [live, waiting]) {
      expect(await run.ended()).toMatchObject({ outcome: { result: DONE }, work: { changed: true } });
    }
    await until(() => !existsSync(vm.folderOf(live)));
  });

  test.for([
    ["is removed", () => ({ vmName: "other" })],
    ["becomes a local one", () => ({})],
    ["gets another workDir", (sshd) => ({ vm: { ...sshd.vm, workDir: "elsewhere" } })],
  ])("a run is seen to its end when its VM %s", { tags: "long" }, async ([, changed], { bench, vm }) => {
    await vm.start({ script: `echo work >work; echo written; await_file go; ${give(DONE)}` });
    await vm.isSetUp();
    const run = await bench.admit("implement");
    await run.logs("written");
    await bench.shutDown();

    bench.touch("go");
    await bench.start(changed(vm.sshd));

    expect(await run.ended()).toMatchObject({ outcome: { result: DONE }, work: { changed: true } });
  });

  test("a run on a removed VM that does not answer says so, and can be stopped", { tags: "long" }, async ({
    bench,
    vm,
  }) => {
    await vm.start({ script: "echo started; sleep 600" });
    await vm.isSetUp();
    const run = await bench.admit("implement");
    await run.logs("started");
    await bench.shutDown();
    vm.sshd.goDown();

    await bench.start({ vmName: "other", vm: { ...vm.sshd.vm, user: "other" } });
    await until(async () => (await run.stalls()).length > 0);
    await run.stop();

    expect((await run.ended()).outcome.kind).toBe("stopped");
    expect(await run.stalls()).toEqual([expect.stringMatching(/cannot be reached.*`stop`/), null]);
    expect(await vm.row()).toMatchObject({ blockReason: null });
  });

  test("a known-hosts file that a power cut has emptied is written anew", { tags: "long" }, async ({ bench, vm }) => {
    await vm.start({ script: give(PLAN) });
    await vm.isSetUp();
    await bench.shutDown();
    const own = filesStartingWith(digestOf(join(bench.folder, "data"), "local"));
    writeFileSync(
      join(
        clientFolder(),
        own.find((name) => name.endsWith(".hosts")),
      ),
      "",
    );
    vm.sshd.drop();

    await bench.start();

    expect((await bench.run("plan")).outcome.kind).toBe("result");
  });

  test("a VM that refuses the login is blocked, and its key is not pinned", async ({ vm }) => {
    vm.sshd.refuseLogins();

    await vm.start();

    expect(await vm.blocked()).toContain("Permission denied");
    expect(await vm.row()).toMatchObject({ hostKey: null, outOfReach: true, setUpFor: null });
  });
});

suiteNeeding("sshd", "bwrap")("the sandbox over SSH", () => {
  test("shows the toolchain in the home, and nothing else of the home, of other runs or of Forgehand's", {
    tags: "long",
  }, async ({ bench, vm }) => {
    const { home } = vm.sshd;
    const toolchain = [
      "mkdir -p .ssh .local/bin .local/lib .local/share; touch .ssh/id .local/share/keyring notes",
      "echo 'echo hello' >.local/lib/greet; chmod +x .local/lib/greet; ln -s ../lib/greet .local/bin/greet",
      `echo 'PATH=$PATH:$HOME:$HOME/.ssh:$HOME/forgehand:${bench.folder}:${bench.folder}/data' >>.profile`,
    ];
    const script = `
      if [ "$FORGEHAND_ROLE" = plan ]; then touch /tmp/left /var/tmp/left /dev/shm/left; echo waiting; exec sleep 600; fi
      greet | tee greeting; find ${home} ${bench.folder} ! -type d | LC_ALL=C sort
      ls /tmp/left /var/tmp/left /dev/shm/left 2>/dev/null; cat /proc/[0-9]*/comm | grep -c '^sleep$'
      ${give(DONE)}`;
    await vm.start({ toolchain, script, sandbox: true });
    await vm.isSetUp();
    const other = await bench.admit("plan");
    await other.logs("waiting");

    const end = await bench.run("implement");

    const files = [`${bench.folder}/agent.sh`, `${home}/.local/bin/greet`, `${home}/.local/lib/greet`];
    expect(end.log).toBe(["hello", ...files, "0", ""].join("\n"));
    expect(bench.git("show", `${end.work.head}:greeting`)).toBe("hello");
    await other.stop();
    expect((await other.ended()).outcome.kind).toBe("stopped");
  });

  test("a VM whose bubblewrap does not work tells the item what to do, and goes on once it is mended", {
    tags: "long",
  }, async ({ bench, vm }) => {
    const bin = join(vm.sshd.home, "broken");
    mkdirSync(bin);
    writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho 'not allowed' >&2; exit 1\n", { mode: 0o755 });
    vm.sshd.putFirstOnPath(bin);
    await vm.start({ script: give(PLAN), sandbox: true });
    await vm.isSetUp();

    const run = await bench.admit("plan");
    const [said] = await until(async () => (await run.stalls()).length > 0 && run.stalls());
    rmSync(bin, { recursive: true });

    expect(said).toMatch(/not allowed.*Install bubblewrap.*toolchain.*vms\.local\.sandbox to false/);
    expect((await run.ended()).outcome.kind).toBe("result");
    expect(await run.stalls()).toEqual([said, null]);
  });
});
