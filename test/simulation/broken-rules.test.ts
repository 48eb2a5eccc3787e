import { expect, test } from "vitest";
import { decide } from "../../services/gate/src/rules/decide.ts";
import { openAsk } from "../../services/gate/src/state/queries.ts";
import { choose, holdOn } from "../../services/vm/src/choose.ts";
import * as promises from "./promises/index.ts";
import { simulate } from "./simulate.ts";

const misreading = (change) => (item, event) => decide(item, { ...event, ...change(event, item) });
const forgetting = (change) => (item, event) => decide({ ...item, ...change(item, event) }, event);
const without = (type) => (item, event) => {
  const decision = decide(item, event);
  return { ...decision, effects: decision.effects.filter((effect) => effect.type !== type) };
};
const withPolicy = (change) => forgetting(({ policy }) => ({ policy: { ...policy, ...change } }));
const rewriting = (change) => (item, event) => {
  const decision = decide(item, event);
  return { ...decision, effects: change(decision.effects, item, event) };
};
const brokenPromise = (name) => new RegExp(`^${name}: `);
const overlooking = (conditions) => ({ holdOn: (run, real) => holdOn(run, { ...real, ...conditions }) });

const BROKEN_ADMISSION = [
  ["blocked_vm_runs_nothing", "overlooks a block", overlooking({ block: null })],
  [
    "blocked_vm_runs_nothing",
    "lets the checks through a block",
    { holdOn: (run, all) => run.agent && holdOn(run, all) },
  ],
  ["blocked_vm_runs_nothing", "overlooks a pause", overlooking({ pauses: [] })],
  ["blocked_vm_runs_nothing", "overlooks a used-up quota", overlooking({ pausedAgents: new Map() })],
  ["blocked_vm_runs_nothing", "overlooks the daily limit", overlooking({ overBudget: new Map() })],
  ["bounded", "forgets the slots in use", { choose: (runs, room) => choose(runs, { ...room, taken: new Set() }) }],
];

const changing = (type, change) =>
  rewriting((effects) => effects.map((each) => (each.type === type ? { ...each, ...change(each) } : each)));
const forgettingOfAttempt = (change) =>
  forgetting(({ attempt }, event) => attempt && { attempt: { ...attempt, ...change(attempt, event) } });
const forgettingOfPull = (change) => forgettingOfAttempt(({ pull }) => pull && { pull: { ...pull, ...change } });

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

const adding = (effect, when) => rewriting((effects, item, event) => (when(event) ? [...effects, effect] : effects));
const isPush = ({ type }) => type === "work.pushed";
const leavingUnsaid = (phrase) => rewriting((effects) => effects.filter(({ text }) => !text?.startsWith(phrase)));

const BROKEN_ELSEWHERE = [
  ["their_pull_stays_theirs", "closes it", adding({ type: "pull.close", number: 7 }, isPush), "pull"],
  ["their_pull_stays_theirs", "undrafts it", adding({ type: "pull.ready", number: 7 }, isPush), "pull"],
  [
    "their_pull_stays_theirs",
    "pushes to a fork",
    misreading(({ issue }) => issue && { issue: { ...issue, pull: { ...issue.pull, canPush: true } } }),
    "fork",
  ],
  [
    "their_pull_stays_theirs",
    "continues a fork without its commits",
    changing("run.start", ({ spec }) => spec.role === "repair" && { spec: { ...spec, from: null } }),
    "fork",
  ],
  [
    "people_merge",
    "pushes over the author's commits",
    changing("work.push", ({ work }) => ({ work: { ...work, onto: "base" } })),
    "pull",
  ],
  [
    "review_fixes_land",
    "takes a push that is behind for a fix",
    misreading(({ result }) => result === "behind" && { result: "pushed" }),
    "pull",
  ],
  [
    "only_operators_start_runs",
    "obeys a writer",
    misreading(({ type }) => type === "mention" && { type: "message", operator: "writer" }),
    "discussion",
  ],
  [
    "only_operators_start_runs",
    "reviews for an outsider",
    misreading(({ type, login }) => type === "review.requested" && { operator: login }),
    "pull",
  ],
  [
    "one_answer_each",
    "answers twice",
    rewriting((effects) => [...effects, ...effects.filter(({ replyTo }) => replyTo)]),
    "discussion",
  ],
  ["one_answer_each", "ignores writers", leavingUnsaid("I take work only"), "discussion"],
  [
    "one_answer_each",
    "answers a program without end",
    forgetting(({ shown }) => ({ shown: { ...shown, replies: [] } })),
    "discussion",
  ],
  ["consultations_end", "keeps an answer to itself", leavingUnsaid("### Answer"), "schedule"],
  ["consultations_end", "gives a question up in silence", leavingUnsaid("I did not answer"), "discussion"],
  ["consultations_end", "posts no review", without("review.post"), "pull"],
  [
    "nothing_lost",
    "lets a planner answer without the latest words",
    forgetting(
      ({ feedback }, { outcome }) => outcome?.result?.status === "answer" && { feedback: { ...feedback, notes: [] } },
    ),
    "discussion",
  ],
];

const GATES = [...BROKEN.map((row) => [...row, "issue"]), ...BROKEN_ELSEWHERE];

test.each(GATES)("%s catches a gate that %s", (name, _, broken, setting) => {
  expect(() => simulate(broken, { seed: 1, episodeCount: 600, only: name, setting })).toThrow(brokenPromise(name));
});

test.each(BROKEN_ADMISSION)("%s catches a vm service that %s", (name, _, admission) => {
  const options = { seed: 1, episodeCount: 600, only: name, setting: "issue", admission };
  expect(() => simulate(decide, options)).toThrow(brokenPromise(name));
});

test("never_stuck catches a publisher that lets no write pass a refused one", () => {
  const options = { seed: 1, episodeCount: 600, only: "never_stuck", setting: "issue", order: () => true };
  expect(() => simulate(decide, options)).toThrow(/^never_stuck: .* waits for a write/);
});

test("every promise is shown to catch something", () => {
  expect([...GATES, ...BROKEN_ADMISSION].map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(promises)));
});

test("a failure's seed and path replay it alone, with the same trace", () => {
  const reportOf = (options) => {
    try {
      return simulate(without("pull.close"), options);
    } catch (error) {
      return error.message;
    }
  };
  const report = reportOf({ seed: 2, episodeCount: 600, setting: "issue" });
  const [, seed, path, setting] = /SIMULATION_REPLAY=(\d+)\/(\S+)\/(\w+)/.exec(report);
  expect(report).toContain("lead assigns the bot");
  expect(reportOf({ seed: Number(seed), path, setting, episodeCount: 1 })).toBe(report);
});
