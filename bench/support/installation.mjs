import { spawn } from "node:child_process";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { createPool } from "../../packages/db/src/connect.ts";
import { createDatabase } from "../../test/support/postgres.ts";
import { freePort } from "../../test/support/until.ts";
import { startRedis, temporaryFolder } from "./lab.mjs";
import { waitFor } from "./timing.mjs";

export const BACKENDS = ["Redis", "Postgres"];

const EXITED = `
  SELECT substring(outcome::text FROM 'Exited at ([0-9]+)') AS ms FROM "Run"
  WHERE role = $2 AND "itemId" IN (SELECT id FROM "Item" WHERE issue = $1)`;

/** A Forgehand of a measure's own, with default settings. Change `config` and `env` before `start`. */
export async function install(lab, backend) {
  const folder = temporaryFolder(lab.defer);
  const database = await createDatabase(lab.postgresUrl, { migrated: false });
  lab.defer(database.drop);
  const urls = { database: database.url, redis: backend === "Redis" ? await startRedis(lab.defer) : null };
  const pool = createPool(database.url, 2, {});
  lab.defer(() => pool.end());
  const port = await freePort();
  const config = {
    server: { port, token: "bench-only-server-token" },
    forges: { main: { kind: "gitea", url: lab.gitea.url, token: lab.gitea.bot.token } },
    operators: { lead: { main: "operator" } },
    agents: { script: { kind: "command", command: [process.execPath, join(lab.root, "bench/agent.mjs")] } },
    vms: { local: { kind: "local" } },
    projects: { demo: { forge: "main", repo: "operator/demo", vm: "local", agent: "script" } },
  };
  const { PATH, HOME, NODE_EXTRA_CA_CERTS } = process.env;
  const env = {
    PATH,
    HOME,
    NODE_EXTRA_CA_CERTS,
    DATABASE_URL: urls.database,
    ...(urls.redis && { REDIS_URL: urls.redis }),
  };

  /** A process that is running takes it up, so it must never see half of the file. */
  function saveConfig() {
    writeFileSync(join(folder, "next.yaml"), stringify(config));
    renameSync(join(folder, "next.yaml"), join(folder, "forgehand.yaml"));
  }

  async function startOn(ownPort, args) {
    saveConfig();
    const child = spawn(process.execPath, [lab.cli, ...args], { cwd: folder, env });
    const exited = once(child, "exit");
    const end = (signal) => child.kill(signal) && exited;
    lab.defer(() => end("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (piece) => (output = output.slice(-4_000) + piece));
    await waitFor(
      "Forgehand to be ready",
      async () => {
        if (child.exitCode !== null) throw new Error(`forgehand ${args.join(" ")} exited:\n${output}`);
        return (await fetch(`http://127.0.0.1:${ownPort}/healthz`).catch(() => null))?.ok;
      },
      100,
    );
    return { pid: child.pid, crash: () => end("SIGKILL"), stop: () => end("SIGTERM") };
  }

  const start = (...args) => startOn(port, args);
  const serve = (services, ownPort) => startOn(ownPort, ["serve", ...services, "--port", String(ownPort)]);

  const sql = async (text, ...values) => (await pool.query(text, values)).rows;
  /** When the agent of that issue's run exited. */
  async function exitOf(issue, role) {
    const [{ ms }] = await sql(EXITED, issue, role);
    return Number(ms);
  }
  return { backend, folder, urls, port, config, env, saveConfig, start, serve, sql, exitOf };
}
