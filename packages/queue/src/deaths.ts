import { setTimeout as sleep } from "node:timers/promises";
import { QUEUE_NAMES } from "@forgehand/db";
import { endPauses } from "./lease.ts";
import type { Context } from "./service.ts";

const LOOK_EVERY_MS = 500;
/** The second sweep finds what a transaction of the dead process still had locked at the first. */
const SWEEPS_PER_DEATH = 2;

/**
 * Sweeps every queue as soon as a process is gone, since its leases are free and the jobs in its hands are lost. A look
 * is one statement that reads no table. Returns what stops it.
 */
export function sweepAfterDeaths({ db, queues }: Pick<Context, "db" | "queues">): () => void {
  const stopping = new AbortController();
  const pause = () => sleep(LOOK_EVERY_MS, true, { signal: stopping.signal }).catch(() => false);

  async function watch(): Promise<void> {
    let known: number[] = [];
    // Whatever died before the first look was never seen.
    let sweepsOwed = SWEEPS_PER_DEATH;
    do {
      // The queues report a database that is away.
      const present = await db.presence.list().catch(() => null);
      if (!present || stopping.signal.aborted) continue;
      if (known.some((id) => !present.includes(id))) {
        sweepsOwed = SWEEPS_PER_DEATH;
        // The sweeper skips a group that rests, and a lost job may have been meant to end that rest early.
        await endPauses(
          db,
          QUEUE_NAMES.map((queue) => ({ queue })),
        ).catch(() => {});
      }
      known = present;
      if (sweepsOwed === 0) continue;
      sweepsOwed--;
      queues.sweepNow();
    } while (await pause());
  }

  void watch();
  return () => stopping.abort();
}
