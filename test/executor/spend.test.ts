import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  deleteOldCharges,
  listUsage,
  readDailySpend,
  readItemSpend,
  storeCharge,
  storeSpendRefusal,
} from "@forgehand/db";
import { expect, onTestFinished, vi } from "vitest";
import * as counting from "../../services/executor/src/spend.ts";
import { DONE, give, PLAN, test, until } from "./bench.ts";

const LIMIT = { kind: "itemUsd", amount: 1 };
const chargeOf = (runId, more) => ({
  runId,
  id: randomUUID(),
  tokens: 100,
  usd: 0.1,
  estimated: false,
  openForMs: null,
  ...more,
});

test("a run's live spend reaches its item, and a refusal stops it with its work kept", async ({ bench }) => {
  const { db } = bench;
  await bench.start({ script: "echo half >half.txt; echo begun; await_file never" });
  const run = await bench.admit("implement");
  await run.logs("begun");
  await storeCharge(db, chargeOf(run.id));
  await until(async () => (await bench.events()).includes("run/1/spent/100"));
  await storeCharge(db, chargeOf(run.id, { usd: null }));
  await storeSpendRefusal(db, run.id, LIMIT);

  const { outcome, usage, work } = await run.ended();
  expect(outcome).toEqual({ kind: "over_budget", limit: LIMIT });
  expect(usage).toEqual({ tokens: 200, usd: 0.1, unpriced: true });
  expect(bench.git("show", `${work.head}:half.txt`)).toBe("half");
  expect(await listUsage(db, {})).toMatchObject([{ tokens: 200, usd: 0.1, unpriced: true }]);
});

test.for([
  ["says that it is done", ":", give(DONE), "over_budget"],
  ["blames its quota", give({ status: "limited" }), "exit 1", "over_budget"],
  ["had finished before", `${give(DONE)}; touch -d '1 minute ago' "$FORGEHAND_RESULT"`, "exit 1", "result"],
])("a refused agent that %s", async ([, before, after, kind], { bench }) => {
  await bench.start({ script: `${before}; echo begun; await_file go; ${after}` });
  const run = await bench.admit("implement");
  await run.logs("begun");
  await bench.shutDown();
  await bench.db.spendRefusal.create({
    data: { runId: run.id, reason: LIMIT, createdAt: new Date(Date.now() - 1_000) },
  });
  bench.touch("go");
  await until(() => existsSync(join(run.folder, "done")));
  await bench.start();
  expect((await run.ended()).outcome.kind).toBe(kind);
});

test("a run's end waits for an answer that is still being read, and the agent's own word is dropped", async ({
  bench,
}) => {
  // The wait has a bound, which a unit test covers. Here the exit stays fresh, so that a slow machine cannot use it up.
  const { isBeingCounted } = counting;
  const waits = vi
    .spyOn(counting, "isBeingCounted")
    .mockImplementation((spend, seen) =>
      isBeingCounted(spend, { ...seen, exit: seen.exit && { ...seen.exit, at: new Date() } }),
    );
  onTestFinished(() => waits.mockRestore());
  await bench.start({ script: `echo begun; await_file go; ${give({ ...PLAN, usage: { tokens: 1, usd: 0 } })}` });
  const run = await bench.admit("plan");
  await run.logs("begun");
  const charge = chargeOf(run.id, { estimated: true, openForMs: 60_000 });
  await storeCharge(bench.db, charge);
  bench.touch("go");
  await until(() => waits.mock.results.some(({ value }) => value));
  await storeCharge(bench.db, { ...charge, tokens: 700, estimated: false, openForMs: null });
  expect((await run.ended()).usage).toEqual({ tokens: 700, usd: 0.1 });
});

test("the sums hold ended and live runs once each, and the daily one only today's requests", async ({ bench }) => {
  const { db, item } = bench;
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
  const today = async () => (await readDailySpend(db))[0]?.usd ?? 0;
  const before = await today();
  let number = 0;
  async function addRun(row, ...charges) {
    const { id } = await db.run.create({
      data: { itemId: item.id, number: ++number, vm: "other", role: "plan", spec: {}, ...row },
    });
    for (const { createdAt, ...more } of charges) {
      const charge = chargeOf(id, more);
      await storeCharge(db, charge);
      await db.charge.updateMany({ where: { id: charge.id }, data: { createdAt } });
    }
    return id;
  }
  const ended = (days, usd) => ({ state: "ended", queuedAt: daysAgo(9), endedAt: daysAgo(days), usd, tokens: 1 });
  const old = await addRun(ended(3, 1), { usd: 1, createdAt: daysAgo(3) });
  await addRun(ended(0, 2));
  await addRun(ended(0, 12), { usd: 4, createdAt: daysAgo(1) }, { usd: 8 });
  const inFlight = { usd: 64, estimated: true, openForMs: 60_000 };
  const leftByACrash = { usd: 128, estimated: true, openForMs: -1 };
  const live = await addRun(
    { state: "running" },
    { usd: 16, createdAt: daysAgo(1) },
    { usd: 32 },
    inFlight,
    leftByACrash,
  );
  await db.item.update({ where: { id: item.id }, data: { view: { raisedBudget: { usd: 500 } } } });
  await deleteOldCharges(db);

  const spend = await readItemSpend(db, live, "demo");
  const daily = await today();
  await db.run.update({ where: { id: live }, data: { state: "ended" } });
  expect(spend).toEqual({
    tokens: 303,
    usd: 1 + 2 + 12 + 16 + 32 + 128,
    budgetUsd: 500,
    budgetTokens: null,
    todayUsd: daily,
  });
  expect(daily - before).toBeCloseTo(2 + 8 + 32 + 128, 9);
  expect(await db.charge.count({ where: { runId: old } })).toBe(0);
});
