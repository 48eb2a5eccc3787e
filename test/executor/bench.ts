import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { executor } from "@forgehand/executor";
import { openGateway } from "@forgehand/gateway";
import { createLogger } from "@forgehand/observability/log";
import { openQueues } from "@forgehand/queue";
import { connect } from "@forgehand/db";
import { test as base, inject } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { createRepository } from "../../apps/demo/src/gitea/index.ts";
import { applyReports } from "../../services/vm/src/reports.ts";
import { createDatabase } from "../support/postgres.ts";
import { findProgram } from "../support/programs.ts";
import { until as untilFound } from "../support/until.ts";

export const FILES = { "README.md": "Hello\n", "AGENTS.md": "Indent with two spaces.\n", ".gitignore": "ignored/\n" };
/** Settings that seal runs on any machine that can. */
export const SEALED = { sandbox: findProgram("bwrap") !== "" };
export const HOUR_MS = 3_600_000;
export const DONE = { status: "done", summary: "Did it." };
export const PLAN = { status: "plan", summary: "A plan.", milestones: [{ title: "One", description: "First." }] };

/** A shell line that hands a result in. */
export const give = (result) => `printf %s '${JSON.stringify(result)}' >"$FORGEHAND_RESULT"`;
export const until = (condition) => untilFound(String(condition), condition);

export const TASK = {
  brief: { number: 1, title: "Greet people", body: "Say hello.", attachments: [], linked: [], unread: [] },
  feedback: [],
  architecture: null,
  plan: null,
  milestone: { number: 1, title: "Add a greeting", description: "Say hello." },
  merged: [],
  mayAsk: true,
};

/** The part of the vm service that applies the executor's reports. The tests do the admitting. */
export function reportTaker(context) {
  const { db, queues } = context;
  return queues.consume("vm", {
    concurrency: 1,
    due: async () => (await db.executorReport.findMany()).map(({ vm }) => vm),
    async look() {
      const wakeUps = await db.$transaction(async (tx) => {
        await tx.$executeRaw`SELECT pg_advisory_xact_lock(1)`;
        return applyReports(context, tx);
      });
      queues.wakeAll(wakeUps);
    },
  });
}

/** One database and one repository serve a file. Each test has its own item, configuration and executor. */
export const test = base.extend({
  site: [
    // oxlint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const gitea = inject("gitea");
      const database = await createDatabase(inject("postgresUrl"));
      const db = connect(database.url, 10_000);
      const repo = await createRepository(gitea.url, gitea.admin, { name: randomUUID(), files: FILES, private: true });
      const { fullName } = repo;
      const known = { forge: "main", forgeUrl: gitea.url, remoteId: String(repo.id), fullName, configuredAs: fullName };
      const repository = await db.repository.create({ data: { ...known, project: "demo" } });
      await use({ gitea, url: database.url, db, repository });
      await db.$disconnect();
      await database.drop();
    },
    { scope: "file" },
  ],
  async bench({ site }, use) {
    const bench = await createBench(site);
    await use(bench);
    // Even if a run never ends: an executor that stays up would go on starting processes under later files' tests.
    await bench.close().finally(bench.shutDown);
  },
});

async function createBench({ gitea, url, db, repository }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "forgehand-executor-")));
  const item = await db.item.create({ data: { repositoryId: repository.id, issue: (await db.item.count()) + 1 } });
  const runsFolder = join(folder, "data", "runs", "local");
  const runs = [];
  let admitted = 0;
  let running = [];
  const stops = [];
  let config;

  /** `script` is the agent, in shell. It can wait for the test with `await_file NAME`, if there is no sandbox. */
  function configure({
    script = "",
    agent = {},
    project = {},
    sandbox = false,
    vm = { sandbox },
    forges = {},
    vmName = "local",
    caFile = null,
  }) {
    const helpers = `await_file() { until [ -e "${folder}/$1" ]; do sleep 0.02; done; }`;
    writeFileSync(join(folder, "agent.sh"), `${helpers}\n${script}\n`);
    const settings = {
      dataDir: "data",
      caFile,
      ...(vm.kind === "ssh" && { lease: "1500ms" }),
      forges: { main: { url: gitea.url, token: gitea.admin.token }, ...forges },
      operators: { lead: { main: "lead" } },
      agents: { coder: { kind: "command", command: ["sh", "./agent.sh"], ...agent } },
      vms: { [vmName]: vm },
      projects: { demo: { forge: "main", repo: repository.fullName, vm: vmName, agent: "coder", ...project } },
    };
    writeFileSync(join(folder, "forgehand.yaml"), JSON.stringify(settings));
    config = loadConfig(join(folder, "forgehand.yaml"), {});
  }

  async function start(settings, services = [executor, reportTaker]) {
    if (settings) configure(settings);
    const log = createLogger({ secrets: [], env: { FORGEHAND_LOG_LEVEL: "warn" } });
    const queues = await openQueues({ database: url, redis: null }, log);
    running.push(queues);
    const gateway = openGateway({ config, db, queues, log });
    stops.push(gateway.close);
    for (const service of services) {
      const started = await service({ config, db, queues, log, connectToGateway: gateway.connectToAny });
      if (started?.stop) stops.unshift(started.stop);
    }
  }

  async function shutDown() {
    await Promise.all(running.map((queues) => queues.close()));
    running = [];
    for (const stop of stops.splice(0)) await stop();
  }

  async function admit(role, { task = {}, row = {}, ...rest } = {}) {
    const number = ++admitted;
    const spec = { number, base: "main", from: null, role, task: { ...TASK, ...task }, ...rest };
    if (rest.memory) await db.item.update({ where: { id: item.id }, data: { memory: rest.memory } });
    const { id } = await db.run.create({
      data: { itemId: item.id, number, vm: "local", role, spec, state: "admitted", slot: number, ...row },
    });
    const wake = () => running.forEach((queues) => queues.wake("executor", id, "test"));
    async function read() {
      const stored = await db.run.findUniqueOrThrow({ where: { id }, include: { progress: true } });
      return { ...stored, progress: stored.progress?.progress ?? null };
    }
    const log = async () =>
      (await db.runLog.findMany({ where: { runId: id }, orderBy: { position: "asc" } })).map((r) => r.text).join("");
    const run = {
      id,
      folder: join(runsFolder, id),
      read,
      wake,
      log,
      logs: (text) => until(async () => (await log()).includes(text)),
      /** What its item has been told of stalls, with null for the end of one. */
      stalls: async () =>
        (await db.event.findMany({ where: { itemId: item.id, type: "step.stalled" }, orderBy: { id: "asc" } }))
          .filter(({ payload }) => payload.step.endsWith(` run ${number}`))
          .map(({ payload }) => payload.reason),
      /** As if that many turns had failed, which spares their pauses. Call it before the executor starts. */
      hasFailed: (failures) => db.lease.create({ data: { queue: "executor", groupName: id, failures } }),
      /** As if so much more time had passed with no sign of life. Call it while no executor is up. */
      async age(ms) {
        const { startedAt, progress } = await read();
        progress.activity.at -= ms;
        if (progress.unseenSince) progress.unseenSince -= ms;
        const data = { startedAt: new Date(startedAt - ms), progress: { update: { progress } } };
        await db.run.update({ where: { id }, data });
      },
      ended: () => until(async () => (await read()).outcome),
      async send(...more) {
        await db.run.update({ where: { id }, data: { messages: [...(await read()).messages, ...more] } });
        wake();
      },
      stop: () => db.run.update({ where: { id }, data: { stopRequestedAt: new Date() } }).then(wake),
    };
    runs.push(run);
    wake();
    return run;
  }

  return {
    db,
    item,
    folder,
    runsFolder,
    start,
    shutDown,
    admit,
    /** Admits a run, and gives its end with its log. */
    async run(role, options) {
      const run = await admit(role, options);
      return { ...(await run.ended()), log: await run.log() };
    },
    touch: (name) => writeFileSync(join(folder, name), ""),
    /** But for the word of a slow checkout, which depends on the machine's speed. */
    events: async () =>
      (await db.event.findMany({ where: { itemId: item.id }, orderBy: { id: "asc" } }))
        .map(({ key }) => key)
        .filter((key) => !key.endsWith("/step/checkout")),
    /** Git in the executor's cache, which has every commit that it accepted. */
    git(...args) {
      const caches = join(folder, "data", "repositories");
      const gitDir = join(caches, readdirSync(caches)[0]);
      return execFileSync("git", ["--git-dir", gitDir, ...args], { encoding: "utf8" }).trim();
    },
    async close() {
      const queued = { itemId: item.id, state: "queued" };
      await db.run.updateMany({ where: queued, data: { state: "ended", outcome: { outcome: { kind: "stopped" } } } });
      const live = await db.run.updateMany({
        where: { itemId: item.id, state: { not: "ended" } },
        data: { stopRequestedAt: new Date() },
      });
      if (live.count > 0 && running.length === 0) await start();
      for (const run of runs) {
        await run.ended();
        if (!(await run.read()).progress?.isFolderKept) await until(() => !existsSync(run.folder));
      }
      await shutDown();
      await db.executorReport.deleteMany();
      await db.vm.deleteMany();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A zombie counts as gone. */
export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}
