// What the executor does with the gateway's count of a run.
import { agentKind } from "@forgehand/agents";
import { reportSpend, type RunSpend } from "@forgehand/db";
import type { RunSnapshot } from "@forgehand/runtimes";
import type { Usage } from "@forgehand/shared/domain";
import type { Job } from "./job/job.ts";
import { type Progress, saveProgress } from "./job/progress.ts";

const MIN_REPORT_GAP_MS = 3_000;
const MAX_REPORT_GAP_MS = 30_000;
/** How long a run's end waits for the answers that it left unread. After that their estimates count. */
const MAX_COUNTING_MS = 5_000;

/** Each report is a stored event, so they grow rarer as the run goes on. */
export function isSpendDue({ startedAt, toldAt }: { startedAt: number; toldAt: number }): boolean {
  const gapMs = Math.min(Math.max((Date.now() - startedAt) / 20, MIN_REPORT_GAP_MS), MAX_REPORT_GAP_MS);
  return Date.now() - toldAt >= gapMs;
}

/** Tells the item of a new total. */
export async function reportLiveSpend(job: Job, before: Progress, usage: Usage | null): Promise<Progress> {
  const { run } = job;
  const { tokens, at } = before.spendTold ?? { tokens: 0, at: 0 };
  const startedAt = run.startedAt?.getTime() ?? 0;
  if (!usage || usage.tokens === tokens || !isSpendDue({ startedAt, toldAt: at })) return before;

  const progress = { ...before, spendTold: { tokens: usage.tokens, at: Date.now() } };
  await job.lease.commit(async (tx) => {
    await reportSpend(tx, run, usage);
    await saveProgress(tx, run, progress);
  });
  job.queues.wake("gate", run.itemId, "run spent");
  return progress;
}

/** The VM's clock may be ahead, and that must not lengthen the wait. */
export const isBeingCounted = ({ isOpen }: RunSpend, { exit }: RunSnapshot) =>
  isOpen && exit !== null && Math.abs(Date.now() - exit.at.getTime()) < MAX_COUNTING_MS;

/** A provider's CLI that gives tokens and no cost has not worked for free. */
export const reportedUsage = (usage: Usage, kind: string): Usage =>
  agentKind(kind).cli && usage.tokens > 0 && usage.usd === 0 ? { ...usage, unpriced: true } : usage;
