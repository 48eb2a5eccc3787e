import { Fault } from "@forgehand/shared/fault";
import { type Db, isPresent, Prisma, type Tx } from "@forgehand/db";

/** The right to work on one group, for as long as it is renewed and its process stays connected to Postgres. */
export type Lease = {
  /** Aborts when the lease is found to be lost. */
  signal: AbortSignal;
  /** Runs `write` in a transaction that commits only if the lease is still held. Otherwise throws `lease_lost`. */
  commit<T>(write: (tx: Tx) => Promise<T>): Promise<T>;
  /** How many turns in a row have failed before this one. */
  failures: number;
};

export type HeldLease = Lease & {
  release(next: { againInMs: number | null; failures: number }): Promise<Release>;
};

type Release = {
  /** Somebody wanted the group meanwhile, and may have brought work that the holder did not see. */
  poked: boolean;
  /** False when an earlier wake-up is already on its way. */
  needsWakeUp: boolean;
};

const after = (ms: number) => Prisma.sql`date_trunc('milliseconds', now() + ${ms}::float8 * interval '1 millisecond')`;

/** SQL for whether a row of `Lease` is held: it has not run out, and its holder is not known to be gone. */
export const IS_HELD = Prisma.sql`
  CASE WHEN "Lease"."expiresAt" > clock_timestamp() THEN ${isPresent(Prisma.sql`"Lease".holder`)} ELSE false END`;

const leaseLost = (why: string) =>
  new Fault("lease_lost", `${why}, so another worker may have taken over.`, { transient: true });
const cutOff = () => leaseLost("The connection to Postgres was lost");

/** Takes the group's lease. If somebody holds it, pokes them and returns null. */
export async function acquireLease(db: Db, queue: string, group: string, ttlMs: number): Promise<HeldLease | null> {
  const holder = await db.presence.current();
  const id = Prisma.sql`${holder.id}::int`;
  // The holder may die during the statement, so the subquery asks about it once for all the columns.
  const [row] = await db.$queryRaw<{ fence: bigint; poked: boolean; failures: number }[]>`
    INSERT INTO "Lease" (queue, "groupName", "expiresAt", holder)
    SELECT ${queue}, ${group}, ${after(ttlMs)}, ${id} WHERE ${isPresent(id)}
    ON CONFLICT (queue, "groupName") DO UPDATE SET (poked, fence, "expiresAt", holder) = (
      SELECT held,
        CASE WHEN held THEN "Lease".fence ELSE EXCLUDED.fence END,
        CASE WHEN held THEN "Lease"."expiresAt" ELSE EXCLUDED."expiresAt" END,
        CASE WHEN held THEN "Lease".holder ELSE EXCLUDED.holder END
      FROM (SELECT ${IS_HELD} AS held) AS asked)
    RETURNING fence, poked, failures`;
  if (!row) await holder.end();
  if (!row || holder.lost.aborted) throw cutOff();
  if (row.poked) return null;

  const mine = Prisma.sql`queue = ${queue} AND "groupName" = ${group} AND fence = ${row.fence}`;
  const lost = new AbortController();
  const onCutOff = () => lost.abort(cutOff());
  holder.lost.addEventListener("abort", onCutOff);

  // The update also locks the row, so nobody can take the lease over before the caller's transaction ends.
  async function renew(tx: Tx): Promise<void> {
    lost.signal.throwIfAborted();
    const renewed = await tx.$executeRaw`UPDATE "Lease" SET "expiresAt" = ${after(ttlMs)} WHERE ${mine} AND ${IS_HELD}`;
    if (renewed === 1) return;
    lost.abort(leaseLost("The lease ran out"));
    throw lost.signal.reason;
  }
  // A renewal that fails for another reason is tried again at the next beat, and `commit` checks for itself.
  const heartbeat = setInterval(() => void renew(db).catch(() => {}), ttlMs / 3);

  return {
    signal: lost.signal,
    failures: row.failures,
    commit: (write) => db.$transaction((tx) => renew(tx).then(() => write(tx))),
    async release({ againInMs, failures }) {
      clearInterval(heartbeat);
      holder.lost.removeEventListener("abort", onCutOff);
      const [release] = await db.$queryRaw<Release[]>(
        againInMs === null
          ? Prisma.sql`DELETE FROM "Lease" WHERE ${mine} RETURNING poked, false AS "needsWakeUp"`
          : Prisma.sql`
            UPDATE "Lease" SET "expiresAt" = NULL, failures = ${failures},
              "wakeAt" = CASE WHEN "wakeAt" > now() THEN least("wakeAt", ${after(againInMs)}) ELSE ${after(againInMs)} END
            WHERE ${mine} RETURNING poked, "wakeAt" = ${after(againInMs)} AS "needsWakeUp"`,
      );
      return release ?? { poked: false, needsWakeUp: false };
    },
  };
}

/** A wake-up ends a group's pause by itself. This has the sweeper repeat one that is lost. */
export async function endPauses(tx: Tx, groups: { queue: string; group?: string }[]): Promise<void> {
  const resting = { OR: groups.map(({ queue, group }) => ({ queue, groupName: group })), expiresAt: null };
  await tx.lease.updateMany({ where: resting, data: { wakeAt: new Date(0) } });
}
