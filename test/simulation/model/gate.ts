// The gate's shell: the inbox in order, one transaction for each event, and durable timers.
import { isDeepStrictEqual } from "node:util";
import { WITHDRAWS } from "@forgehand/shared/domain";
import { StoredItem } from "../../../services/gate/src/state/stored.ts";
import { throughJson } from "../../../services/gate/src/testing/samples.ts";
import { noteDepths } from "../depths.ts";
import { nextStory, storyOfItem, turnOf } from "../story.ts";
import { describeTurn } from "../trace.ts";
import { addEffect, addEvent, type Move } from "../world.ts";
import { CHAT } from "./chat.ts";
import { adoptTheirCommits } from "./commits.ts";

const nextDue = (world) => world.waiting.find(({ dueMs = 0 }) => dueMs <= world.nowMs);
export const pendingTimers = (world) => world.waiting.filter(({ dueMs }) => dueMs);

function withdraw(world, matches) {
  for (const row of [...world.unsent, ...world.chatOutbox]) if (!row.done && matches(row.effect)) row.withdrawn = true;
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
      addEffect(world, { key: `ask/${effect.rev}`, effect });
      break;
    case "ask.close":
      Object.assign(world.ledger.get(effect.rev), { state: effect.state, answeredIn: effect.channel });
      withdraw(world, ({ type, rev }) => type === "ask.post" && rev === effect.rev);
      world.waiting = world.waiting.filter(({ dueMs, event }) => !dueMs || event.rev !== effect.rev);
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
      addEffect(world, { key, effect, isRequested: consulted && effect.type === "review.post" });
  }
}

/** The operator's words take a rev, and intake begins to read the pull request. */
function beginJob({ ledger, story, theirs, forge }) {
  ledger.set(story.approval.rev, { rev: story.approval.rev, state: "answered" });
  theirs.reading = null;
  forge.unread = true;
}

function storeForChat(world, effect, key) {
  const own = effect.type === "ask.post" ? `ask/${effect.rev}/chat` : key;
  world.chatOutbox.push({ key: own, effect, createdMs: world.nowMs });
}

/** An item's thread is in the chat where it was asked for, or else in its project's. */
const chatOf = ({ config, request }) => (config.hasChat && (config.hasProject || request?.chat) ? CHAT : null);

/** Several events can share a transaction, so the item is not stored after each. */
const EVENTS_IN_A_BATCH = 8;

function handle(world) {
  const row = nextDue(world);
  const isReconfigured = !isDeepStrictEqual(world.item.policy, world.policy);
  const before = isReconfigured ? { ...world.item, policy: world.policy } : world.item;
  const decision = world.code.decide(before, row.event);
  const addressed = world.code.address(before, decision, row.event, { label: "app#7", chat: chatOf(world) });
  const item = ++world.decisions % EVENTS_IN_A_BATCH === 0 ? throughJson(decision.item) : decision.item;
  const turn = Object.assign(turnOf(world, row, decision.effects), { addressed, isReconfigured });
  world.trace.push(describeTurn(turn));
  world.story = world.restores > 0 ? storyOfItem(item) : nextStory(world, turn);
  if (world.story.job && !turn.before.job) beginJob(world);
  adoptTheirCommits(world);
  for (const promise of world.promises) promise.onDecision?.(world, turn);
  noteDepths(world, turn);

  world.item = item;
  world.waiting = world.waiting.filter((each) => each !== row);
  for (const [index, { to, effect }] of addressed.entries()) {
    if (to === "usual") store(world, effect, `${row.key}#${index}`, turn);
    if (to === "chat") storeForChat(world, effect, `${row.key}#${index}`);
  }
}

/** The transaction is rolled back, so the next try must find the same state and decide the same. */
function crash(world) {
  const { event } = nextDue(world);
  const item = throughJson(world.item);
  const stored = StoredItem.read(throughJson(StoredItem.write(world.item)));
  const [lost, again] = [world.item, stored].map((each) => throughJson(world.code.decide(each, event)));
  world.trace.push(`the gate crashes on ${event.type}`);
  if (!isDeepStrictEqual(item, stored) || !isDeepStrictEqual(lost, again)) {
    throw new Error("decide is not pure, or the item's schema drops a field.");
  }
}

function passTime(world, dice) {
  world.nowMs = Math.max(world.nowMs, dice.pick(pendingTimers(world)).dueMs);
  world.trace.push("days pass");
}

const gathering = (world) => world.waiting.find(({ event }) => event.type === "feedback.due");
const waitAMoment = (world) => (world.nowMs = Math.max(world.nowMs, gathering(world).dueMs));

/** The timer of a review that has stopped waiting for its evidence. */
const spareTimer = (world) =>
  world.runs.every((run) => run.ended) && world.waiting.find(({ event }) => event.type === "evidence.due");
const letItPass = (world) => (world.nowMs = Math.max(world.nowMs, spareTimer(world).dueMs));

export const gateMoves: Move[] = [
  { weight: 60, possible: nextDue, play: handle, settle: handle },
  { weight: 20, possible: gathering, play: waitAMoment, settle: waitAMoment },
  { weight: 5, possible: spareTimer, play: letItPass, settle: letItPass },
  { weight: 2, trouble: true, possible: nextDue, play: crash },
  { weight: 3, trouble: true, possible: (world) => world.waiting.some(({ dueMs }) => dueMs), play: passTime },
];
