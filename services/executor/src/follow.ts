import { readRunSpend } from "@forgehand/db";
import { writes } from "@forgehand/shared/domain";
import { Fault, isFault } from "@forgehand/shared/fault";
import type { NextTurn } from "@forgehand/queue";
import { cacheName } from "@forgehand/git";
import { agentKind } from "@forgehand/agents";
import { noteSeenAgain } from "./away.ts";
import { finish } from "./finish/index.ts";
import { type Job, linkFolderOf } from "./job/job.ts";
import { advanceLog, bytesWanted } from "./log/capped.ts";
import { READ_BYTES } from "./log/transcript.ts";
import { type HaltReason, isContactLost, type RunSnapshot } from "@forgehand/runtimes";
import { fetchOrigin } from "./job/commits.ts";
import { type Progress, saveProgress } from "./job/progress.ts";
import { sendToRun } from "./messages.ts";
import { isBeingCounted, reportLiveSpend } from "./spend.ts";
import { reportStep, stepDueAt, stepsReached } from "./steps.ts";

/** A run that writes more than this is ended before it fills the disk. */
const MAX_OUTPUT_BYTES = 1024 ** 3;
const TRIES_TO_END = 3;
/** Longer than the limits of collecting and teardown together. */
const MAX_ENDING_MS = 15 * 60_000;
const MIN_PAUSE_MS = 100;
const MAX_PAUSE_MS = 500;

/** Looks at a running run once: stores its new log text, sends it new messages, halts it if it must end, and finishes it if it has. */
export async function follow(job: Job, stored: Progress): Promise<NextTurn> {
  const { run, handle } = job;
  const seen = await handle.follow(stored.log.offset, bytesWanted(stored.log));
  const before = await noteSeenAgain(job, stored);
  const isOver = seen.state !== "alive" && seen.state !== "orphaned";
  const adapter = before.agent && (await agentKind(before.agent.kind).loadAdapter());
  const reader = { clean: job.clean, readable: adapter?.readable };
  const logged = await storeLog(job, before, seen, advanceLog(before.log, seen, isOver, reader));
  // Also once it is done, to learn what a try that was cut short had sent.
  const told = seen.state === "alive" || seen.state === "done" ? await sendToRun(job, logged, seen.state) : logged;
  const spend = await readRunSpend(job.db, run.id, "known");
  const stepped = isOver || seen.exit ? told : await reportStep(job, told);
  const progress = isOver ? told : await reportLiveSpend(job, stepped, spend.usage);

  const hasMoved = progress.log.offset > before.log.offset || progress.log.cut !== before.log.cut;
  if (isOver) {
    if (hasMoved && progress.log.offset < seen.logSize) return { againInMs: 0 };
    if (isBeingCounted(spend, seen)) return { againInMs: MIN_PAUSE_MS };
    return finish(job, progress, seen, reader, spend.refusal);
  }

  if (seen.lacksRoom) {
    throw new Fault(
      "vm_full",
      `The run's end cannot be recorded on the VM ${run.vm}, whose disk is full or read-only.`,
      {
        remedy: "Once there is room, it goes on by itself.",
      },
    );
  }
  const startedAt = run.startedAt?.getTime() ?? 0;
  const mustStop = run.stopRequestedAt !== null || spend.refusal !== null;
  const reason = !seen.exit && !progress.killedFor && reasonToHalt(mustStop, startedAt, progress);
  if (seen.state === "orphaned") await salvage(job, progress);
  else if (reason) await halt(job, progress, reason);
  else if (seen.exit && Date.now() > endingDeadline(progress, seen.exit.at)) {
    throw new Fault("machine_failed", "The run is over, but the VM does not finish with it. Can its disk be written?", {
      transient: true,
    });
  }
  if (progress.isBridged) await keepLink(job, Boolean(reason || seen.exit));
  if (hasMoved && seen.log.length === READ_BYTES) return { againInMs: 0 };
  const lastChange = Math.max(startedAt, run.stopRequestedAt?.getTime() ?? 0, seen.exit?.at.getTime() ?? 0);
  const pauseMs = Math.min(MIN_PAUSE_MS + Math.max(Date.now() - lastChange, 0) / 4, MAX_PAUSE_MS);
  if (seen.state === "orphaned") return { againInMs: pauseMs };
  const watched = { logSize: seen.logSize, waits: seen.waits, hasExit: seen.exit !== null, pauseMs };
  job.watches.watch(job.machine, run.id, watched, () => job.queues.wake("executor", run.id, "news from its VM"));
  // An order to halt is repeated, since the supervisor can miss its signal.
  return { againInMs: reason ? pauseMs : Math.max(nextDeadline(progress, startedAt, seen) - Date.now(), MIN_PAUSE_MS) };
}

/** When a run in which nothing happens needs its next turn. */
function nextDeadline(progress: Progress, startedAt: number, { exit }: RunSnapshot): number {
  if (exit) return endingDeadline(progress, exit.at);
  if (progress.killedFor) return Date.now() + MAX_ENDING_MS;
  const { time, idle } = limitsOf(progress, startedAt);
  return Math.min(time, idle, stepDueAt(progress, startedAt));
}

const endingDeadline = ({ activity }: Progress, exitAt: Date) =>
  Math.max(exitAt.getTime(), activity.at) + MAX_ENDING_MS;

/** When each of the run's limits is reached, in epoch milliseconds. */
const limitsOf = ({ runMs, idleMs, activity, unseenMs = 0 }: Progress, startedAt: number) => ({
  time: startedAt + unseenMs + runMs,
  idle: Math.max(activity.at, startedAt) + idleMs,
});

/** A run that is ending is seen to its end even if its teardown cannot reach the gateway. */
async function keepLink(job: Job, isEnding: boolean): Promise<void> {
  const kept = job.links.keep(job.machine, linkFolderOf(job)).catch((err: unknown) => {
    if (!isEnding && !isFault(err, "cancelled")) throw err;
    job.log.debug({ err }, "The VM's link could not be made");
  });
  if (!isEnding) await kept;
}

/** Collecting reads the repository's cache on the VM, which whatever ended the supervisor may have damaged. */
async function salvage(job: Job, { base }: Progress): Promise<void> {
  const { machine, handle, repository } = job;
  try {
    if (writes(job.spec.role)) {
      const cache = (await machine.survey()).absolute(`${machine.cachesFolder}/${cacheName(repository)}`);
      await handle.repairCache({ gitDir: (await fetchOrigin(job, base)).cache, base, cache });
    }
  } catch (err) {
    if (isContactLost(err)) throw err;
    job.log.debug({ err }, "The VM's cache was not checked before a salvage");
  }
  await handle.salvage();
}

/** A full disk cannot take the order to halt. The run is then killed, and salvaged once there is room. */
async function halt({ run, handle, lease }: Job, progress: Progress, reason: HaltReason): Promise<void> {
  try {
    await handle.stop(reason);
  } catch (error) {
    if (!isFault(error, "machine_failed") || lease.failures < TRIES_TO_END) throw error;
    await handle.kill();
    await lease.commit((tx) => saveProgress(tx, run, { ...progress, killedFor: reason }));
  }
}

async function storeLog(job: Job, before: Progress, seen: RunSnapshot, piece: ReturnType<typeof advanceLog>) {
  const hasGrown = seen.logSize > before.activity.size || seen.waits !== (before.activity.waits ?? 0);
  if (!hasGrown && piece.next.offset === before.log.offset && piece.next.cut === before.log.cut) return before;

  const activity = hasGrown ? { size: seen.logSize, waits: seen.waits, at: Date.now() } : before.activity;
  const progress: Progress = { ...before, log: piece.next, activity, stepsReached: stepsReached(before, piece.text) };
  const runId = job.run.id;
  await job.lease.commit(async (tx) => {
    if (piece.text) await tx.runLog.createMany({ data: { runId, position: before.log.pieces, text: piece.text } });
    await saveProgress(tx, job.run, progress);
  });
  return progress;
}

// The supervisor keeps the run's time too, so that limit holds while Forgehand is down.
function reasonToHalt(mustStop: boolean, startedAt: number, progress: Progress): HaltReason | null {
  const { time, idle } = limitsOf(progress, startedAt);
  if (mustStop) return "stop";
  if (Date.now() > time) return "time";
  if (Date.now() > idle) return "idle";
  return progress.activity.size > MAX_OUTPUT_BYTES ? "output" : null;
}
