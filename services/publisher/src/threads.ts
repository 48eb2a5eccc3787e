// Feedback is answered in one comment on the pull request. Where the forge allows it, each thread gets a pointer to that.
import { Event, ROLES, RunEnd, RunMessage, RunSpec, type ThreadReplyEffect, writes } from "@forgehand/shared/domain";
import { digestOf, markerOf, type Threads, withMarker } from "@forgehand/forges";
import { ensure, removeAll } from "./ensure.ts";
import { byBot, type Job, type Outcome } from "./job.ts";
import { passOver } from "./refusals.ts";

/** What the bot says on a pull request after one of these is its answer to feedback. */
const ANSWER_CAUSES = ["work.pushed", "run.ended"];

/** The replies that go with a comment that has just been posted on a pull request. Their keys make each happen once. */
export async function repliesFor(job: Job, pull: number, comment: { text: string; url: string }): Promise<Outcome> {
  if (!job.remote.threads) return {};
  const { itemId, row } = job;
  const { db } = job.context;
  const cause = { itemId, key: row.key.replace(/#\d+$/, ""), type: { in: ANSWER_CAUSES } };
  if ((await db.event.count({ where: cause })) === 0) return {};
  const run = await db.run.findFirst({
    where: { itemId, role: { in: ROLES.filter(writes) }, queuedAt: { lt: row.createdAt } },
    orderBy: { number: "desc" },
  });
  const spec = run && RunSpec.parse(run.spec);
  if (!run || !spec || spec.role === "checks") return {};

  const read = RunEnd.safeParse(run.outcome).data?.read ?? [];
  const taken = RunMessage.array()
    .parse(run.messages)
    .flatMap(({ id, text }) => (read.includes(id) ? text : []));
  const feedback = await db.event.findMany({
    where: { itemId, type: "pull.feedback", createdAt: { lt: run.endedAt ?? run.queuedAt } },
    orderBy: { id: "asc" },
  });
  const lastInThread = new Map<string, string>();
  for (const { key, payload, createdAt } of feedback) {
    const event = Event.safeParse(payload).data;
    if (event?.type !== "pull.feedback") continue;
    const { number, thread, text } = event;
    const notes = createdAt < run.queuedAt ? [...spec.task.feedback, ...taken] : taken;
    const wasGiven = notes.some((note) => note.includes(text.trim()));
    if (thread && number === pull && wasGiven) lastInThread.set(thread, key);
  }
  const text = `${comment.text.split("\n", 1).join("")} [My reply](${comment.url}) has the rest.`;
  return {
    effects: [...lastInThread].map(([thread, key]) => ({
      key: `${key}/reply`,
      effect: { type: "thread.reply", pull, thread, text },
    })),
  };
}

const identityOf = (job: Job) => `reply/${digestOf(job.row.key)}`;

async function findCopies(job: Job, threads: Threads, { pull, thread }: ThreadReplyEffect) {
  const all = await threads.find(pull, thread);
  return all.length > 0 ? (await byBot(job, all)).filter(({ body }) => markerOf(body) === identityOf(job)) : null;
}

export async function replyInThread(job: Job, effect: ThreadReplyEffect): Promise<Outcome> {
  const { threads } = job.remote;
  if (!threads) return {};
  // A refusal loses little, since the answer itself stands on the pull request.
  await ensure(job, {
    find: () => findCopies(job, threads, effect),
    create: () => threads.reply(effect.pull, effect.thread, withMarker(identityOf(job), job.clean(effect.text))),
  }).catch(passOver(job, "The forge would not take a reply in a review's thread"));
  return {};
}

export async function removeDuplicateReplies(job: Job, effect: ThreadReplyEffect): Promise<Outcome> {
  const { threads } = job.remote;
  if (!threads) return {};
  const extras = (await findCopies(job, threads, effect))?.slice(1) ?? [];
  return removeAll(extras, ({ id }) => threads.deleteReply(id));
}
