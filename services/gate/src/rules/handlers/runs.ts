// The end of a run, whatever its role.
import type { AgentResult, EventOf, RunEnd } from "@forgehand/shared/domain";
import type { Recovery } from "../../state/ask.ts";
import { idle, toAsk, withFeedback, withShown } from "../../state/changes.ts";
import { hostsRefusedIn, wasAllowedMeanwhile } from "../../state/hosts.ts";
import type { Activity, Item, Live } from "../../state/item.ts";
import {
  awaitsRun,
  evidenceRun,
  hasNotes,
  isConsultationRun,
  isLive,
  isOnPull,
  keptWork,
  parkedBranchOf,
  scopeOf,
} from "../../state/queries.ts";
import * as say from "../../wording/holds.ts";
import { andChange, andThen, type Decision, stay, tellOwner } from "../decision.ts";
import { recover } from "../transitions/resuming.ts";
import { notesRead, takeAsGiven } from "../transitions/steering.ts";
import { afterBuilder, afterChecks, keepWork } from "./build-results.ts";
import { onConsultationEnded, onPlannerAnswered } from "./consultation-results.ts";
import { onEvidenceEnded } from "./evidence.ts";
import { listRefused } from "./hosts.ts";
import { listLacking } from "./lacking.ts";
import { afterPlanner } from "./plan-results.ts";
import { onRelevanceEnded } from "./relevance.ts";
import { afterLimit, settleSpend } from "./spend.ts";

type Refusal = { cause: "quota" | "overload"; reason?: string } | { cause: "login"; reason: string };

export function onRunEnded(before: Item, end: EventOf<"run.ended">): Decision {
  if (before.kind === "unstarted") return stay(before);
  // A run that the item no longer waits for has still cost something.
  const item = settleSpend(before, end);
  if (isConsultationRun(item, end.run))
    return andThen(listLacking(item, end.lacking ?? []), (told) => onConsultationEnded(told, end));
  if (!isLive(item)) return stay(item);
  if (isOnPull(item) && evidenceRun(item)?.run === end.run) return onEvidenceEnded(item, end);
  const isRelevance = item.relevance?.run === end.run;
  if (!isRelevance && !awaitsRun(item, end.run)) return stay(item);
  const answer = !isRelevance && plannersAnswer(item, end);
  if (answer && item.kind === "planning")
    return andThen(listLacking(item, end.lacking ?? []), (told) => onPlannerAnswered(told, answer, end.at));
  const ended = isRelevance ? onRelevanceEnded(item, end) : onOwnRunEnded(item, end);
  const listed = andThen(ended, (told) => listLacking(told, end.lacking ?? []));
  return andThen(listed, (told) => listRefused(told, hostsRefusedIn(end)));
}

/** It ends the item only if the planner had read all that operators have written. */
function plannersAnswer(item: Live, { outcome }: RunEnd): string | null {
  if (item.kind !== "planning" || item.step !== "plan" || item.outdated || hasNotes(item)) return null;
  return outcome.kind === "result" && outcome.result.status === "answer" ? outcome.result.summary : null;
}

function onOwnRunEnded(item: Live, end: RunEnd): Decision<Live> {
  const { activity } = item;
  const kept: Decision<Live> = item.kind === "building" ? keepWork(idle(item), end) : stay(idle(item));
  const refusal = refusalIn(end);
  const read = notesRead(item, end.run, end.read);
  // A stopped item will not go on by itself, and its ask says all that there is to say.
  const staysStopped = activity.kind === "stopping" && !activity.resume;
  const taken = andThen(kept, (ended) =>
    !refusal ? takeOutcome(ended, end, read) : staysStopped ? stay(ended) : afterRefusal(ended, end, refusal),
  );
  return activity.kind === "stopping" ? andChange(taken, (ended) => afterStop(ended, activity)) : taken;
}

function refusalIn({ outcome }: RunEnd): Refusal | null {
  if (outcome.kind === "login_expired") return { cause: "login", reason: outcome.reason };
  if (outcome.kind !== "result" || outcome.result.status !== "limited") return null;
  return { cause: outcome.result.cause ?? "quota", reason: outcome.result.reason };
}

/** Neither a success nor a failure: the step is done again once the agent may run. One item says so, once. */
function afterRefusal(item: Live, end: RunEnd, why: Refusal): Decision<Live> {
  const refused = withShown(item, { providerTrouble: why.cause });
  if (end.alreadyHeld || item.shown.providerTrouble === why.cause) return stay(refused);
  const waits = why.cause === "overload" ? say.providerOverloaded(item, why.reason) : say.quotaUsedUp(item);
  return stay(refused, tellOwner(item, why.cause === "login" ? say.loginRefused(item, why.reason) : waits));
}

function takeOutcome(before: Live, end: RunEnd, read: number[]): Decision<Live> {
  const { outcome } = end;
  const hosts = hostsRefusedIn(end);
  const item = withShown(before, { providerTrouble: null });
  const recovery = { kind: "recovery", interrupted: null } as const;
  switch (outcome.kind) {
    case "result":
      return takeResult(item, outcome.result, read);
    case "checked": {
      const checked = item.kind === "building" && afterChecks(item, outcome.checks, hosts);
      return checked ? stay(checked) : unreadable(item, "it is not an agent's result");
    }
    case "unreadable":
      return unreadable(item, outcome.reason);
    case "unworkable":
      return stay(toAsk(item, { ...recovery, cause: "obstacle", reason: outcome.reason }));
    case "failed": {
      if (wasAllowedMeanwhile(item, hosts)) return stay(item);
      const { failure } = outcome;
      const refused = hosts.length > 0 && { refusedHosts: hosts };
      return stay(toAsk(withShown(item, { failure }), { ...recovery, cause: "failed", failure, ...refused }));
    }
    case "over_budget":
      return stay(afterLimit(item, outcome.limit));
    default:
      return stay(toAsk(item, { ...recovery, cause: "vanished" }));
  }
}

/** `read` has the notes that the agent took. Only a run that came to its end has dealt with them. */
function takeResult(before: Live, result: AgentResult, read: number[]): Decision<Live> {
  if (result.status === "reimage") return afterReimage(before);
  const told = takeAsGiven(before, read);
  const item = withFeedback(told, { dealtWith: told.feedback.given.length });
  if (result.status === "questions") return stay(takeQuestions(item, result.questions));
  const planned = item.kind === "planning" && afterPlanner(item, result);
  const taken = item.kind === "building" ? afterBuilder(item, result) : planned && stay(planned);
  return taken || unreadable(item, `its status, "${result.status}", does not suit this step`);
}

function takeQuestions(item: Live, questions: string[]): Live {
  const question = { kind: "question", cause: "agent", questions } as const;
  if (item.questionRounds >= item.policy.rounds) return toAsk(item, { ...question, pastLimit: true });
  return toAsk({ ...item, questionRounds: item.questionRounds + 1 }, question);
}

const unreadable = (item: Live, reason: string) => stay(toAsk(item, { kind: "question", cause: "unreadable", reason }));

/** The step is done again, and its run waits in the queue until the VM is ready. Work in progress is parked meanwhile. */
function afterReimage(item: Live): Decision<Live> {
  const work = keptWork(item);
  if (item.kind !== "building" || !work || item.attempt.step.kind === "review") return stay(item);
  const { base } = item.issue;
  return stay(item, { type: "work.park", branch: parkedBranchOf(item), base, work, scope: scopeOf(item) });
}

/** The stopped run has ended. A result that it had already written counts. */
function afterStop(item: Live, { stop, resume }: Extract<Activity, { kind: "stopping" }>): Live {
  const subject = item.activity.kind === "to_ask" ? item.activity.subject : null;
  const recovery: Recovery = { kind: "recovery", ...stop, interrupted: subject?.kind === "recovery" ? null : subject };
  return resume ? recover(item, recovery, resume) : toAsk(item, recovery);
}
