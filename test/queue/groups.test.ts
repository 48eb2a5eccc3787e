import { once } from "node:events";
import { afterEach, beforeEach, describe, expect, inject, onTestFinished, test } from "vitest";
import { Fault } from "../../packages/shared/src/fault/index.ts";
import { createLogger } from "../../packages/observability/src/log/index.ts";
import { acquireLease, openQueues, serveLeasedGroups, sweepAfterDeaths } from "../../packages/queue/src/index.ts";
import { connect, listProblems, Prisma, stepFails, stepOfGroup } from "../../packages/db/src/index.ts";
import { createDatabase } from "../support/postgres.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startRedis } from "../support/redis.ts";
import { until } from "../support/until.ts";

const log = createLogger({ secrets: [], env: {}, stream: { write() {} } });
let database, db;
const opened = [];

beforeEach(async () => {
  database = await createDatabase(inject("postgresUrl"));
  db = connect(database.url, 60_000);
  await db.$executeRaw`CREATE TABLE todo (id serial, name text, done boolean DEFAULT false)`;
});
afterEach(async () => {
  await Promise.all(opened.splice(0).map((queues) => queues.close()));
  await db.$disconnect();
  await database.drop();
});

const add = (name) => db.$executeRaw`INSERT INTO todo (name) VALUES (${name})`;
const allDone = () =>
  until("the work", async () => (await db.$queryRaw`SELECT 1 FROM todo WHERE NOT done`).length === 0);

/** A replica whose turn does the group's oldest row. `sweeping: false` leaves only the wake-ups. */
async function replica(redis, during, { sweeping = true } = {}) {
  const queues = await openQueues({ database: database.url, redis }, log);
  opened.push(queues);
  await serveLeasedGroups(
    { db, queues, log, config: { leaseMs: 60_000, secrets: [] } },
    {
      queue: "publisher",
      concurrency: 4,
      due: Prisma.sql`SELECT name FROM todo WHERE NOT done AND ${sweeping}`,
      async work(name, lease) {
        const [row] = await db.$queryRaw`SELECT id FROM todo WHERE name = ${name} AND NOT done ORDER BY id LIMIT 1`;
        await during(name, row?.id, lease);
        if (!row) return { againInMs: null };
        await lease.commit((tx) => tx.$executeRaw`UPDATE todo SET done = true WHERE id = ${row.id}`);
        return { againInMs: 0 };
      },
    },
  );
  return queues;
}

function groupTests(redisUrl) {
  async function burst(queues) {
    await db.$executeRaw`INSERT INTO todo (name) SELECT n::text FROM generate_series(0, 44) AS n`;
    queues.wakeAll(Array.from({ length: 45 }, (_, n) => ({ queue: "publisher", group: String(n), reason: "a: b" })));
  }

  test("a burst of wake-ups reaches every group without the sweeper", async () => {
    await burst(await replica(await redisUrl(), async () => {}, { sweeping: false }));
    await allDone();
  });

  test("a slow group does not hold up those that share its job in a burst", async () => {
    const left = async () => (await db.$queryRaw`SELECT 1 FROM todo WHERE NOT done`).length;
    const during = (name) => name === "0" && until("all the others", async () => (await left()) <= 1);
    await burst(await replica(await redisUrl(), during));
    await allDone();
  });

  test("two replicas do a group's work once and in order, and groups run side by side", async () => {
    const redis = await redisUrl();
    const done = { one: [], two: [] };
    const during = async (name, id) => {
      if (id) done[name].push(id);
      await until("both groups to have begun", () => done.one.length > 0 && done.two.length > 0);
    };
    const replicas = [await replica(redis, during), await replica(redis, during)];
    for (let index = 0; index < 20; index++) {
      const name = index % 2 ? "two" : "one";
      await add(name);
      for (const queues of replicas) queues.wake("publisher", name, "test");
    }
    await allDone();
    expect(done).toEqual({ one: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19], two: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20] });
  });

  test("a wake-up that comes as the holder finds nothing to do is not lost", async () => {
    const seen = [];
    const during = async (name, id) => {
      if (seen.push(id) > 1) return;
      await add(name);
      queues.wake("publisher", name, "late");
      await until("the poke", () => db.lease.findFirst({ where: { poked: true } }));
    };
    const queues = await replica(await redisUrl(), during, { sweeping: false });
    queues.wake("publisher", "one", "first");
    await until("the late work", () => seen.length > 1);
    expect(seen.slice(0, 2)).toEqual([undefined, 1]);
  });

  test("the sweeper finds work that nobody announced", async () => {
    const seen = [];
    await replica(await redisUrl(), async (_name, id) => seen.push(id));
    await add("one");
    await allDone();
    expect(seen).toContain(1);
  });
}

describe("on Postgres", () => groupTests(async () => null));
suiteNeeding("redis-server")("on Redis", () => groupTests(async () => (await startRedis()).url));

test("a group that keeps failing is reported until it works again", async () => {
  let broken = true;
  await add("one");
  await replica(null, async () => {
    if (broken) throw new Error("It broke.");
  });
  const [problem] = await until("the report", async () => (await listProblems(db)).length > 0 && listProblems(db));
  expect(problem.message).toBe("one is held up. It broke.");
  broken = false;
  await allDone();
  await until("the report to go", async () => (await listProblems(db)).length === 0);
});

async function addItem(id) {
  const repository = { forge: "main", forgeUrl: "u", remoteId: "1", fullName: "owner/name", project: "demo" };
  await db.item.create({ data: { id, issue: 1, repository: { create: repository } } });
}
const stallsTold = async () =>
  (await db.event.findMany({ orderBy: { id: "asc" } })).map(({ payload }) => payload.reason);

test("an item hears once that its group keeps failing, whatever the error says, and then that it works", async () => {
  let tries = 0;
  await addItem("one");
  await add("one");
  await replica(null, async () => {
    if (++tries <= 3) throw new Fault("refused", `Refusal ${tries}.`);
  });
  await until("the recovery to be told", async () => (await stallsTold()).includes(null));
  expect(await stallsTold()).toEqual(["Refusal 1. I keep trying.", null]);
});

test("trouble that came back with a backup ends at the start, if the group works", async () => {
  await addItem("one");
  await db.problem.create({ data: { key: "publisher/one", message: "It broke." } });
  await stepFails(db, await stepOfGroup(db, "publisher", "one"), "It broke.");
  await replica(null, async () => {});
  await until("the report to go", async () => (await listProblems(db)).length === 0);
  expect(await stallsTold()).toEqual(["It broke. I keep trying.", null]);
});

test("reading the issue and chatting are steps of their item, and other groups of none", async () => {
  await addItem("one");
  const { id } = await db.repository.findFirst();
  const itemOf = async (key) => (await stepOfGroup(db, ...key.split(/\/(.*)/)))?.itemId;
  for (const key of [`sync/${id}/1`, "chat/team/one"]) expect(await itemOf(key)).toBe("one");
  for (const key of [`sync/${id}/2`, "executor/vm/local", "chat/one", "publisher/new/one", "poll/one"])
    expect(await itemOf(key)).toBeUndefined();
});

test("a holder whose lease ran out can record nothing and release nothing", async () => {
  const stale = await acquireLease(db, "publisher", "one", 60_000);
  expect(await acquireLease(db, "publisher", "one", 60_000)).toBeNull();
  await db.lease.updateMany({ data: { expiresAt: new Date(0) } });
  const write = (tx) => tx.$executeRaw`INSERT INTO todo (name) VALUES ('written')`;
  await expect(stale.commit(write)).rejects.toMatchObject({ code: "lease_lost" });

  const fresh = await acquireLease(db, "publisher", "one", 60_000);
  await expect(stale.commit(write)).rejects.toMatchObject({ code: "lease_lost" });
  await stale.release({ againInMs: null, failures: 0 });
  await fresh.commit(write);
  await fresh.release({ againInMs: null, failures: 0 });
  expect(await db.$queryRaw`SELECT name FROM todo`).toEqual([{ name: "written" }]);
});

function otherProcess() {
  const other = connect(database.url, 60_000);
  onTestFinished(() => other.$disconnect());
  return other;
}
const cutOff = (id) =>
  db.$executeRaw`SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE objid = ${id} AND objsubid = 2`;

test("a holder that is cut off loses its lease at once, records nothing, and can take leases again", async () => {
  const holder = otherProcess();
  const stale = await acquireLease(holder, "publisher", "one", 60_000);
  await cutOff((await holder.presence.current()).id);
  await until("the holder to notice", () => stale.signal.aborted);
  const write = (tx) => tx.$executeRaw`INSERT INTO todo (name) VALUES ('written')`;
  await expect(stale.commit(write)).rejects.toMatchObject({ code: "lease_lost" });

  const fresh = await acquireLease(db, "publisher", "one", 60_000);
  await stale.release({ againInMs: null, failures: 0 });
  expect(await acquireLease(holder, "publisher", "one", 60_000)).toBeNull();
  await fresh.release({ againInMs: null, failures: 0 });
  const again = await acquireLease(holder, "publisher", "one", 60_000);
  await again.commit(write);
  await again.release({ againInMs: null, failures: 0 });
  expect(await db.$queryRaw`SELECT name FROM todo`).toEqual([{ name: "written" }]);
});

test("a holder that has not heard that it is cut off can neither record nor take a lease", async () => {
  const stale = await acquireLease(db, "publisher", "one", 60_000);
  const { client, lost } = await db.presence.current();
  await client.query("SELECT pg_advisory_unlock_all()");
  await expect(stale.commit(async () => {})).rejects.toMatchObject({ code: "lease_lost" });
  expect(lost.aborted).toBe(false);
  await expect(acquireLease(db, "publisher", "two", 60_000)).rejects.toMatchObject({ code: "lease_lost" });
  expect(lost.aborted).toBe(true);
  await stale.release({ againInMs: null, failures: 0 });
});

test("a lease from before leases named their holders lasts its time", async () => {
  await db.lease.create({ data: { queue: "publisher", groupName: "one", expiresAt: new Date(Date.now() + 60_000) } });
  expect(await acquireLease(db, "publisher", "one", 60_000)).toBeNull();
});

test("a process that was cut off begins no turn in a group until its last turn there has ended", async () => {
  const steps = [];
  const queues = await replica(null, async (name, id, lease) => {
    if (name === "two") return steps.push("other group");
    if (!id || steps.push("begins") > 1) return;
    const holder = await db.presence.current();
    await Promise.all([once(lease.signal, "abort"), cutOff(holder.id)]);
    for (let round = 1; round <= 3; round++) {
      queues.wake("publisher", "one", "test: again");
      queues.wake("publisher", "two", "test: behind it");
      await until("the wake-ups to be taken", () => steps.length > round);
    }
    steps.push("ends");
  });
  await add("one");
  queues.wake("publisher", "one", "first");
  await allDone();
  expect(steps.filter((step) => step !== "other group")).toEqual(["begins", "ends", "begins"]);
});

test("a death sweeps the queues, and nothing else does once a process has started", async () => {
  const other = otherProcess();
  await other.presence.current();
  let [looks, sweeps] = [0, 0];
  const presence = { list: () => db.presence.list().finally(() => looks++) };
  onTestFinished(sweepAfterDeaths({ db: { presence, lease: db.lease }, queues: { sweepNow: () => sweeps++ } }));
  await until("three looks", () => looks >= 3);
  expect(sweeps).toBe(2);
  await other.$disconnect();
  await until("a sweep", () => sweeps > 2);
});

test("a death ends a group's rest, since its wake-up may have died too", async () => {
  const other = otherProcess();
  await other.presence.current();
  const queues = await replica(null, async () => {});
  const wakeAt = new Date(Date.now() + 3_600_000);
  await db.lease.create({ data: { queue: "publisher", groupName: "one", wakeAt } });
  await add("one");
  let looks = 0;
  const presence = { list: () => db.presence.list().finally(() => looks++) };
  onTestFinished(sweepAfterDeaths({ db: { presence, lease: db.lease }, queues }));
  await until("a look", () => looks > 0);
  await other.$disconnect();
  await allDone();
});
