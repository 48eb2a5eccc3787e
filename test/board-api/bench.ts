import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { createServer } from "../../apps/cli/src/http-server.ts";
import { createLogger } from "../../packages/observability/src/log/index.ts";
import { openQueues } from "../../packages/queue/src/index.ts";
import { connect } from "../../packages/db/src/index.ts";
import { apiRoutes } from "../../services/board/src/api.ts";
import { board } from "../../services/board/src/index.ts";
import { metricRoutes } from "../../services/board/src/metrics/index.ts";
import { admit } from "../../services/board/src/principal.ts";
import { watchEvents } from "../support/event-stream.ts";
import { runForgehand } from "../support/forgehand-process.ts";
import { createDatabase, query } from "../support/postgres.ts";

export const SECRET = "test-only-forge-token";
export const TOKEN = "test-only-server-token";

const project = (name) => ({ forge: "main", repo: `owner/${name}`, vm: "local", agent: "coder" });
const SETTINGS = {
  server: { token: TOKEN },
  forges: { main: { url: "http://127.0.0.1:1", token: SECRET } },
  operators: { lead: { main: "lead" } },
  agents: { coder: { kind: "command", command: ["true"] } },
  vms: { local: { sandbox: false } },
  projects: { big: project("big"), small: project("small") },
};

export const idOf = (number) => `00000000-0000-7000-8000-${String(number).padStart(12, "0")}`;

/** Item N is `big#N`, but every 100th is in `small` and owned by `second`. Every 10th waits, and the one after it works. */
const seed = (count) => `
  INSERT INTO "Repository" (id, forge, "forgeUrl", "remoteId", "fullName", project, "configuredAs")
    VALUES (1, 'main', '', '1', 'owner/big', 'big', 'owner/big'), (2, 'main', '', '2', 'owner/small', 'small', 'owner/small');
  INSERT INTO "Item" (id, "repositoryId", issue, stage, view)
    SELECT '00000000-0000-7000-8000-' || lpad(n::text, 12, '0'), CASE WHEN n % 100 = 0 THEN 2 ELSE 1 END, n, stage,
      jsonb_build_object('title', 'Item ' || n, 'url', 'http://127.0.0.1:1', 'stage', stage,
        'owner', CASE WHEN n % 100 = 0 THEN 'second' ELSE 'lead' END, 'waitingFor', CASE WHEN n % 10 = 0 THEN 'merge' END)
      || '{"ask": null, "milestone": null, "pr": null, "failure": null, "spent": {"runs": 1, "tokens": 10, "usd": 0.25}}'
    FROM generate_series(1, ${count}) n,
      LATERAL (SELECT CASE n % 10 WHEN 0 THEN 'pr_open' WHEN 1 THEN 'working' ELSE 'done' END::"ItemStage" AS stage) s;
  INSERT INTO "Event" ("itemId", key, type, payload, "handledAt")
    SELECT id, 'started', 'run.started', '{"type": "run.started", "run": 1, "at": "2026-01-01T00:00:00Z"}', now() FROM "Item";
  INSERT INTO "Run" (id, "itemId", number, vm, role, spec, state, "endedAt", tokens, usd)
    SELECT 'run-' || issue, id, 1, 'local', 'plan', '{}', 'ended', now() - interval '1 day' * (1 + issue % 100), 10, 0.25 FROM "Item";
  INSERT INTO "RunLog" SELECT id, 0, E'first\\n' FROM "Run";
  ANALYZE`;

/** The board's routes in this process, over seeded rows, with no other service. Only `guarded` ones ask for the token. */
export async function startBoard(items, { guarded = false } = {}) {
  const database = await createDatabase(inject("postgresUrl"));
  const folder = mkdtempSync(join(tmpdir(), "forgehand-board-"));
  writeFileSync(join(folder, "forgehand.yaml"), JSON.stringify(SETTINGS));
  await query(database.url, seed(items));

  const log = createLogger({ secrets: [], env: { FORGEHAND_LOG_LEVEL: "error" } });
  const db = connect(database.url, 60_000);
  const queues = await openQueues({ database: database.url, redis: null }, log);
  const context = { config: loadConfig(join(folder, "forgehand.yaml"), {}), db, queues, log };
  const app = createServer(context);
  if (guarded) await (await board(context)).routes(app);
  else {
    const admission = { principal: { kind: "administrator" }, credential: { kind: "token", secret: TOKEN } };
    app.addHook("onRequest", async (request) => admit(request, admission));
    await app.register(apiRoutes(context), { prefix: "/api" }).register(metricRoutes(context));
  }
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(async () => {
    await app.close();
    await queues.close();
    await db.$disconnect();
    await database.drop();
    rmSync(folder, { recursive: true });
  });

  return {
    context,
    folder,
    db,
    app,
    url,
    databaseUrl: database.url,
    sql: (text) => query(database.url, text),
    get: async (path) => (await app.inject(path)).json(),
    watch: () => watchEvents(url, "none"),
    run: (...args) => runForgehand(args, { cwd: folder, env: { DATABASE_URL: database.url } }),
  };
}
