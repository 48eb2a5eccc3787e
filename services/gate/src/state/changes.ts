// Copies of an item with one of its parts changed.
import type { Subject } from "./ask.ts";
import type { AnyStep, Attempt, PullProgress } from "./attempt.ts";
import type { Search } from "./evidence.ts";
import type { BeforePull, Building, Feedback, History, Hosts, Item, Live, OnPull, Shown, Started } from "./item.ts";

export function withShown<I extends Item | History>(item: I, changes: Partial<Shown>): I {
  return { ...item, shown: { ...item.shown, ...changes } };
}

export function withFeedback<I extends Item | History>(item: I, changes: Partial<Feedback>): I {
  return { ...item, feedback: { ...item.feedback, ...changes } };
}

export function withHosts<I extends History>(item: I, changes: Partial<Hosts>): I {
  return { ...item, hosts: { ...item.hosts, ...changes } };
}

/** A step that needs a pull request, or the lack of one, can be set only where that is known. */
type StepFor<I> = I extends BeforePull | OnPull ? I["attempt"]["step"] : AnyStep;
type AttemptChanges<I> = Partial<Omit<Attempt, "kind" | "step"> & { step: StepFor<I> }>;

export function withAttempt<I extends Building>(item: I, changes: NoInfer<AttemptChanges<I>>): I {
  return { ...item, attempt: { ...item.attempt, ...changes } };
}

export function withPull(item: OnPull, changes: Partial<PullProgress>): OnPull {
  return { ...item, attempt: { ...item.attempt, pull: { ...item.attempt.pull, ...changes } } };
}

export function withEvidence(item: OnPull, changes: Partial<Search>): OnPull {
  const { evidence } = item.attempt.pull;
  return withPull(item, { evidence: evidence && { ...evidence, ...changes } });
}

/** Nothing is under way, so `next` does the item's current step. */
export const idle = <I extends Live>(item: I): I => ({ ...item, activity: { kind: "idle" } });

/** `next` is to ask this. With no subject, the item goes on. */
export function toAsk<I extends Live>(item: I, subject: Subject | null, preface: string | null = null): I {
  return subject ? { ...item, activity: { kind: "to_ask", subject, preface } } : idle(item);
}

/** Without what belongs to the item's present plan. */
export function historyOf(item: Started): History {
  const { policy, origin, issue, owner, firstAssignedAt, last, lastAnswer, lostRev, branches, pulls } = item;
  const { spent, spending, stoppedAt, budget, allowed, hosts, shown } = item;
  const feedback = { ...item.feedback, given: [], dealtWith: 0, settled: [] };
  const past = { firstAssignedAt, last, lastAnswer, lostRev, branches, pulls, consultations: item.consultations };
  return { policy, origin, issue, owner, ...past, spent, spending, stoppedAt, budget, allowed, hosts, feedback, shown };
}
