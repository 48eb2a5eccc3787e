// What Forgehand has left behind, once its work is done and its processes have stopped.
import { execFileSync } from "node:child_process";
import { existsSync, lutimesSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { vi } from "vitest";
import { removeDrafts, removeLeftoversIn } from "../../packages/git/src/leftovers.ts";
import { vmScript } from "../../packages/runtimes/src/machine/shell.ts";
import { until } from "../support/until.ts";
import { lineageOf, listProcesses } from "./processes.mjs";

/** What is meant to stay on the two disks. Any other file is a leftover, and so is any other folder. */
const LASTING = [
  /^(data|tmp|work)$/,
  /^(data|work)\/(runs|caches|links|toolchain|repositories)(\/(local|remote))?$/,
  /^(data|work)\/links\/\w+\/[\da-f]{16}$/,
  /^(data|work)\/caches\/\w+\/[\da-f]{16}(\/|$)/,
  /^data\/repositories\/[\da-f]{16}\.git(\/|$)/,
  /^tmp\/forgehand-ssh-\d+(\/[\da-f-]+\.hosts)?$/,
];
/** Within a cache. Half-written loose objects are left to git's own housekeeping. */
const UNFINISHED = /\/(tmp_(?!obj_)|new-|incoming|refs\/fetching\/)[^/]*$|\.(lock|tmp|keep)$/;

const entriesOf = (folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
const shortcuts = () => entriesOf("/tmp").filter((path) => path.startsWith("/tmp/forgehand-link."));

/** Has the running executors sweep their VMs, which they would do within ten minutes. */
export async function sweepVms(world) {
  const sweeps = `"groupName" LIKE 'sweep/%'`;
  await world.sql(`UPDATE "Lease" SET "wakeAt" = now() WHERE ${sweeps}`);
  const unswept = `SELECT 1 FROM "Lease" WHERE ${sweeps} AND "wakeAt" < now() + interval '1 minute'`;
  await until("the VMs to be swept", async () => (await world.sql(unswept)).length === 0);
}

/** Some drafts go only once they are old. This makes every file old, and runs what a start, a fetch and a run would. */
export async function sweepByAge(world, disks) {
  for (const path of [...Object.values(disks).flatMap(walk), ...shortcuts()]) lutimesSync(path, 0, 0);
  const caches = join(world.config.dataDir, "repositories");
  vi.stubEnv("TMPDIR", world.env.TMPDIR);
  await removeDrafts(caches);
  vi.unstubAllEnvs();
  for (const cache of entriesOf(caches)) await removeLeftoversIn(cache);
  const run = (script, ...args) => execFileSync("sh", ["-c", vmScript(script), script, ...args], { encoding: "utf8" });
  for (const home of [world.config.dataDir, world.config.vms.remote.workDir]) {
    const ofProjects = (name) => entriesOf(join(home, name)).flatMap(entriesOf);
    for (const cache of ofProjects("caches")) run("cache-tips", cache, "trust");
    for (const links of ofProjects("links")) run("link-shortcut-remove", run("link-folder", links));
  }
}

function files(disks) {
  const onDisks = Object.values(disks).flatMap((disk) =>
    walk(disk).filter((path) => {
      const name = relative(disk, path);
      return UNFINISHED.test(name) || !LASTING.some((pattern) => pattern.test(name));
    }),
  );
  return [...onDisks, ...shortcuts()];
}

const walk = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? [path, ...walk(path)] : [path];
  });

function processes(before) {
  const all = listProcesses();
  const isServer = (member) => lineageOf(member, all).some(({ name }) => /^(postgres|redis-server|gitea)/.test(name));
  return all.filter((each) => !before.has(each.pid) && !isServer(each)).map(({ command }) => command);
}

/** A repository's polls and a VM's sweeps keep a row, in which they rest between turns. */
export const IS_PASSING_WORK = `NOT (queue IN ('poll', 'merges') OR "groupName" LIKE 'sweep/%')`;
const ROWS = `
  SELECT 'lease ' || queue || ' ' || "groupName" AS what FROM "Lease" WHERE "expiresAt" IS NOT NULL OR ${IS_PASSING_WORK}
  UNION ALL SELECT 'problem ' || message FROM "Problem"
  UNION ALL SELECT 'report on ' || vm FROM "ExecutorReport"
  UNION ALL SELECT 'connection ' || query FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'`;

const JOB_LISTS = { wait: "lrange", active: "lrange", delayed: "zrange", completed: "zrange", failed: "zrange" };
const QUEUE_KEYS = new Set([...Object.keys(JOB_LISTS), "id", "meta", "events", "marker", "stalled", "repeat"]);
const MAX_JOBS_IN_LIST = 100;

/** A key must expire, or belong to a queue, or be a job that one of its queue's short lists will lead to. */
async function redisKeys(redis) {
  const keys = await redis.keys("*");
  const listed = new Set();
  const left = [];
  for (const key of keys) {
    const [prefix, queue, list] = key.split(":");
    if (!Object.hasOwn(JOB_LISTS, list)) continue;
    const ids = await redis[JOB_LISTS[list]](key, 0, -1);
    if (ids.length > MAX_JOBS_IN_LIST) left.push(`${key}, with ${ids.length} jobs`);
    for (const id of ids) listed.add(`${prefix}:${queue}:${id}`);
  }
  for (const key of keys.filter((each) => !listed.has(each))) {
    const name = key.split(":").slice(2).join(":");
    if (!QUEUE_KEYS.has(name) && name !== "repeat:sweep" && (await redis.pttl(key)) === -1) left.push(key);
  }
  return left;
}

/** Call it before Forgehand starts. It returns the way to list the leftovers. */
export function watchForLeftovers(world, disks) {
  const before = new Set(listProcesses().map(({ pid }) => pid));
  return async () => {
    const found = {
      process: processes(before),
      file: files(disks),
      row: (await world.sql(ROWS)).map(({ what }) => what),
      "Redis key": await redisKeys(world.redis.client),
    };
    return Object.entries(found).flatMap(([kind, list]) => list.map((each) => `${kind}: ${each}`));
  };
}
