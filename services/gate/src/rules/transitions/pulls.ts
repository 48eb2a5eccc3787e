// Changes to an attempt that has its pull request.
import type { Effect, EventOf, Work } from "@forgehand/shared/domain";
import type { PullProgress } from "../../state/attempt.ts";
import { withAttempt, withFeedback, withPull, withShown } from "../../state/changes.ts";
import type { Building, OnPull } from "../../state/item.ts";
import { currentPull, isOnPull } from "../../state/queries.ts";
import * as say from "../../wording/notices.ts";
import { pullBody } from "../../wording/pull-request.ts";
import { type Decision, stay, tellOwner } from "../decision.ts";
import { newSearch } from "./evidence.ts";
import { settle } from "./feedback.ts";

const MAX_SUPERSEDED = 100;
const MAX_HANDLED = 500;

export const UNSEEN = {
  superseded: [],
  handled: [],
  reading: null,
  probe: null,
  review: { cycle: 0, head: null, objections: [] },
  ready: false,
  followed: false,
};

type Arrival = Pick<EventOf<"work.pushed">, "outsideReviewer" | "tests">;

/** The work is on the pull request's branch. */
export function landed(item: Building, pushed: Work, { outsideReviewer, tests }: Arrival): OnPull {
  const work = { ...pushed, onto: pushed.head };
  const before = isOnPull(item) ? item.attempt.pull : null;
  const passed = [before?.work.head, pushed.onto, before?.reading?.head].flatMap((head) =>
    head && head !== work.head ? [head] : [],
  );
  const checks = item.attempt.step.kind === "publish" ? item.attempt.step.checks : [];
  const pull: PullProgress = {
    ...UNSEEN,
    ...before,
    work,
    // Among a person's changes, a failing test would prove nothing about the bot's.
    evidence: item.issue.pull ? null : newSearch(before?.evidence ?? null, tests),
    lastSummaries: item.attempt.summaries,
    checks,
    description: before ? before.description : pullBody(item, pushed, checks),
    superseded: [...new Set([...(before?.superseded ?? []), ...passed])].slice(-MAX_SUPERSEDED),
  };
  const attempt = { ...item.attempt, kind: "published", step: { kind: "merge", work }, pull } as const;
  const onPull = settle(withoutFix({ ...item, attempt }));
  return outsideReviewer ? cleared(onPull) : onPull;
}

/** Sets aside whatever has been made since the last push. */
export function withoutFix(item: OnPull): OnPull {
  const { work } = item.attempt.pull;
  return withAttempt(item, { step: { kind: "merge", work }, summaries: [], refused: null, conflicted: false });
}

/** A fresh start from what is pushed. Operators' words that the dropped work was for wait for the next run. */
export function backToLastPush(item: OnPull): OnPull {
  const { given, notes } = item.feedback;
  const fresh = withShown(withAttempt(withoutFix(item), { failedCycles: 0 }), { failure: null });
  return withFeedback(fresh, { given: [], dealtWith: 0, notes: [...given, ...notes] });
}

/** The pushed commit needs no review, or no more of one. */
export function cleared(item: OnPull, cycle = item.attempt.pull.review.cycle): OnPull {
  const { work } = item.attempt.pull;
  const judged = withPull(item, { review: { cycle, head: work.head, objections: [] } });
  return withAttempt(judged, { step: { kind: "merge", work } });
}

/** Marks failed jobs or a suspected conflict as dealt with, so that each starts one repair at most. */
export function markHandled(item: OnPull, ...keys: string[]): OnPull {
  return withPull(item, { handled: [...item.attempt.pull.handled, ...keys].slice(-MAX_HANDLED) });
}

/** The owner is asked to review a pull request once, however many commits follow. */
export function handOver(item: OnPull): Decision<OnPull> {
  const pull = currentPull(item);
  if (!pull || item.attempt.pull.ready) return stay(item);
  const change = { base: item.issue.base, work: item.attempt.pull.work };
  const endDraft: Effect[] = pull.draft
    ? [{ type: "pull.ready", number: pull.number, reviewer: item.owner, change }]
    : [];
  return stay(withPull(item, { ready: true }), ...endDraft, tellOwner(item, say.pullReady(item, pull)));
}
