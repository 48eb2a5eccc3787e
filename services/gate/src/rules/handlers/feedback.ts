// What operators write in the review of a pull request.
import type { EventOf } from "@forgehand/shared/domain";
import { hasText } from "../../language/commands.ts";
import type { Item } from "../../state/item.ts";
import { currentPull, hasNotes, isLive, isOnPull, openRecovery } from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";
import { takenForAside } from "../../wording/replies.ts";
import * as say from "../../wording/review.ts";
import { andThen, type Decision, reply, stay } from "../decision.ts";
import { closeAsk } from "../transitions/activity.ts";
import { addNotes } from "../transitions/feedback.ts";
import { sendNotes } from "../transitions/steering.ts";
import { consultInReview } from "./consultations.ts";
import { awaitsFeedback, gather, gatherNotes, mayBeForBot, readingFor, withinLimits } from "./notes.ts";
import { isReviewForAuthor, onReviewForAuthor } from "./their-pull.ts";

export function onFeedback(item: Item, feedback: EventOf<"pull.feedback">): Decision {
  const consulted = consultInReview(item, feedback);
  if (consulted) return consulted;
  const take = isReviewForAuthor(item, feedback) ? onReviewForAuthor : takeFeedback;
  const taken = withinLimits(item, take(item, feedback), feedback, feedback.number);
  return isOnCurrentPull(item, feedback) ? andThen(taken, (noted) => sendNotes(item, noted, feedback.operator)) : taken;
}

function isOnCurrentPull(item: Item, { number }: EventOf<"pull.feedback">): boolean {
  const pull = isOnPull(item) ? currentPull(item) : null;
  // Where the bot's own pull request continues a person's, a review of either is about the same commits.
  const isContinued = item.issue?.pull !== undefined && item.issue.brief.number === number;
  return !!pull && (pull.number === number || isContinued) && pull.state !== "closed";
}

function takeFeedback(item: Item, feedback: EventOf<"pull.feedback">): Decision {
  const { number, at } = feedback;
  const reading = readingFor(item, feedback.text);
  if (reading.kind === "assent" && !reading.urges) return stay(item);
  if (reading.kind === "aside")
    return mayBeForBot(item, reading.name) ? stay(item, reply(takenForAside(reading.name), number)) : stay(item);
  // A review is bound to no ask, so it holds no command. "Revise this line" is feedback anyway.
  if (reading.kind === "command" && !hasText(reading.command)) return stay(item, reply(say.commandInReview(), number));

  const noted = addNotes(item, tell.reviewComment(feedback));
  if (isOnCurrentPull(item, feedback) && !openRecovery(item)) return gather(noted, at);
  const told = hasNotes(item) ? [] : [reply(say.feedbackWaits(isLive(item) ? item : null), number)];
  return andThen(stay(noted, ...told), () => gatherNotes(noted, at));
}

export function onFeedbackDue(item: Item): Decision {
  return isOnPull(item) && hasNotes(item) && awaitsFeedback(item) ? closeAsk(item) : stay(item);
}
