import { setTimeout as sleep } from "node:timers/promises";
import { type Db, REPLICA_BEAT_MS, reportReplica, withdrawReplica } from "@forgehand/db";
import type { Logger } from "@forgehand/observability/log";
import type { Reloader } from "./reloader.ts";

const LOOK_MS = 500;

type Needs = {
  db: Db;
  log: Logger;
  /** What problems call this process. */
  name: string;
  /** Whether a SIGHUP has come since the last call. */
  wasHungUp: () => boolean;
};

/** Follows the configuration's files, and tells the other replicas of the result, until `signal` aborts. */
export async function watchConfig(reloader: Reloader, needs: Needs, signal: AbortSignal): Promise<void> {
  const { db, log, name, wasHungUp } = needs;
  let told = { state: "", at: -Infinity };
  while (!signal.aborted) {
    await reloader.look(wasHungUp());
    const state = reloader.state();
    const isNews = JSON.stringify(state) !== told.state;
    if (isNews || performance.now() - told.at >= REPLICA_BEAT_MS) {
      told = { state: JSON.stringify(state), at: performance.now() };
      // The next beat repeats a report that the database did not take.
      await reportReplica(db, log, { name, ...state }).catch(() => {
        if (isNews) for (const trouble of state.troubles) log.error(trouble);
      });
    }
    await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
  }
  // A row that stays behind expires.
  await withdrawReplica(db, log, name).catch(() => {});
}
