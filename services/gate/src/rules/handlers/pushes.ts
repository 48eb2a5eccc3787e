// What became of work that was sent to the publisher.
import type { EventOf } from "@forgehand/shared/domain";
import { idle, toAsk, withAttempt, withPull } from "../../state/changes.ts";
import type { Item } from "../../state/item.ts";
import { branchOf, isOnPull, isOnTheirs } from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";
import * as say from "../../wording/review.ts";
import { pushRefused } from "../../wording/their-pull.ts";
import { andChange, andThen, type Decision, reply, stay, tellOnPull } from "../decision.ts";
import { dropActivity } from "../transitions/activity.ts";
import { checking, failCycle, writing } from "../transitions/attempts.ts";
import { landed } from "../transitions/pulls.ts";
import { toOwnPull } from "../transitions/their-pull.ts";

export function onWorkPushed(item: Item, pushed: EventOf<"work.pushed">): Decision {
  const { head, result } = pushed;
  if (!isOnPull(item)) return stay(item);
  const { step } = item.attempt;
  if (step.kind !== "publish" || step.work.head !== head) return stay(item);
  if (item.activity.kind === "publishing" && item.attempt.pull.stoppedMidPush) {
    const once = stay(withPull(item, { stoppedMidPush: false }), { type: "pull.withdraw" });
    return andThen(once, (left) => onWorkPushed(left, pushed));
  }
  const { work, checks } = step;
  const recorded =
    result === "behind"
      ? stay(withAttempt(item, { step: { kind: "update", take: "branch", work, repair: null } }))
      : tellOnPull(landed(item, work, pushed), say.pushed(item, work, checks));
  // A push that was under way at a stop is recorded, and nothing follows from it.
  return item.activity.kind === "publishing" ? andChange(recorded, idle) : recorded;
}

export function onPullRefused(item: Item, { branch, reason, updated }: EventOf<"pull.refused">): Decision {
  if (item.kind !== "building" || !["publishing", "updating"].includes(item.activity.kind)) return stay(item);
  const { step } = item.attempt;
  if (branch !== (step.kind === "carry" ? step.branch : branchOf(item))) return stay(item);
  if (updated && (step.kind !== "publish" || step.work.head !== updated.from)) return stay(item);

  if (isOnPull(item) && isOnTheirs(item) && step.kind === "publish" && !updated)
    return andThen(dropActivity(item), (dropped) => stay(toOwnPull(dropped), reply(pushRefused(branch, reason))));

  // After `stop` and `continue`, a second request may be waiting behind the one that was refused.
  return andChange(dropActivity(item), (dropped) => {
    if (!updated) return toAsk(dropped, { kind: "recovery", cause: "push_refused", reason, interrupted: null });
    // The base has been merged in. Nothing was pushed, so the attempt keeps its branch.
    const { work, conflicts: paths } = updated;
    if (paths.length === 0) return withAttempt(dropped, { step: checking(item, work) });
    return failCycle(withAttempt(dropped, { conflicted: true }), work, { kind: "conflict", paths });
  });
}

/** The path policy let nothing through. One repair is tried, within the cycle limit, and after that a person decides. */
export function onWorkRefused(item: Item, refusal: EventOf<"work.refused">): Decision {
  if (item.kind !== "building" || item.activity.kind !== "publishing") return stay(item);
  const { branch, head, violations, allowed = [] } = refusal;
  const { step, refused } = item.attempt;
  if (step.kind !== "publish" || branch !== branchOf(item) || head !== step.work.head) return stay(item);
  // More has been allowed since. Asking again is safe even if a later request is on its way, as a branch gets one pull request.
  if (allowed.length < item.allowed.length) return dropActivity(item);

  const { work, checks } = step;
  const { [branch]: _neverPushed, ...others } = item.branches;
  const failedCycles = item.attempt.failedCycles + 1;
  const repair = {
    step: writing("repair", work, [tell.refusedPaths(violations)]),
    failedCycles,
    refused: { work, checks },
  };
  const repairing = withAttempt(isOnPull(item) ? item : { ...item, branches: others }, repair);
  const mayRepair = refused === null && failedCycles < item.policy.cycles;
  return andChange(dropActivity(repairing), (dropped) =>
    mayRepair ? dropped : toAsk(dropped, { kind: "question", cause: "refused_paths", violations }),
  );
}
