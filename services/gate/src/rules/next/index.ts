// What an item does next. Runs, asks, pushes and pull requests are started here and nowhere else.
import { toAsk } from "../../state/changes.ts";
import type { Item, Live } from "../../state/item.ts";
import { hasNotes, isBeforePull, isEvidenceAwaited, isLive, isOnPull, limitOnOwnRun } from "../../state/queries.ts";
import { andThen, type Decision, stay } from "../decision.ts";
import { completeMilestone } from "../transitions/endings.ts";
import { ask } from "./asks.ts";
import { stepBeforePull } from "./before-pull.ts";
import { stepOnPull } from "./on-pull.ts";
import { startPlanning } from "./runs.ts";

/** Far more than the longest chain, which runs from a merge to the next milestone's first run. */
const MAX_STEPS = 20;

/** Takes steps until the item is at work, waits for something, or has ended. */
export function next(start: Item, now: string): Decision {
  let decision = stay(start);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { item } = decision;
    if (!isLive(item) || !canMove(item)) return decision;
    decision = andThen(decision, () => step(item, now));
  }
  throw new Error("The item does not come to rest.");
}

function canMove(item: Live): boolean {
  const { activity, issue } = item;
  if (activity.kind === "blocked") return issue.blockers.length === 0 || Boolean(issue.obstacle);
  if (activity.kind === "awaiting_evidence") return !isEvidenceAwaited(item);
  // Room can come from `budget`, the configuration, or a relevance check that turned out to cost nothing.
  if (activity.kind === "over_budget") return !limitOnOwnRun(item);
  return activity.kind === "idle" || activity.kind === "to_ask";
}

function step(item: Live, now: string): Decision {
  const { activity } = item;
  const { obstacle, blockers } = item.issue;
  if (activity.kind === "to_ask") return ask(item, activity.subject, activity.preface);
  if (obstacle) return stay(toAsk(item, { kind: "recovery", cause: "obstacle", reason: obstacle, interrupted: null }));
  if (item.kind === "planning")
    return blockers.length > 0 ? stay({ ...item, activity: { kind: "blocked" } }) : startPlanning(item);
  if (isOnPull(item) && (item.attempt.step.kind !== "done" || hasNotes(item))) return stepOnPull(item, now);
  if (isBeforePull(item) && (item.attempt.step.kind !== "done" || hasNotes(item))) return stepBeforePull(item);
  return completeMilestone(item, now);
}
