import type { EventOf, Fact, MessageSource, PullState, SeenAsk } from "@forgehand/shared/domain";
import {
  type BotIdentity,
  askRevOf,
  byOrder,
  continuedBy,
  digestOf,
  type Entry,
  handoverIn,
  lostRevOf,
  type SortKey,
  sameLogin,
  withoutCopyNote,
} from "@forgehand/forges";
import type { KeyedEvent, SentAsk } from "@forgehand/db";
import { messageTextOf } from "./message-text.ts";
import type { KnownEvents } from "./stored-issue.ts";

const MAX_EARLIER_LENGTH = 2_000_000;
const PULL_STATES: Partial<Record<Entry["kind"], PullState>> = { closed: "closed", reopened: "open", merged: "merged" };

/** `pull` is null for an entry on the issue itself. */
export type PlacedEntry = Entry & { pull: number | null };
export type People = BotIdentity & { operatorOf(login: string): string | null };

/** `order` is its place in the forge's own order. `commentId` names the post that holds its text. */
export type OrderedEvent = KeyedEvent & { order: SortKey; commentId?: string };

type ReadContext = {
  people: People;
  startsAt: SortKey;
  /** The work was asked for with no word of what to build. */
  undescribed?: boolean;
  /** The item's own number, if that is a pull request. */
  personsPull?: number;
  asks: SentAsk[];
  known: KnownEvents;
};
type EarlierComments = Pick<EventOf<"issue.assigned">, "earlier" | "undescribed">;
type CommentEntry = Extract<PlacedEntry, { kind: "comment" }>;

export function authorOf(entry: Pick<Entry, "actor">, people: People): string | null {
  return sameLogin(entry.actor, people.bot) ? null : people.operatorOf(entry.actor);
}

/** Whether a pull request's own entries, oldest first, leave it open. */
export function isOpen(entries: Entry[]): boolean {
  return (entries.flatMap(({ kind }) => PULL_STATES[kind] ?? []).at(-1) ?? "open") === "open";
}

/** The bot's comments on the issue itself. */
function ownComments(entries: PlacedEntry[], { bot }: People): CommentEntry[] {
  return entries.flatMap((entry) =>
    entry.kind === "comment" && entry.pull === null && sameLogin(entry.actor, bot) ? entry : [],
  );
}

/** Whether all that came before this part of a long message still stands above it, as it was posted. */
function hasEarlierParts({ body, order }: CommentEntry, own: CommentEntry[]): boolean {
  const digest = continuedBy(body);
  if (digest === null) return true;
  const previous = own.find((each) => each.order < order && !each.edited && digestOf(each.body) === digest);
  return previous !== undefined && hasEarlierParts(previous, own);
}

/** Each ask's place on the issue. One whose comment has lost its marker, or is gone, keeps its place but is not intact. */
function placesOfAsks(entries: PlacedEntry[], { people, asks }: ReadContext): (SeenAsk & { order: SortKey })[] {
  const own = ownComments(entries, people);
  const shown = own.flatMap((entry) => {
    const rev = askRevOf(entry.body);
    // A restored database may have forgotten a copy, and still know the ask that it repeats.
    const digests = [entry.body, withoutCopyNote(entry.body)].map(digestOf);
    const isAsSent = asks.some((ask) => ask.rev === rev && digests.includes(ask.digest ?? ""));
    const intact = !entry.edited && isAsSent && hasEarlierParts(entry, own);
    return rev === null ? [] : [{ rev, intact, order: entry.order }];
  });
  const missing = asks.flatMap(({ rev, comment }) =>
    comment && !shown.some((ask) => ask.order === comment.order) ? [{ rev, intact: false, order: comment.order }] : [],
  );
  return [...shown, ...missing].sort(byOrder);
}

/** The asks whose comment has been changed. Someone who answers in chat may have read it there. */
export function editedAsks(entries: PlacedEntry[], { people, asks }: Pick<ReadContext, "people" | "asks">) {
  const own = ownComments(entries, people);
  const edited = asks.flatMap(({ rev, digest, comment }) => {
    const entry = own.find(({ order }) => order === comment?.order);
    if (!entry || digest === null) return [];
    const isChanged = entry.edited || digestOf(entry.body) !== digest || !hasEarlierParts(entry, own);
    return isChanged ? [[rev, entry.order] as const] : [];
  });
  return [...new Map(edited)].map(([rev, order]) => ({ rev, order }));
}

/** Asks that the database has forgotten are reported where the first of them stands, ahead of any answer to them. */
function lostAsks(entries: PlacedEntry[], { people, asks, startsAt }: ReadContext): OrderedEvent[] {
  const lost = ownComments(entries, people).flatMap((entry) => {
    const rev = lostRevOf(entry, asks);
    return rev ? [{ rev, order: entry.order, at: entry.at }] : [];
  });
  const [first] = lost;
  if (!first) return [];
  const rev = Math.max(...lost.map((ask) => ask.rev));
  return [
    {
      key: `forge/asks/${rev}`,
      order: first.order > startsAt ? first.order : startsAt,
      event: { type: "ask.found", rev, at: first.at },
    },
  ];
}

function commentEvent(entry: CommentEntry, saw: SeenAsk | null, context: ReadContext): [key: string, Fact] | null {
  const operator = authorOf(entry, context.people);
  const { text, ...cut } = messageTextOf(entry.body);
  const isBlank = text.trim() === "";
  // A blank comment on a pull request may have files, which a timeline need not show. `withUnreadFiles` finds out.
  if (!operator || (isBlank && (entry.pull === null || entry.edited))) return null;
  const key = `forge/${entry.id}`;
  const source: MessageSource =
    entry.pull === null
      ? { channel: "issue", commentId: entry.id }
      : { channel: "pull request", commentId: entry.id, pull: entry.pull };
  // A file with no words must not answer an ask.
  if (!entry.edited) return [key, { type: "message", operator, text, source, saw: isBlank ? null : saw, ...cut }];

  const original = context.known.get(key);
  if (original?.type === "message" && original.text === text) return null;
  return [
    `${key}/edited/${digestOf(text)}`,
    { type: "message.edited", operator, text, source, known: original !== undefined },
  ];
}

function factOf(
  entry: Exclude<PlacedEntry, CommentEntry>,
  before: EarlierComments,
  { people, personsPull }: ReadContext,
): Fact | null {
  const login = entry.actor;
  const [number, state] = [entry.pull ?? personsPull, PULL_STATES[entry.kind]];
  if (number !== undefined && state) return { type: "pull.changed", number, state };
  if (entry.pull !== null) return null;
  if (entry.kind === "review_requested" && sameLogin(entry.reviewer, people.bot))
    return { type: "review.requested", login, operator: authorOf(entry, people) };
  if (entry.kind === "closed") return { type: "issue.closed", login };
  const handover = handoverIn(entry, people);
  if (!handover) return null;
  if (handover === "taken") return { type: "issue.unassigned", login };
  return { type: "issue.assigned", login, operator: people.operatorOf(login), ...before };
}

/** What operators wrote before the handover. `earlierLeftOut` counts those that were edited, cut, or too far back. */
function earlierComments(sorted: PlacedEntry[], { people, startsAt }: ReadContext) {
  const written = sorted.flatMap((entry) =>
    entry.order < startsAt && entry.kind === "comment" && authorOf(entry, people) ? entry : [],
  );
  let room = MAX_EARLIER_LENGTH;
  const kept = written
    .flatMap((entry) => (entry.edited ? [] : messageTextOf(entry.body)))
    .reverse()
    .filter(({ text }) => (room -= text.length) >= 0)
    .reverse();
  const earlierLeftOut = written.length - kept.filter(({ cut }) => !cut).length;
  return { earlier: kept.map(({ text }) => text), ...(earlierLeftOut > 0 && { earlierLeftOut }) };
}

/** The events that an issue's and its pull requests' timelines amount to, in the forge's order. */
export function eventsOf(entries: PlacedEntry[], context: ReadContext): OrderedEvent[] {
  const { people, startsAt } = context;
  const sorted = entries.toSorted(byOrder);
  const asks = placesOfAsks(sorted, context);
  const earlier = earlierComments(sorted, context);

  // An item that began with a mention is handed over later.
  const handover = sorted.find((entry) => entry.order >= startsAt && handoverIn(entry, people) === "given");

  const events = sorted.flatMap((entry): OrderedEvent[] => {
    if (entry.order < startsAt) return [];
    if (entry.kind !== "comment") {
      const first = { ...earlier, ...(context.undescribed && { undescribed: true as const }) };
      const fact = factOf(entry, entry === handover ? first : { earlier: [] }, context);
      return fact ? [{ key: `forge/${entry.id}`, order: entry.order, event: { ...fact, at: entry.at } }] : [];
    }
    const ask = asks.findLast(({ order }) => order < entry.order);
    const [key, fact] = commentEvent(entry, ask ? { rev: ask.rev, intact: ask.intact } : null, context) ?? [];
    return key && fact ? [{ key, order: entry.order, commentId: entry.id, event: { ...fact, at: entry.at } }] : [];
  });
  return [...events, ...lostAsks(sorted, context)].sort(byOrder);
}
