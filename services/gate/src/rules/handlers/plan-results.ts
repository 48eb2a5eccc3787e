// What the planner and its critic come to.
import type { AgentResult, Plan } from "@forgehand/shared/domain";
import { toAsk } from "../../state/changes.ts";
import type { Planning } from "../../state/item.ts";
import * as tell from "../../wording/for-agents.ts";

/** Null when the result does not suit the step. */
export function afterPlanner(item: Planning, result: AgentResult): Planning | null {
  if (item.step === "architecture" && result.status === "done" && result.summary) {
    const proposed = { ...item, architecture: result.summary, memory: undefined };
    return item.outdated ? proposed : toAsk(proposed, { kind: "architecture", text: result.summary });
  }
  if (item.step === "plan" && result.status === "plan") {
    const { status: _, ...plan } = result;
    return afterPlan(item, plan);
  }
  // An answer comes this far only when there are words that the planner has not read.
  if (item.step === "plan" && result.status === "answer" && result.summary) return { ...item, outdated: true };
  if (item.step === "plan_review" && result.status === "verdict" && item.draft)
    return afterCritique(item, item.draft, result.verdict === "SHIP" ? [] : tell.objectionsOf(result));
  return null;
}

function afterPlan(before: Planning, plan: Plan): Planning {
  const item: Planning = { ...before, draft: plan, objections: [], memory: undefined };
  const { minConfidence, rounds, planReview } = item.policy;
  const { confidence, summary } = plan;
  if (item.outdated) return item;
  if (confidence !== undefined && confidence < (minConfidence ?? 0) && item.questionRounds < rounds) {
    const unsure = { ...item, questionRounds: item.questionRounds + 1, memory: before.memory };
    return toAsk(unsure, { kind: "question", cause: "low_confidence", summary, confidence });
  }
  return planReview ? { ...item, step: "plan_review" } : toAsk(item, { kind: "plan", plan, objections: [] });
}

function afterCritique(before: Planning, plan: Plan, objections: string[]): Planning {
  const item: Planning = { ...before, step: "plan", objections, reviewRounds: before.reviewRounds + 1 };
  const planAgain = item.outdated || (objections.length > 0 && item.reviewRounds < item.policy.rounds);
  return planAgain ? item : toAsk(item, { kind: "plan", plan, objections });
}
