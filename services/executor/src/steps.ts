// Tells an item which step of its run is under way. Each report edits the status comment, so a short run makes none.
import { addEvents, happened, type Tx } from "@forgehand/db";
import type { RunStep } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { Job } from "./job/job.ts";
import { type Progress, saveProgress } from "./job/progress.ts";
import { isLogFull } from "./log/capped.ts";

const FIRST_REPORT_MS = 5_000;
const REPORT_GAP_MS = 10_000;
const MAX_COMMAND = 100;
const MARK = "[forgehand] ";
const WAITING = {
  line: "install: waiting for another run, which is building the same",
  step: { kind: "shared_install" },
} as const;

type Commands = Pick<Progress, "install" | "setup" | "checks">;

/** The steps that a run can take, in order, each with what its stage writes to the log as it begins. */
function stepsOf({ install, setup, checks }: Commands): { line: string; step: RunStep | null }[] {
  const each = (kind: "install" | "setup" | "check", commands: string[]) =>
    commands.map((command, index) => ({
      line: `${kind}: ${command.split("\n")[0]}`,
      step: { kind, command: cut(command.trim(), MAX_COMMAND), number: index + 1, of: commands.length },
    }));
  return [
    ...(install ? [WAITING] : []),
    ...each("install", install?.commands ?? []),
    ...each("setup", setup),
    { line: "setup is done", step: null },
    ...each("check", checks),
  ];
}

/**
 * How many steps the run has begun or skipped, once `text` is added to its log. A run can write such lines itself, so
 * they only choose among its configured commands, and only forwards.
 */
export function stepsReached(progress: Commands & Pick<Progress, "stepsReached">, text: string): number {
  let reached = progress.stepsReached ?? 0;
  if (!text.includes(MARK)) return reached;
  const steps = stepsOf(progress);
  for (const written of text.split("\n").filter((line) => line.includes(MARK))) {
    const index = steps.findIndex(({ line }, at) => at >= reached && written.endsWith(MARK + line));
    if (index >= 0) reached = index + 1;
  }
  return reached;
}

const earliestReport = ({ stepTold }: Progress, startedAt: number) =>
  stepTold ? stepTold.at + REPORT_GAP_MS : startedAt + FIRST_REPORT_MS;

/** When the item is to be told of the step that the run has reached. Never, if it knows. */
export const stepDueAt = (progress: Progress, startedAt: number) =>
  stepToTell(progress, startedAt, Infinity) ? earliestReport(progress, startedAt) : Infinity;

/** What to tell the item now, if anything. A null step says that the one last told is over. */
export function stepToTell(progress: Progress, startedAt: number, now: number): { step: RunStep | null } | null {
  const { stepTold, stepsReached: reached = 0 } = progress;
  if (now < earliestReport(progress, startedAt)) return null;
  // A log that is full is not read until the run ends, so nothing more is known.
  const step = isLogFull(progress.log) ? null : (stepsOf(progress)[reached - 1]?.step ?? null);
  return (step ? reached : 0) === (stepTold?.reached ?? 0) ? null : { step };
}

export async function reportStep(job: Job, before: Progress): Promise<Progress> {
  const at = Date.now();
  const news = stepToTell(before, job.run.startedAt?.getTime() ?? at, at);
  if (!news) return before;
  const progress = { ...before, stepTold: { reached: news.step ? (before.stepsReached ?? 0) : 0, at } };
  await tell(job, String(at), news.step, (tx) => saveProgress(tx, job.run, progress));
  return progress;
}

/** Names the checkout as the step if `work` takes long, as a large repository's first fetch does. */
export async function whileCheckingOut<T>(job: Job, work: Promise<T>): Promise<T> {
  let told: Promise<void> | undefined;
  const timer = setTimeout(() => {
    told = tell(job, "checkout", { kind: "checkout" }).catch((err: unknown) =>
      job.log.debug({ err }, "The item was not told of a slow checkout"),
    );
  }, FIRST_REPORT_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    // The run's start ends this step, so it must be stored first.
    await told;
  }
}

async function tell(job: Job, key: string, step: RunStep | null, write?: (tx: Tx) => Promise<unknown>): Promise<void> {
  const { number: run, itemId } = job.run;
  await job.lease.commit(async (tx) => {
    await addEvents(tx, itemId, [happened(`run/${run}/step/${key}`, { type: "run.step", run, step })]);
    await write?.(tx);
  });
  job.queues.wake("gate", itemId, "a run's step");
}
