// Gates that break a promise on an assigned issue.
import { openAsk } from "../../../services/gate/src/state/queries.ts";
import {
  changing,
  forgetting,
  forgettingOfAttempt,
  forgettingOfPull,
  gates,
  misreading,
  rewriting,
  without,
  withPolicy,
} from "./breaking.ts";

const BROKEN = [
  [
    "no_work_without_approval",
    "takes anybody's label for an operator's",
    misreading(({ issue }) => issue && { issue: { ...issue, operatorLabels: ["auto"] } }),
  ],
  [
    "no_work_without_approval",
    "frees a plan from the paths of the rule that approved it",
    forgetting(
      ({ approval }) => approval?.rule && { approval: { ...approval, rule: { ...approval.rule, paths: null } } },
    ),
  ],
  ["nothing_lost", "sends a run no note", without("run.send")],
  [
    "nothing_lost",
    "takes every note that it sent for read",
    misreading(
      ({ read, run }, { feedback }) => read && { read: feedback.notes.map((_, place) => `${run}-${place + 1}`) },
    ),
  ],
  [
    "review_fixes_land",
    "overlooks what a merge left behind",
    misreading(({ conflicts }) => conflicts && { work: null }),
  ],
  ["review_fixes_land", "takes a push for merged", forgettingOfPull({ followed: false })],
  ["review_fixes_land", "drops a review comment", misreading(({ path }) => path && { type: "run.started" })],
  [
    "one_review_per_commit",
    "forgets its verdicts",
    forgettingOfPull({ review: { cycle: 0, head: null, objections: [] } }),
  ],
  ["one_review_per_commit", "shows no verdict", without("review.post")],
  ["people_merge", "merges after a SHIP", changing("pull.ready", () => ({ type: "pull.merge" }))],
  ["people_merge", "pushes to the base", changing("work.push", ({ base }) => ({ branch: base }))],
  [
    "people_merge",
    "pushes over the branch",
    changing("work.push", ({ work }) => ({ work: { ...work, onto: "base" } })),
  ],
  [
    "fails_closed",
    "takes BLOCK for SHIP",
    misreading(
      ({ role, outcome }) =>
        role === "review" &&
        outcome.result?.verdict && { outcome: { ...outcome, result: { ...outcome.result, verdict: "SHIP" } } },
    ),
  ],
  [
    "fails_closed",
    "checks no follow-up",
    forgetting(({ attempt, policy }) => attempt?.pull && { policy: { ...policy, hasChecks: false } }),
  ],
  ["fails_closed", "pushes conflict markers", forgettingOfAttempt(() => ({ conflicted: false }))],
  ["bounded", "does not count on a pull request", forgettingOfAttempt(({ pull }) => pull && { failedCycles: -1 })],
  [
    "no_work_without_approval",
    "parks before approval",
    rewriting((effects, { kind }, { outcome }) =>
      kind === "planning" && outcome?.result?.status === "reimage" ? [{ type: "work.park" }] : effects,
    ),
  ],
  [
    "nothing_lost",
    "leaves people's commits on a closed pull request",
    misreading(
      ({ conflicts }, { attempt }) => conflicts && attempt?.step.kind === "carry" && { work: null, conflicts: [] },
    ),
  ],
  ["nothing_lost", "parks nothing", without("work.park")],
  [
    "nothing_lost",
    "drops commits when the quota runs out",
    misreading(({ outcome }) => outcome?.result?.status === "limited" && { work: null }),
  ],
  ["nothing_lost", "overlooks a late `allow`", misreading(({ violations }, { allowed }) => violations && { allowed })],
  [
    "bounded",
    "repairs refused paths again and again",
    forgettingOfAttempt(({ refused }, { violations }) => refused && violations && { refused: null }),
  ],
  ["fails_closed", "allows what nobody did", forgetting(() => ({ allowed: ["CODEOWNERS"] }))],
  [
    "fails_closed",
    "does not squash refused commits",
    rewriting((effects) =>
      effects.map((each) => (each.spec ? { ...each, spec: { ...each.spec, squash: false } } : each)),
    ),
  ],
  [
    "never_stuck",
    "cannot hear `vm ready`",
    misreading(({ text }) => text?.startsWith("vm ready") && { text: "status" }),
  ],
  [
    "approval_is_for_what_was_seen",
    "binds a reply to whatever is open",
    misreading((_, item) => ({ saw: { rev: openAsk(item)?.rev, intact: true } })),
  ],
  [
    "approval_is_for_what_was_seen",
    "overlooks an altered ask",
    misreading(({ saw }) => saw && { saw: { ...saw, intact: true } }),
  ],
  ["no_work_without_approval", "skips the milestone gate", withPolicy({ milestoneGate: false })],
  ["one_pr_per_attempt", "reuses a branch", forgetting(({ last }) => last && { last: { ...last, attempts: {} } })],
  ["said_once", "rewrites the status at every event", forgetting(({ shown }) => ({ shown: { ...shown, status: "" } }))],
  ["nothing_lost", "drops notes", forgetting(({ feedback }) => ({ feedback: { ...feedback, notes: [] } }))],
  [
    "nothing_lost",
    "drops a dead run's commits",
    misreading(({ outcome }) => outcome?.kind === "failed" && { work: null }),
  ],
  [
    "milestone_after_merge",
    "takes closed for merged",
    misreading(({ state }) => state === "closed" && { state: "merged" }),
  ],
  ["closed_items_leave_nothing", "closes no pull request", without("pull.close")],
  ["closed_items_leave_nothing", "leaves a review to be posted", without("upkeep.withdraw")],
  ["bounded", "has no cycle limit", withPolicy({ cycles: 99 })],
  ["bounded", "counts runs that were turned away", misreading(({ usage }) => usage && { hasWorked: true })],
  ["bounded", "has no budget", withPolicy({ budget: {} })],
  ["bounded", "forgets the gateway's stop", forgetting(({ stoppedAt }) => stoppedAt && { stoppedAt: {} })],
  ["nothing_lost", "drops commits at a limit", misreading(({ outcome }) => outcome?.limit && { work: null })],
  [
    "fails_closed",
    "allows a host because a run wanted it",
    forgetting(
      ({ hosts }) => hosts && { hosts: { ...hosts, allowed: [...new Set([...hosts.allowed, ...hosts.refused])] } },
    ),
  ],
  [
    "fails_closed",
    "passes checks that never ended",
    misreading(({ role }) => role === "checks" && { outcome: { kind: "checked", checks: [] } }),
  ],
  ["one_item_per_issue", "works for an outsider", misreading(({ login }) => login && { operator: login })],
  ["evidence_is_earned", "keeps its finding to itself", without("evidence.show")],
  [
    "evidence_is_earned",
    "takes a failed check for a pass",
    misreading(
      ({ outcome }) => outcome?.checks && { outcome: { ...outcome, checks: [{ ...outcome.checks[0], exitCode: 0 }] } },
    ),
  ],
  ["never_stuck", "hides a stall", misreading(({ step }) => step && { reason: null })],
  ["never_stuck", "waits for an update that it never asked for", without("work.update")],
  ["never_stuck", "cannot hear `budget`", misreading(({ text }) => text?.startsWith("budget") && { text: "status" })],
];

export const ON_ISSUES = gates(BROKEN, "issue");
