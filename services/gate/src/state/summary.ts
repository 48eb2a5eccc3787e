import type { AskKind, ItemSummary, QuestionCause, Stage, WaitingFor } from "@forgehand/shared/domain";
import type { Subject } from "./ask.ts";
import type { Activity, Started } from "./item.ts";
import { barePull, currentPull, isAtRest, isOnPull, isOnTheirs, openAsk } from "./queries.ts";
import { spentSoFar } from "./spend.ts";

const WAITS: Record<AskKind, WaitingFor> = {
  architecture: "approval",
  plan: "approval",
  question: "answer",
  start: "start",
  recovery: "operator",
};

export function stageOf(item: Started): Stage {
  if (item.kind === "planning") return "planning";
  if (item.kind === "building" && isOnTheirs(item)) return isAtRest(item) ? "pr_open" : "working";
  if (isOnPull(item) && currentPull(item)?.state === "open") {
    const { ready, review } = item.attempt.pull;
    return item.attempt.step.kind === "review" || review.objections.length > 0 || !ready ? "reviewing" : "pr_open";
  }
  if (item.kind === "building") return "working";
  const [pending] = item.consultations.queue;
  // A question about work that has ended does not bring that work back.
  if (pending && item.ending.how === "answered") return pending.kind === "review" ? "reviewing" : "working";
  return ["merged", "completed", "answered", "fixed", "released"].includes(item.ending.how) ? "done" : "abandoned";
}

export function waitOf(activity: Activity): WaitingFor | null {
  switch (activity.kind) {
    case "asking":
      return WAITS[activity.ask.subject.kind];
    case "awaiting_merge":
      return "merge";
    case "blocked":
      return "blocker";
    case "over_budget":
      return "budget";
    case "running":
      return activity.hold?.for ?? null;
    case "idle":
    case "to_ask":
    case "stopping":
    case "publishing":
    case "updating":
    case "awaiting_evidence":
      return null;
  }
}

function questionCauseOf(subject: Subject): QuestionCause | null {
  if (subject.kind !== "question" || subject.cause === "agent") return null;
  return subject.cause === "cycle_limit" ? subject.trouble.kind : subject.cause;
}

export function summarize(item: Started): ItemSummary {
  const ask = openAsk(item);
  const questionCause = ask && questionCauseOf(ask.subject);
  const pull = item.kind === "building" ? currentPull(item) : item.kind === "finished" && item.pulls.at(-1);
  return {
    title: item.issue.brief.title,
    url: item.issue.url,
    owner: item.owner,
    stage: stageOf(item),
    waitingFor: item.kind === "finished" ? (item.consultations.run?.hold?.for ?? null) : waitOf(item.activity),
    ask: ask && { rev: ask.rev, kind: ask.subject.kind },
    ...(questionCause && { questionCause }),
    milestone: item.kind === "building" ? item.attempt.milestone : (pull && pull.milestone) || null,
    pr: pull ? barePull(pull) : null,
    failure: item.shown.failure,
    spent: spentSoFar(item),
    ...(Object.keys(item.budget).length > 0 && { raisedBudget: item.budget }),
  };
}
