import type { EventOf } from "@forgehand/shared/domain";
import { historyOf, toAsk, withShown } from "../../state/changes.ts";
import type { Item } from "../../state/item.ts";
import { currentPull, isHalted, isLastMilestone, isLive, mergedPull } from "../../state/queries.ts";
import * as say from "../../wording/notices.ts";
import { type Decision, reply, stay, tellOwner } from "../decision.ts";
import { stop } from "../transitions/activity.ts";
import { finish } from "../transitions/endings.ts";
import { addNotes } from "../transitions/feedback.ts";
import { beginPlanning, firstHistory } from "../transitions/plans.ts";
import { resume } from "../transitions/resuming.ts";
import { lookAfter, stopLookingAfter } from "./their-pull.ts";

export function onAssigned(before: Item, assignment: EventOf<"issue.assigned">): Decision {
  const { operator, login, earlier, earlierLeftOut, undescribed, at } = assignment;
  const noted = isLive(before) ? before : addNotes(before, ...earlier);
  const item = withShown(noted, { assignmentRefused: !operator });
  if (!item.issue) throw new Error("An assignment came before its issue was read.");

  if (!operator) return before.shown.assignmentRefused ? stay(item) : stay(item, reply(say.assignmentRefused(login)));
  if (item.issue.pull) return lookAfter(item, { operator, at });
  if (isLive(item)) return resume(item, "continue");
  if (!item.issue.open) return stay(item, reply(say.assignedWhileClosed()));

  const history = item.kind === "finished" ? historyOf(item) : firstHistory(item, item.issue, at);
  const planning = beginPlanning({ ...history, owner: operator });
  const told = earlierLeftOut ? [tellOwner(planning, say.earlierLeftOut(earlierLeftOut))] : [];
  return stay(undescribed ? toAsk(planning, { kind: "question", cause: "undescribed" }) : planning, ...told);
}

export function onUnassigned(item: Item, { login, at }: EventOf<"issue.unassigned">): Decision {
  if (!isLive(item)) return stay(item);
  const why = { cause: "unassigned", by: login } as const;
  return item.issue.pull ? stopLookingAfter(item, why, at) : stop(item, why);
}

export function onIssueClosed(item: Item, { login, at }: EventOf<"issue.closed">): Decision {
  if (!isLive(item)) return stay(item);
  const isLast = item.kind === "building" && isLastMilestone(item);
  // A keyword closes the issue along with the last merge, while it is still open whether a fix was left behind.
  if (isLast && currentPull(item)?.state === "merged" && !isHalted(item)) return stay(item);
  const isMerged = isLast && mergedPull(item, item.approval, item.attempt.milestone);
  return finish(item, { how: isMerged ? "completed" : "closed", by: login, at });
}

export function onIssueDeleted(item: Item, { at }: EventOf<"issue.deleted">): Decision {
  return isLive(item) ? finish(item, { how: "deleted", at }) : stay(item);
}

export function onCloseRefused(item: Item, { pull, reason }: EventOf<"close.refused">): Decision {
  return item.kind === "unstarted" ? stay(item) : stay(item, tellOwner(item, say.couldNotClose(pull, reason)));
}
