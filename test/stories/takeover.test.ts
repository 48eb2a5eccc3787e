/** @module-tag long */
// The lease is an hour, so work that goes on here has not waited for it.
import { expect } from "vitest";
import { openQueues } from "../../packages/queue/src/index.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const leaseOfItem = async (world) =>
  (
    await world.sql(
      `SELECT "groupName", fence, holder, poked FROM "Lease" WHERE queue = 'publisher' AND "expiresAt" > now()`,
    )
  )[0];

const freezeBetweenTransactions = (world, process) =>
  until("a moment between transactions", async () => {
    process.freeze();
    const open = await world.sql(`
      SELECT 1 FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid() AND xact_start IS NOT NULL`);
    if (open.length > 0) process.thaw();
    return open.length === 0;
  });

test("a frozen holder keeps its lease, and once it is killed a replica or a restart goes on", async ({ world }) => {
  world.config.lease = "1h";
  const first = await world.up();
  const firstLook = world.proxy.hold("list comments");
  const issue = await world.assignedIssue();
  await firstLook();
  const held = await leaseOfItem(world);
  // Row locks are a different matter, which a frozen process keeps for as long as a lease.
  await freezeBetweenTransactions(world, first);

  const replica = await world.serve(["intake", "gate", "vm", "executor", "publisher"]);
  await world.sql(`UPDATE "Lease" SET poked = false`);
  const queues = await openQueues({ database: world.env.DATABASE_URL, redis: world.env.REDIS_URL ?? null }, console);
  // The frozen process may take one of these jobs.
  const wake = () => queues.wake("publisher", held.groupName, "test: wake");
  await until("the replica to be turned away", async () => wake() ?? (await leaseOfItem(world)).poked).finally(() =>
    queues.close(),
  );
  expect(await leaseOfItem(world)).toEqual({ ...held, poked: true });
  expect(world.proxy.writes()).toEqual([]);

  const secondLook = world.proxy.hold("list comments");
  await first.crash();
  await secondLook();
  await replica.crash();
  await world.up();
  await issue.waitsFor("approval");
  await world.settled();
  expect(world.proxy.seen("create comment")).toHaveLength(2);
});

test("a holder that is cut off from Postgres in mid-write records nothing, and nothing is doubled", async ({
  world,
}) => {
  world.config.lease = "1h";
  world.config.forges.main.settle = "1h";
  await world.up();
  const creation = world.proxy.hold("create comment");
  const issue = await world.assignedIssue();
  const request = await creation();
  const { holder, fence } = await leaseOfItem(world);
  await world.serve(["publisher"]);

  await world.sql(`SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE objid = ${holder} AND objsubid = 2`);
  await world.proxy.more(2, "list comments");
  expect(await world.sql(`SELECT 1 FROM "Lease" WHERE fence = ${fence}`)).toEqual([]);
  expect(world.proxy.seen("create comment")).toHaveLength(1);

  await request.pass();
  await issue.waitsFor("approval");
  await until("the adoption", () => world.log().includes("Adopted what an earlier request had made"));
  await until("the holder to see its loss", () => world.log().includes("The connection to Postgres was lost"));
  expect(world.proxy.seen("create comment")).toHaveLength(2);
});
