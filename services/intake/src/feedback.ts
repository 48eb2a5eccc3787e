import {
  digestOf,
  type Entry,
  type ForgeRepository,
  LAST_SORT_KEY,
  type Review,
  type ReviewComment,
} from "@forgehand/forges";
import { isTextOf, messageTextOf } from "./message-text.ts";
import type { KnownEvents } from "./stored-issue.ts";
import { authorOf, type OrderedEvent, type People } from "./timeline.ts";

const MAX_PLACES = 20;

/** `maybeEdited`: somebody else than its author may have changed it since it was submitted. */
type ReviewText = Pick<ReviewComment, "order" | "at" | "author" | "body" | "line" | "thread"> & {
  key: string;
  commentId?: string;
  path: string | null;
  maybeEdited: boolean;
};
type ReadContext = { number: number; people: People; known: KnownEvents };

function textsIn(review: Review, comments: ReviewComment[], timeline: Entry[]): ReviewText[] {
  const entries = timeline.filter(
    (entry) => (entry.kind === "reviewed" || entry.kind === "dismissed") && entry.reviewId === review.id,
  );
  // A review that was saved as pending has an entry for that too. One submitted a moment ago has none here yet.
  const submitted = entries.findLast((entry) => entry.kind === "reviewed");
  const place = { order: submitted?.order ?? review.order ?? LAST_SORT_KEY, at: submitted?.at ?? review.at };
  const isReply = (comment: ReviewComment) =>
    comment.author !== review.author || (submitted ? comment.order > submitted.order : comment.at > review.at);
  // Until a review is submitted, only its author can see and change its comments.
  const isMaybeEdited = (comment: ReviewComment) =>
    comment.editedByOther ?? (comment.changedAt ?? "") > (isReply(comment) ? comment.at : place.at);
  const editedTo = submitted?.kind === "reviewed" ? submitted.editedTo : undefined;

  const keyed = comments.map((comment) => ({
    ...comment,
    key: `forge/review-comment/${comment.id}`,
    commentId: comment.id,
    maybeEdited: isMaybeEdited(comment),
  }));
  const replies = keyed.filter(isReply);
  if (review.state === "dismissed" || entries.some((entry) => entry.kind === "dismissed")) return replies;

  const summary = {
    key: `forge/review/${review.id}`,
    commentId: submitted?.id,
    author: review.author,
    body: editedTo ?? review.body,
    maybeEdited: review.editedByOther ?? editedTo !== undefined,
    path: null,
    line: null,
  };
  // An approval's summary asks for nothing, but its inline comments do.
  const own = [...(review.state === "approved" ? [] : [summary]), ...keyed.filter((comment) => !isReply(comment))];
  return [...own.map((each) => ({ ...each, ...place })), ...replies];
}

const placeOf = ({ path, line }: ReviewText) =>
  path === null ? "the review's summary" : line ? `${path}:${line}` : path;

/** Edited text is never acted on, since any writer may have edited it. Its author gets one notice for each review. */
function editEvent(edited: ReviewText[], review: Review, operator: string, pull: number): OrderedEvent[] {
  const last = edited.at(-1);
  if (!last) return [];
  const places = edited.slice(0, MAX_PLACES).map(placeOf);
  if (edited.length > MAX_PLACES) places.push(`${edited.length - MAX_PLACES} more`);
  const { text } = messageTextOf(edited.map(({ body }) => body).join("\n\n"));
  const source = { channel: "pull request", commentId: `review/${review.id}`, pull } as const;
  const event = { type: "message.edited", operator, text, source, known: false, places, at: last.at } as const;
  const version = digestOf(JSON.stringify(edited.map(({ key, body }) => [key, body])));
  return [{ key: `forge/review/${review.id}/edited/${version}`, order: last.order, event }];
}

function feedbackEvent(written: ReviewText, operator: string, number: number): OrderedEvent {
  const { key, commentId, order, at, body, path, line, thread } = written;
  const place = { number, path, line, ...(thread && { thread }) };
  return { key, order, commentId, event: { type: "pull.feedback", operator, at, ...place, ...messageTextOf(body) } };
}

function eventsIn(review: Review, texts: ReviewText[], { number, people, known }: ReadContext): OrderedEvent[] {
  function isEdited({ key, body, maybeEdited }: ReviewText): boolean {
    const original = known.get(key);
    return original?.text !== undefined ? !isTextOf(original.text, body) : maybeEdited;
  }

  return [...new Set(texts.map(({ author }) => author))].flatMap((author) => {
    const operator = authorOf({ actor: author }, people);
    if (!operator) return [];
    const said = texts.filter((each) => each.author === author && each.body.trim() !== "");
    const feedback = said.filter((each) => !isEdited(each)).map((each) => feedbackEvent(each, operator, number));
    return [...feedback, ...editEvent(said.filter(isEdited), review, operator, number)];
  });
}

/** What anybody has said in a pull request's reviews. */
export async function readReviewTexts(remote: ForgeRepository, timeline: Entry[], number: number) {
  const reviews = (await remote.listReviews(number)).filter(({ state }) => state !== "pending");
  // Anybody's review can hold an operator's reply, which Gitea files under the review that began the thread.
  const withComments = reviews.filter(({ comments }) => comments > 0).map(({ id }) => id);
  const comments = await remote.listReviewComments(number, withComments);
  return reviews.map((review) => {
    const own = comments.filter(({ reviewId }) => reviewId === review.id);
    return { review, texts: textsIn(review, own, timeline) };
  });
}

/** What operators have said in a pull request's reviews. Read its timeline first, so that nothing before a merge is missed. */
export async function readFeedback(
  remote: ForgeRepository,
  timeline: Entry[],
  context: ReadContext,
): Promise<OrderedEvent[]> {
  const reviews = await readReviewTexts(remote, timeline, context.number);
  return reviews.flatMap(({ review, texts }) => eventsIn(review, texts, context));
}
