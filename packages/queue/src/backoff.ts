import type { Context } from "./service.ts";
import { clearProblem, raiseProblem, storable } from "@forgehand/db";
import { notYet } from "./leased-groups.ts";

const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
/** With the pauses above, an outage of about fifteen seconds. */
const FAILURES_BEFORE_REPORT = 6;

export type Backoff = {
  /** Throws while the server is being left alone. Otherwise returns what to call once it has answered properly. */
  admit(): Promise<() => Promise<void>>;
  /**
   * Starts or lengthens the pause, and returns how long it is. `urgent` trouble is reported at once, or if it `mayPass`,
   * when it is met again after the pause.
   */
  failed(
    trouble: string,
    options: { retryAfterMs?: number | null; urgent?: boolean; mayPass?: boolean },
  ): Promise<number>;
};

/** One pause for a forge or a chat, kept in Postgres so that every service and replica honours it. */
export function sharedBackoff({ db, log }: Pick<Context, "db" | "log">, kind: "forge" | "chat", name: string): Backoff {
  const server = `${kind}/${name}`;

  async function recovered(): Promise<void> {
    // Another request may have been told to wait since this one set out.
    const ended = await db.$executeRaw`DELETE FROM "Backoff" WHERE server = ${server} AND "retryAt" <= now()`;
    if (ended > 0 && (await clearProblem(db, server))) log.info({ [kind]: name }, `The ${kind} is answering again`);
  }

  return {
    async admit() {
      const [pause] = await db.$queryRaw<{ leftMs: number }[]>`
        SELECT (extract(epoch FROM "retryAt" - now()) * 1000)::float8 AS "leftMs"
        FROM "Backoff" WHERE server = ${server}`;
      if (pause && pause.leftMs > 0) throw notYet(`Waiting for the ${kind} "${name}".`, pause.leftMs);
      return pause ? recovered : async () => {};
    },

    async failed(trouble, { retryAfterMs, urgent, mayPass }) {
      const said = storable(trouble);
      const askedMs = Math.min(retryAfterMs ?? 0, MAX_RETRY_AFTER_MS);
      // Requests that were already in flight when the pause began do not lengthen it.
      const [pause] = await db.$queryRaw<[{ failures: number; leftMs: number; isRepeat: boolean }]>`
        WITH same AS (SELECT FROM "Backoff" WHERE server = ${server} AND trouble = ${said} AND "retryAt" <= now())
        INSERT INTO "Backoff" AS b (server, trouble, failures, "retryAt")
        VALUES (${server}, ${said}, 1, now() + ${Math.max(askedMs, FIRST_PAUSE_MS)}::float8 * interval '1 millisecond')
        ON CONFLICT (server) DO UPDATE SET
          trouble = EXCLUDED.trouble,
          failures = b.failures + (b."retryAt" <= now())::int,
          "retryAt" = greatest(b."retryAt", EXCLUDED."retryAt", CASE WHEN b."retryAt" <= now() THEN
            now() + least(${FIRST_PAUSE_MS}::float8 * 2 ^ least(b.failures, 20), ${MAX_PAUSE_MS}::float8)
              * interval '1 millisecond' END)
        RETURNING failures, (extract(epoch FROM "retryAt" - now()) * 1000)::float8 AS "leftMs",
          EXISTS (SELECT FROM same) AS "isRepeat"`;
      const isUrgent = urgent && (!mayPass || pause.isRepeat);
      if (isUrgent || pause.failures >= FAILURES_BEFORE_REPORT || pause.leftMs > MAX_PAUSE_MS) {
        await raiseProblem(db, log, server, trouble);
      }
      return pause.leftMs;
    },
  };
}
