// The gate's shell: the inbox in order, one transaction for each event, and durable timers.
import { isDeepStrictEqual } from "node:util";
import { WITHDRAWS } from "@forgehand/shared/domain";
import { StoredItem } from "../../../services/gate/src/state/stored.ts";
import { throughJson } from "../../../services/gate/src/testing/samples.ts";
import { noteDepths } from "../depths.ts";
import { nextStory, turnOf } from "../story.ts";
import { describeTurn } from "../trace.ts";
import { addEvent, type Move } from "../world.ts";
import { adoptTheirCommits } from "./commits.ts";

const unhandled = (world) => [...world.inbox.values()].filter((row) => !row.handled);
const nextDue = (world) => unhandled(world).find(({ dueMs = 0 }) => dueMs <= world.nowMs);
export const pendingTimers = (world) => unhandled(world).filter(({ dueMs }) => dueMs);

function withdraw(world, matches) {
  for (const row of world.outbox) if (!row.done && matches(row.effect)) row.withdrawn = true;
}

function store(world, effect, key, { consulted }) {
  switch (effect.type) {
    case "run.start":
      world.runs.push({ spec: effect.spec, approvalRev: world.story.approval?.rev, queuedMs: world.nowMs });
      world.vm.changed = true;
      break;
    case "run.send": {
      const run = world.runs[effect.run - 1];
      if (!run.ended) run.messages = [...(run.messages ?? []), effect.message];
      break;
    }
    case "run.stop":
      world.runs[effect.run - 1].stopRequested = true;
      world.vm.changed = true;
      break;
    case "vm.command":
      world.vm.orders.push({ key, order: effect.order });
      break;
    case "ask.post":
      world.ledger.set(effect.rev, { ...effect, state: effect.approvedBy ? "answered" : "open" });
      world.outbox.push({ key, effect });
      break;
    case "ask.close":
      world.ledger.get(effect.rev).state = effect.state;
      withdraw(world, ({ type, rev }) => type === "ask.post" && rev === effect.rev);
      for (const timer of pendingTimers(world)) timer.handled = timer.event.rev === effect.rev;
      break;
    case "timer.set": {
      const { fact, dueAt } = effect;
      addEvent(
        world,
        fact.rev ? `ask/${fact.rev}/${fact.type}` : key,
        { ...fact, at: dueAt },
        { dueMs: Date.parse(dueAt) },
      );
      break;
    }
    case "pull.withdraw":
    case "upkeep.withdraw":
      withdraw(world, ({ type }) => WITHDRAWS[effect.type].includes(type));
      break;
    default:
      world.outbox.push({ key, effect, isRequested: consulted && effect.type === "review.post" });
  }
}

/** The operator's words take a rev, and intake begins to read the pull request. */
function beginJob({ ledger, story, theirs, forge }) {
  ledger.set(story.approval.rev, { rev: story.approval.rev, state: "answered" });
  theirs.reading = null;
  forge.unread = true;
}

function handle(world) {
  const row = nextDue(world);
  const { item, effects } = throughJson(world.decide(world.item, row.event));
  const turn = turnOf(world, row, effects);
  world.trace.push(describeTurn(turn));
  world.story = nextStory(world, turn);
  if (world.story.job && !turn.before.job) beginJob(world);
  adoptTheirCommits(world);
  for (const promise of world.promises) promise.onDecision?.(world, turn);
  noteDepths(world, turn);

  world.item = item;
  row.handled = true;
  for (const [index, effect] of effects.entries()) store(world, effect, `${row.key}#${index}`, turn);
}

/** The transaction is rolled back, so the next try must find the same state and decide the same. */
function crash(world) {
  const { event } = nextDue(world);
  const stored = StoredItem.read(throughJson(StoredItem.write(world.item)));
  const lost = world.decide(world.item, event);
  world.trace.push(`the gate crashes on ${event.type}`);
  if (!isDeepStrictEqual(world.item, stored) || !isDeepStrictEqual(lost, world.decide(stored, event))) {
    throw new Error("decide is not pure, or the item's schema drops a field.");
  }
}

function passTime(world, dice) {
  world.nowMs = Math.max(world.nowMs, dice.pick(pendingTimers(world)).dueMs);
  world.trace.push("days pass");
}

const gathering = (world) => pendingTimers(world).find(({ event }) => event.type === "feedback.due");
const waitAMoment = (world) => (world.nowMs = Math.max(world.nowMs, gathering(world).dueMs));

/** The timer of a review that has stopped waiting for its evidence. */
const spareTimer = (world) =>
  world.runs.every((run) => run.ended) && pendingTimers(world).find(({ event }) => event.type === "evidence.due");
const letItPass = (world) => (world.nowMs = Math.max(world.nowMs, spareTimer(world).dueMs));

export const gateMoves: Move[] = [
  { weight: 60, possible: nextDue, play: handle, settle: handle },
  { weight: 20, possible: gathering, play: waitAMoment, settle: waitAMoment },
  { weight: 5, possible: spareTimer, play: letItPass, settle: letItPass },
  { weight: 2, trouble: true, possible: nextDue, play: crash },
  { weight: 3, trouble: true, possible: (world) => pendingTimers(world).length > 0, play: passTime },
];
