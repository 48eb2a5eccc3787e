// Recurring work. Every replica looks, and the row's lock and the database's clock decide.
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, nextTick } from "@forgehand/config";
import { addWorkRequest, databaseTime, HAS_NO_ITEM, IS_REFUSED, type Schedule, storable, type Tx } from "@forgehand/db";
import type { Context } from "@forgehand/queue";
import { dueTick } from "./due-tick.ts";

const MIN_PAUSE_MS = 100;
/** The clock may be set during a pause. */
const MAX_PAUSE_MS = 10_000;
/** A clock that goes back further than this was wrong before, and what was planned by it is planned again. */
const CORRECTION_MS = 3 * 3_600_000;

function configured({ projects, operators }: Config) {
  return [...projects.values()].flatMap(({ name: project, forge, schedules }) => {
    const first = [...operators.values()].find(({ accounts }) => accounts.has(forge))?.name;
    return Object.entries(schedules).flatMap(([name, schedule]) =>
      schedule ? { ...schedule, project, name, text: storable(schedule.text), owner: schedule.owner ?? first } : [],
    );
  });
}

/** Makes the table agree with the configuration. A schedule that is new, or has other times, begins from `now`. */
export async function storeSchedules(tx: Tx, config: Config, now: Date): Promise<number> {
  const rows = configured(config).map((each) => ({
    ...each,
    nextAt: nextTick(each, now).toISOString(),
    plannedAt: now.toISOString(),
  }));
  await tx.$executeRaw`
    WITH wanted AS (SELECT * FROM jsonb_populate_recordset(null::"Schedule", ${JSON.stringify(rows)}::jsonb)),
    removed AS (DELETE FROM "Schedule" WHERE (project, name) NOT IN (SELECT project, name FROM wanted))
    INSERT INTO "Schedule" AS s SELECT * FROM wanted
    ON CONFLICT (project, name) DO UPDATE
    SET cron = excluded.cron, timezone = excluded.timezone, text = excluded.text, owner = excluded.owner,
      "nextAt" = CASE WHEN (s.cron, s.timezone) = (excluded.cron, excluded.timezone) THEN s."nextAt" ELSE excluded."nextAt" END`;
  return rows.length;
}

/** A request that the forge refused outright has left nothing behind, so the next tick takes its place. */
async function hasLiveWork(tx: Tx, { project, name }: Schedule): Promise<boolean> {
  const live = await tx.$queryRaw<unknown[]>`
    SELECT 1 FROM "WorkRequest" c WHERE c.project = ${project} AND c.schedule = ${name} AND (
      EXISTS (SELECT 1 FROM "Item" i WHERE i.id = c.id AND i.stage NOT IN ('done', 'abandoned'))
      OR (${HAS_NO_ITEM} AND NOT (${IS_REFUSED} AND c.issue IS NULL))) LIMIT 1`;
  return live.length > 0;
}

/** Fires or skips one schedule that is due, and moves it on. Null when there is none that another replica does not hold. */
async function takeTick(tx: Tx, now: Date) {
  const [schedule] = await tx.$queryRaw<Schedule[]>`
    SELECT * FROM "Schedule" WHERE "nextAt" <= ${now} OR "plannedAt" > ${new Date(now.getTime() + CORRECTION_MS)}
    ORDER BY "nextAt" LIMIT 1 FOR UPDATE SKIP LOCKED`;
  if (!schedule) return null;
  const { project, name, text, owner, nextAt } = schedule;
  const moveOn = (skippedAt: string | null) =>
    tx.schedule.updateMany({
      where: { project, name },
      data: { nextAt: nextTick(schedule, now), plannedAt: now, skippedAt },
    });
  if (nextAt > now) {
    await moveOn(null);
    return { schedule, did: "planned again, since the clock was put back", wakeUps: [] };
  }

  const { at, key } = dueTick(schedule, now);
  if (await hasLiveWork(tx, schedule)) {
    await moveOn(at);
    return { schedule, did: "skipped, since its earlier work is live", wakeUps: [] };
  }
  await moveOn(null);
  const request = { key, project, text, operator: owner, allGates: false, at };
  const { wakeUp } = await addWorkRequest(tx, { ...request, source: { channel: "schedule", name } });
  return { schedule, did: "fired", wakeUps: [wakeUp] };
}

/** Each has a transaction of its own, and is then due after `now`, so this ends. */
export async function fireDue({ db, queues, log }: Context, now: Date): Promise<void> {
  while (!queues.closing) {
    const tick = await db.$transaction((tx) => takeTick(tx, now));
    if (!tick) return;
    queues.wakeAll(tick.wakeUps);
    const { project, name, skippedAt } = tick.schedule;
    const isNews = tick.wakeUps.length > 0 || skippedAt === null;
    log[isNews ? "info" : "debug"]({ item: project }, `Schedule ${name}: ${tick.did}`);
  }
}

/** Gives the pause until the next look. */
async function look(context: Context): Promise<number> {
  const { db } = context;
  const now = await databaseTime(db);
  await fireDue(context, now);
  const first = await db.schedule.findFirst({ orderBy: { nextAt: "asc" }, select: { nextAt: true } });
  const leftMs = first ? first.nextAt.getTime() - now.getTime() : MAX_PAUSE_MS;
  return Math.min(Math.max(leftMs, MIN_PAUSE_MS), MAX_PAUSE_MS);
}

/** Gives the function that stops it. */
export async function serveSchedules(context: Context): Promise<() => Promise<void>> {
  const { db, config, log } = context;
  const stopping = new AbortController();
  const { signal } = stopping;

  async function keepLooking(): Promise<void> {
    while (!signal.aborted) {
      const pauseMs = await look(context).catch((error: unknown) => {
        log.warn({ err: error }, "The schedules could not be looked at. What is due fires when they can.");
        return MAX_PAUSE_MS;
      });
      await sleep(pauseMs, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  const count = await storeSchedules(db, config, await databaseTime(db));
  const looking = count > 0 ? keepLooking() : null;
  return async () => {
    stopping.abort();
    await looking;
  };
}
