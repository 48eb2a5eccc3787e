import { expect, test } from "vitest";
import { lastTick, nextTick } from "./ticks.ts";

const minute = (time) => time.toISOString().slice(0, 16);
const next = (cron, timezone, after) => minute(nextTick({ cron, timezone }, new Date(`${after}Z`)));
const last = (cron, timezone, until) => minute(lastTick({ cron, timezone }, new Date(`${until}Z`)));

test("a rule is read in its zone, and a tick is the last at its own time, not the next", () => {
  expect(next("0 6 * * 1", "Europe/Berlin", "2027-01-01T00:00")).toBe("2027-01-04T05:00");
  expect(next("0 6 * * 1", "Europe/Berlin", "2027-01-04T05:00")).toBe("2027-01-11T05:00");
  expect(last("0 6 * * 1", "Europe/Berlin", "2027-01-04T05:00")).toBe("2027-01-04T05:00");
  expect(last("0 6 * * 1", "Europe/Berlin", "2027-01-04T04:59:59.999")).toBe("2026-12-28T05:00");
  expect(next("0 0 29 2 *", "UTC", "2028-03-01T00:00")).toBe("2032-02-29T00:00");
});

test("a time that the clocks skip comes after the gap", () => {
  expect(next("30 2 * * *", "Europe/Berlin", "2027-03-27T01:30")).toBe("2027-03-28T01:30");
  expect(next("30 2 * * *", "Europe/Berlin", "2027-03-28T01:30")).toBe("2027-03-29T00:30");
});

test("a time that the clocks repeat comes once, from wherever one looks", () => {
  expect(next("30 2 * * *", "Europe/Berlin", "2027-10-30T00:30")).toBe("2027-10-31T00:30");
  for (const after of ["00:30", "00:45", "01:10"]) {
    expect(next("30 2 * * *", "Europe/Berlin", `2027-10-31T${after}`)).toBe("2027-11-01T01:30");
  }
  expect(last("30 2 * * *", "Europe/Berlin", "2027-10-31T00:31")).toBe("2027-10-31T00:30");
  expect(last("30 2 * * *", "Europe/Berlin", "2027-10-31T05:00")).toBe("2027-10-31T00:30");
  expect(next("30 * * * *", "Europe/Berlin", "2027-10-31T00:30")).toBe("2027-10-31T01:30");
});
