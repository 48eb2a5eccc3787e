// Where people address the bot. This only finds its name: the gate leaves out what stands in a quote or in code.
import {
  byOrder,
  type Entry,
  FIRST_SORT_KEY,
  handoverIn,
  type Issue,
  isHandedOver,
  markerOf,
  mentionNameOf,
  sameLogin,
} from "@forgehand/forges";
import type { EventOf } from "@forgehand/shared/domain";
import { mentionsIn } from "@forgehand/shared/text";
import { readReviewTexts } from "./feedback.ts";
import { messageTextOf } from "./message-text.ts";
import type { SyncTarget } from "./target.ts";
import { authorOf, type OrderedEvent, type People } from "./timeline.ts";

/** Asking about one login can cost a request. The latest authors are asked about. */
const MAX_AUTHORS = 50;
/** What a writer may say with no mention, as an operator may. */
const BARE_COMMAND = /^\/?(?:status|help)[.!?]?$/i;

/** A text that a person wrote. `pull` is the item's pull request that it stands on, if it does. */
export type Post = Pick<OrderedEvent, "key" | "order"> &
  Pick<EventOf<"mention">, "at" | "place"> & { author: string; body: string; commentId: string; pull?: number };

export const namesBot = (names: string[] | undefined, bot: string) =>
  names?.includes(mentionNameOf(bot).toLowerCase()) ?? false;

export function commentsOn(timeline: Entry[], pull?: number): Post[] {
  return timeline.flatMap((entry) => {
    if (entry.kind !== "comment") return [];
    const { id, order, at, actor: author, body } = entry;
    return { key: `forge/${id}`, order, at, place: "comment", author, body, commentId: id, pull };
  });
}

export async function reviewsOn(target: SyncTarget, number: number, timeline: Entry[]): Promise<Post[]> {
  if (!timeline.some(({ kind }) => kind === "reviewed")) return [];
  const pull = number === target.issue ? undefined : number;
  const reviews = await readReviewTexts(target.remote, timeline, number);
  return reviews.flatMap(({ review, texts }) =>
    texts.map((text) => ({ ...text, place: "review", commentId: `review/${review.id}`, pull })),
  );
}

/** All that people have written on an item's own issue or pull request. A handover already answers its description. */
export async function postsOn(target: SyncTarget, issue: Issue, timeline: Entry[], people: People): Promise<Post[]> {
  const { openedAt: at, author, body } = issue;
  const place = "description";
  const description: Post = { key: `forge/${place}`, order: FIRST_SORT_KEY, at, place, author, body, commentId: place };
  const wasHandedOver = isHandedOver(issue, people) || timeline.some((entry) => handoverIn(entry, people) === "given");
  const reviews = await reviewsOn(target, issue.number, timeline);
  return [...(wasHandedOver ? [] : [description]), ...commentsOn(timeline), ...reviews];
}

/** Those that operators and writers wrote since Forgehand began to listen. A marker shows another Forgehand's words. */
async function heard({ repository: { heardFrom }, remote }: SyncTarget, people: People, posts: Post[]) {
  const fresh = posts
    .filter(({ at }) => heardFrom !== null && new Date(at) >= heardFrom)
    .filter(({ author, body }) => !sameLogin(author, people.bot) && markerOf(body) === null)
    .sort(byOrder);
  const others = fresh.map(({ author }) => author).filter((author) => !people.operatorOf(author));
  const asked = [...new Set(others.reverse())].slice(0, MAX_AUTHORS);
  const writers = await remote.findWriters(asked);
  return fresh.filter(({ author }) => people.operatorOf(author) || writers.includes(author));
}

const mentionsBot = ({ body }: Post, { bot }: People) => namesBot(mentionsIn(body), bot);

/** The post by which an issue or a pull request that has no item gets one. */
export async function firstMention(target: SyncTarget, people: People, posts: Post[]): Promise<Post | undefined> {
  const mentions = posts.filter((post) => mentionsBot(post, people));
  return (await heard(target, people, mentions))[0];
}

/** An operator's comments and reviews are events of other kinds, so of theirs only a description is one of these. */
export async function mentionEvents(target: SyncTarget, people: People, posts: Post[]): Promise<OrderedEvent[]> {
  const isOperator = ({ author }: Post) => authorOf({ actor: author }, people) !== null;
  const addressed = posts
    .filter((post) => post.place === "description" || !isOperator(post))
    .filter((post) => mentionsBot(post, people) || (post.place === "comment" && BARE_COMMAND.test(post.body.trim())));
  return (await heard(target, people, addressed)).map((post) => {
    const { key, order, at, place, author: login, body, commentId, pull } = post;
    const source = pull
      ? ({ channel: "pull request", commentId, pull } as const)
      : ({ channel: "issue", commentId } as const);
    const { text } = messageTextOf(body);
    return { key, order, event: { type: "mention", login, isOperator: isOperator(post), text, place, source, at } };
  });
}
