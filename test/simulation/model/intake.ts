// Each sync offers the whole timeline again, so every event comes many times and only its key keeps it single.
import { isDeepStrictEqual } from "node:util";
import { addEvent, type Move } from "../world.ts";
import { conflictsWithBase } from "./commits.ts";

function addComment(world, { id, at, pull, operator, text, words, edited }, lastAsk) {
  const key = `forge/${id}`;
  if (world.inbox.has(edited ? `${key}/edited` : key)) return;
  const place = pull && pull !== world.theirs?.number ? { channel: "pull request", pull } : { channel: "issue" };
  const message = { at, operator, text, source: { ...place, commentId: `${id}` } };
  if (edited) addEvent(world, `${key}/edited`, { type: "message.edited", ...message, known: world.inbox.has(key) });
  else {
    const saw = lastAsk && { rev: lastAsk.rev, intact: !lastAsk.edited };
    addEvent(world, key, { type: "message", ...message, saw }, { words });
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
  const { forge, snapshots, theirs } = world;
  if (theirs)
    forge.issue = { ...forge.issue, open: theirs.state === "open", pull: { ...forge.issue.pull, head: theirs.tip } };
  forge.unread = pulls.length < forge.pulls.length;
  if (!forge.deleted && !isDeepStrictEqual(snapshots.at(-1), forge.issue)) {
    addEvent(world, `snapshot/${snapshots.push(forge.issue)}`, { type: "issue.read", issue: forge.issue });
  }
  const read = (number) => pulls.some((pull) => pull.number === number && pull.recorded);
  let lastAsk = null;
  for (const entry of forge.timeline) {
    if (entry.rev) lastAsk = entry;
    if (entry.pull && entry.pull !== theirs?.number ? !read(entry.pull) : forge.deleted) continue;
    if (entry.fact) addEvent(world, `forge/${entry.id}`, { ...entry.fact, at: entry.at });
    if (entry.operator) addComment(world, entry, lastAsk);
  }
  const isOfThisJob = ({ origin }) => !theirs || !origin || origin.approvalRev === world.story.approval?.rev;
  const newest = forge.pulls.findLast((pull) => pull.recorded && isOfThisJob(pull));
  if (pulls.includes(newest)) readPull(world, newest);
  if (forge.deleted) addEvent(world, "forge/deleted", { type: "issue.deleted" });
}

const hasNews = (world) => world.forge.unread;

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
