// Asking for an answer or a review. `tendConsultations` starts their runs.
import { type Effect, type EventOf, isOnForge, type Message } from "@forgehand/shared/domain";
import { mentionsIn } from "@forgehand/shared/text";
import { type Job, parseJob } from "../../language/commands.ts";
import { isQuestion, ownText } from "../../language/questions.ts";
import { openingOf } from "../../language/read-message.ts";
import { withShown } from "../../state/changes.ts";
import { type Consultation, MAX_QUEUED, withConsultations } from "../../state/consultations.ts";
import type { Item, Started } from "../../state/item.ts";
import { currentPull, headOfOpenPull, isLive, openAsk } from "../../state/queries.ts";
import * as say from "../../wording/consultations.ts";
import { reviewComment } from "../../wording/for-agents.ts";
import { acknowledge, type Decision, decline, reply, stay } from "../decision.ts";
import { firstHistory } from "../transitions/plans.ts";
import { readingFor } from "./notes.ts";

/** An item that nobody has started needs a history for its runs, and has no work of its own to be live for. */
function started(item: Item, owner: string, at: string): Started {
  if (item.kind !== "unstarted") return item;
  if (!item.issue) throw new Error("A question or a review was asked for before its issue was read.");
  const history = { ...firstHistory(item, item.issue, at), owner };
  return { ...history, kind: "finished", ending: { how: "answered", at }, approval: null };
}

/** Whether a review that is already asked for will be of the pull request's present head. */
function isReviewComing(item: Started, pull: number): boolean {
  const { queue, run } = item.consultations;
  const isStale = run && run.from?.head !== headOfOpenPull(item, pull)?.head;
  return queue.slice(isStale ? 1 : 0).some((each) => each.kind === "review" && each.pull === pull);
}

function refusalOf(item: Started, { kind, text, pull }: Consultation): string | null {
  if (kind === "question" && text === "") return say.questionMissing(item);
  if (kind === "review" && !headOfOpenPull(item, pull)) return say.nothingToReview(item);
  if (kind === "review" && isReviewComing(item, pull)) return say.alreadyReviewing();
  return item.consultations.queue.length >= MAX_QUEUED ? say.queueFull() : null;
}

function enqueue(before: Item, item: Started, consultation: Consultation, taken: Effect): Decision {
  const refusal = refusalOf(item, consultation);
  if (refusal) return stay(before, decline(refusal, consultation.inReviewOf));
  const askedAt = consultation.kind === "review" && headOfOpenPull(item, consultation.pull);
  const queued = askedAt ? { ...consultation, askedAt } : consultation;
  return stay(withConsultations(item, { queue: [...item.consultations.queue, queued] }), taken);
}

export function onConsult(before: Item, message: EventOf<"message">, job: Exclude<Job, { name: "fix" }>): Decision {
  const { source, operator, at } = message;
  const item = started(before, operator, at);
  const replyTo = isOnForge(source) ? source : null;
  const asked = { text: job.text, replyTo, refusals: 0 };
  const { number } = item.issue.brief;
  const here = replyTo?.pull ?? (item.issue.pull ? number : null);
  const own = item.kind === "building" ? currentPull(item)?.number : null;
  const consultation: Consultation =
    job.name === "ask"
      ? { ...asked, kind: "question", pull: here }
      : { ...asked, kind: "review", pull: here ?? own ?? number };
  return enqueue(before, item, consultation, acknowledge(message));
}

/** Somebody who is no operator is told so once, since they could ask again without end. */
export function onReviewRequested(before: Item, { login, operator, at }: EventOf<"review.requested">): Decision {
  if (!operator) {
    const refusal = reply(say.reviewRefused(login, before.issue?.bot ?? ""));
    return before.shown.reviewRefused ? stay(before) : stay(withShown(before, { reviewRefused: true }), refusal);
  }
  const item = started(before, operator, at);
  const review = { kind: "review", text: "", replyTo: null, refusals: 0, pull: item.issue.brief.number } as const;
  return enqueue(before, item, review, reply(say.reviewTaken(login)));
}

/** An `ask` or `review` on a line of the diff, or in a review's summary, is no feedback to be acted on. Otherwise null. */
export function consultInReview(before: Item, feedback: EventOf<"pull.feedback">): Decision | null {
  const reading = readingFor(before, feedback.text);
  if (reading.kind !== "command" || (reading.command.name !== "ask" && reading.command.name !== "review")) return null;
  const { number: pull, operator, at } = feedback;
  const { name, text } = reading.command;
  const asked = {
    text: text && reviewComment({ ...feedback, text }),
    replyTo: null,
    inReviewOf: pull,
    refusals: 0,
    pull,
  };
  const consultation: Consultation = name === "ask" ? { ...asked, kind: "question" } : { ...asked, kind: "review" };
  return enqueue(before, started(before, operator, at), consultation, reply(say.taken(consultation), pull));
}

/** The question in a message that is no command: an `ask` where no mention is needed, or a follow-up. */
export function questionIn(item: Item, { text, source }: Message): string | null {
  if (item.kind === "unstarted" || (isLive(item) && isOnForge(source))) return null;
  if (readingFor(item, text).kind !== "text") return null;
  const { bot } = item.issue;
  const opening = openingOf(text, bot);
  if (opening.kind !== "line") return null;
  const withRest = (line: string) => [opening.above, line, opening.below].filter(Boolean).join("\n\n");

  const job = isOnForge(source) ? null : parseJob(opening.line, true);
  // On live work, "Ask before deleting" is a note, and any words may answer an agent.
  const mayBeNote = isLive(item) && (!opening.line.startsWith("ask") || openAsk(item)?.subject.kind === "question");
  if (job?.name === "ask" && job.text && !mayBeNote) return withRest(job.text);

  if (isLive(item) || (item.ending.how !== "answered" && item.consultations.answers.length === 0)) return null;
  const isForBot = !isOnForge(source) || mentionsIn(ownText(text)).includes(bot.toLowerCase());
  return isForBot && isQuestion(text) ? withRest(opening.line) : null;
}
