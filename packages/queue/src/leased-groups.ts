import { explain, Fault, isFault } from "@forgehand/shared/fault";
import type { Context } from "./service.ts";
import {
  clearProblem,
  groupNames,
  type Prisma,
  type QueueName,
  raiseProblem,
  stepFails,
  stepOfGroup,
  stepWorks,
} from "@forgehand/db";
import { createRedactor } from "@forgehand/shared/text";
import { acquireLease, endPauses, type HeldLease, IS_HELD, type Lease } from "./lease.ts";
import { SWEEP_LIMIT } from "./queues.ts";

/** When the group wants its next turn: 0 for at once, null for not until somebody wakes it. */
export type NextTurn = { againInMs: number | null };

export type LeasedGroups = {
  queue: QueueName;
  concurrency: number;
  /** A query for one column, `name`: the groups that have work according to Postgres. */
  due: Prisma.Sql;
  /** One turn. If it throws, it gets another after a growing pause. */
  work(group: string, lease: Lease): Promise<NextTurn>;
};

const TURNS_PER_JOB = 50;
/** The sweeper ends a longer rest. A delayed job cannot be called off, and would outlast the group's work. */
const MAX_DELAY_MS = 60_000;
const MAX_PAUSE_MS = 30_000;
/** A transient fault is reported as a problem once it has spoiled this many turns in a row. */
const FAILURES_BEFORE_REPORT = 6;

/** Throw this from a turn to wait without counting as a failure: the cause is expected, or reported elsewhere. */
export function notYet(reason: string, retryAfterMs: number): Fault {
  return new Fault("not_yet", reason, { transient: true, retryAfterMs });
}

/** Whether a step that has just failed for the `failures`th time in a row needs a person. */
export function isLasting(error: unknown, failures: number): boolean {
  return (isFault(error) && !error.transient) || failures >= FAILURES_BEFORE_REPORT;
}

/** Serves groups whose work calls outside: one turn at a time in each group, across processes, and groups side by side. */
export async function serveLeasedGroups(context: Context, groups: LeasedGroups): Promise<void> {
  const { db, queues, config, log } = context;
  const { queue } = groups;
  const redact = createRedactor(config.secrets);
  const nameOf = groupNames(db);
  const inHand = new Map<string, Lease>();

  async function takeTurn(group: string, lease: HeldLease): Promise<NextTurn & { failures: number }> {
    const problem = `${queue}/${group}`;
    try {
      const next = await groups.work(group, lease);
      if (lease.failures > 0) await reportRecovery(group, problem);
      return { ...next, failures: 0 };
    } catch (error) {
      if (isFault(error, "not_yet")) {
        return { againInMs: Math.max(error.retryAfterMs ?? 0, 1), failures: lease.failures };
      }
      const failures = lease.failures + 1;
      const againInMs = Math.max(
        Math.min(125 * 2 ** failures, MAX_PAUSE_MS),
        (isFault(error) && error.retryAfterMs) || 0,
      );
      await report(group, problem, error, failures).catch(() => {});
      return { againInMs, failures };
    }
  }

  async function report(group: string, problem: string, error: unknown, failures: number): Promise<void> {
    const item = await nameOf(queue, group);
    if (!isLasting(error, failures)) {
      if (failures === 1) log.warn({ item, err: error }, "A step failed and will be tried again");
      return;
    }
    const reason = redact(explain(error));
    await raiseProblem(db, log.child({ item }), problem, `${item} is held up. ${reason}`);
    const step = await stepOfGroup(db, queue, group);
    if (step) queues.wakeAll(await stepFails(db, step, reason));
  }

  async function reportRecovery(group: string, problem: string): Promise<void> {
    const step = await stepOfGroup(db, queue, group);
    if (step) queues.wakeAll(await db.$transaction((tx) => stepWorks(tx, step)));
    if (await clearProblem(db, problem)) log.info({ item: await nameOf(queue, group) }, "Working again");
  }

  async function look(group: string): Promise<void> {
    for (let turn = 0; turn < TURNS_PER_JOB && !queues.closing; turn++) {
      // After a restart of Postgres a group is free at once, while the turn that lost it may still be winding up.
      if (inHand.get(group)?.signal.aborted) return;
      const lease = await acquireLease(db, queue, group, config.leaseMs);
      if (!lease) return;
      inHand.set(group, lease);
      const next = await takeTurn(group, lease).finally(() => inHand.get(group) === lease && inHand.delete(group));
      const { poked, needsWakeUp } = await lease.release(next);
      if (next.againInMs === 0 || lease.signal.aborted) continue;
      if (needsWakeUp && next.againInMs !== null && next.againInMs <= MAX_DELAY_MS)
        queues.wake(queue, group, "next turn", next.againInMs);
      if (!poked) return;
    }
    queues.wake(queue, group, "more to do");
  }

  // A resting group has a delayed job of its own, so the sweeper steps in only when that is overdue.
  async function due(): Promise<string[]> {
    const rows = await db.$queryRaw<{ name: string }[]>`
      SELECT due.name FROM (${groups.due}) AS due
      WHERE NOT EXISTS (SELECT 1 FROM "Lease" WHERE queue = ${queue} AND "groupName" = due.name)
      UNION
      SELECT "groupName" FROM "Lease"
      WHERE queue = ${queue}
        AND CASE WHEN "expiresAt" IS NULL THEN "wakeAt" + interval '500 milliseconds' <= now() ELSE NOT ${IS_HELD} END
      LIMIT ${SWEEP_LIMIT}`;
    return rows.map((row) => row.name);
  }

  // A service starts again with each corrected configuration, so a start ends every pause.
  await endPauses(db, [{ queue }]);

  // A backup has the problems but not the leases, and only a turn that follows a failure ends a problem.
  await db.$executeRaw`
    INSERT INTO "Lease" (queue, "groupName", failures, "wakeAt")
    SELECT ${queue}, substring(key FROM '/(.*)'), 1, 'epoch' FROM "Problem"
    WHERE split_part(key, '/', 1) = ${queue} AND key NOT LIKE '%#%' AND key NOT IN (SELECT server FROM "Backoff")
    ON CONFLICT DO NOTHING`;

  // A machine that lost power closed no connection, and the sweeper would come up to two seconds after its leases end.
  // They are read before this process takes any, or each of its first turns would be repeated a lease later.
  const held = await db.$queryRaw<{ name: string; leftMs: number }[]>`
    SELECT "groupName" AS name, (extract(epoch FROM "expiresAt" - now()) * 1000)::float8 AS "leftMs"
    FROM "Lease" WHERE queue = ${queue} AND ${IS_HELD} LIMIT ${SWEEP_LIMIT}`;
  for (const { name, leftMs } of held) queues.wake(queue, name, "its lease ends", leftMs + 1);

  await queues.consume(queue, { concurrency: groups.concurrency, due, look });
  for (const group of await due()) queues.wake(queue, group, "found at start");
}
