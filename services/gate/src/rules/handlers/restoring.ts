// After a backup is restored, the forge knows more than the item does. These rules take in what the item has forgotten.
import type { EventOf } from "@forgehand/shared/domain";
import { toAsk, withAttempt, withShown } from "../../state/changes.ts";
import type { Item, Started } from "../../state/item.ts";
import { branchOf, isBeforePull, isLive, isStopped, openAsk } from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";
import * as say from "../../wording/notices.ts";
import { andChange, andThen, type Decision, reply, stay } from "../decision.ts";
import { closeAsk, dropActivity } from "../transitions/activity.ts";
import { nextAttempt, purposeOf, seekPull } from "../transitions/attempts.ts";
import { addNotes } from "../transitions/feedback.ts";
import { onPullPublished } from "./pulls.ts";

/** The status comment may be a later one than the item remembers, so it is written again. */
export function onRestored(item: Item): Decision {
  if (item.kind === "unstarted") return stay(item);
  return lookForPull(item.shown.status === null ? item : withShown(item, { status: "" }));
}

function lookForPull(before: Started): Decision {
  const item = { ...before, lostRev: before.lostRev ?? 0 };
  return item.kind === "building" ? stay(item, ...seekPull(item)) : stay(item);
}

/** The forge shows asks up to `rev` that this item never made. None of those revs is used again, or answered. */
export function onAskFound(before: Item, { rev }: EventOf<"ask.found">): Decision {
  if (before.kind === "unstarted") return stay(before);
  const last = { ...before.last, rev: Math.max(before.last.rev, rev) };
  const restored = lookForPull({ ...before, last, lostRev: Math.max(before.lostRev ?? 0, rev) });
  return andThen(restored, (item): Decision => {
    const open = openAsk(item);
    if (!isLive(item) || !open || open.rev > rev) return stay(item);
    return andChange(closeAsk(item), (closed) => toAsk(closed, open.subject, say.askedAnew()));
  });
}

/** This attempt has a pull request already, with `work` on it. That takes the place of whatever was being built. */
export function onPullFound(item: Item, { branch, pull, work, at }: EventOf<"pull.found">): Decision {
  if (item.kind === "unstarted" || item.pulls.some((known) => known.number === pull.number)) return stay(item);
  // The item has ended or moved on since it looked, and will never use this branch again.
  if (item.kind !== "building" || branch !== branchOf(item)) {
    const note = item.kind === "finished" ? say.pullNoLongerWanted(item) : say.pullLeftBehind(item);
    return pull.state === "open" ? stay(item, { type: "pull.close", number: pull.number, note }) : stay(item);
  }
  // A stopped item looks again when it goes on.
  const isHeld = isStopped(item) || item.activity.kind === "stopping";
  if (!work || !isBeforePull(item) || isHeld) return stay(item);

  const { item: dropped, effects } = dropActivity(item);
  const isForEarlierPlan = Boolean(item.lostRev) && item.approval.rev > (item.lostRev ?? 0);
  if (isForEarlierPlan && pull.state !== "open") return stay(nextAttempt(dropped, item.attempt.step), ...effects);

  const noted = withShown(addNotes(dropped, isForEarlierPlan ? tell.builtForEarlierPlan() : ""), { failure: null });
  const adopting = withAttempt(
    { ...noted, branches: { ...item.branches, [branch]: purposeOf(item) } },
    { step: { kind: "publish", work, checks: [] } },
  );
  return andThen(stay(adopting, ...effects, reply(say.pullAdopted(pull))), () =>
    onPullPublished(adopting, { type: "pull.published", branch, pull, at }),
  );
}
