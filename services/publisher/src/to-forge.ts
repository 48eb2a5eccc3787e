import { z } from "zod";
import { ForgeEffect, isFinished, ReviewRequestEffect, ThreadReplyEffect } from "@forgehand/shared/domain";
import { allowForLag, type ForgeRepository, type Forges } from "@forgehand/forges";
import type { WakeUp } from "@forgehand/queue";
import { addEvents, addHints, itemLabel, projectOf, requireProject, syncGroup, toJson, type Tx } from "@forgehand/db";
import { createRedactor } from "@forgehand/shared/text";
import {
  acknowledge,
  postAsk,
  postComment,
  removeDuplicateComments,
  removeDuplicateStanding,
  showStanding,
} from "./comments.ts";
import { closeIssue, closePull } from "./closing.ts";
import { requestReviews } from "./code-owners.ts";
import { cleanToFit } from "./fit.ts";
import type { Delivery, Done, Job, Outcome, Sending } from "./job.ts";
import { parkWork } from "./park.ts";
import { closeDuplicatePulls, publishPull } from "./pulls.ts";
import { seekPull } from "./unrecorded-pulls.ts";
import { pushFollowUp } from "./follow-ups.ts";
import { reportRefusal, reportRefusedClose } from "./refusals.ts";
import { markReady, postReview, removeDuplicateReviews } from "./reviews.ts";
import { removeDuplicateReplies, replyInThread } from "./threads.ts";
import { updateWork } from "./update.ts";

const Write = z.discriminatedUnion("type", [ForgeEffect, ThreadReplyEffect, ReviewRequestEffect]);
type Write = z.infer<typeof Write>;

/** The publisher asks only about things that have existed, so "not found" may be lag. `onNotFound` throws to try again. */
function retryingNotFound(remote: ForgeRepository, onNotFound: () => Promise<void>): ForgeRepository {
  async function checked<Thing>(lookup: Promise<Thing | null>): Promise<Thing | null> {
    const found = await lookup;
    if (found === null) await onNotFound();
    return found;
  }
  return {
    ...remote,
    findIssue: (number) => checked(remote.findIssue(number)),
    findPull: (number) => checked(remote.findPull(number)),
    findComments: (number) => checked(remote.findComments(number)),
  };
}

function carryOut(job: Job, effect: Write): Promise<Outcome> {
  switch (effect.type) {
    case "status.show":
    case "evidence.show":
      return showStanding(job, effect);
    case "comment.post":
      return postComment(job, effect);
    case "ask.post":
      return postAsk(job, effect);
    case "message.acknowledge":
      return acknowledge(job, effect);
    case "pull.publish":
      return publishPull(job, effect).catch((error: unknown) => reportRefusal(job, effect, error));
    case "pull.seek":
      return seekPull(job, effect);
    case "work.push":
      return pushFollowUp(job, effect).catch((error: unknown) => reportRefusal(job, effect, error));
    case "work.update":
      return updateWork(job, effect).catch((error: unknown) => reportRefusal(job, effect, error));
    case "review.post":
      return postReview(job, effect);
    case "thread.reply":
      return replyInThread(job, effect);
    case "pull.ready":
      return markReady(job, effect);
    case "review.request":
      return requestReviews(job, effect);
    case "work.park":
      return parkWork(job, effect);
    case "pull.close":
      return closePull(job, effect).catch((error: unknown) => reportRefusedClose(job, effect.number, error));
    case "issue.close":
      return closeIssue(job).catch((error: unknown) => reportRefusedClose(job, null, error));
  }
}

async function recheck(job: Job, effect: Write): Promise<Outcome> {
  switch (effect.type) {
    case "pull.publish":
      return closeDuplicatePulls(job, effect);
    case "review.post":
      return removeDuplicateReviews(job, effect);
    case "thread.reply":
      return removeDuplicateReplies(job, effect);
    case "status.show":
    case "evidence.show":
      return removeDuplicateStanding(job, effect);
    case "comment.post":
    case "ask.post":
    case "pull.close":
      return removeDuplicateComments(job, effect);
    default:
      return {};
  }
}

function toDone(job: Job, { events = [], effects = [], pull, bundle, ...done }: Outcome): Done {
  const { itemId, issue, repository } = job;
  const label = itemLabel(job);

  async function record(tx: Tx): Promise<WakeUp[]> {
    if (bundle) await tx.bundle.createMany({ data: { itemId, ...bundle }, skipDuplicates: true });
    for (const { key, effect } of effects) {
      const data = { itemId, key, type: effect.type, queue: job.row.queue, groupName: itemId, payload: toJson(effect) };
      await tx.effect.createMany({ data, skipDuplicates: true });
    }
    await addEvents(tx, itemId, events);
    const wakeUps: WakeUp[] = events[0]
      ? [{ queue: "gate", group: itemId, reason: `${label}: ${events[0].event.type}` }]
      : [];
    if (!pull) return wakeUps;
    await tx.pullRequest.createMany({ data: { itemId, ...pull }, skipDuplicates: true });
    // Intake passes over news of a pull request that it does not know yet.
    const hint = { repositoryId: repository.id, issue, pull: pull.number };
    await addHints(tx, [hint]);
    return [...wakeUps, { queue: "sync", group: syncGroup(hint), reason: `${label}: its pull request` }];
  }
  return { ...done, record };
}

export async function toForge(sending: Sending, forges: Forges): Promise<Delivery> {
  const { context, row } = sending;
  const { db, config } = context;
  const itemId = row.groupName;
  const item = await db.item.findUniqueOrThrow({
    where: { id: itemId },
    select: { issue: true, stage: true, repository: true },
  });
  const effect = Write.parse(row.payload);
  const { repository } = item;
  // The items of a project that has left the configuration wait. One that is ended meanwhile is still tidied up.
  const canCleanUp = config.forges.get(repository.forge)?.url === repository.forgeUrl && effect.type !== "work.park";
  if (!isFinished(item.stage)) requireProject(config, repository);
  else if (!projectOf(config, repository) && !canCleanUp) return { sending, carryOut: async () => ({}) };

  const forge = forges(repository.forge);
  const { settleMs } = forge.config;
  const redact = createRedactor(config.secrets);
  const job: Job = {
    ...sending,
    log: context.log.child({ item: itemLabel(item) }),
    settleMs,
    itemId,
    ...item,
    forge,
    remote: retryingNotFound(forge.repository(repository), () => allowForLag(db, row.createdAt, settleMs)),
    redact,
    clean: (markdown) => cleanToFit(forge, redact(markdown)),
  };
  return {
    sending: job,
    carryOut: async () => toDone(job, await carryOut(job, effect)),
    recheck: async () => toDone(job, await recheck(job, effect)),
  };
}
