// When a schedule is due.
import { CronExpressionParser } from "cron-parser";

export type Rule = { cron: string; timezone: string };

const MINUTE_MS = 60_000;
/** How far any zone puts its clocks back. */
const SHIFTS_MS = [30, 60, 120].map((minutes) => minutes * MINUTE_MS);

/** Whether the zone's clocks showed this time once already, before they were put back. */
function isRepeated(time: Date, timeZone: string): boolean {
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "medium" });
  return SHIFTS_MS.some((shift) => clock.format(time.getTime() - shift) === clock.format(time));
}

function step({ cron, timezone }: Rule, from: Date, direction: "next" | "prev"): Date {
  // Without a seed, `H` would be another value in each process.
  const ticks = CronExpressionParser.parse(cron, { currentDate: from, tz: timezone, hashSeed: cron });
  const isEveryHour = ticks.fields.hour.values.length === 24;
  let tick = ticks[direction]().toDate();
  while (!isEveryHour && isRepeated(tick, timezone)) tick = ticks[direction]().toDate();
  return tick;
}

/** The first tick after a time. It throws for a rule that has none. */
export const nextTick = (rule: Rule, after: Date) => step(rule, after, "next");

/** The last tick up to and including a time. */
export const lastTick = (rule: Rule, until: Date) =>
  step(rule, new Date(Math.floor(until.getTime() / 1_000) * 1_000 + 1_000), "prev");
