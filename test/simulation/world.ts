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

/** Where the item comes from. Where people `talk`, they also ask questions, mention the bot and comment. */
const ORIGINS = {
  issue: { talks: false },
  discussion: { talks: true },
  request: { talks: true },
  schedule: { talks: true },
  pull: { talks: true },
  fork: { talks: true },
};

/** What else can happen to an item of any origin. A setting is an origin and any of these, as in `pull+chat`. */
export const TRAITS = ["chat", "changes", "restores"];

export const ITEM_ID = "00000000-0000-7000-8000-000000000007";
export const OPERATORS = ["lead", "deputy"];

const NO_COMMENTS = { comments: [], cut: 0, tooOld: 0, byOthers: 0 };

/** `code` is the product's own, or a mutant of it. */
export function createWorld(code, episode, judges) {
  const { policy: usual, slots, autoApprove } = episode;
  const [origin, ...traits] = episode.setting.split("+");
  const { talks } = ORIGINS[origin];
  const policy = autoApprove ? { ...usual, autoApprove } : usual;
  return {
    code,
    policy,
    /** The rest of the configuration. `keys` counts how often the model's key has been replaced. */
    config: { operators: OPERATORS, hasProject: true, hasChat: traits.includes("chat"), hosts: [], keys: 0 },
    judges,
    promises: judges.throughout(),
    setting: episode.setting,
    origin,
    traits,
    talks,
    /** How often the database has been restored. */
    restores: 0,
    backup: null,
    /** The request that the issue is the record of, if it is one. */
    request: null,
    schedule: null,
    /** The person's pull request that the item is, if it is one. */
    theirs: null,
    /** Only `decide` reads this. The promises are judged from everything else. */
    item: newItem(policy),
    nowMs: Date.parse("2026-01-01T00:00:00Z"),
    forge: {
      issue: talks ? { ...ISSUE, brief: { ...ISSUE.brief, thread: NO_COMMENTS } } : ISSUE,
      assigned: false,
      deleted: false,
      timeline: [],
      pulls: [],
      status: "",
      unread: false,
      syncs: 0,
      baseTip: "base",
      baseMoves: 0,
      /** The types of effect that it answers with 403. */
      refuses: [],
      /** The issues that a schedule has opened. */
      records: [],
    },
    /** What the chat's server has: the bot's posts, and what people did, in one order. */
    chat: { posts: [], incoming: [] },
    /** Forgehand's own record of the chat: how far it has read, what it has heard, and the item's thread. */
    hearing: { position: 0, heard: new Map(), unrouted: [], thread: null },
    snapshots: [],
    inbox: new Map(),
    /** The rows of the inbox that are not handled yet. */
    waiting: [],
    ledger: new Map(),
    outbox: [],
    /** The end of the outbox, from which rows that are done drop out. */
    unsent: [],
    chatOutbox: [],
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
    decisions: 0,
    remarks: 0,
    proposals: [],
    commits: new Map(),
    story: newStory(),
    trace: [],
    reached: new Set(),
  };
}

/** The time, which is different at each call so that everything has one order. */
export const tick = (world) => new Date((world.nowMs += 1000)).toISOString();

/** Run numbers are used again after a restore. What a run makes is new all the same. */
export const nameOf = ({ restores }, number) => (restores ? `${number}r${restores}` : `${number}`);

/** A number that no other phrase of an operator's has. */
export const newRemark = (world) => ++world.remarks;

export const hasTrait = (name) => (world) => world.traits.includes(name);

/** An entry is as a forge's adapter gives it, or has the `fact` that intake makes of a review or a mention. */
export function addToTimeline(world, entry) {
  const id = `${world.forge.timeline.length + 1}`;
  const pull = entry.pull && entry.pull !== world.theirs?.number ? entry.pull : null;
  const placed = { id, order: id.padStart(6, "0"), at: tick(world), actor: "lead", ...entry, pull };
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
  pull.changedAt = addToTimeline(world, { pull: pull.number, kind: state === "open" ? "reopened" : state }).at;
}

/** A person's pull request has no next milestone, so most moves that would end the work on one leave it be. */
export const lingers = ({ theirs }, pull, dice) => Boolean(theirs) && dice.chance(pull === theirs ? 0.85 : 0.6);

export function closeIssue(world, login) {
  changeIssue(world, { open: false });
  addToTimeline(world, { kind: "closed", actor: login });
}

/** As in Postgres, a key that has been seen before adds nothing. */
export function addEvent(world, key, fact, more = {}) {
  if (world.inbox.has(key)) return;
  const row = { key, event: { at: tick(world), ...fact }, ...more };
  world.inbox.set(key, row);
  world.waiting.push(row);
}

export function addEffect(world, row) {
  world.outbox.push(row);
  world.unsent.push(row);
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
