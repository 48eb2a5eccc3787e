import { newItem } from "../../services/gate/src/rules/decide.ts";
import { ISSUE } from "../../services/gate/src/testing/samples.ts";
import { newStory } from "./story.ts";

/**
 * Something that can happen next. `trouble` moves are rarer in a calm world. `settle` is how the move goes when
 * nothing is left to chance; moves without it are people's, and do not happen by themselves.
 */
export type Move = {
  weight: number;
  trouble?: true;
  possible(world): unknown;
  play(world, dice): void;
  settle?(world): void;
};

export function createWorld({ decide, admission, needsEarlier }, { policy: usual, slots, autoApprove }, promises) {
  const policy = autoApprove ? { ...usual, autoApprove } : usual;
  return {
    decide,
    admission,
    needsEarlier,
    policy,
    promises,
    /** Only `decide` reads this. The promises are judged from everything else. */
    item: newItem(policy),
    nowMs: Date.parse("2026-01-01T00:00:00Z"),
    forge: {
      issue: ISSUE,
      assigned: false,
      deleted: false,
      timeline: [],
      pulls: [],
      status: "",
      unread: false,
      baseTip: "base",
      baseMoves: 0,
      /** The types of effect that it answers with 403. */
      refuses: [],
    },
    snapshots: [],
    inbox: new Map(),
    ledger: new Map(),
    outbox: [],
    stall: null,
    runs: [],
    /** `rivals` are other items' runs. `changed` is the wake-up that makes the vm service look. */
    vm: {
      slots,
      block: null,
      blocks: 0,
      firstItemId: null,
      paused: false,
      agentPause: null,
      overspent: false,
      orders: [],
      rivals: [],
      changed: false,
    },
    proposals: [],
    commits: new Map(),
    story: newStory(),
    trace: [],
    reached: new Set(),
  };
}

/** The time, which is different at each call so that everything has one order. */
export const tick = (world) => new Date((world.nowMs += 1000)).toISOString();

export function addToTimeline(world, entry) {
  const placed = { id: world.forge.timeline.length + 1, at: tick(world), pull: null, ...entry };
  world.forge.timeline.push(placed);
  world.forge.unread = true;
  return placed;
}

export function changeIssue(world, changes) {
  world.forge.issue = { ...world.forge.issue, ...changes };
  world.forge.unread = true;
}

export function changePull(world, pull, state) {
  pull.state = state;
  if (state === "merged") pull.merged = pull.tip;
  pull.changedAt = addToTimeline(world, {
    pull: pull.number,
    fact: { type: "pull.changed", number: pull.number, state },
  }).at;
}

export function closeIssue(world, login) {
  changeIssue(world, { open: false });
  addToTimeline(world, { fact: { type: "issue.closed", login } });
}

/** As in Postgres, a key that has been seen before adds nothing. */
export function addEvent(world, key, fact, more = {}) {
  if (!world.inbox.has(key))
    world.inbox.set(key, { key, event: { at: tick(world), ...fact }, handled: false, ...more });
}

export const newestShownAsk = (world) => world.forge.timeline.findLast((entry) => entry.rev);
export const openAsks = (world) => [...world.ledger.values()].filter(({ state }) => state === "open");
export const activeRuns = (world) => world.runs.filter((run) => !run.ended && !run.stopRequested);
/** The messages that a run's agent takes, however the run ends: about two in three. */
export const takenBy = ({ spec, slot, messages = [] }) =>
  slot ? messages.filter((_, index) => (spec.number + index) % 3 !== 0) : [];
export const wordsTakenBy = (run) => takenBy(run).map(({ text }) => text);
export const isRelevance = ({ spec }) => spec.role === "relevance";
export const isEvidence = ({ spec }) => spec.isSideRun === true;
export const latestOwnRun = (world) => world.runs.findLast((run) => !isRelevance(run) && !isEvidence(run));
