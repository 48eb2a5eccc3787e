// Operators' messages for a run under way. The vm service adds them to the run's row, and they are sent in that order.
import { RunMessage } from "@forgehand/shared/domain";
import type { Run, Tx } from "@forgehand/db";
import { isContactLost } from "@forgehand/runtimes";
import type { Job } from "./job/job.ts";
import { type Progress, saveProgress } from "./job/progress.ts";
import { withPiece } from "./log/capped.ts";

const FIRST_PAUSE_MS = 1_000;
const MAX_PAUSE_MS = 60_000;

/** `progress` counts the messages that the VM has. `store` adds the new ones to the log, and must commit with it. */
export type Delivery = { progress: Progress; store(tx: Tx): Promise<unknown> };

const messagesOf = ({ messages }: Pick<Run, "messages">) => RunMessage.array().parse(messages);

const logLine = ({ from, text }: RunMessage) =>
  `[forgehand] a message from ${from} was sent to the agent:\n${text.replace(/^/gm, "  ")}\n`;

/** Null if nothing new got there. */
async function send(job: Job, before: Progress, all: RunMessage[], draft?: string): Promise<Delivery | null> {
  const { clean, run } = job;
  const sentBefore = before.messagesSent ?? 0;
  const due = all.slice(sentBefore).map(({ id, from, text }) => ({ id, from: clean(from), text: clean(text) }));
  if (due.length === 0) return null;
  const sent = due.slice(0, await job.handle.send(due, draft));
  if (sent.length === 0) return null;
  const { text, next } = withPiece(before.log, sent.map(logLine).join(""));
  const piece = { runId: run.id, position: before.log.pieces };
  return {
    progress: { ...before, log: next, messagesSent: sentBefore + sent.length, sendPause: undefined },
    // A launch that was given up may have stored this piece.
    store: (tx) => tx.runLog.upsert({ where: { runId_position: piece }, create: { ...piece, text }, update: { text } }),
  };
}

/** Puts what has come so far in a draft, so that it is there when the agent starts. */
export async function sendToDraft(job: Job, progress: Progress, draft: string): Promise<Delivery | null> {
  const run = await job.db.run.findUniqueOrThrow({ where: { id: job.run.id }, select: { messages: true } });
  return send(job, progress, messagesOf(run), draft);
}

async function pauseSending({ lease, run }: Job, before: Progress, failures: number): Promise<Progress> {
  const until = Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** failures, MAX_PAUSE_MS);
  const progress = { ...before, sendPause: { failures: failures + 1, until } };
  await lease.commit((tx) => saveProgress(tx, run, progress));
  return progress;
}

/** A failure must not keep the run from being halted or finished. A later turn tries again, and the last one always does. */
export async function sendToRun(job: Job, progress: Progress, state: "alive" | "done"): Promise<Progress> {
  const all = messagesOf(job.run);
  const { messagesSent = 0, sendPause: { failures = 0, until = 0 } = {} } = progress;
  if (all.length <= messagesSent || (state === "alive" && Date.now() < until)) return progress;
  const delivery = await send(job, progress, all).catch((err: unknown) => {
    if (isContactLost(err)) throw err;
    job.log.debug({ err }, "A message was not sent to the run");
    return null;
  });
  if (!delivery) return state === "alive" ? pauseSending(job, progress, failures) : progress;
  await job.lease.commit(async (tx) => {
    await delivery.store(tx);
    await saveProgress(tx, job.run, delivery.progress);
  });
  return delivery.progress;
}

/** Those of the ids that an agent names whose messages it was sent. */
export function messagesRead({ run }: Job, { messagesSent = 0 }: Progress, named: string[] = []): string[] {
  return messagesOf(run)
    .slice(0, messagesSent)
    .flatMap(({ id }) => (named.includes(id) ? id : []));
}
