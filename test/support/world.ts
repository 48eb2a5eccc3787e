import { randomBytes } from "node:crypto";
import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, inject } from "vitest";
import { stringify } from "yaml";
import { addWebhook, createRepository } from "../../apps/demo/src/gitea/index.ts";
import { createPool } from "../../packages/db/src/connect.ts";
import { scriptedAgent } from "./agent.ts";
import { startForgeProxy } from "./forge-proxy.ts";
import { runForgehand, startForgehand } from "./forgehand-process.ts";
import { apiOf, issueOn } from "./issue.ts";
import { createDatabase } from "./postgres.ts";
import { findProgram } from "./programs.ts";
import { startRedis } from "./redis.ts";
import { freePort, until } from "./until.ts";

export const SERVER_TOKEN = "test-only-server-token";
export const WEBHOOK_SECRET = "test-only-webhook-secret";

/** Queues on Redis take much less CPU time. A story that must run on Postgres deletes REDIS_URL from `world.env`. */
const STORIES_ON_REDIS = process.env.TEST_QUEUES !== "postgres" && findProgram("redis-server") !== "";

const hookTo = (port, contentType) => ({
  target: `http://127.0.0.1:${port}/webhooks/main`,
  secret: WEBHOOK_SECRET,
  contentType,
});

/** One test's own repository, database, proxy, agent and configuration. `operator` and `colleague` are operators. */
export async function createWorld() {
  const [gitea, accounts] = [inject("gitea"), inject("accounts")];
  const folder = mkdtempSync(join(tmpdir(), "forgehand-story-"));
  const [database, proxy, port] = await Promise.all([
    createDatabase(inject("postgresUrl")),
    startForgeProxy(gitea.url),
    freePort(),
  ]);
  const agent = scriptedAgent(join(folder, "agent"));
  const processes = [];
  let hook = hookTo(port, "json");
  const sql = createPool(database.url, 1, {});
  let stopRedis = async () => {};
  const redis = STORIES_ON_REDIS && (await startRedis((stop) => (stopRedis = stop)));

  const world = {
    folder,
    proxy,
    agent,
    port,
    redis,
    processes,
    repository: null,
    /** Change these before `up`. */
    wrapper: [],
    env: { DATABASE_URL: database.url, ...(redis && { REDIS_URL: redis.url }) },
    config: {
      // The product's default, which outlasts the stalls of a busy machine.
      lease: "10s",
      server: { port, token: SERVER_TOKEN },
      forges: {
        main: {
          kind: "gitea",
          url: proxy.url,
          token: accounts.bot.token,
          webhookSecret: WEBHOOK_SECRET,
          poll: "4s",
          settle: "2s",
        },
      },
      operators: { lead: { main: "operator" }, second: { main: "colleague" } },
      agents: { script: { kind: "command", command: agent.command } },
      vms: { local: { kind: "local", slots: 2, sandbox: false } },
      projects: { demo: { forge: "main", vm: "local", agent: "script" } },
    },

    async createRepository(options = {}) {
      const name = `story-${randomBytes(4).toString("hex")}`;
      const collaborators = ["forgehand", "colleague", "writer"];
      const created = await createRepository(gitea.url, accounts.operator, {
        name,
        files: { "README.md": "# Story\n" },
        collaborators,
        ...options,
      });
      if (hook) await addWebhook(gitea.url, accounts.operator, created.fullName, hook);
      if (!world.repository) {
        world.repository = created;
        world.config.projects.demo.repo = created.fullName;
      }
      return created;
    },
    // By default news comes both ways, as in most installations. Call one of these before anything else.
    onlyWebhooks(contentType = "json", intakePort = port) {
      world.config.forges.main.poll = "1h";
      hook = hookTo(intakePort, contentType);
    },
    onlyPolling(poll = "600ms") {
      delete world.config.forges.main.webhookSecret;
      world.config.forges.main.poll = poll;
      hook = null;
    },

    /** Processes that are running take it up. */
    saveConfig(text = stringify(world.config)) {
      // Another process may be reading it just now.
      writeFileSync(join(folder, "next.yaml"), text);
      renameSync(join(folder, "next.yaml"), join(folder, "forgehand.yaml"));
    },
    async start(args, onPort, env = {}) {
      if (!world.repository) await world.createRepository();
      world.saveConfig();
      const started = await startForgehand(args, {
        cwd: folder,
        env: { ...world.env, ...env },
        port: onPort,
        wrapper: world.wrapper,
      });
      processes.push(started);
      return started;
    },
    up: () => world.start(["up"], port),
    async serve(names, onPort, env) {
      const chosen = onPort ?? (names.includes("board") ? port : await freePort());
      return world.start(["serve", ...names, "--port", String(chosen)], chosen, env);
    },
    run: (...args) => runForgehand(args, { cwd: folder, env: world.env }),
    log: () => processes.map((each) => each.output()).join(""),

    request: (path, options) => fetch(`http://127.0.0.1:${port}${path}`, { redirect: "manual", ...options }),
    async api(path, posted) {
      const headers = { authorization: `Bearer ${SERVER_TOKEN}`, "content-type": "application/json" };
      const response = await world.request(path, {
        headers,
        ...(posted && { method: "POST", body: JSON.stringify(posted) }),
      });
      if (!response.ok) throw new Error(`${path} answered ${response.status}`);
      return response.json();
    },
    problem: (text) =>
      until(`a problem with "${text}"`, async () =>
        (await world.api("/api/problems")).problems.find(({ message }) => message.includes(text)),
      ),
    sql: async (text) => (await sql.query(text)).rows,
    /**
     * Waits until Forgehand has nothing left to do, second looks included. `hints` also waits for its readings of the
     * forge. Those never end for a removed project, and may not pause under quick polls.
     */
    settled: ({ hints = false } = {}) =>
      until("the inbox and the outbox to empty", async () => {
        const rows = await world.sql(`
          SELECT 1 FROM "Effect" WHERE "doneAt" IS NULL OR "recheckAt" IS NOT NULL
          UNION SELECT 1 FROM "Event" WHERE "handledAt" IS NULL AND type NOT IN ('ask.reminder', 'ask.deadline', 'evidence.due')
          UNION SELECT 1 FROM "Run" WHERE state <> 'ended'
          UNION SELECT 1 FROM "Hint" WHERE ${hints}`);
        return rows.length === 0;
      }),

    /** `home` is `{ project, repository }`, for an issue of another project than `demo`. */
    async openIssue(fields = {}, role = "operator", home = null) {
      if (!world.repository) await world.createRepository();
      const wanted = { title: "Add a greeting", body: "The project should say hello.", ...fields };
      const { fullName } = home?.repository ?? world.repository;
      return issueOn(world, (await apiOf(role).post(`/repos/${fullName}/issues`, wanted)).number, home);
    },
    assignedIssue: (fields = {}, role = "operator", home = null) =>
      world.openIssue({ assignees: [accounts.bot.login], ...fields }, role, home),
    async approvedIssue(fields) {
      const issue = await world.assignedIssue(fields);
      await issue.approve();
      return issue;
    },
    file: (path, ref) =>
      apiOf("operator").get(
        `/repos/${world.repository.fullName}/raw/${path}${ref ? `?ref=${encodeURIComponent(ref)}` : ""}`,
      ),

    async close() {
      proxy.close();
      // Only a clean stop takes an embedded Postgres down.
      await Promise.all(processes.map((each) => (world.env.DATABASE_URL ? each.crash() : each.stop())));
      await Promise.all([sql.end(), stopRedis()]);
      await database.drop();
      // A detached run may still be writing there. It ends when its folder is gone.
      await until("the folder to go", () =>
        rm(folder, { recursive: true, force: true }).then(
          () => true,
          () => false,
        ),
      );
    },
  };
  return world;
}

export const test = base.extend({
  async world({ task }, use) {
    const world = await createWorld();
    await use(world);
    if (task.result?.errors?.length)
      console.error(`Forgehand's log for "${task.name}":\n${world.log().slice(-20_000)}`);
    await world.close();
  },
});
