import { type LeftOut, type RunOutcome, type Usage, writes } from "@forgehand/shared/domain";
import type { NextTurn } from "@forgehand/queue";
import { endRunStalls, readRefusedHosts, readRunSpend } from "@forgehand/db";
import type { Job } from "../job/job.ts";
import { isAway } from "../job/locate.ts";
import { addToProgress, type Progress } from "../job/progress.ts";
import { reportOnRun } from "../reports.ts";
import { deleteOutlivedStates, type LeftState, storeState } from "../state/store.ts";
import { diffToShow } from "./diff.ts";
import { holdsUncollectedWork, isWorkAwaited, sayWhereKept } from "./kept-folder.ts";
import type { NewWork } from "./work.ts";

export type Ending = {
  outcome: RunOutcome;
  added?: NewWork | null;
  leftOut?: LeftOut[];
  state?: LeftState | null;
  /** The ids of the messages that the agent took. */
  read?: string[];
  /** The agent's own word, which counts only if the gateway has had no request from it. */
  usage?: Usage | null;
  hasWorked?: boolean;
  oversized?: Progress["oversized"];
  /** The VM cannot be asked what the run left. */
  isGivenUp?: boolean;
};

export async function recordEnd(job: Job, ending: Ending): Promise<NextTurn> {
  const { run, spec } = job;
  const { added = null, isGivenUp = false } = ending;
  const [spend, hosts, diff] = await Promise.all([
    readRunSpend(job.db, run.id, "all"),
    readRefusedHosts(job.db, run.id),
    added && diffToShow(job, added.work),
  ]);
  const usage = spend.usage ?? ending.usage ?? null;
  const isFolderKept = !added && (await (isGivenUp ? isWorkAwaited(job) : holdsUncollectedWork(job)));
  const outcome = isFolderKept ? sayWhereKept(job, ending.outcome) : ending.outcome;
  const work = writes(spec.role) ? (added?.work ?? spec.from) : null;
  const hasWorked = ending.hasWorked || added !== null;
  const bundle = added && { itemId: run.itemId, head: added.work.head, content: new Uint8Array(added.bundle) };
  const leftOut = ending.leftOut?.length ? ending.leftOut : undefined;
  const refused = hosts.filter((host) => job.clean(host) === host);
  const refusedHosts = refused.length > 0 ? refused : undefined;
  const read = ending.read?.length ? ending.read : undefined;
  const end = { run: run.number, role: spec.role, outcome, work, leftOut, refusedHosts, read, usage, hasWorked };
  const next = await reportOnRun(
    job,
    { type: "ended", end: { ...end, lacking: job.progress?.lacking } },
    async (tx) => {
      if (bundle) await tx.bundle.createMany({ data: bundle, skipDuplicates: true });
      if (diff) await tx.runDiff.createMany({ data: { runId: run.id, diff }, skipDuplicates: true });
      if (ending.state) await storeState(tx, run, ending.state);
      await deleteOutlivedStates(tx, run.itemId);
      if (isFolderKept) await addToProgress(tx, run, { isFolderKept });
      if (ending.oversized) await addToProgress(tx, run, { oversized: ending.oversized });
      await endRunStalls(tx, run);
    },
  );

  const headline = outcome.kind === "failed" ? outcome.failure.headline : undefined;
  job.log.info({ run: run.number, role: run.role, outcome: outcome.kind, headline }, "Run ended");
  if (!isFolderKept && !isAway(job.config, job.vm)) await removeFolder(job);
  return next;
}

/** What cannot be removed now, such as a container's files that belong to root, is left to the sweep. */
export async function removeFolder({ handle, log }: Job): Promise<void> {
  await handle.discard().catch((err: unknown) => log.warn({ err }, "An ended run's folder was left"));
}
