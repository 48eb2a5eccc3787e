// What the runs of questions and reviews come to, and a planner's answer that no change is called for.
import { type Effect, type Hold, isLimited, type RunEnd, type RunOutcome } from "@forgehand/shared/domain";
import { idle, withShown } from "../../state/changes.ts";
import { answeredSoFar, type Consultation, withConsultations, withExchange } from "../../state/consultations.ts";
import type { Finished, Planning, Started } from "../../state/item.ts";
import * as say from "../../wording/consultations.ts";
import { andThen, type Decision, stay, tellOwner } from "../decision.ts";
import { giveUp, tellAsker, withoutFirst } from "../transitions/consultations.ts";
import { finish } from "../transitions/endings.ts";

const MAX_REFUSALS = 3;

/** The vm service holds the next run until the cause is gone, so it is worth queuing one. */
function wasTurnedAway(outcome: RunOutcome): boolean {
  if (outcome.kind === "over_budget") return outcome.limit.kind === "dailyUsd";
  return isLimited(outcome) || (outcome.kind === "result" && outcome.result.status === "reimage");
}

export function onConsultationEnded(item: Started, end: RunEnd): Decision<Started> {
  const [first, ...rest] = item.consultations.queue;
  if (!first) return stay(item);
  const { outcome } = end;
  const result = outcome.kind === "result" ? outcome.result : null;
  const work = item.consultations.run?.from;
  if (first.kind === "review" && result?.status === "verdict" && work) {
    const review = { number: first.pull, base: item.issue.base, work, findings: result.findings };
    return stay(withoutFirst(item), { type: "review.post", ...review, text: say.verdict(result, work) });
  }
  if (first.kind === "question" && result?.status === "answer" && result.summary)
    return answer(item, first, result.summary);
  if (wasTurnedAway(outcome) && first.refusals < MAX_REFUSALS)
    return stay(withConsultations(item, { queue: [{ ...first, refusals: first.refusals + 1 }, ...rest], run: null }));
  // A live item's failure is that of its own work.
  const isShown = item.kind === "finished" && outcome.kind === "failed";
  return giveUp(isShown ? withShown(item, { failure: outcome.failure }) : item, first, say.whyNot(end));
}

function answer(item: Started, question: Consultation, text: string): Decision<Started> {
  const { origin, consultations } = item;
  const isRecord = item.kind === "finished" && origin.kind === "request" && origin.isQuestion;
  // Only the first answer closes it, so that it stays open if somebody reopens it.
  const close: Effect[] = isRecord && answeredSoFar(consultations).length === 0 ? [{ type: "issue.close" }] : [];
  return stay(
    withExchange(withoutFirst(item), { question: question.text, answer: text, failure: null }),
    tellAsker(question, say.answer(question.text, text)),
    ...close,
  );
}

export function onConsultationHeld(item: Started, hold: Hold | null): Decision {
  const { queue, run } = item.consultations;
  const [first] = queue;
  if (!first || !run) return stay(item);
  const held = withConsultations(item, { run: { ...run, hold } });
  return hold && hold.for !== run.hold?.for ? stay(held, tellAsker(first, say.waits(first, hold))) : stay(held);
}

/** The issue stays open, since whether it is settled is for a person to say. */
export function onPlannerAnswered(item: Planning, summary: string, at: string): Decision<Finished> {
  const answered = withExchange(idle(item), { question: item.brief.title, answer: summary, failure: null });
  const told = stay(answered, tellOwner(item, say.noChangeNeeded(item, summary)));
  return andThen(told, (ended) => finish(ended, { how: "answered", at }));
}
