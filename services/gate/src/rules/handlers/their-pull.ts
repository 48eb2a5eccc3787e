// `fix`, and looking after a pull request that a person opened.
import type { EventOf, Message } from "@forgehand/shared/domain";
import type { Reading } from "../../language/read-message.ts";
import type { Stop } from "../../state/ask.ts";
import { historyOf, withFeedback } from "../../state/changes.ts";
import type { Building, Finished, Item, Live, PullJob, Unstarted } from "../../state/item.ts";
import {
  currentPull,
  hasNotes,
  isAtRest,
  isHalted,
  isLive,
  isOnTheirs,
  openAsk,
  theirPull,
} from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";
import { noteWhileHalted } from "../../wording/replies.ts";
import * as say from "../../wording/their-pull.ts";
import { acknowledge, andThen, type Decision, decline, reply, stay } from "../decision.ts";
import { stop } from "../transitions/activity.ts";
import { finish } from "../transitions/endings.ts";
import { addNotes } from "../transitions/feedback.ts";
import { firstHistory } from "../transitions/plans.ts";
import { resume } from "../transitions/resuming.ts";
import { beginJob } from "../transitions/their-pull.ts";
import { addressesBot, awaitsFeedback, gather, readingFor } from "./notes.ts";

const MAX_KEPT_REVIEWS = 50;

type Request = { operator: string; at: string };

function begin(item: Unstarted | Finished, { operator, at }: Request, job: PullJob, text: string | null): Building {
  if (!item.issue) throw new Error("Work was asked for on a pull request before it was read.");
  const history = item.kind === "finished" ? historyOf(item) : firstHistory(item, item.issue, at);
  return beginJob({ ...history, owner: operator }, job, text);
}

/** On work that is under way, the text is one more thing for it to do. */
export function onFix(item: Item, message: EventOf<"message">, text: string): Decision {
  const refusal = whyNoFix(item, text, message.source);
  if (refusal) return stay(item, decline(refusal));
  if (!isLive(item)) return stay(addNotes(begin(item, message, "fix", text), text), acknowledge(message));
  const noted = addNotes(item, text);
  if (isHalted(item)) return stay(noted, reply(noteWhileHalted(item)));
  // At rest, every message's notes are gathered. With a question open, only these are.
  const isAsking = awaitsFeedback(item) && !isAtRest(item);
  return andThen(stay(noted, acknowledge(message)), () => (isAsking ? gather(noted, message.at) : stay(noted)));
}

function whyNoFix(item: Item, text: string, source?: Message["source"]): string | null {
  if (text === "") return say.fixTextMissing(item.issue?.bot ?? "");
  if (item.issue?.pull) return isLive(item) || item.issue.open ? null : say.pullNotOpen();
  const own = item.kind === "building" ? currentPull(item) : null;
  const isElsewhere = source?.channel === "pull request" && source.pull !== own?.number;
  return own && own.state !== "closed" && !isElsewhere ? null : say.fixNeedsPull();
}

/** An operator has assigned the bot. Reviews that operators gave before are the first thing to act on. */
export function lookAfter(item: Item, request: Request): Decision {
  if (item.kind === "planning") return stay(item);
  if (item.kind === "building" && item.approval.job === "upkeep") return resume(item, "continue");
  if (item.kind !== "building" && !item.issue?.open) return stay(item, reply(say.pullNotOpen()));
  const begun = item.kind === "building" ? withJob(item, "upkeep") : begin(item, request, "upkeep", null);
  const { reviews = [] } = item.feedback;
  const noted = addNotes(withFeedback(begun, { reviews: [] }), ...reviews);
  // A fix may be waiting for a merge or an answer, with no run to come that would read them.
  const { effects } = reviews.length > 0 ? gather(noted, request.at) : stay(noted);
  const told = stay(noted, reply(say.lookingAfter(theirPull(noted).canPush)), ...effects);
  return andThen(told, () => resume(noted, "continue"));
}

const withJob = (item: Building, job: PullJob): Building => ({ ...item, approval: { ...item.approval, job } });

/** Work that is under way is stopped and kept. If it is told to go on, it is the last. */
export function stopLookingAfter(item: Live, why: Stop, at: string): Decision {
  if (isOnTheirs(item) && isAtRest(item) && !hasNotes(item)) return finish(item, { how: "released", by: why.by, at });
  return stop(item.kind === "building" ? withJob(item, "fix") : item, why);
}

/** On a person's pull request, people talk to each other. The bot takes commands, mentions and answers to its question. */
export function isSaidToAuthor(item: Item, { source, text, saw }: Message, reading: Reading): boolean {
  if (!isLive(item) || !item.issue.pull || source.channel !== "issue") return false;
  const open = openAsk(item);
  const mayAnswer = open?.subject.kind === "question" && open.rev === saw?.rev;
  return reading.kind !== "command" && !mayAnswer && !addressesBot(item, text);
}

/** Whether a review is for the author alone: the bot has not been asked to act on this pull request's reviews. */
export function isReviewForAuthor(item: Item, { number }: EventOf<"pull.feedback">): boolean {
  const isTheirs = item.issue?.pull !== undefined && item.issue.brief.number === number;
  return isTheirs && !(item.kind === "building" && item.approval.job === "upkeep");
}

/** It is kept in case the bot is assigned later. Only a `fix` in it starts anything now. */
export function onReviewForAuthor(item: Item, feedback: EventOf<"pull.feedback">): Decision {
  const { number, at } = feedback;
  const reading = readingFor(item, feedback.text);
  if (reading.kind === "command" && reading.command.name === "fix") {
    const refusal = whyNoFix(item, reading.command.text);
    if (refusal) return stay(item, reply(refusal, number));
    const text = tell.reviewComment({ ...feedback, text: reading.command.text });
    if (!isLive(item)) return stay(addNotes(begin(item, feedback, "fix", text), text));
    const noted = addNotes(item, text);
    return isHalted(item) ? stay(noted, reply(noteWhileHalted(item), number)) : gather(noted, at);
  }
  const told = addressesBot(item, feedback.text) ? [reply(say.reviewNotTaken(item.issue?.bot ?? ""), number)] : [];
  if (reading.kind === "assent" || reading.kind === "aside") return stay(item, ...told);
  const reviews = [...(item.feedback.reviews ?? []), tell.reviewComment(feedback)].slice(-MAX_KEPT_REVIEWS);
  return stay(withFeedback(item, { reviews }), ...told);
}
