// What the bot says about questions, and about reviews that were asked for.
import type { BudgetUnit, Hold, RunEnd, SpendLimit, Verdict, Work } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import { type Consultation, MAX_QUEUED } from "../state/consultations.ts";
import { hostsRefusedIn } from "../state/hosts.ts";
import type { History } from "../state/item.ts";
import { limitOf } from "../state/queries.ts";
import { holdText } from "./holds.ts";
import { bullets, code, codeBlock, count, paragraphs, plain, quote, sentences } from "./markdown.ts";
import { HAND_OVER_AGAIN } from "./notices.ts";
import { amount, commitOf } from "./phrases.ts";
import { whatPriceToSet } from "./price.ts";
import { obstacle } from "./relevance.ts";

const MAX_SHOWN_LENGTH = 200;

const quoted = (question: string) => `“${plain(cut(question, MAX_SHOWN_LENGTH))}”`;
const command = ({ issue }: History, words: string) => code(`@${issue.bot} ${words}`);
const task = ({ kind, text }: Consultation) =>
  kind === "review" ? "review this pull request" : `answer ${quoted(text)}`;

export const questionMissing = (item: History) =>
  `What would you like to know? Say ${command(item, "ask <question>")}.`;

export const nothingToReview = (item: History) =>
  `There is no open pull request here to review. Say ${command(item, "review")} on one, or ${command(item, "ask <question>")} here.`;

export const alreadyReviewing = () => "A review of this pull request is already on its way, and will be posted there.";

export const queueFull = () =>
  `${MAX_QUEUED} questions and reviews are waiting here already, so I have not taken that. Please send it again once I have answered one.`;

export const taken = (consultation: Consultation) => `I will ${task(consultation)}.`;

export const reviewTaken = (login: string) => `${plain(login)} asked for my review. I will post it here.`;

export const reviewRefused = (login: string, bot: string) =>
  `I take work only from Forgehand's operators, and ${plain(login)} is not one, so this starts no review. An operator can say ${code(`@${bot} review`)}.`;

export const waits = (consultation: Consultation, hold: Hold) =>
  `I cannot ${task(consultation)} yet. ${holdText(hold)}`;

export const answer = (question: string, text: string) =>
  paragraphs("### Answer", `To ${quoted(question)}:`, quote(text));

const needsToKnow = (questions: string[]) => paragraphs("The agent cannot say without knowing:", bullets(questions));

export const noChangeNeeded = (item: History, summary: string) =>
  paragraphs(
    "### No change is called for",
    quote(summary),
    `I have left this issue open. For a follow-up, say ${command(item, "ask <question>")}. To have it planned again, add what is missing to the issue, then ${HAND_OVER_AGAIN}.`,
  );

export function verdict({ verdict, summary, findings }: Verdict, work: Work): string {
  const found = findings.length > 0 && count(findings.length, verdict === "SHIP" ? "remark" : "finding");
  return paragraphs(
    `**Agent review of ${commitOf(work)}: ${verdict}**${found ? `, with ${found}` : ""}.`,
    summary && quote(summary),
    "_This is advice. It neither approves nor blocks the merge._",
  );
}

export const pullGone = () => "The pull request is no longer open.";

export const calledOff = () => "It was called off.";

const raiseFirst = (limit: number, unit: BudgetUnit) =>
  `The work here has reached its limit of ${amount(limit, unit)}. Raise that with ${code(`budget <number> ${unit}`)} first.`;

export const noBudget = (item: History, unit: BudgetUnit) => raiseFirst(limitOf(item, unit), unit);

function limitMet(limit: SpendLimit): string {
  if (limit.kind === "unpriced") return whatPriceToSet(limit);
  if (limit.kind === "dailyUsd")
    return `This project has reached its daily limit of ${amount(limit.amount, "usd")}, which holds until midnight UTC.`;
  return raiseFirst(limit.amount, limit.kind === "itemUsd" ? "usd" : "tokens");
}

/** Why a run brought nothing that could be posted. */
export function whyNot(end: RunEnd): string {
  const { outcome } = end;
  if (outcome.kind === "over_budget") return limitMet(outcome.limit);
  if (outcome.kind === "result" && outcome.result.status === "questions") return needsToKnow(outcome.result.questions);
  const hosts = hostsRefusedIn(end);
  return paragraphs(
    `The reason: ${obstacle(outcome)}.`,
    outcome.kind === "failed" && outcome.failure.excerpt.trim() && codeBlock(outcome.failure.excerpt),
    hosts.length > 0 && `It was kept from ${hosts.map(code).join(", ")}. The project's \`network.allow\` opens a host.`,
  );
}

export function couldNot(item: History, consultation: Consultation, reason: string): string {
  const again = command(item, consultation.kind === "review" ? "review" : "ask <question>");
  // Requests from before and after a push can be given up together, and their reports must be told apart.
  const askedAt = consultation.kind === "review" && consultation.askedAt;
  return paragraphs(
    `I did not ${task(consultation)}. ${reason}`,
    sentences(askedAt && `The request was made at ${commitOf(askedAt)}.`, `To try again, say ${again}.`),
  );
}

/** For the status. Empty when nothing is pending. */
export function progress({ consultations: { queue, run } }: History): string {
  const [first] = queue;
  if (!first) return "";
  const doing = first.kind === "review" ? "**Reviewing** the pull request." : `**Answering** ${quoted(first.text)}.`;
  return sentences(doing, run?.hold && holdText(run.hold), queue.length > 1 && `${queue.length - 1} more to follow.`);
}
