// The end of a consultation. Whoever asked always hears of it.
import type { Effect } from "@forgehand/shared/domain";
import { type Consultation, withConsultations, withExchange } from "../../state/consultations.ts";
import type { Started } from "../../state/item.ts";
import * as say from "../../wording/consultations.ts";
import { andThen, type Decision, stay } from "../decision.ts";

/** A comment is answered where it was written. Anything else is answered on the issue and in the item's thread. */
export function tellAsker({ replyTo, inReviewOf }: Consultation, text: string): Effect {
  return { type: "comment.post", text, mention: null, pull: inReviewOf, ...(replyTo && { replyTo }) };
}

export const withoutFirst = <I extends Started>(item: I): I =>
  withConsultations(item, { queue: item.consultations.queue.slice(1), run: null });

/** Ends `first`, which is at the head of the queue, without a result. */
export function giveUp<I extends Started>(item: I, first: Consultation, reason: string): Decision<I> {
  const left = withoutFirst(item);
  return stay(
    first.kind === "question" ? withExchange(left, { question: first.text, answer: null, failure: reason }) : left,
    tellAsker(first, say.couldNot(item, first, reason)),
  );
}

export function dropConsultations<I extends Started>(item: I): Decision<I> {
  const { queue, run } = item.consultations;
  let dropped = run ? stay(item, { type: "run.stop", vm: run.vm, run: run.run }) : stay(item);
  for (const each of queue) dropped = andThen(dropped, (left) => giveUp(left, each, say.calledOff()));
  return dropped;
}
