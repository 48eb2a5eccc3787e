// Questions and reviews that operators ask for. Their runs go on beside an item of any kind, and change nothing.
import { Exchange, Hold, MessageSource, variant, Work } from "@forgehand/shared/domain";
import { z } from "zod";

export const MAX_QUEUED = 5;
const MAX_ANSWERS = 10;

const AnyConsultation = z.object({
  text: z.string(),
  /** The comment that asked for it. Null if it was asked for in any other way. */
  replyTo: MessageSource.nullable(),
  /** It was asked for in a review of this pull request, where there is no comment to reply to. */
  inReviewOf: z.int().optional(),
  /** Its runs that the agent's provider, a daily limit or a broken VM turned away. */
  refusals: z.int(),
});

/** `pull` is the pull request whose head is read. A question without one is about the base branch. */
const Consultation = z.discriminatedUnion("kind", [
  variant("question", { ...AnyConsultation.shape, pull: z.int().nullable() }),
  /** `askedAt` is the head at the time of the request. The run reads the head as it is when it starts. */
  variant("review", { ...AnyConsultation.shape, pull: z.int(), askedAt: Work.optional() }),
]);
export type Consultation = z.infer<typeof Consultation>;

export const Consultations = z.object({
  /** Oldest first. Only the first can have a run. */
  queue: Consultation.array(),
  run: z.object({ run: z.int(), vm: z.string(), from: Work.nullable(), hold: Hold.nullable() }).nullable(),
  /** The latest questions that have ended, with or without an answer. Oldest first. */
  answers: Exchange.array(),
});
export type Consultations = z.infer<typeof Consultations>;

export const NO_CONSULTATIONS: Consultations = { queue: [], run: null, answers: [] };

export function withConsultations<I extends { consultations: Consultations }>(
  item: I,
  changes: Partial<Consultations>,
): I {
  return { ...item, consultations: { ...item.consultations, ...changes } };
}

/** The oldest makes room, unless it is the only one with an answer. */
export function withExchange<I extends { consultations: Consultations }>(item: I, exchange: Exchange): I {
  const all = [...item.consultations.answers, exchange];
  const dropped = all.findLastIndex(({ answer }) => answer) === 0 ? 1 : 0;
  return withConsultations(item, { answers: all.length > MAX_ANSWERS ? all.toSpliced(dropped, 1) : all });
}

export const answeredSoFar = ({ answers }: Consultations) =>
  answers.flatMap(({ question, answer }) => (answer ? { question, answer } : []));

/** The questions that have ended, then those that wait. */
export function exchangesOf({ answers, queue }: Consultations): Exchange[] {
  const waiting = queue.filter(({ kind }) => kind === "question");
  return [...answers, ...waiting.map(({ text }) => ({ question: text, answer: null, failure: null }))];
}
