// The end of a milestone, and of an item.
import type { Effect, Pull } from "@forgehand/shared/domain";
import type { Subject } from "../../state/ask.ts";
import { historyOf, idle, toAsk, withShown } from "../../state/changes.ts";
import type { Building, Ending, Finished, Live, OnPull } from "../../state/item.ts";
import { barePull, branchesWithoutPull, hasNotes, isLastMilestone, isStopped, isTheirs } from "../../state/queries.ts";
import * as say from "../../wording/notices.ts";
import { lateFixDeclined } from "../../wording/review.ts";
import { andChange, andThen, type Decision, stay, tellOwner } from "../decision.ts";
import { dropActivity, dropRelevance, forgetInterrupted } from "./activity.ts";
import { beginMilestone } from "./attempts.ts";
import { dropConsultations } from "./consultations.ts";

/** With these a person calls everything off. When the work ends by itself, questions and reviews still get their answers. */
const CALLED_OFF: Ending["how"][] = ["abandoned", "completed", "closed", "deleted"];

/** After these, a verdict that has not been posted yet is still worth reading. */
const VERDICT_STANDS: Ending["how"][] = ["merged", "fixed", "released", "answered"];

function closeOpenPulls(item: Live, note: string): Effect[] {
  const own = item.pulls.filter((pull) => pull.state === "open" && !isTheirs(item, pull));
  return own.map(({ number }) => ({ type: "pull.close", number, note }));
}

/** After a restore, an attempt may have a pull request that the item never took up. One that is found open is closed. */
function seekForgottenPulls(item: Live): Effect[] {
  const where = { base: item.issue.base, since: item.firstAssignedAt };
  return item.lostRev === null
    ? []
    : branchesWithoutPull(item).map((branch) => ({ type: "pull.seek", branch, ...where }));
}

export function finish(item: Live, ending: Ending): Decision<Finished> {
  const approval = item.kind === "building" ? item.approval : null;
  const isBuilt = ending.how === "merged" || ending.how === "completed";
  const closeIssue: Effect[] = isBuilt && !item.issue.pull ? [{ type: "issue.close" }] : [];
  const calledOff = VERDICT_STANDS.includes(ending.how) ? stay(item) : stay(item, { type: "upkeep.withdraw" });
  const unasked = CALLED_OFF.includes(ending.how) ? andThen(calledOff, dropConsultations) : calledOff;
  return andThen(andThen(andThen(unasked, dropActivity), dropRelevance), (dropped) =>
    stay<Finished>(
      { ...withShown(historyOf(dropped), { failure: null }), kind: "finished", ending, approval },
      ...closeOpenPulls(item, say.pullClosedWithItem(item, ending)),
      ...seekForgottenPulls(item),
      ...closeIssue,
    ),
  );
}

/** The milestone is merged. A stopped item stays stopped. */
export function completeMilestone(item: Building, at: string): Decision {
  if (isLastMilestone(item)) {
    const told = hasNotes(item) ? stay(item, tellOwner(item, say.notesLeftOver())) : stay(item);
    return andThen(told, (last) => finish(last, { how: "merged", at }));
  }

  const begun = beginMilestone(item, item.approval, item.attempt.milestone + 1);
  const closed = stay<Live>(begun, ...closeOpenPulls(item, say.pullReplaced()));
  if (isStopped(item)) return andChange(closed, forgetInterrupted);
  const { activity } = item;
  const dropped = andThen(closed, dropActivity);
  if (activity.kind !== "stopping" || activity.resume) return dropped;
  return andChange(dropped, (stopped) => toAsk(stopped, { kind: "recovery", ...activity.stop, interrupted: null }));
}

/** The attempt's pull request was closed unmerged. `displaced` is what was being asked then. */
export function afterClosing(item: OnPull, closed: Pull, displaced: Subject | null, at: string): Decision {
  const pull = barePull(closed);
  if (item.issue.pull && !item.attempt.lateFix) return finish(item, { how: "pull_closed", at });
  if (!item.attempt.lateFix) return stay(toAsk(item, { kind: "question", cause: "closed_pull", pull, displaced }));
  return andThen(stay(idle(item), tellOwner(item, lateFixDeclined())), (told) => completeMilestone(told, at));
}
