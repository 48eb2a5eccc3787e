// Beginning an attempt, and moving it from one step to another.
import type { Effect, Work } from "@forgehand/shared/domain";
import type { Trouble } from "../../state/ask.ts";
import type { AnyStep, StepBeforePull, WriteStep } from "../../state/attempt.ts";
import { historyOf, toAsk, withAttempt, withFeedback, withHosts, withShown } from "../../state/changes.ts";
import type { Approval, BeforePull, Building, Live, Planning, Purpose } from "../../state/item.ts";
import { branchOf, currentMilestone, hasAgentReview, hasNotes, isOnPull } from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";

export function writing(role: WriteStep["role"], work: Work | null, findings: string[] = []): WriteStep {
  return { kind: "write", role, work, before: work, findings };
}

/** The one road for every new commit: the checks, then the publisher with its path policy. */
export function checking(item: Building, work: Work): AnyStep {
  return item.policy.hasChecks ? { kind: "checks", work } : { kind: "publish", work, checks: [] };
}

export function beginAttempt(
  item: Omit<Building, "attempt" | "questionRounds">,
  milestone: number,
  step: StepBeforePull,
): BeforePull {
  const number = (item.last.attempts[milestone] ?? 0) + 1;
  const untried = { failedCycles: 0, summaries: [], conflicted: false, refused: null, parked: false, leftOut: [] };
  return {
    ...withShown(item, { failure: null }),
    last: { ...item.last, attempts: { ...item.last.attempts, [milestone]: number } },
    questionRounds: 0,
    attempt: { kind: "unpublished", milestone, number, lateFix: false, step, ...untried },
  };
}

export function beginMilestone(item: Live, approval: Approval, milestone: number): BeforePull {
  const { activity, relevance } = item;
  const step: StepBeforePull = item.policy.milestoneGate ? { kind: "start" } : writing("implement", null);
  const building = { ...historyOf(item), kind: "building", activity, relevance, approval } as const;
  return beginAttempt(building, milestone, step);
}

/** Freezes what the plan was made from along with it, and begins its first milestone. */
export function approvePlan(item: Planning, given: Pick<Approval, "rev" | "by" | "url" | "plan" | "rule">): BeforePull {
  const { brief, architecture } = item;
  return beginMilestone(item, { ...given, brief, architecture, feedback: item.feedback.given }, 1);
}

/** The milestone again, on a branch that has never been used. Commits that it takes over keep their summaries. */
export function nextAttempt(item: Building, step: StepBeforePull): BeforePull {
  const { milestone, lateFix, conflicted, leftOut, summaries } = item.attempt;
  const { settled, given } = item.feedback;
  const unsettled = withFeedback(item, { given: [...settled, ...given], dealtWith: 0, settled: [] });
  const begun = beginAttempt(unsettled, milestone, step.kind === "write" ? { ...step, before: step.work } : step);
  if (step.kind === "start" || step.kind === "done" || !step.work) return withAttempt(begun, { lateFix });
  const pushed = isOnPull(item) ? item.attempt.pull.lastSummaries : [];
  return withAttempt(begun, { lateFix, conflicted, leftOut, summaries: [...pushed, ...summaries] });
}

/** Every automatic repair of an attempt draws on one count. At its limit, the repair waits for a person's word. */
export function failCycle(item: Building, work: Work, trouble: Trouble): Building {
  const failedCycles = item.attempt.failedCycles + 1;
  const repairing = withAttempt(item, { failedCycles, step: writing("repair", work, tell.findingsOf(trouble)) });
  // Words from an operator that are waiting for this repair will start the count again.
  const mayRepair = failedCycles < item.policy.cycles || hasNotes(item);
  return toAsk(repairing, mayRepair ? null : { kind: "question", cause: "cycle_limit", trouble });
}

const MAX_UNNEEDED_HOSTS = 200;

/** From now on, checks that fail with only these hosts refused are repaired like any others. */
export function doWithout(item: Building, hosts: string[]): Building {
  return withHosts(item, { unneeded: [...new Set([...item.hosts.unneeded, ...hosts])].slice(-MAX_UNNEEDED_HOSTS) });
}

export function purposeOf(item: Building): Purpose {
  return {
    planRev: item.approval.rev,
    milestone: item.attempt.milestone,
    title: currentMilestone(item).title,
    draft: item.branches[branchOf(item)]?.draft ?? hasAgentReview(item),
  };
}

/** An item that was restored from a backup may have had this attempt's pull request before. */
export function seekPull(item: Building): Effect[] {
  if (item.lostRev === null || isOnPull(item)) return [];
  return [{ type: "pull.seek", branch: branchOf(item), base: item.issue.base, since: item.firstAssignedAt }];
}
