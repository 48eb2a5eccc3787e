// An item's effect that keeps failing is deferred and reported, while the rest of its group goes on.
import { isFinished } from "@forgehand/shared/domain";
import { explain, isFault } from "@forgehand/shared/fault";
import { isLasting, type WakeUp } from "@forgehand/queue";
import {
  clearProblem,
  databaseTime,
  type EffectRow,
  labelOfItem,
  raiseProblem,
  stepFails,
  stepWorks,
  type Tx,
} from "@forgehand/db";
import { createRedactor } from "@forgehand/shared/text";
import type { Sending } from "./job.ts";
import { nameOfStep, stepOf } from "./steps.ts";

const FIRST_PAUSE_MS = 1_000;
const MAX_PAUSE_MS = 300_000;
/** The shared back-off grows past this only when the server answers nothing else either. */
const OUTAGE_PAUSE_MS = 1_000;
const GIVE_UP_AFTER_MS = 86_400_000;

/** For an effect that is done, what fails is its check for duplicates. */
function problemOf(row: EffectRow) {
  const [step, name] = row.doneAt ? ["duplicates", "removing a duplicate"] : [stepOf(row), nameOfStep(row)];
  return { problem: `${row.queue}/${row.groupName}#${step}`, name };
}

/** The group's other effects of the same step that are deferred, oldest first. */
async function othersDeferred(tx: Tx, row: EffectRow) {
  if (row.doneAt) return [];
  const rows = await tx.effect.findMany({
    where: { queue: row.queue, groupName: row.groupName, doneAt: null, failures: { gt: 0 }, id: { not: row.id } },
    select: { id: true, queue: true, type: true, retryAt: true },
    orderBy: { id: "asc" },
  });
  return rows.filter((other) => stepOf(other) === stepOf(row));
}

/** False in an outage and for a short failure, when the effects behind it lose little by waiting. */
export function shouldDefer({ row, lease }: Sending, error: unknown): boolean {
  if (!row.itemId || isFault(error, "not_yet", "lease_lost")) return false;
  if (isFault(error) && (error.retryAfterMs ?? 0) > OUTAGE_PAUSE_MS) return false;
  return row.failures > 0 || isLasting(error, lease.failures + 1);
}

/** A comment or a search that is still refused a day after its item ended, as on a locked issue, is dropped. */
export async function shouldGiveUp({ context: { db }, row }: Sending, error: unknown): Promise<boolean> {
  const isDispensable = ["comment.post", "status.show", "evidence.show", "pull.seek"].includes(stepOf(row));
  if (!row.itemId || !isDispensable || !isFault(error) || error.transient) return false;
  const select = { stage: true, stageSince: true };
  const { stage, stageSince } = await db.item.findUniqueOrThrow({ where: { id: row.itemId }, select });
  return isFinished(stage) && stageSince !== null && Date.now() - stageSince.getTime() > GIVE_UP_AFTER_MS;
}

export async function deferEffect({ context, log, lease, row }: Sending, error: unknown): Promise<void> {
  const { id, itemId, failures } = row;
  const wakeUps = await lease.commit(async (tx) => {
    const now = (await databaseTime(tx)).getTime();
    // New effects earn it extra tries, so its age limits the pause as well.
    const ageMs = Math.max(now - row.createdAt.getTime(), FIRST_PAUSE_MS);
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** failures, ageMs, MAX_PAUSE_MS);
    const leader = (await othersDeferred(tx, row)).find((other) => other.id < id);
    const at = leader?.retryAt && leader.retryAt.getTime() > now ? leader.retryAt : new Date(now + pauseMs);
    const next = row.doneAt ? { recheckAt: at } : { retryAt: at };
    await tx.effect.updateMany({ where: { id }, data: { failures: failures + 1, ...next } });
    // Only the oldest effect of a step is reported, or each refused comment about a failure would cause another.
    if (leader || !itemId) return [];

    const { problem, name } = problemOf(row);
    const reason = createRedactor(context.config.secrets)(explain(error));
    await raiseProblem(tx, log, problem, `${await labelOfItem(tx, itemId)} is held up in ${name}. ${reason}`);
    return stepFails(tx, { itemId, name }, reason);
  });
  context.queues.wakeAll(wakeUps);
}

/** Call it in the transaction that records the effect, or its check for duplicates, as done. */
export async function endDeferral(tx: Tx, { row, log }: Sending): Promise<WakeUp[]> {
  if (row.failures === 0 || !row.itemId) return [];
  await tx.effect.updateMany({ where: { id: row.id }, data: { failures: 0, retryAt: null } });
  const others = await othersDeferred(tx, row);
  if (others.some(({ id }) => id < row.id)) return [];
  // If the next of them still fails, it says so at once, with its own reason.
  await tx.effect.updateMany({ where: { id: { in: others.map(({ id }) => id) } }, data: { retryAt: new Date(0) } });
  const { problem, name } = problemOf(row);
  if (await clearProblem(tx, problem)) log.info(`No longer held up in ${name}`);
  return stepWorks(tx, { itemId: row.itemId, name });
}
