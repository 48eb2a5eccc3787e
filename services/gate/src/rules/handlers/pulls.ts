// A pull request opens, is read, and is merged, closed or reopened.
import type { EventOf } from "@forgehand/shared/domain";
import { idle, toAsk, withAttempt, withPull } from "../../state/changes.ts";
import type { Building, Item, MilestonePull, OnPull, Started } from "../../state/item.ts";
import {
  branchOf,
  currentPull,
  hasFixUnderWay,
  hasNotes,
  isAtRest,
  isOnPull,
  isOnTheirs,
  isStopped,
  isTheirs,
  openAsk,
  pendingSubject,
} from "../../state/queries.ts";
import * as say from "../../wording/notices.ts";
import { fixLeftOut } from "../../wording/review.ts";
import { andChange, andThen, type Decision, stay, tellOwner } from "../decision.ts";
import { closeAsk, dropActivity, forgetInterrupted } from "../transitions/activity.ts";
import { afterClosing, completeMilestone, finish } from "../transitions/endings.ts";
import { settle } from "../transitions/feedback.ts";
import { handOver, landed, withoutFix } from "../transitions/pulls.ts";

export function onPullPublished(before: Item, published: EventOf<"pull.published">): Decision {
  const { branch, pull, at } = published;
  if (before.kind === "unstarted" || before.pulls.some((known) => known.number === pull.number)) return stay(before);
  const purpose = before.branches[branch];
  if (!purpose) throw new Error(`A pull request was opened for ${branch}, which this item never asked for.`);
  const ours: MilestonePull = { ...pull, ...purpose, branch };
  const item: Started = { ...before, pulls: [...before.pulls, ours] };

  if (item.kind === "building" && branch === branchOf(item) && item.attempt.step.kind === "publish") {
    const onPull = landed(item, item.attempt.step.work, published);
    if (pull.state !== "open") return follow(onPull, ours, at);
    // Without a review to wait for, people hear of it at once, even if the item has been stopped since.
    const announced = purpose.draft ? stay(onPull) : handOver(onPull);
    return isStopped(item) ? announced : andThen(announced, closeAsk);
  }
  // Its creation was under way when the work was abandoned or begun afresh.
  if (pull.state !== "open") return follow(item, ours, at);
  return stay(item, { type: "pull.close", number: pull.number, note: say.pullNoLongerWanted(item) });
}

export function onPullRead(before: Item, { reading }: EventOf<"pull.read">): Decision {
  if (!isOnPull(before) || currentPull(before)?.number !== reading.number) return stay(before);
  const { work, superseded } = before.attempt.pull;
  // Readings come in order. After one of the newest push, an older commit is back only because a person put it there.
  const item = withPull(before, { reading, superseded: reading.head === work.head ? [] : superseded });
  const isNews = JSON.stringify(reading) !== JSON.stringify(before.attempt.pull.reading);
  // Notes that wait here are still gathering, and their timer brings the next look.
  if (!isNews || !isAtRest(item) || hasNotes(item)) return stay(item);
  return stay(idle(withAttempt(item, { step: { kind: "merge", work } })));
}

export function onPullChanged(before: Item, { number, state, at }: EventOf<"pull.changed">): Decision {
  if (before.kind === "unstarted") return stay(before);
  const known = before.pulls.find((pull) => pull.number === number);
  if (!known || known.state === state || known.state === "merged") return stay(before);

  const pull = { ...known, state };
  const item: Started = { ...before, pulls: before.pulls.map((each) => (each === known ? pull : each)) };
  // It was open when the item ended, and the news is late. One that is reopened afterwards is a person's own affair.
  const isOwnOpen = state === "open" && !isTheirs(item, pull);
  if (item.kind === "finished" && isOwnOpen && Date.parse(at) <= Date.parse(item.ending.at))
    return stay(item, { type: "pull.close", number, note: say.pullClosedWithItem(item, item.ending) });
  return follow(item, pull, at);
}

/** Brings the item in line with the state of its milestone's pull request. A stopped item stays stopped. */
function follow(item: Started, pull: MilestonePull, at: string): Decision {
  if (item.kind !== "building" || pull.planRev !== item.approval.rev || pull.milestone !== item.attempt.milestone)
    return stay(item);
  // The bot's own pull request holds a change that the person's lacks, so it outlives theirs.
  if (isTheirs(item, pull) && !isOnTheirs(item)) return stay(item);
  if (isTheirs(item, pull) && pull.state === "closed") return finish(item, { how: "pull_closed", at });
  // An earlier attempt's pull request matters again only if it is the first of them to be merged.
  if (pull.branch !== branchOf(item) || !isOnPull(item)) {
    const isMergedAlready = item.attempt.lateFix || currentPull(item)?.state === "merged";
    return pull.state === "merged" && !isMergedAlready ? completeMilestone(item, at) : stay(item);
  }
  if (pull.state === "merged") return onMerged(item, at);
  if (isStopped(item)) return stay(forgetInterrupted(item));
  if (pull.state === "open") return onReopened(item);
  if (isWriting(item)) return stay(item);
  return andThen(dropActivity(item), (dropped) => afterClosing(dropped, pull, openAsk(item)?.subject ?? null, at));
}

/** Closing and reopening a pull request answers nothing, so what was being asked before is asked again. */
function onReopened(item: OnPull): Decision {
  const subject = pendingSubject(item);
  if (subject?.kind !== "question" || subject.cause !== "closed_pull") return stay(item);
  return andChange(closeAsk(item), (closed) => toAsk(closed, subject.displaced));
}

/** A run whose end will bring commits is left to end. The step after it meets what has become of the pull request. */
function isWriting({ activity, attempt }: Building): boolean {
  return activity.kind === "stopping" || (activity.kind === "running" && attempt.step.kind === "write");
}

function onMerged(item: OnPull, at: string): Decision {
  const isOverruled = hasFixUnderWay(item) && item.activity.kind === "asking" && !isStopped(item);
  const told = isOverruled ? stay(settle(withoutFix(item)), tellOwner(item, fixLeftOut())) : stay(item);

  const mayLeaveBehind = hasFixUnderWay(told.item) || item.attempt.pull.followed || hasNotes(item);
  if (!mayLeaveBehind) return andThen(told, (merged) => completeMilestone(merged, at));
  if (isStopped(item)) return stay(forgetInterrupted(item));
  return isWriting(item) ? told : andThen(told, dropActivity);
}
