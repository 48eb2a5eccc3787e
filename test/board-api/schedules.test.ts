import { expect, test } from "vitest";
import { fireDue, storeSchedules } from "../../services/intake/src/schedules.ts";
import { startBoard } from "./bench.ts";

const DAILY = { cron: "0 6 * * *", timezone: "UTC", text: "Tidy up.", owner: null };
const january = (time) => new Date(`2027-01-${time}Z`);
const iso = (time) => january(time).toISOString();

/** The schedule `tidy` of `big`, first seen on the 1st at noon, under a clock that the test sets. */
async function scheduled() {
  const board = await startBoard(1);
  const { context, db } = board;
  const requests = () => db.workRequest.findMany({ orderBy: { id: "asc" } });
  function configure(schedules, time) {
    context.config.projects.get("big").schedules = schedules;
    return storeSchedules(db, context.config, january(time));
  }
  await configure({ tidy: DAILY }, "01T12:00");
  return {
    ...board,
    configure,
    requests,
    listed: async () => (await board.get("/api/schedules")).schedules,
    /** Three replicas look at once. Gives every tick that has fired. */
    at: async (time) => {
      await Promise.all([1, 2, 3].map(() => fireDue(context, january(time))));
      return (await requests()).map(({ createdAt }) => createdAt.toISOString().slice(8, 16));
    },
    lastItemIs: async (stage) => {
      const all = await requests();
      const { id } = all.at(-1);
      const create = { id, repositoryId: 1, issue: 100 + all.length, stage };
      await db.item.upsert({ where: { id }, create, update: { stage } });
    },
  };
}

test("a tick fires once, is skipped while work is live, and is caught up once after downtime", async () => {
  const { at, listed, lastItemIs, configure, requests, db } = await scheduled();
  expect(await at("02T05:59:59")).toEqual([]);
  expect(await listed()).toMatchObject([{ name: "tidy", owner: "lead", nextAt: iso("02T06:00"), last: null }]);
  expect(await at("02T06:00")).toEqual(["02T06:00"]);
  expect(await requests()).toMatchObject([{ project: "big", schedule: "tidy", operator: "lead", text: "Tidy up." }]);
  expect(await db.effect.count({ where: { type: "issue.create" } })).toBe(1);

  // First it has no item yet, and then a live one.
  expect(await at("03T06:00")).toHaveLength(1);
  await lastItemIs("pr_open");
  expect(await at("04T06:00")).toHaveLength(1);
  await lastItemIs("done");
  expect(await at("04T07:00")).toHaveLength(1);
  expect(await listed()).toMatchObject([{ skippedAt: iso("04T06:00"), last: { at: iso("02T06:00") } }]);

  await configure({ tidy: { ...DAILY, text: "Sweep." } }, "09T12:00");
  expect(await at("09T12:00")).toEqual(["02T06:00", "09T06:00"]);
  expect((await requests())[1].text).toBe("Sweep.");
  expect(await listed()).toMatchObject([{ skippedAt: null, nextAt: iso("10T06:00") }]);
});

test("a clock that is put back repeats no tick, and does not leave the schedule in the future", async () => {
  const { at, listed, lastItemIs } = await scheduled();
  await at("20T06:00");
  await lastItemIs("done");
  await at("20T05:00");
  expect(await listed()).toMatchObject([{ nextAt: iso("21T06:00") }]);
  await at("19T12:00");
  expect(await listed()).toMatchObject([{ nextAt: iso("20T06:00") }]);
  expect(await at("20T06:00")).toEqual(["20T06:00"]);
});

test("other times begin afresh, and a schedule that is taken out fires no more", async () => {
  const { at, listed, configure } = await scheduled();
  await configure({ tidy: { ...DAILY, timezone: "Asia/Tokyo" } }, "05T12:00");
  expect(await at("05T12:00")).toEqual([]);
  expect(await listed()).toMatchObject([{ nextAt: iso("05T21:00") }]);
  await configure({ tidy: null }, "05T13:00");
  expect(await at("09T12:00")).toEqual([]);
  expect(await listed()).toEqual([]);
});

test("the next tick replaces a refused request, unless that left an issue, and a retry is the schedule's work", async () => {
  const { at, db, get, app, requests } = await scheduled();
  await at("02T06:00");
  await db.workRequest.updateMany({ data: { refusal: "No." } });
  expect(await at("03T06:00")).toHaveLength(2);
  const [{ id }, ...others] = (await get("/api/requests")).requests;
  expect(others).toEqual([]);

  await db.workRequest.update({ where: { id }, data: { refusal: "Not assigned.", issue: 7 } });
  expect(await at("04T06:00")).toHaveLength(2);
  await app.inject({ method: "POST", url: `/api/requests/${id}/retry`, body: {} });
  expect((await requests()).map(({ schedule }) => schedule)).toEqual(["tidy", "tidy", "tidy"]);
  expect(await at("05T06:00")).toHaveLength(3);
});
