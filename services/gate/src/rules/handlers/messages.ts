// An operator's message: a command, an answer to the open ask, or a note.
import { DIRECT_CHANNELS, type EventOf, isOnForge, type Message } from "@forgehand/shared/domain";
import type { Command } from "../../language/commands.ts";
import type { Reading } from "../../language/read-message.ts";
import { isProposal } from "../../state/ask.ts";
import type { Item, Live } from "../../state/item.ts";
import { hasNotes, isLive, isSteerable, openAsk } from "../../state/queries.ts";
import { unreadableMessage } from "../../wording/chat.ts";
import { helpFor, startsNothing } from "../../wording/offers.ts";
import * as say from "../../wording/replies.ts";
import { acknowledge, andThen, type Decision, decline, reply, stay } from "../decision.ts";
import { addNotes } from "../transitions/feedback.ts";
import { sendNotes } from "../transitions/steering.ts";
import { askAnsweredBy, onAnswer } from "./answers.ts";
import { restartClock } from "./asks.ts";
import { onCommand } from "./commands.ts";
import { onConsult, questionIn } from "./consultations.ts";
import { addressesBot, gatherNotes, mayBeForBot, readingFor, withinLimits } from "./notes.ts";
import { isSaidToAuthor } from "./their-pull.ts";

/** `vm ready` is one because it trusts whatever host key the VM has now. */
const SIGN_OFFS: Command["name"][] = ["approve", "start", "accept", "allow", "allow host", "budget", "vm ready", "fix"];

export function onMessage(item: Item, message: EventOf<"message">): Decision {
  const question = questionIn(item, message);
  const heard = question ? onConsult(item, message, { name: "ask", text: question }) : takeMessage(item, message);
  const taken = withinLimits(item, heard, message);
  const steered = andThen(taken, (noted) => steer(item, noted, message));
  return andThen(repliedInPlace(steered, message), (told) => gatherNotes(told, message.at));
}

/** Where the answer is a response, and so costs nobody a notification, it says what becomes of a note that is sent. */
function steer(before: Item, item: Item, message: Message): Decision {
  if (!isSteerable(item) || item.feedback.notes.length === before.feedback.notes.length) return stay(item);
  const sent = sendNotes(before, item, message.operator);
  if (sent.effects.length === 0) return stay(item, reply(say.noteDoesNotFit()));
  return isDirect(message) ? stay(sent.item, ...sent.effects, reply(say.noteSent())) : sent;
}

const isDirect = ({ source }: Message) => DIRECT_CHANNELS.some((channel) => channel === source.channel);

function takeMessage(item: Item, message: EventOf<"message">): Decision {
  const read = readingFor(item, message.text);
  const isAddressed = addressesBot(item, message.text);
  if (!isAddressed && isOverheard(item, message, read)) return stay(addNotes(item, message.text.trim()));
  if (isAddressed && /^@\S+$/.test(message.text.trim())) return stay(item, reply(helpFor(item)));
  if (isAddressed && !isLive(item) && read.kind !== "command") return onIdleProse(item, message, read);
  if (isSaidToAuthor(item, message, read)) return stay(item);
  if (read.kind === "aside" && !isForBot(item, message, read.name))
    return isAddressed || mayBeForBot(item, read.name) ? stay(item, decline(say.takenForAside(read.name))) : stay(item);
  const reading = read.kind === "aside" ? ({ kind: "text" } as const) : read;
  if (reading.kind !== "command") return isLive(item) ? onProse(item, message, reading) : takeNote(item, message);
  if (message.restricted && SIGN_OFFS.includes(reading.command.name)) return stay(item, decline(say.mayNotSignOff()));
  return onCommand(item, message, reading.command, reading.note);
}

/** Where the bot has only been spoken to, people go on talking to each other. A later plan gets their words. */
function isOverheard(item: Item, { source, beforeHandover }: Message, reading: Reading): boolean {
  if (isLive(item) || !isOnForge(source) || reading.kind === "command") return false;
  return beforeHandover === true || item.origin.kind === "pull";
}

/** No work is under way that these words could be about. */
function onIdleProse(item: Item, message: Message, reading: Reading): Decision {
  if (reading.kind === "near_miss") return stay(item, decline(say.didYouMean(reading.suggestion)));
  if (reading.kind === "assent" && !reading.urges) return stay(item, acknowledge(message, "noted"));
  return stay(addNotes(item, message.text.trim()), reply(startsNothing(item)));
}

/** The API has nobody else to talk to, and `@scope/package` is a fair answer to an agent. */
function isForBot(item: Item, message: Message, name: string): boolean {
  if (isDirect(message)) return true;
  const subject = askAnsweredBy(item, message, message.about ?? null)?.subject;
  return name.includes("/") && subject?.kind === "question" && subject.cause === "agent";
}

/** Anything but a command. It never approves, and it revises or answers only the ask that its writer saw. */
function onProse(item: Live, message: Message, reading: Exclude<Reading, { kind: "command" | "aside" }>): Decision {
  const open = askAnsweredBy(item, message, message.about ?? null);
  const answer = (name: "revise" | "answer") =>
    onAnswer(item, message, { name, text: message.text.trim(), rev: null }, "");

  // "Yes", one word or a bit of code is a fair answer to an agent, however much it looks like something else.
  const cause = open?.subject.kind === "question" && open.subject.cause;
  const agentAsked = cause === "agent";
  if (reading.kind === "near_miss" && !agentAsked) return stay(item, decline(say.didYouMean(reading.suggestion)));
  if (reading.kind === "quoted" && reading.buried && !agentAsked)
    return stay(item, decline(say.commandWasQuoted(reading.buried)));
  // "OK" or "thanks" says nothing about what to try next, and must not replace a closed pull request.
  if (cause && (reading.kind !== "assent" || agentAsked || cause === "low_confidence")) return answer("answer");

  if (open && isProposal(open.subject)) {
    if (reading.kind === "assent") return stay(item, decline(say.didYouMean("approve")));
    if (reading.kind === "hedged") return stay(item, decline(say.hedgedApproval(item, open)));
    if (reading.kind === "text") return answer("revise");
  }
  if (reading.kind !== "assent") return takeNote(item, message);
  return stay(item, open ? decline(say.assentMovesNothing(item, open)) : acknowledge(message, "noted"));
}

function takeNote(item: Item, message: Message): Decision {
  const noted = addNotes(item, message.text.trim());
  const open = openAsk(item);
  // When no run is coming to read a note, its writer must not wait for one.
  const waits = isLive(item) && !hasNotes(item) && open?.subject.kind === "recovery" && open.rev === message.saw?.rev;
  return stay(noted, waits ? reply(say.noteWhileHalted(item)) : acknowledge(message, "noted"));
}

/** Whoever can write to the repository can edit any comment, and it keeps its author. So an edit is nobody's word. */
export function onEditedMessage(item: Item, edit: EventOf<"message.edited">): Decision {
  const isAddressed = addressesBot(item, edit.text);
  if (!isLive(item) && !isAddressed) return stay(item);
  const refuse = (text: string) => repliedInPlace(stay(item, decline(text)), edit);
  if (edit.places) return refuse(say.editedReview(edit.places));
  const reading = readingFor(item, edit.text);
  const { kind } = reading;
  const matters =
    kind === "command" || (!edit.known && (kind !== "aside" || isAddressed || mayBeForBot(item, reading.name)));
  return matters ? refuse(say.editedMessage(kind === "command", edit.source)) : stay(item);
}

/** It may have been an answer, so the open ask must not expire as if nobody had written. */
export function onUnreadableMessage(item: Item, event: EventOf<"message.unreadable">): Decision {
  const report = decline(unreadableMessage(event.operator, event.reason));
  return repliedInPlace(stay(restartClock(item, event.at), report), event);
}

/** A message is answered where it was written. */
function repliedInPlace({ item, effects }: Decision, { source }: Pick<Message, "source">): Decision {
  return {
    item,
    effects: effects.map((effect) =>
      effect.type === "comment.post" && !effect.mention && !effect.pull ? { ...effect, replyTo: source } : effect,
    ),
  };
}
