// What holds for operators' words, whether they come as a message or in a review.
import type { Message } from "@forgehand/shared/domain";
import type { Item } from "../../state/item.ts";
import { currentPull, hasNotes, isAtRest, isLive, isOnPull, openAsk } from "../../state/queries.ts";
import { mentionsBot, type Reading, readMessage } from "../../language/read-message.ts";
import * as say from "../../wording/replies.ts";
import { type Decision, decline, reply, stay } from "../decision.ts";
import { sizeOf } from "../transitions/feedback.ts";

/** In characters. */
const MAX_WAITING = 3_000_000;

/**
 * A review arrives as several events, and a reviewer often adds a word straight after it. The forge's times are cut to
 * whole seconds, so this leaves at least two.
 */
const GATHER_MS = 3_000;

export const readingFor = (item: Item, text: string): Reading => readMessage(text, item.issue?.bot ?? "");

export const addressesBot = (item: Item, text: string) => mentionsBot(text, item.issue?.bot ?? "");

/** Only an operator is known to be a person. Any other `@name` may be a tag or a package, in words meant for the bot. */
export const mayBeForBot = (item: Item, name: string) =>
  isLive(item) && !item.policy.people.includes(name.toLowerCase());

type Omissions = Pick<Message, "cut" | "unreadFiles">;

/** Tells the writer of what intake had to leave out, and takes back a decision that would keep too many words. */
export function withinLimits(before: Item, { item, effects }: Decision, left: Omissions, pull?: number): Decision {
  const size = sizeOf(item.feedback.notes);
  if (size > MAX_WAITING && size > sizeOf(before.feedback.notes))
    return stay(before, decline(say.tooManyNotes(), pull));
  const notices = [left.cut && say.textWasCut(left.cut), left.unreadFiles?.length && say.filesUnread(left.unreadFiles)];
  return stay(item, ...effects, ...notices.flatMap((text) => (text ? reply(text, pull) : [])));
}

/** Nothing is under way that would come round to new feedback by itself. */
export function awaitsFeedback(item: Item): boolean {
  if (!isOnPull(item) || currentPull(item)?.state !== "open") return false;
  return isAtRest(item) || openAsk(item)?.subject.kind === "question";
}

/** The timer takes its place behind whatever came in with this event, so that all of it is repaired together. */
export function gather(item: Item, at: string): Decision {
  if (!awaitsFeedback(item)) return stay(item);
  const dueAt = new Date(Date.parse(at) + GATHER_MS).toISOString();
  return stay(item, { type: "timer.set", dueAt, fact: { type: "feedback.due" } });
}

/** A note on a pull request that only waits for its merge is feedback, wherever it was written. */
export function gatherNotes(item: Item, at: string): Decision {
  return isLive(item) && isAtRest(item) && hasNotes(item) ? gather(item, at) : stay(item);
}
