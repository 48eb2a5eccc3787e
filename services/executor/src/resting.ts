// A run that is under way rests between its turns, and takes none while nothing happens. Every executor goes over all
// resting runs, so no run depends on a wake-up that is lost, or on the executor that took its last turn.
import { knownTokensOf, Prisma } from "@forgehand/db";
import type { Context } from "@forgehand/queue";
import type { Links, Machine, Runtimes, Watches } from "@forgehand/runtimes";
import { linkFolderOf } from "./job/job.ts";
import { isAway, locateRun } from "./job/locate.ts";
import { Progress } from "./job/progress.ts";
import { isSpendDue } from "./spend.ts";

const ROUND_MS = 1_000;

type Needs = Context & { runtimes: Runtimes; links: Links; watches: Watches };

type Running = {
  id: string;
  /** Not while it has a turn, waits to try one again, or waits for its VM. */
  isResting: boolean;
  /** It is to be stopped, or sent a message. */
  isWanted: boolean;
  /** Null unless its item has been told another total. */
  spend: { startedAt: number; toldAt: number } | null;
};

/** It is asked every second, so it gives as little as it can. */
const runningAt = (now: number) => Prisma.sql`
  SELECT run.id,
    (l."groupName" IS NOT NULL AND l."expiresAt" IS NULL AND l.failures = 0 AND p.progress->'unseenSince' IS NULL) AS "isResting",
    (run."stopRequestedAt" IS NOT NULL OR EXISTS (SELECT FROM "SpendRefusal" WHERE "runId" = run.id)
      OR (jsonb_array_length(run.messages) > coalesce((p.progress->>'messagesSent')::int, 0)
        AND coalesce((p.progress#>>'{sendPause,until}')::float8, 0) <= ${now}::float8)) AS "isWanted",
    CASE WHEN ${knownTokensOf(Prisma.sql`run.id`)} <> coalesce((p.progress#>>'{spendTold,tokens}')::float8, 0)
      THEN json_build_object('startedAt', extract(epoch FROM run."startedAt") * 1000,
        'toldAt', coalesce(p.progress#>'{spendTold,at}', '0')) END AS spend
  FROM "Run" run JOIN "RunProgress" p ON p."runId" = run.id AND p.vm = run.vm
    LEFT JOIN "Lease" l ON l.queue = 'executor' AND l."groupName" = run.id
  WHERE run.state = 'running'`;

export function watchRestingRuns(needs: Needs): { stop(): void } {
  const { config, db, queues, log, runtimes, links, watches } = needs;
  /** The link folder of each run that has been read, or null if it has none. */
  const linkFolders = new Map<string, string | null>();
  let isStopped = false;

  /** Reads the run, and watches it if nothing here does. */
  async function adopt(id: string): Promise<void> {
    const select = { vm: true, progress: true, item: { select: { repository: true } } } as const;
    const run = await db.run.findUnique({ where: { id }, select });
    if (!run?.progress) return;
    const { place, activity, isBridged } = Progress.parse(run.progress.progress);
    const { machine, vm } = await locateRun(needs, runtimes, run.vm, place);
    if (isStopped || isAway(config, vm)) return;
    linkFolders.set(id, isBridged ? linkFolderOf({ machine, repository: run.item.repository }) : null);
    // While a run writes, its last turn's watch is enough, and each further one would bring about a turn.
    if (watches.list().has(id) || Math.abs(Date.now() - activity.at) < ROUND_MS) return;
    const seen = { logSize: activity.size, waits: activity.waits ?? 0, hasExit: true, pauseMs: 0 };
    watches.watch(machine, id, seen, () => queues.wake("executor", id, "news from its VM"));
  }

  /** A link that cannot be made is left to a run's turn, which reports that and backs off. */
  function keepLinks(runs: Running[]): void {
    const watched = watches.list();
    const needed = new Map<string, { id: string; machine: Machine; folder: string }>();
    for (const { id } of runs) {
      const [machine, folder] = [watched.get(id), linkFolders.get(id)];
      if (machine && folder) needed.set(`${machine.id} ${folder}`, { id, machine, folder });
    }
    for (const { id, machine, folder } of needed.values()) {
      links.keep(machine, folder).catch(() => {
        if (isStopped) return;
        // The VM may have another address or key by now, so the run is read again.
        watches.forget(id);
        queues.wake("executor", id, "its link is lost");
      });
    }
  }

  async function goRound(): Promise<void> {
    const watched = watches.list();
    const running = await db.$queryRaw<Running[]>(runningAt(Date.now()));
    if (isStopped) return;
    const ids = new Set(running.map(({ id }) => id));
    for (const id of watched.keys()) if (!ids.has(id)) watches.forget(id);
    for (const id of linkFolders.keys()) if (!ids.has(id)) linkFolders.delete(id);

    const resting = running.filter(({ isResting }) => isResting);
    for (const { id, isWanted, spend } of resting) {
      if (isWanted || (spend && isSpendDue(spend))) queues.wake("executor", id, "found to have work");
      else if (!watched.has(id) || !linkFolders.has(id)) {
        await adopt(id).catch((err: unknown) => log.debug({ err, run: id }, "A resting run could not be watched"));
      }
    }
    if (!isStopped) keepLinks(resting);
  }

  const timer = setTimeout(() => {
    void goRound()
      .catch((err: unknown) => log.debug({ err }, "The resting runs could not be read"))
      .finally(() => isStopped || timer.refresh());
  }, ROUND_MS).unref();

  return {
    stop() {
      isStopped = true;
      clearTimeout(timer);
    },
  };
}
