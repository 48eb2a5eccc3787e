// A sync offers the timeline again, so every event comes many times and only its key keeps it single.
import { isDeepStrictEqual } from "node:util";
import { byOrder } from "@forgehand/forges";
import { BOT } from "../../../services/gate/src/testing/samples.ts";
import { asAsked } from "../../../services/intake/src/record-issue.ts";
import { editedAsks } from "../../../services/intake/src/timeline.ts";
import { addEvent, type Move } from "../world.ts";
import { conflictsWithBase } from "./commits.ts";

export const sentAsks = ({ outbox }) =>
  outbox
    .filter(({ sent, effect }) => sent && effect.type === "ask.post")
    .map(({ effect, digest, result = null }) => ({ rev: effect.rev, digest, comment: result }));

function readTimeline(world, entries) {
  const { config, request, inbox, forge } = world;
  const operatorOf = (login) => (login === BOT ? request?.operator : config.operators.find((each) => each === login));
  const context = {
    people: { bot: BOT, label: null, operatorOf: (login) => operatorOf(login) ?? null },
    startsAt: "",
    personsPull: world.theirs?.number,
    asks: sentAsks(world),
    known: { get: (key) => inbox.get(key)?.event },
  };
  const own = entries.filter(({ kind }) => kind);
  if (own.some(({ rev, edited }) => rev && edited))
    for (const { rev } of editedAsks(own, context))
      addEvent(world, `forge/ask/${rev}/edited`, { type: "ask.edited", rev });
  const others = entries
    .filter(({ fact }) => fact)
    .map(({ id, order, at, fact }) => ({ key: `forge/${id}`, order, event: { ...fact, at } }));
  for (const keyed of [...world.code.eventsOf(own, context), ...others].sort(byOrder)) {
    const { key, event } = asAsked(keyed, request, "1");
    const entry = forge.timeline[Number(keyed.order) - 1];
    const isFromRemoved =
      Boolean(entry?.kind && event.operator) && entry.actor !== BOT && !config.operators.includes(entry.actor);
    addEvent(world, key, event, { words: event.type === "message" ? entry.words : null, isFromRemoved });
  }
}

/** Only the newest pull request is read, and only a reading that differs from the last is news. */
function readPull(world, pull) {
  const { number, tip: head, state } = pull;
  const base = world.forge.baseTip;
  const failures = pull.red.includes(head) ? [{ name: "build", description: head, url: null, log: null }] : [];
  const mergeable = !conflictsWithBase(world, pull) && pull.doubted !== base;
  const reading = state === "open" ? { number, head, base, mergeable, failures } : null;
  if (reading && !isDeepStrictEqual(reading, pull.reading))
    addEvent(world, `pull/${number}/read/${world.inbox.size}`, { type: "pull.read", reading });
  pull.reading = reading;
}

/** `pulls` are those that this sync reads. News of the others comes late, and out of the forge's order. */
export function sync(world, pulls = world.forge.pulls) {
  if (!world.config.hasProject) return;
  const { forge, snapshots, theirs } = world;
  if (theirs)
    forge.issue = { ...forge.issue, open: theirs.state === "open", pull: { ...forge.issue.pull, head: theirs.tip } };
  forge.unread = pulls.length < forge.pulls.length;
  if (!forge.deleted && !isDeepStrictEqual(snapshots.at(-1), forge.issue)) {
    addEvent(world, `snapshot/${snapshots.push(forge.issue)}`, { type: "issue.read", issue: forge.issue });
  }
  const read = (number) => pulls.some((pull) => pull.number === number && pull.recorded);
  // Most syncs leave out what cannot be news, which is only quicker.
  const mayBeNews = ({ id, rev, edited, key }) => rev || edited || !(key || world.inbox.has(`forge/${id}`));
  const isThorough = ++forge.syncs % 8 === 0;
  const isRead = ({ pull }) => (pull ? read(pull) : !forge.deleted);
  const entries = forge.timeline.filter((entry) => (isThorough || mayBeNews(entry)) && isRead(entry));
  if (world.restores > 0 || entries.some(({ rev, edited }) => !rev || edited)) readTimeline(world, entries);
  const isOfThisJob = ({ origin }) =>
    !theirs || !origin || world.restores > 0 || origin.approvalRev === world.story.approval?.rev;
  const newest = forge.pulls.findLast((pull) => pull.recorded && isOfThisJob(pull));
  if (world.restores > 0 && theirs && newest !== theirs && pulls.includes(theirs)) readPull(world, theirs);
  if (pulls.includes(newest)) readPull(world, newest);
  if (forge.deleted) addEvent(world, "forge/deleted", { type: "issue.deleted" });
}

const hasNews = ({ forge, config }) => forge.unread && config.hasProject;

export const intakeMoves: Move[] = [
  { weight: 30, possible: hasNews, play: (world) => sync(world), settle: sync },
  {
    weight: 8,
    trouble: true,
    possible: hasNews,
    play: (world, dice) =>
      sync(
        world,
        world.forge.pulls.filter(() => dice.chance(0.3)),
      ),
  },
];
