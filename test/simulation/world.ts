import { newItem } from "../../services/gate/src/rules/decide.ts";
import { ISSUE } from "../../services/gate/src/testing/samples.ts";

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

/** What an episode is about. Where people `talk`, they also ask questions, mention the bot and comment. */
export const SETTINGS = {
  issue: { origin: { kind: "issue" }, talks: false },
  discussion: { origin: { kind: "issue" }, talks: true },
  schedule: { origin: { kind: "schedule", name: "weekly" }, talks: true },
  pull: { origin: { kind: "pull" }, talks: true },
  fork: { origin: { kind: "pull" }, talks: true, isFork: true },
};

const NO_COMMENTS = { comments: [], cut: 0, tooOld: 0, byOthers: 0 };

export function createWorld({ decide, admission, needsEarlier }, episode, promises) {
  const { policy: usual, slots, autoApprove } = episode;
  const { origin, talks } = SETTINGS[episode.setting];
  const policy = autoApprove ? { ...usual, autoApprove } : usual;
  return {
    decide,
    admission,
    needsEarlier,
    policy,
    promises,
    setting: episode.setting,
    talks,
    /** The person's pull request that the item is, if it is one. */
    theirs: null,
    /** Only `decide` reads this. The promises are judged from everything else. */
    item: newItem(policy, origin),
    nowMs: Date.parse("2026-01-01T00:00:00Z"),
    forge: {
      issue: talks ? { ...ISSUE, brief: { ...ISSUE.brief, thread: NO_COMMENTS } } : ISSUE,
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

/** A person's pull request has no next milestone, so most moves that would end the work on one leave it be. */
export const lingers = ({ theirs }, pull, dice) => Boolean(theirs) && dice.chance(pull === theirs ? 0.85 : 0.6);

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
export const runsUnderWay = (world) => world.runs.filter((run) => !run.ended && !run.stopRequested);
/** Those for the item's work. Questions and requested reviews go on whatever becomes of that. */
export const activeRuns = (world) => runsUnderWay(world).filter((run) => !isConsultation(run));
/** The messages that a run's agent takes, however the run ends: about two in three. */
export const takenBy = ({ spec, slot, messages = [] }) =>
  slot ? messages.filter((_, index) => (spec.number + index) % 3 !== 0) : [];
export const wordsTakenBy = (run) => takenBy(run).map(({ text }) => text);
/** The reviews of a person's pull request are the bot's to act on only while it looks after it. */
export const isForAuthor = ({ theirs, story }, { number }) => number === theirs?.number && story.job !== "upkeep";
export const isRelevance = ({ spec }) => spec.role === "relevance";
export const isEvidence = ({ spec }) => spec.isSideRun === true && spec.role === "checks";
export const isConsultation = ({ spec }) =>
  spec.role === "answer" || (spec.role === "review" && spec.isSideRun === true);
export const latestOwnRun = (world) =>
  world.runs.findLast((run) => !isRelevance(run) && !isEvidence(run) && !isConsultation(run));

export function newStory() {
  return {
    issueOpen: true,
    live: false,
    stopped: false,
    approval: null,
    /** The last milestone of this approval that the gate has been told is merged. */
    merged: 0,
    ending: null,
    /** What was asked for on a person's pull request: "fix" or "upkeep". */
    job: null,
  };
}
