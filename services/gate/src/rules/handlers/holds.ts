// Why an item has to wait, as other services report it.
import type { EventOf } from "@forgehand/shared/domain";
import { withAttempt, withShown } from "../../state/changes.ts";
import type { Item, Live } from "../../state/item.ts";
import { evidenceRun, isConsultationRun, isLive, isOnPull, parkedBranchOf } from "../../state/queries.ts";
import * as say from "../../wording/holds.ts";
import { type Decision, reply, stay, tellOwner } from "../decision.ts";
import { onConsultationHeld } from "./consultation-results.ts";
import { endReviewWait } from "./evidence.ts";
import { onRelevanceHeld } from "./relevance.ts";

export function onRunHeld(item: Item, { run, hold }: EventOf<"run.held">): Decision {
  // The review is queued at once, since people are told only of what holds the item's own run.
  if (hold && isOnPull(item) && evidenceRun(item)?.run === run) return endReviewWait(item);
  if (item.kind !== "unstarted" && isConsultationRun(item, run)) return onConsultationHeld(item, hold);
  if (isLive(item) && item.relevance?.run === run) return onRelevanceHeld(item, hold);
  if (!isLive(item) || item.activity.kind !== "running" || item.activity.run !== run) return stay(item);
  const held: Live = { ...item, activity: { ...item.activity, hold } };
  if (hold?.for === "vm") return stay(held, tellOwner(item, say.waitingForVm(hold)));
  return hold?.for === "budget" ? stay(held, tellOwner(item, say.dailyLimitReached(hold))) : stay(held);
}

/** A step that keeps failing shows in the status until it works. The owner hears of it once, whatever its reasons. */
export function onStalled(item: Item, { step, reason }: EventOf<"step.stalled">): Decision {
  const { [step]: known, ...others } = item.shown.stalls;
  if (reason === null) return stay(withShown(item, { stalls: others }));
  const stalled = withShown(item, { stalls: { ...others, [step]: reason } });
  return known || item.kind === "unstarted" ? stay(stalled) : stay(stalled, tellOwner(item, say.stalled(step, reason)));
}

export function onWorkParked(item: Item, { branch, refusal }: EventOf<"work.parked">): Decision {
  if (item.kind !== "building" || branch !== parkedBranchOf(item)) return stay(item);
  return refusal === null
    ? stay(withAttempt(item, { parked: true }))
    : stay(item, reply(say.notParked(branch, refusal)));
}

export function onVmReported(item: Item, { report }: EventOf<"vm.reported">): Decision {
  return stay(item, reply(say.vmReport(report)));
}
