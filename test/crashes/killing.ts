import { setTimeout as sleep } from "node:timers/promises";
import { createPool } from "../../packages/db/src/connect.ts";
import { CHARGING, holdCommits, PUBLISHING, RUNNING, VICTIM_ENV } from "./commits.ts";
import { holdRequests } from "./requests.ts";
import { LISTED_POINTS, pointName } from "./writes.ts";

const SERVICES = ["intake", "gate", "vm", "executor", "publisher", "board"];
const LOOK_EVERY_MS = 50;
/** A kill waits for the other groups to reach their points, until none has moved for this long. */
const LULL_MS = 2_000;

export const PUBLISHER = { services: ["publisher"], tables: PUBLISHING, queues: ["publisher", "chat"] };
/** The publisher again, in lives that double its writes. In any other, the removal of a duplicate stays unlisted. */
export const TIDIER = {
  ...PUBLISHER,
  tables: {},
  unfinished: `"doneAt" IS NULL OR "recheckAt" IS NOT NULL`,
  spares: (name) => LISTED_POINTS.includes(name) && !/ recheck: | for a team$/.test(name),
};
export const RUNNER = { services: ["vm", "executor"], tables: RUNNING, queues: [] };
/** An executor has a gateway of its own, which would stand in for any other that is killed. */
export const GATEWAY = { services: ["executor"], tables: CHARGING, queues: [] };

/** The publisher works on six groups of each queue at a time. */
const busyGroups = (unfinished) => `
  SELECT coalesce(sum(least(groups, 6)), 0)::int AS busy FROM (
    SELECT count(DISTINCT "groupName") AS groups FROM "Effect" WHERE queue = ANY($1) AND (${unfinished}) GROUP BY queue
  ) AS queues`;

/**
 * Starts Forgehand with the `victim` in a process of its own, and kills that wherever the `ledger` is owed a kill. A start
 * is what costs, so each group is held at its point, and one kill serves them all.
 */
export async function startKilling(world, victim, fronts, ledger) {
  const { unfinished = `"doneAt" IS NULL`, spares = () => false } = victim;
  world.config.lease = "10s";
  for (const server of Object.values({ ...world.config.forges, ...world.config.chats })) server.settle = "200ms";
  const pool = createPool(world.env.DATABASE_URL, 2, {});
  const commits = await holdCommits(pool, victim.tables);
  const requests = holdRequests(
    pool,
    fronts.filter(({ queue }) => victim.queues.includes(queue)),
    unfinished,
  );
  const kills = [];
  const waiting = [];
  const passing = [];
  let running;
  let movedAt = 0;
  let isWatching = true;

  // It sets to work before it reports that it is ready, so points are passed meanwhile.
  function start() {
    running = world.serve(victim.services, null, VICTIM_ENV);
    return running;
  }

  /** Frozen first, it dies knowing as little as it would just after the write or the commit, and does nothing more. */
  async function kill(points) {
    const on = (side) => points.filter((point) => point.side === side);
    const process = await running;
    process.freeze();
    await Promise.all([...passing.splice(0), ...on("after").map((point) => point.happen())]);
    await process.crash();
    await commits.dropAll();
    requests.dropAll();
    await Promise.all(on("before").map((point) => point.isPrevented?.()));
    kills.push(points.map(({ side, name }) => `${side} ${name}`));
    void start();
  }

  function meet(point) {
    const name = pointName(point);
    const side = !spares(name) && ledger.claim(name);
    if (side) waiting.push({ ...point, name, side });
    else passing.push(point.pass());
    movedAt = Date.now();
  }

  async function isTimeToKill() {
    if (waiting.length === 0) return false;
    const [{ busy }] = (await pool.query(busyGroups(unfinished), [victim.queues])).rows;
    return waiting.length >= busy || Date.now() - movedAt > LULL_MS;
  }

  async function watch() {
    while (isWatching) {
      for (const point of [...(await commits.take()), ...requests.take()]) meet(point);
      await ((await isTimeToKill()) ? kill(waiting.splice(0)) : sleep(LOOK_EVERY_MS));
    }
  }

  const others = SERVICES.filter((service) => !victim.services.includes(service));
  await world.serve(others, null, { TEST_KEEPS_CODE: "1" });
  const started = start();
  const watching = watch();
  await started;

  return {
    /** For each kill so far, the points at which it struck. */
    kills,
    /** Fails as soon as the killing does. */
    during: (play) => Promise.race([play(), watching]),
    async stop() {
      isWatching = false;
      await Promise.allSettled([watching, ...passing]);
      await Promise.allSettled([running, pool.end()]);
    },
  };
}
