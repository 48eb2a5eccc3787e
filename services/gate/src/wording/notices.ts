// What the bot says unasked, other than its asks.
import { type Actor, type Pull, type BudgetUnit, withWhoseToken } from "@forgehand/shared/domain";
import type { Ask } from "../state/ask.ts";
import type { Building, Ending, History, Live } from "../state/item.ts";
import { currentMilestone, isLastMilestone, limitOf } from "../state/queries.ts";
import { spentSoFar } from "../state/spend.ts";
import { count, duration, plain, sentences } from "./markdown.ts";
import { howToAnswer, howToGoOn, howToReplan } from "./options.ts";
import { amount, askLink, doing, milestoneName, pullLink, workIsKept } from "./phrases.ts";
import { ownPullReady } from "./their-pull.ts";

export const HAND_OVER_AGAIN = "unassign me and assign me again, or remove my label and add it again";

export const assignmentRefused = (login: string) =>
  `I take work only from Forgehand's operators, and ${plain(login)} is not one, so this starts nothing. An operator can ${HAND_OVER_AGAIN}.`;

export const assignedWhileClosed = () =>
  `This issue is closed, so I have not started. Reopen it, then ${HAND_OVER_AGAIN}.`;

export const planEdited = (rev: number) =>
  `The post with rev-${rev} was edited after I made it. The work follows the plan as I posted it, and not the edit.`;

export function issueEdited(item: Live): string {
  return `The issue was edited after the plan was made. The work follows the text as it was then. ${howToReplan(item)}`;
}

export function reminder(item: Live, ask: Ask, leftMs: number): string {
  return sentences(
    `A reminder: ${askLink(item, ask)} is still waiting, and expires in ${duration(leftMs)}.`,
    howToAnswer(item, ask.subject),
  );
}

export function budgetReached(item: Live, unit: BudgetUnit): string {
  const limit = limitOf(item, unit);
  const wasCutShort = (item.stoppedAt[unit] ?? 0) >= limit;
  return sentences(
    `This issue has reached its limit of ${amount(limit, unit)}, so I have stopped ${wasCutShort ? "" : "before "}${doing(item)}.`,
    unit !== "runs" && `It has used ${amount(spentSoFar(item)[unit], unit)}.`,
    workIsKept(item) || "Nothing is lost.",
    howToGoOn({ ...item, activity: { kind: "over_budget", unit } }),
  );
}

export function pullReady(item: Building, pull: Pull): string {
  if (item.issue.pull) return ownPullReady(pull, item.attempt.lateFix);
  return sentences(
    `Pull request ${pullLink(pull)} is ready for review, with ${milestoneName(item)}: “${plain(currentMilestone(item).title)}”.`,
    isLastMilestone(item)
      ? "Once it is merged, I will close this issue."
      : `Milestone ${item.attempt.milestone + 1} follows once it is merged.`,
  );
}

export const notesLeftOver = () =>
  "The last merge came before any run could read the latest notes, so they have not been acted on. To have them done, give me a new issue.";

const BRANCH_KEPT = "Its branch is kept.";

export function pullClosedWithItem(item: History, ending: Ending): string {
  const issue = `issue ${item.issue.brief.number}`;
  const reasons = {
    merged: `another pull request finished ${issue}`,
    completed: `the work on ${issue} was called complete`,
    answered: `${issue} needs no change`,
    fixed: `the work on ${issue} is done`,
    released: `I was unassigned from ${issue}`,
    pull_closed: `the pull request for ${issue} was closed`,
    abandoned: `the work on ${issue} was abandoned`,
    closed: `${issue} was closed`,
    deleted: `${issue} was deleted`,
  };
  return `I am closing this pull request because ${reasons[ending.how]}. ${BRANCH_KEPT}`;
}

export const pullNoLongerWanted = (item: History) =>
  `I am closing this pull request because its work on issue ${item.issue.brief.number} was called off while it was being opened. ${BRANCH_KEPT}`;

export const pullLeftBehind = (item: History) =>
  `I am closing this pull request because the work on issue ${item.issue.brief.number} went on without it after a backup was restored. ${BRANCH_KEPT}`;

export const pullReplaced = () =>
  `I am closing this pull request because another one for the same milestone was merged. ${BRANCH_KEPT}`;

export function couldNotClose(pull: number | null, reason: string): string {
  const what = pull === null ? "this issue" : `pull request #${pull}`;
  return `I could not close ${what}, so that is left to you. ${plain(reason)}`;
}

/** The number tells the copies apart for the publisher, which knows a comment by its text. See `withoutCopyNote` too. */
export const postedAgain = (ask: string, copy: number, by: Actor) =>
  `_Copy ${copy}, which ${plain(by.operator)} asked for${withWhoseToken(by)}. An answer to any copy counts._\n\n${ask}`;

export const earlierLeftOut = (comments: number) =>
  `Of what operators wrote here before I was assigned, ${count(comments, "comment")} will not reach the agent whole, having been edited or being too long. Send again anything that it must know.`;

export const askedAnew = () =>
  "This issue has asks that I have no record of, as happens after a backup is restored. Answers to those count for nothing now, so I am asking anew.";

export const pullAdopted = (pull: Pull) =>
  `This milestone already has pull request ${pullLink(pull)}, which I had no record of, as happens after a backup is restored. I am going on from there.`;
