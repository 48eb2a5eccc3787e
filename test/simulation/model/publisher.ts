// Effects in order, each looked for before it is created. A request can lose its response, or hang in doubt.
import { askIdentity, digestOf, withMarker } from "@forgehand/forges";
import { askUrl, BOT, pullUrl, workOf } from "../../../services/gate/src/testing/samples.ts";
import { addEvent, addToTimeline, changePull, closeIssue, type Move } from "../world.ts";
import { isAncestor, pullOf } from "./commits.ts";
import { outsideReviewerOf, push, testsIn, update } from "./follow-ups.ts";
import { sentAsks } from "./intake.ts";

const isResting = ({ forge }, row) => row.resting && !row.withdrawn && forge.refuses.includes(row.effect.type);

export function pendingEffects(world) {
  if (world.unsent.some((row) => row.done)) world.unsent = world.unsent.filter((row) => !row.done);
  return world.unsent;
}

/** The item of a project that has left the configuration waits, unless it is being tidied up. */
export function nextEffect(world) {
  if (!world.config.hasProject && !world.story.ending) return undefined;
  const pending = pendingEffects(world);
  const waits = (row, index) =>
    pending.some(({ effect }, place) => place < index && world.code.needsEarlier(row.effect, effect));
  return pending.find((row, index) => !isResting(world, row) && !waits(row, index));
}

function reportStall(world, reason) {
  if (world.stall === reason) return;
  world.stall = reason;
  addEvent(world, `stall/${world.inbox.size}`, { type: "step.stalled", step: "writing to the forge", reason });
}

/** What the forge refuses for good, as on a locked issue, steps aside. */
const REFUSALS = [["comment.post"], ["comment.post", "ask.post", "status.show"], ["review.post"], ["pull.ready"]];

function refuse(world, dice) {
  world.forge.refuses = dice.pick(REFUSALS);
  world.trace.push(`the forge refuses ${world.forge.refuses}`);
}

export function relent(world) {
  world.forge.refuses = [];
  for (const row of world.unsent) row.resting = false;
  world.trace.push("the forge refuses nothing");
  reportStall(world, null);
}

export const violationsOf = ({ commits }, { work, scope }) =>
  commits
    .get(work.head)
    .touched.filter((path) => !scope.allowed.includes(path))
    .map((path) => ({ path, why: "is protected", allowable: true }));

/** True if the path policy turns the request down. */
function refusePaths(world, { key, effect }) {
  const violations = ["pull.publish", "work.push"].includes(effect.type) ? violationsOf(world, effect) : [];
  if (violations.length === 0) return false;
  const { branch, work, scope } = effect;
  addEvent(world, `${key}/paths`, {
    type: "work.refused",
    branch,
    head: work.head,
    violations,
    allowed: scope.allowed,
  });
  return true;
}

const bodyOf = (row) =>
  (row.body ??= withMarker(row.effect.rev ? askIdentity(row.effect.rev) : `say/${digestOf(row.key)}`, row.effect.text));

const comment = {
  find: ({ forge }, row) =>
    forge.deleted || forge.timeline.find((entry) => entry.key === row.key && entry.body === bodyOf(row)),
  create(world, row) {
    const { rev, text } = row.effect;
    addToTimeline(world, { kind: "comment", actor: BOT, body: bodyOf(row), edited: false, key: row.key, rev, text });
  },
};

/** The last rev on the forge that the database has no record of sending, if it is no lower than this ask's. */
function takenUpTo(world, { effect }) {
  const sent = sentAsks(world);
  const lost = Math.max(
    0,
    ...world.forge.timeline.map((entry) => (entry.rev && world.code.lostRevOf(entry, sent)) || 0),
  );
  return lost >= effect.rev && lost;
}

const ask = {
  find(world, row) {
    row.digest ??= digestOf(bodyOf(row));
    return (!world.forge.deleted && takenUpTo(world, row)) || comment.find(world, row);
  },
  create: (world, row) => comment.create(world, row),
  record(world, row, found) {
    const { rev } = row.effect;
    if (world.forge.deleted) return;
    if (!found.id) return addEvent(world, `${row.key}/taken`, { type: "ask.found", rev: found });
    row.result = { id: found.id, order: found.order };
    addEvent(world, `ask/${rev}/posted`, { type: "ask.posted", rev, url: askUrl(rev) });
  },
};

const pullOn = ({ forge }, { effect }) => forge.pulls.find(({ branch, origin }) => origin && branch === effect.branch);

function reportFound(world, { key }, pull) {
  const { number, branch, state, tip, merged = tip } = pull;
  pull.recorded = world.forge.unread = true;
  const found = { branch, pull: { number, url: pullUrl(number), state }, work: workOf(merged) };
  addEvent(world, `${key}/found`, { type: "pull.found", ...found });
}

/** No request for it was ever sent from this database, and it lacks the work. */
const isUnrecorded = (world, { work }, { branch, tip }) =>
  !world.outbox.some(({ sent, effect }) => sent && effect.type === "pull.publish" && effect.branch === branch) &&
  !isAncestor(world, work.head, tip);

const WRITES = {
  "comment.post": comment,
  "ask.post": ask,
  "pull.seek": {
    find: (world, row) => pullOn(world, row) ?? true,
    record: (world, row, pull) => pull.number && reportFound(world, row, pull),
  },
  "message.acknowledge": { find: () => true },
  "review.post": { find: () => true },
  "pull.ready": {
    find: (world, { effect }) => !pullOf(world, effect.number).draft,
    create: (world, { effect }) => (pullOf(world, effect.number).draft = false),
  },
  "status.show": {
    find: ({ forge }, { effect }) => forge.status === effect.text,
    create: ({ forge }, { effect }) => (forge.status = effect.text),
  },
  "evidence.show": {
    find: (world, { effect }) => pullOf(world, effect.number).evidence === effect.text,
    create: (world, { effect }) => (pullOf(world, effect.number).evidence = effect.text),
  },
  "pull.publish": {
    find: pullOn,
    create({ forge, commits }, { effect: { branch, work, draft } }) {
      return forge.pulls.push({
        number: 11 + forge.pulls.length,
        branch,
        state: "open",
        draft,
        first: work.head,
        tip: work.head,
        people: [],
        red: [],
        origin: commits.get(work.head),
      });
    },
    record(world, row, pull) {
      if (isUnrecorded(world, row.effect, pull)) return reportFound(world, row, pull);
      const { number, branch, state } = pull;
      pull.recorded = true;
      world.forge.unread = true;
      addEvent(world, `pull/${number}/published`, {
        type: "pull.published",
        branch,
        pull: { number, url: pullUrl(number), state },
        outsideReviewer: outsideReviewerOf(pull),
        tests: testsIn(world),
      });
    },
  },
  "work.park": {
    find: (_, row) => row.landed,
    create: () => null,
    record(world, { key, effect }) {
      const refusal = violationsOf(world, effect).length > 0 ? "It changes a protected path." : null;
      addEvent(world, `${key}/parked`, { type: "work.parked", branch: effect.branch, refusal });
    },
  },
  "pull.close": {
    find: ({ forge }, { effect }) =>
      forge.pulls.find(({ number, state }) => number === effect.number && state !== "open"),
    create: (world, { effect }) =>
      changePull(
        world,
        world.forge.pulls.find(({ number }) => number === effect.number),
        "closed",
      ),
    record: (world, { key }, { number, state }) =>
      addEvent(world, `${key}/closed`, { type: "pull.changed", number, state }),
  },
  "issue.close": {
    find: ({ forge }, row) => forge.deleted || !forge.issue.open || row.landed,
    create: (world) => closeIssue(world, world.forge.issue.bot),
  },
};

function land(world, row) {
  const write = WRITES[row.effect.type];
  if (!write.find(world, row)) write.create(world, row);
  Object.assign(row, { landed: true, inFlight: false });
}

export function takeTurn(world, fault = null) {
  const row = nextEffect(world);
  const { type, branch } = row.effect;
  if (type === "work.push" || type === "work.update") {
    row.done =
      (row.withdrawn && !row.sent) || (type === "work.push" ? push(world, row, refusePaths) : update(world, row));
    return;
  }
  const write = WRITES[type];
  if (!row.sent && (row.withdrawn || (!(type === "pull.publish" && pullOn(world, row)) && refusePaths(world, row)))) {
    row.done = true;
    return;
  }
  if (row.inFlight) land(world, row);
  if (world.forge.refuses.includes(type) && !row.withdrawn) {
    row.resting = true;
    reportStall(world, "The forge answered 403.");
    return;
  }
  if (!write.find(world, row) && !row.withdrawn) {
    row.sent = true;
    if (fault) world.trace.push(`the request for ${type} ${fault}`);
    if (fault === "is refused")
      addEvent(world, `${row.key}/refused`, { type: "pull.refused", branch, reason: "protected" });
    else if (fault === "hangs") row.inFlight = true;
    else if (fault !== "is dropped") land(world, row);
    if (fault && fault !== "is refused") return;
  }
  const found = write.find(world, row);
  if (found) write.record?.(world, row, found);
  row.done = true;
}

export const FAULTS = ["loses its response", "hangs", "is dropped"];
const publishesNext = (world) => nextEffect(world)?.effect.type === "pull.publish";

// A pull request in doubt stays so for a while, which gives people time to act on it.
const isUrgent = (world) => nextEffect(world) && !(publishesNext(world) && nextEffect(world).sent);

export const publisherMoves: Move[] = [
  { weight: 0.6, trouble: true, possible: ({ forge }) => forge.refuses.length === 0, play: refuse },
  { weight: 1.5, possible: ({ forge }) => forge.refuses.length > 0, play: relent },
  { weight: 60, possible: isUrgent, play: (world) => takeTurn(world) },
  { weight: 3, possible: nextEffect, play: (world) => takeTurn(world), settle: takeTurn },
  { weight: 6, trouble: true, possible: isUrgent, play: (world, dice) => takeTurn(world, dice.pick(FAULTS)) },
  {
    weight: 100,
    trouble: true,
    possible: (world) => publishesNext(world) && isUrgent(world),
    play: (world, dice) => takeTurn(world, dice.pick([...FAULTS, "loses its response", "is refused"])),
  },
];
