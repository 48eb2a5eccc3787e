// The steps of an attempt that has its pull request.
import type { CiFailure, Work } from "@forgehand/shared/domain";
import type { UpdateStep, WriteStep } from "../../state/attempt.ts";
import { idle, withAttempt, withPull } from "../../state/changes.ts";
import type { OnPull } from "../../state/item.ts";
import {
  currentPull,
  currentReading,
  hasAgentReview,
  hasNotes,
  isEvidenceAwaited,
  isOnTheirs,
  keptWork,
  scopeOf,
  standingObjections,
  theirPull,
} from "../../state/queries.ts";
import { evidenceOf } from "../../wording/evidence.ts";
import * as tell from "../../wording/for-agents.ts";
import { andThen, type Decision, stay } from "../decision.ts";
import { failCycle, writing } from "../transitions/attempts.ts";
import { afterClosing, finish } from "../transitions/endings.ts";
import { handOver, markHandled } from "../transitions/pulls.ts";
import { toOwnPull } from "../transitions/their-pull.ts";
import { awaitEvidence } from "./evidence.ts";
import { startAgent, startChecks, startWriting } from "./runs.ts";
import { ownPull, probeForConflict, startUpdate } from "./updates.ts";

export function stepOnPull(item: OnPull, now: string): Decision {
  const pull = currentPull(item);
  if (pull?.state === "closed") return afterClosing(item, pull, null, now);
  if (pull?.state === "merged") return findLeftovers(item);

  const { step } = item.attempt;
  switch (step.kind) {
    case "write":
      return repair(item, step);
    case "checks":
      return startChecks(item, step.work);
    case "publish":
      return isOnTheirs(item) && !theirPull(item).canPush ? stay(toOwnPull(item)) : pushFollowUp(item, step.work);
    case "update":
      return update(item, step);
    case "review":
      // A review that was interrupted goes on, so that the reviewer gets the answer to what it asked.
      return !hasNotes(item) && hasAgentReview(item) ? startReview(item, now) : supervise(item, now);
    case "merge":
    case "done":
      return supervise(item, now);
  }
}

/** People come first, then the forge's CI, then the agent's review. With none of them left, a person is asked to merge. */
function supervise(before: OnPull, now: string): Decision {
  const { work, review } = before.attempt.pull;
  const item = withAttempt(before, { step: { kind: "merge", work } });
  if (hasNotes(item)) return stay(idle(withAttempt(item, { step: writing("repair", work) })));
  if (isOnTheirs(item) && item.approval.job === "fix") return finish(item, { how: "fixed", at: now });

  const { failures, marked } = takeFailures(item);
  if (failures.length > 0) return stay(failCycle(marked, work, { kind: "ci", failures }));
  if (hasAgentReview(item) && review.head !== work.head)
    return startReview(withAttempt(item, { step: { kind: "review", work } }), now);
  const objections = standingObjections(item);
  if (objections.length > 0) return stay(failCycle(item, work, { kind: "review", objections }));

  return andThen(handOver({ ...item, activity: { kind: "awaiting_merge" } }), probeForConflict);
}

/** The head's failed jobs that no repair has been given, and the item once one has. */
function takeFailures(item: OnPull): { failures: CiFailure[]; marked: OnPull } {
  const reading = currentReading(item);
  const keyOf = ({ name }: CiFailure) => `ci/${reading?.head}/${name}`;
  const failures = reading?.failures.filter((failure) => !item.attempt.pull.handled.includes(keyOf(failure))) ?? [];
  return { failures, marked: markHandled(item, ...failures.map(keyOf)) };
}

function repair(item: OnPull, step: WriteStep): Decision {
  const { work, findings, caughtUp } = step;
  const { pull } = item.attempt;
  const head = currentReading(item)?.head;
  const somebodyPushed = work && head && !caughtUp && head !== pull.work.head && head !== work.onto;
  if (somebodyPushed) return update(item, { kind: "update", take: "branch", work, repair: findings });
  if (!pull.handled.some((key) => key.startsWith(`ci/${head}/`))) return startWriting(item, step);

  // A repair of red CI that goes on after a question or a stop also gets the jobs that have failed since.
  const { failures, marked } = takeFailures(item);
  const informed = { ...step, findings: [...findings, ...tell.findingsOf({ kind: "ci", failures })] };
  return startWriting(withAttempt(marked, { step: informed }), informed);
}

function startReview(item: OnPull, now: string): Decision {
  if (isEvidenceAwaited(item)) return awaitEvidence(item, now);
  const { work, review, description, checks, followed, lastSummaries } = item.attempt.pull;
  const reply = followed ? lastSummaries.join("\n\n") : undefined;
  return startAgent(item, {
    role: "review",
    from: work,
    findings: review.objections.map(tell.earlierFinding),
    review: {
      cycle: review.cycle + 1,
      since: review.head,
      description,
      reply,
      checks,
      evidence: evidenceOf(item) ?? undefined,
    },
  });
}

function pushFollowUp(item: OnPull, work: Work): Decision {
  return stay(
    { ...withPull(item, { followed: true }), activity: { kind: "publishing" } },
    { type: "work.push", ...ownPull(item), base: item.issue.base, work, scope: scopeOf(item) },
  );
}

function update(item: OnPull, step: UpdateStep): Decision {
  return startUpdate(withAttempt(item, { step }), { take: step.take, work: step.work, ...ownPull(item) });
}

/** The publisher says what the merge left behind. It answers only after the pushes before it have settled. */
function findLeftovers(item: OnPull): Decision {
  const { step, pull } = item.attempt;
  const findings = step.kind === "write" ? step.findings : step.kind === "update" ? step.repair : null;
  return update(item, { kind: "update", take: "merge", work: keptWork(item) ?? pull.work, repair: findings });
}
