import type { RunStep } from "@forgehand/shared/domain";
import { costText } from "@forgehand/shared/text";
import type { Ask } from "../state/ask.ts";
import type { Approval, Ending, Finished, Live, Started } from "../state/item.ts";
import { currentPull, isOnTheirs, mergedPull, parkedBranchOf, isSteerable, sentNotes } from "../state/queries.ts";
import { spentAsShown } from "../state/spend.ts";
import { progress } from "./consultations.ts";
import { holdText, stallText } from "./holds.ts";
import { code, count, link, paragraphs, plain, sentences } from "./markdown.ts";
import { howToGoOn } from "./options.ts";
import { amount, askLink, doing, pullLink } from "./phrases.ts";
import { jobName } from "./their-pull.ts";
import { lateCommentsText } from "./thread.ts";
import { stageOf, waitOf } from "../state/summary.ts";

export function endingText(ending: Ending): string {
  switch (ending.how) {
    case "merged":
      return "**Done.** Everything is merged.";
    case "completed":
      return `**Done.** ${plain(ending.by)} called it complete.`;
    case "answered":
      return "**Done,** with nothing built.";
    case "fixed":
      return "**Done.** I have seen to what was asked.";
    case "released":
      return `**Done.** ${plain(ending.by)} unassigned me, so I no longer look after this pull request.`;
    case "pull_closed":
      return "**Abandoned,** because the pull request was closed.";
    case "abandoned":
      return `**Abandoned** by ${plain(ending.by)}.`;
    case "closed":
      return `**Abandoned,** because ${plain(ending.by)} closed the issue.`;
    case "deleted":
      return "**Abandoned,** because the issue was deleted.";
  }
}

export function finishedText(item: Finished): string {
  const pending = progress(item);
  return pending && item.ending.how === "answered" ? pending : sentences(endingText(item.ending), pending);
}

function waitingOn(item: Live, ask: Ask): string {
  const rev = askLink(item, ask);
  switch (ask.subject.kind) {
    case "architecture":
    case "plan":
      return `**Waiting for approval** of the ${ask.subject.kind} in ${rev}.`;
    case "question":
      return `**Waiting for an answer** to ${rev}.`;
    case "start":
      return `**Waiting for the word** to start milestone ${ask.subject.milestone}.`;
    case "recovery":
      return sentences(
        `**Waiting for an operator:** see ${rev}.`,
        item.shown.failure && `The run failed with ${code(item.shown.failure.headline)}.`,
      );
  }
}

/** A stall takes the place of "Working", and goes before anything that a person is asked for. */
export function headline(item: Live): string {
  const isAtWork = waitOf(item.activity) === null;
  return isAtWork ? stallText(item) || activityText(item) : sentences(stallText(item), activityText(item));
}

function activityText(item: Live): string {
  const { activity } = item;
  const pull = item.kind === "building" && currentPull(item);
  if (activity.kind === "running" && activity.hold) return holdText(activity.hold);
  switch (activity.kind) {
    case "asking":
      return waitingOn(item, activity.ask);
    case "idle":
    case "to_ask":
    case "running":
    case "publishing":
    case "updating":
      return `**${item.kind === "planning" ? "Planning" : stageOf(item) === "reviewing" ? "In agent review" : "Working"}.** ${progressText(item)}`;
    case "stopping":
      return "**Stopping.** I am ending the run and saving its work.";
    case "awaiting_evidence":
      return "**In agent review.** I am first finding out whether the new tests fail without the change.";
    case "awaiting_merge":
      if (isOnTheirs(item))
        return "**Looking after this pull request.** I act on operators' reviews, red CI and conflicts.";
      return `**Waiting for review.** ${pull ? pullLink(pull) : "The pull request"} is ready for a person to read and merge.`;
    case "blocked": {
      const blockers = item.issue.blockers.map(({ ref, url }) => link(plain(ref), url));
      return `**Blocked** by ${blockers.join(", ")}. I will plan this once ${blockers.length === 1 ? "it is" : "they are"} closed.`;
    }
    case "over_budget":
      return `**Waiting for budget,** after ${amount(spentAsShown(item)[activity.unit], activity.unit)}.`;
  }
}

function stepText(item: Live, step: RunStep): string {
  switch (step.kind) {
    case "checkout":
      return `I am fetching the repository before ${doing(item)}.`;
    case "shared_install":
      return `I am waiting for another run's install before ${doing(item)}.`;
    case "install":
    case "setup":
    case "check": {
      const named = `${code(step.command)} (${step.kind}${step.of > 1 ? ` ${step.number} of ${step.of}` : ""})`;
      return step.kind === "check"
        ? `I am ${doing(item)}. Now at ${named}.`
        : `I am running ${named} before ${doing(item)}.`;
    }
  }
}

function progressText(item: Live): string {
  if (item.activity.kind === "running" && item.activity.step) return stepText(item, item.activity.step);
  if (item.kind === "planning" && item.step === "plan")
    return "I am reading the issue and the code, and will post a plan here.";
  return `I am ${doing(item)}.`;
}

function checklist(item: Started, approval: Approval): string {
  return approval.plan.milestones
    .map(({ title }, index) => {
      const merged = mergedPull(item, approval, index + 1);
      const pull = merged ?? (item.kind === "building" && item.attempt.milestone === index + 1 && currentPull(item));
      return `- [${merged ? "x" : " "}] ${plain(title)}${pull ? ` · ${pullLink(pull)} ${pull.state}` : ""}`;
    })
    .join("\n");
}

function footer(item: Started, approval: Approval | null): string {
  const spent = spentAsShown(item);
  const { runs, tokens } = spent;
  const sent = isSteerable(item) ? sentNotes(item).length : 0;
  const waiting = item.kind === "finished" ? 0 : item.feedback.notes.length - sent;
  const facts = [
    approval &&
      `${approval.job ? jobName(approval.job) : "Plan"} ${askLink(item, approval)} approved by ${plain(approval.by)}`,
    runs > 0 && amount(runs, "runs"),
    tokens > 0 && amount(tokens, "tokens") + (item.spending.length > 0 ? " so far" : ""),
    costText(spent),
    item.kind === "building" && item.attempt.parked && `Earlier work parked on ${code(parkedBranchOf(item))}`,
    sent > 0 && `${count(sent, "note")} sent to this run`,
    waiting > 0 && `${count(waiting, "note")} for the next run`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** Where the item stands, as the answer to `status`. */
export function statusReport(item: Started): string {
  const approval = item.kind === "planning" ? null : item.approval;
  return paragraphs(
    item.kind === "finished"
      ? sentences(finishedText(item), stallText(item))
      : sentences(headline(item), howToGoOn(item)),
    item.kind !== "finished" && progress(item),
    approval && !approval.job && checklist(item, approval),
    item.kind !== "finished" && lateCommentsText(item),
    footer(item, approval),
  );
}

/** The one comment that is edited in place. */
export function statusComment(item: Started): string {
  return paragraphs(
    "### Forgehand status",
    statusReport(item),
    item.kind !== "finished" && "_`help` lists what you can say._",
  );
}
