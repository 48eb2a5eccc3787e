import { count } from "@forgehand/observability/metrics";
import type { Context, Lease, NextTurn } from "@forgehand/queue";
import { databaseTime, type EffectRow, type Tx, toJson } from "@forgehand/db";
import { isCancelled } from "./choose.ts";
import type { Delivery, Done, Sending } from "./job.ts";
import { type Group, nextEffect } from "./outbox.ts";
import { endDeferral, shouldGiveUp, shouldDefer, deferEffect } from "./defer.ts";

/** After a send whose fate was unknown, a duplicate may yet appear, so the effect is checked again later. */
async function markDone(tx: Tx, { row, settleMs }: Sending, done: Done): Promise<void> {
  const recheckAt = row.sentAt ? new Date((await databaseTime(tx)).getTime() + settleMs) : undefined;
  const result = done.result && toJson(done.result);
  await tx.effect.updateMany({ where: { id: row.id }, data: { doneAt: new Date(), result, recheckAt } });
}

async function markRechecked(tx: Tx, { id, recheckAt }: EffectRow, healed: number): Promise<void> {
  await tx.effect.updateMany({ where: { id }, data: { healed: { increment: healed } } });
  // Yet another look may have been asked for meanwhile.
  await tx.effect.updateMany({ where: { id, recheckAt }, data: { recheckAt: null } });
}

async function record(sending: Sending, done: Done = {}): Promise<void> {
  const { context, log, lease, row } = sending;
  const { healed = 0 } = done;
  const wakeUps = await lease.commit(async (tx) => {
    await (row.doneAt ? markRechecked(tx, row, healed) : markDone(tx, sending, done));
    return [...(await endDeferral(tx, sending)), ...((await done.record?.(tx)) ?? [])];
  });
  context.queues.wakeAll(wakeUps);
  if (row.doneAt) count("healed_duplicates", { effect: row.type }, healed);
  if (healed > 0) log.warn({ effect: row.type, healed }, "Removed a duplicate left by a very late request");
}

/** Carries out an effect, or rechecks one that is done. If it fails, either it is deferred or the whole turn fails. */
async function attempt(delivery: Delivery): Promise<NextTurn> {
  const { sending } = delivery;
  try {
    if (sending.row.doneAt) await record(sending, await delivery.recheck?.());
    else await record(sending, isCancelled(sending.row) ? {} : await delivery.carryOut());
  } catch (error) {
    if (await shouldGiveUp(sending, error)) {
      sending.log.warn({ effect: sending.row.type, err: error }, "Gave up on a refused request for a finished item");
      await record(sending);
    } else if (shouldDefer(sending, error)) await deferEffect(sending, error);
    else throw error;
  }
  return { againInMs: 0 };
}

/** Carries out the group's next effect. With none that can go, runs a check for duplicates that is due. */
export async function takeTurn(
  context: Context,
  group: Group,
  lease: Lease,
  deliveryOf: (sending: Sending) => Promise<Delivery>,
): Promise<NextTurn> {
  const { db, config, log } = context;
  // An effect that is deferred has failed before, although its group's turns have not.
  const deliver = (row: EffectRow) =>
    deliveryOf({ context, log, lease: { ...lease, failures: lease.failures + row.failures }, row, settleMs: 0 });

  const next = await nextEffect(db, lease, group);
  if (next && !(next instanceof Date)) return attempt(await deliver(next));

  const toRecheck = await db.effect.findFirst({
    where: { ...group, doneAt: { not: null }, recheckAt: { not: null } },
    orderBy: { recheckAt: "asc" },
  });
  const times = [next, toRecheck?.recheckAt].flatMap((time) => (time ? time.getTime() : []));
  if (times.length === 0) return { againInMs: null };
  const now = await databaseTime(db);
  if (toRecheck?.recheckAt && toRecheck.recheckAt <= now) return attempt(await deliver(toRecheck));
  // The sweeper skips a group that is waiting, so the wait also bounds how late a lost wake-up is noticed.
  return { againInMs: Math.min(Math.max(Math.min(...times) - now.getTime(), 0), config.leaseMs) };
}
