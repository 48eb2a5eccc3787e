import { byOrder, type Entry, type ForgeRepository, handoverIn, type SortKey } from "@forgehand/forges";
import { happened, type Hint, type KeyedEvent, sentAsks } from "@forgehand/db";
import { readFeedback } from "./feedback.ts";
import type { StoredFile } from "./brief.ts";
import { loadStoredIssue, type StoredIssue, type Version } from "./stored-issue.ts";
import { commentsOn, mentionEvents, postsOn, reviewsOn } from "./mentions.ts";
import { type OwnIssue, readOwnIssue } from "./own-issue.ts";
import { readPersonsPull } from "./persons-pull.ts";
import { type KnownPull, readPull } from "./pull-reading.ts";
import { asAsked, type RecordedRequest } from "./record-issue.ts";
import { takeSnapshot } from "./snapshot.ts";
import type { SyncTarget } from "./target.ts";
import { authorOf, editedAsks, eventsOf, isOpen, type OrderedEvent, type People } from "./timeline.ts";
import { withUnreadFiles } from "./unread-files.ts";

/** What a sync found that Postgres does not have yet. */
export type SyncResult = {
  /** Null when the issue has no item yet. */
  itemId: string | null;
  request: RecordedRequest | null;
  startsAt: SortKey;
  events: KeyedEvent[];
  version: Version | null;
  files: StoredFile[];
  blockers: number[];
  pulls: KnownPull[];
};

/** By pull request. One that has been deleted has null. */
type Timelines = Map<number, Entry[] | null>;

const onlyNew = <E extends KeyedEvent>(stored: StoredIssue | null, events: E[]) =>
  events.filter(({ key }) => !stored?.events.has(key));

/** A merge or a closing may end the work, and a comment on the pull request may start a repair. */
const mustFollowReviews = ({ event }: KeyedEvent) =>
  event.type === "pull.changed" ||
  event.type === "issue.closed" ||
  (event.type === "message" && event.source.channel === "pull request");

async function readTimelines(remote: ForgeRepository, pulls: number[]): Promise<Timelines> {
  const timelines: Timelines = new Map();
  for (const number of new Set(pulls)) timelines.set(number, await remote.findTimeline(number));
  return timelines;
}

async function timelineEvents(
  { context }: SyncTarget,
  own: OwnIssue,
  stored: StoredIssue | null,
  pulls: Timelines,
): Promise<OrderedEvent[]> {
  const entries = [
    ...own.timeline.map((entry) => ({ ...entry, pull: null })),
    ...[...pulls].flatMap(([pull, timeline]) => timeline?.map((entry) => ({ ...entry, pull })) ?? []),
  ];
  const asks = stored ? await sentAsks(context.db, stored.itemId) : [];
  const edits = editedAsks(entries, { people: own.people, asks }).map(({ rev, order }) => ({
    ...happened(`forge/ask/${rev}/edited`, { type: "ask.edited", rev }),
    order,
  }));
  const events = eventsOf(entries, {
    people: own.people,
    startsAt: own.startsAt,
    personsPull: own.issue?.isPull ? own.issue.number : undefined,
    undescribed: own.request?.text === "",
    asks,
    known: stored?.events ?? new Map(),
  });
  // Only an item that began with a mention has events before its first handover.
  const handover = events.findIndex(({ event }) => event.type === "issue.assigned");
  const placed = events.map(
    (each, index): OrderedEvent =>
      each.event.type === "message" && (handover === -1 || index < handover)
        ? { ...each, event: { ...each.event, beforeHandover: true } }
        : each,
  );
  return [...edits, ...placed];
}

async function feedbackEvents(
  remote: ForgeRepository,
  numbers: number[],
  pulls: Timelines,
  people: People,
  stored: StoredIssue | null,
): Promise<OrderedEvent[]> {
  const known = stored?.events ?? new Map();
  const events: OrderedEvent[] = [];
  for (const number of new Set(numbers)) {
    const timeline = pulls.get(number);
    if (timeline) events.push(...(await readFeedback(remote, timeline, { number, people, known })));
  }
  return events;
}

/** Reviews from before the item began are history, unless an operator began it by handing the pull request over. */
async function feedbackOnPersonsPull(remote: ForgeRepository, own: OwnIssue, stored: StoredIssue | null) {
  const { issue, timeline, people, startsAt } = own;
  if (!issue?.isPull) return [];
  const events = await feedbackEvents(remote, [issue.number], new Map([[issue.number, timeline]]), people, stored);
  const first = timeline.find(({ order }) => order === startsAt);
  const isHandedOver = first && handoverIn(first, people) === "given" && authorOf(first, people);
  return isHandedOver ? events : events.filter(({ order }) => order >= startsAt);
}

/** A sync on the off chance looks for none: a new post is in the feed of changes, and asking about its author costs a request. */
async function newMentions(
  target: SyncTarget,
  { issue, timeline, people }: OwnIssue,
  stored: StoredIssue | null,
  pulls: Timelines,
  hints: Hint[],
): Promise<OrderedEvent[]> {
  if (!issue || hints.every(({ wordsOnly }) => wordsOnly)) return [];
  const posts = await postsOn(target, issue, timeline, people);
  for (const [number, entries] of pulls) {
    if (!entries || number === issue.number) continue;
    posts.push(...commentsOn(entries, number));
    if (hints.some(({ pull }) => pull === number)) posts.push(...(await reviewsOn(target, number, entries)));
  }
  return mentionEvents(
    target,
    people,
    posts.filter(({ key }) => !stored?.events.has(key)),
  );
}

function deletionEvents({ issue }: OwnIssue, pulls: Timelines): KeyedEvent[] {
  const events = [...pulls]
    .filter(([, timeline]) => timeline === null)
    .map(([number]) => happened(`forge/pull/${number}/deleted`, { type: "pull.changed", number, state: "closed" }));
  return issue ? events : [...events, happened("forge/deleted", { type: "issue.deleted" })];
}

/** Null when no request is needed: the pull request is open and has been read before, and nothing suggests a change. */
async function readCurrentPull(remote: ForgeRepository, current: KnownPull, pulls: Timelines, isQuiet: boolean) {
  const timeline = pulls.get(current.number);
  const open = timeline ? isOpen(timeline) : false;
  return open && current.head !== null && isQuiet ? null : readPull(remote, current, open);
}

/** Null when the issue is none of Forgehand's business. */
export async function readIssue(target: SyncTarget, hints: Hint[]): Promise<SyncResult | null> {
  const { context, remote, repository } = target;
  const stored = await loadStoredIssue(context.db, repository.id, target.issue);
  const own = await readOwnIssue(target, stored);
  if (!own) return null;

  // The pull requests are read after the issue, so that a merge is never missed while the closing that it caused is seen.
  const current = stored?.pull ? [stored.pull.number] : [];
  const hinted = hints.flatMap((hint) => hint.pull ?? []).filter((number) => number !== target.issue);
  const pulls = await readTimelines(remote, [...current, ...hinted]);
  const fromTimelines = onlyNew(stored, await timelineEvents(target, own, stored, pulls));

  // These can be seen before the hint about a review arrives, and must not overtake that review.
  const reviewed = fromTimelines.some(mustFollowReviews) ? [...hinted, ...current] : hinted;
  const hasNews = fromTimelines.length > 0 || hints.some((hint) => !hint.wordsOnly);
  const feedback = onlyNew(stored, [
    ...(await feedbackEvents(remote, reviewed, pulls, own.people, stored)),
    ...(hasNews ? await feedbackOnPersonsPull(remote, own, stored) : []),
  ]);
  const mentions = await newMentions(target, own, stored, pulls, hints);
  const deletions = onlyNew(stored, deletionEvents(own, pulls));
  if (deletions.length > 0) await target.allowForLag();
  const events = [
    ...(await withUnreadFiles(remote, [...fromTimelines, ...feedback, ...mentions].sort(byOrder))),
    ...deletions,
  ];

  const isQuiet = events.length === 0 && hints.every((hint) => hint.wordsOnly);
  const readings = [
    own.issue?.isPull ? await readPersonsPull(target, stored, { timeline: own.timeline, events, isQuiet }) : null,
    stored?.pull ? await readCurrentPull(remote, stored.pull, pulls, isQuiet) : null,
  ].filter((reading) => reading !== null);

  const { issue, request, startsAt } = own;
  const result = { itemId: stored?.itemId ?? null, request, startsAt, pulls: readings.map(({ pull }) => pull) };
  if (!issue) return { ...result, events, version: null, files: [], blockers: [] };
  const { version, files, blockers } = await takeSnapshot(target, { ...own, issue, stored, events });
  const read = version ? [happened(`snapshot/${version.number}`, { type: "issue.read", issue: version.snapshot })] : [];
  const firstHandover = own.timeline.find(({ order }) => order === startsAt)?.id;
  const happenings = events.map((event) => asAsked(event, request, firstHandover));
  return {
    ...result,
    events: [...read, ...happenings, ...readings.flatMap((reading) => reading.events)],
    version,
    files,
    blockers,
  };
}
