import { randomUUID } from "node:crypto";
import type { RunOutcome } from "@forgehand/shared/domain";
import { explain, type FaultCode, isFault } from "@forgehand/shared/fault";
import type { NextTurn } from "@forgehand/queue";
import { endRunStalls, storeGrant } from "@forgehand/db";
import { failure } from "./finish/failure.ts";
import { recordEnd } from "./finish/record-end.ts";
import type { Job } from "./job/job.ts";
import { type Prepared, prepare } from "./prepare/index.ts";
import { saveProgress } from "./job/progress.ts";
import { isContactLost } from "@forgehand/runtimes";
import { type Delivery, sendToDraft } from "./messages.ts";
import { isHeldBack, reportOnRun } from "./reports.ts";
import { isDiskFull } from "./stall.ts";
import { whileCheckingOut } from "./steps.ts";

/** Trying again would not help with these, so they end the run. */
const LASTING_FAULTS: FaultCode[] = ["base_missing", "base_gone", "bad_bundle", "fork_unsealed"];
/** These may pass, but get only so many tries, since the run holds a slot meanwhile. */
const OWN_FAULTS: FaultCode[] = ["machine_failed", "project_gone", "git_failed", "cache_damaged"];
const TRIES = 5;
/** About a minute and a half, since git also fails in this way on a poor connection. */
const GIT_TRIES = 10;

/** Takes an admitted run to running. `earlier` is what a try that was cut short has recorded. */
export async function start(job: Job): Promise<NextTurn> {
  const { run, handle, progress: earlier } = job;
  if (earlier) {
    if (run.stopRequestedAt) await handle.stop("stop");
    const { state } = await handle.follow(0, 0);
    if (state !== "absent" && state !== "refused") return recordStart(job);
  }
  if (run.stopRequestedAt) return recordEnd(job, { outcome: { kind: "stopped" } });
  // The vm service finds another VM for a run whose own has left the configuration.
  if (job.vmStatus !== "configured") {
    return reportOnRun(job, { type: "unlaunched" }, (tx) => tx.runProgress.deleteMany({ where: { runId: run.id } }));
  }
  if (await isHeldBack(job.db, job)) return reportOnRun(job, { type: "unlaunched" });

  const draft = `draft-${randomUUID()}`;
  let prepared: Prepared;
  let delivery: Delivery | null;
  try {
    prepared = await whileCheckingOut(job, prepare(job, draft, earlier?.base ?? null));
    delivery = await sendToDraft(job, prepared.progress, draft);
  } catch (error) {
    // If this fails too, the draft goes with the run's folder.
    if (!isContactLost(error)) await handle.discardDraft(draft).catch(() => {});
    return recordEnd(job, { outcome: outcomeOrRethrow(job, error) });
  }

  // What comes after this last look finds a run that has begun: a stop halts it, and a block lets it finish.
  if (await isHeldBack(job.db, job)) {
    await handle.discardDraft(draft);
    return { againInMs: 0 };
  }
  const configDigest = job.config.digest;
  await job.lease.commit(async (tx) => {
    await delivery?.store(tx);
    await saveProgress(tx, run, { ...(delivery?.progress ?? prepared.progress), configDigest });
    for (const [token, grant] of prepared.grants) await storeGrant(tx, token, { ...grant, configDigest });
  });
  await handle.start(draft);
  return recordStart(job);
}

/** How a run ends that could not be prepared. Throws the error if it deserves another try. */
function outcomeOrRethrow({ clean, lease }: Job, error: unknown): RunOutcome {
  const tries = isFault(error, "git_failed") ? GIT_TRIES : TRIES;
  if (!isFault(error, ...LASTING_FAULTS) && (isOutage(error) || lease.failures + 1 < tries)) throw error;
  return failure({ headline: clean(isFault(error) ? error.message : explain(error)), output: clean(explain(error)) });
}

/** The forge or the VM is away, the VM needs mending, or a disk is full. That is no fault of this run's, and the item is told what it waits for. */
function isOutage(error: unknown): boolean {
  if (isDiskFull(error)) return true;
  if (!isFault(error) || OWN_FAULTS.includes(error.code)) return false;
  return error.transient || isFault(error, "vm_out_of_reach", "vm_unfit");
}

async function recordStart(job: Job): Promise<NextTurn> {
  const { run } = job;
  const next = await reportOnRun(job, { type: "started" }, (tx) => endRunStalls(tx, run));
  job.log.info({ run: run.number, role: run.role, vm: run.vm }, "Run started");
  return next;
}
