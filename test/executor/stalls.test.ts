/** @module-tag long */
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startForgeProxy } from "../support/forge-proxy.ts";
import { test as base, DONE, give, isAlive, PLAN, until } from "./bench.ts";

const test = base.extend({
  /** A forge whose API works, and whose answer to git's requests the test chooses. */
  async forge({ site, bench }, use) {
    const proxy = await startForgeProxy(site.gitea.url);
    await use({
      settings: { script: give(PLAN), forges: { main: { url: proxy.url, token: site.gitea.admin.token } } },
      answerGit: (status, path = ".git/") =>
        proxy.intercept("anything", (request) =>
          request.path.includes(path) ? request.answer({ status, headers: {}, body: "" }) : request.pass(),
        ),
    });
    proxy.close();
    await bench.db.backoff.deleteMany();
  },
});

const stalled = (run) => until(async () => (await run.stalls()).length > 0);

/** Has the supervisor's write of its exit code fail as on a full disk. Returns what undoes that. */
function fillDisk(run) {
  const file = join(run.folder, `exit.${readFileSync(join(run.folder, "pid"), "utf8").trim()}`);
  symlinkSync("/dev/full", file);
  return () => rmSync(file);
}

test("a run that goes on from stored work commits as the bot while the forge is away", { tags: "long" }, async ({
  bench,
  forge,
  site,
}) => {
  const script = `git config user.email >>seen; ${give(DONE)}`;
  await bench.start({ ...forge.settings, script, project: { commits: { name: "Robot" } } });
  const { work: from } = await bench.run("implement");
  await bench.shutDown();
  forge.answerGit(503, "/");
  await bench.start();

  const { work } = await bench.run("repair", { from });

  const [email, again] = bench.git("show", `${work.head}:seen`).split("\n");
  expect([email.split("@")[0], again]).toEqual([site.gitea.admin.login, email]);
  expect(bench.git("log", "-2", "--format=%an %ae", work.head)).toBe(`Robot ${email}\nRobot ${email}`);
});

test.runIf(existsSync("/dev/full"))(
  "a run that ends on a full disk says so, and ends whole once there is room",
  async ({ bench }) => {
    await bench.start({ script: `echo work >work; echo written; await_file full; ${give(DONE)}` });
    const run = await bench.admit("implement");
    await run.logs("written");
    const makeRoom = fillDisk(run);

    bench.touch("full");
    await stalled(run);
    makeRoom();

    expect(await run.ended()).toMatchObject({ outcome: { result: DONE }, work: { changed: true } });
    expect(await run.stalls()).toEqual([expect.stringContaining("The disk of the VM local is full"), null]);
    expect(await bench.db.vm.count({ where: { blockReason: { not: null } } })).toBe(0);
  },
);

test.runIf(existsSync("/dev/full"))("the run of an abandoned item does not wait for room", async ({ bench }) => {
  await bench.start({ script: `echo started; await_file full; ${give(DONE)}` });
  const run = await bench.admit("implement");
  await run.logs("started");
  fillDisk(run);
  bench.touch("full");
  await stalled(run);

  await bench.db.item.update({ where: { id: bench.item.id }, data: { stage: "abandoned" } });
  await run.stop();

  expect((await run.ended()).outcome.kind).toBe("stopped");
});

test("a run whose order to halt cannot be written is killed, and its work is kept", async ({ bench }) => {
  await bench.start({ script: 'echo half >half; echo "pid $$ ."; sleep 600' });
  const run = await bench.admit("implement");
  await run.logs("pid ");
  mkdirSync(join(run.folder, "halt.work"));

  await run.stop();

  expect(await run.ended()).toMatchObject({ outcome: { kind: "stopped" }, work: { changed: true } });
  expect(isAlive(Number(/pid (\d+)/.exec(await run.log())[1]))).toBe(false);
});

test("a run whose VM loses the repository's cache under it still hands in its commits", async ({ bench }) => {
  await bench.start({ script: `echo work >work; rm -rf "$(cat .git/objects/info/alternates)"; ${give(DONE)}` });

  const end = await bench.run("implement");

  expect(end).toMatchObject({ outcome: { result: DONE }, work: { changed: true } });
  expect(bench.git("diff", "--name-only", end.work.base, end.work.head)).toBe("work");
});

test("a run whose fetch meets an outage says what it waits for, once, and starts when that is over", async ({
  bench,
  forge,
}) => {
  const mend = forge.answerGit(502);
  const run = await bench.admit("plan");
  await run.hasFailed(20);
  await bench.start(forge.settings);

  await stalled(run);
  mend();

  await until(async () => (run.wake(), (await run.read()).outcome));
  expect((await run.ended()).outcome.kind).toBe("result");
  expect(await run.stalls()).toEqual([expect.stringMatching(/^The forge main is away.*502/), null]);
});

test.for([
  ["is refused", 403, ".git/", /^Git cannot use .*\. \w/],
  ["breaks off every time", 200, "/git-upload-pack", /^git \S+ failed/],
])("a run whose fetch %s ends with the cause", async ([, status, path, cause], { bench, forge }) => {
  forge.answerGit(status, path);
  const run = await bench.admit("plan");
  await run.hasFailed(9);

  await bench.start(forge.settings);

  expect((await run.ended()).outcome.failure.excerpt).toMatch(cause);
});

test("a run that was admitted to a VM that has since been removed goes back to the queue", async ({ bench }) => {
  const run = await bench.admit("plan");

  await bench.start({ vmName: "other" });

  await until(async () => (await run.read()).state === "queued");
  expect(await bench.events()).toEqual([]);
});
