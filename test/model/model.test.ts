import { beforeAll, describe, expect, test } from "vitest";
import { checkTranslation, playScenario, promisesOf, scenariosOf, search } from "./explore.ts";
import { definitionsOf, evaluatorOf, mutate, parseModel } from "./quint.ts";
import { CODE, replay } from "./replay.ts";

const model = parseModel();

const MUTANTS = [
  ["one_item_per_issue", "itemIdOf_ignoringTheMarker"],
  ["approval_is_for_what_was_seen", "answers_whateverIsOpen"],
  ["no_work_without_approval", "afterReimage_parkingAPlan"],
  ["no_work_without_approval", "meetsRule_whateverItsSize"],
  ["no_work_without_approval", "meetsRule_evenWhenStopped"],
  ["one_pr_per_attempt", "isThere_blindToClosedPulls"],
  ["one_pr_per_attempt", "onClosed_startingOverUnasked"],
  ["one_pr_per_attempt", "mustWait_notForWork"],
  ["said_once", "mustWait_notForAsks"],
  ["nothing_lost", "keepWork_onlyOnSuccess"],
  ["nothing_lost", "restart_losingTheEventInHand"],
  ["milestone_after_merge", "onClosed_asIfMerged"],
  ["review_fixes_land", "afterMerging_withoutLooking"],
  ["closed_items_leave_nothing", "closeOpenPulls_notAtAll"],
  ["blocked_vm_runs_nothing", "restart_forgettingTheBlock"],
  ["bounded", "mayRepair_always"],
  ["bounded", "hasBudget_always"],
  ["bounded", "hasTokens_always"],
  ["nothing_lost", "afterLimit_droppingTheWork"],
  ["never_stuck", "afterRaising_stillWaiting"],
  ["fails_closed", "afterUnreadable_asIfShipped"],
  ["fails_closed", "afterFailedLook_asIfAbsent"],
  ["people_merge", "markReady_andMerge"],
  ["never_stuck", "needsEarlier_always"],
  ["never_stuck", "gatherNotes_never"],
  ["never_stuck", "gatherReviews_never"],
  ["nothing_lost", "takesAnswer_despiteNotes"],
  ["no_work_without_approval", "isForAuthor_never"],
  ["their_pull_stays_theirs", "isFastForward_forced"],
  ["their_pull_stays_theirs", "mayClose_anybodys"],
  ["their_pull_stays_theirs", "canPush_toAFork"],
];

const misreading = (change) => ({ decide: (item, event) => CODE.decide(item, { ...event, ...change(event, item) }) });
const forgetting = (change) => ({ decide: (item, event) => CODE.decide({ ...item, ...change(item) }, event) });
const turning = (type, into) => ({
  decide(item, event) {
    const decision = CODE.decide(item, event);
    return { ...decision, effects: decision.effects.flatMap((effect) => (effect.type === type ? into : effect)) };
  },
});

const BROKEN_CODE = [
  ["binds a reply to whatever is open", misreading((_, { last }) => ({ saw: { rev: last?.rev, intact: true } }))],
  ["takes closed for merged", misreading(({ state }) => state === "closed" && { state: "merged" })],
  ["overlooks what a merge left behind", misreading(({ conflicts }) => conflicts && { work: null })],
  ["reuses a branch", forgetting(({ last }) => last && { last: { ...last, attempts: {} } })],
  ["drops notes", forgetting(({ feedback }) => ({ feedback: { ...feedback, notes: [] } }))],
  ["has no cycle limit", forgetting(({ policy }) => ({ policy: { ...policy, cycles: 99 } }))],
  [
    "overlooks the gateway's stop",
    misreading(({ outcome }) => outcome?.limit && { outcome: { ...outcome, limit: { kind: "dailyUsd" } } }),
  ],
  ["takes a refused push for made", misreading(({ result }) => result === "behind" && { result: "pushed" })],
  ["closes no pull request", turning("pull.close", [])],
  ["merges after a SHIP", turning("pull.ready", { type: "pull.merge" })],
  ["overlooks a block", { holdOn: () => null }],
];

test.each(scenariosOf(model))("in the model and in the code: %s", (name) => {
  expect(replay(playScenario(model, name))).toBeGreaterThan(0);
});

describe("a short random search", () => {
  const traces = [];
  let reached;
  beforeAll(() => {
    reached = search(model, { seed: 1, traces: 300, onTrace: (states) => traces.push(states) });
  });

  test("keeps every promise, and reaches every deep state", () => {
    expect(Object.keys(reached).filter((name) => reached[name] === 0)).toEqual([]);
  });

  test("is followed by the code, step for step", () => {
    for (const states of traces) expect(replay(states)).toBeGreaterThan(0);
  });

  test.each(BROKEN_CODE)("is not followed by code that %s", (_, broken) => {
    expect(() => traces.map((states) => replay(states, { ...CODE, ...broken }))).toThrow(/departs from the model/);
  });
});

test("the search's translation of the model walks the same traces as Quint's evaluator", () => {
  expect(() => checkTranslation(model, { seed: 1, traces: 10 })).not.toThrow();
});

function failureOf(mutant, options) {
  try {
    return search(mutate(model, mutant), options);
  } catch (error) {
    return error.message;
  }
}

test.each(MUTANTS)("%s catches the mutant %s", (promise, mutant) => {
  const report = failureOf(mutant, { seed: 1, traces: 1_000, promises: [promise] });
  expect(report).toMatch(new RegExp(`^${promise}: `));

  // The seed that it prints replays the failure alone, and Quint's own evaluator finds the same.
  const seed = Number(/--seed (\d+) --traces 1$/.exec(report)[1]);
  expect(failureOf(mutant, { seed, traces: 1, promises: [promise], engineOf: evaluatorOf })).toBe(report);
});

test("every promise has a mutant, and every mutant is tried", () => {
  expect(new Set(MUTANTS.map(([promise]) => promise))).toEqual(new Set(promisesOf(model)));
  expect(MUTANTS.map(([, name]) => name).sort()).toEqual(
    definitionsOf(model, "mutants")
      .map(({ name }) => name)
      .sort(),
  );
});
