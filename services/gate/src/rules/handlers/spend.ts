// What runs use, while they go and when they end.
import { countedUsage, type EventOf, type RunEnd, type SpendLimit } from "@forgehand/shared/domain";
import { toAsk } from "../../state/changes.ts";
import type { Item, Live, Started } from "../../state/item.ts";
import { awaitsRun, isConsultationRun, isLive } from "../../state/queries.ts";
import { plus } from "../../state/spend.ts";
import { type Decision, stay } from "../decision.ts";

/** Each edit of the status is a write to the forge, so it follows a run's spend only after this much growth or time. */
const GROWTH_SHOWN = 1.5;
const SHOWN_EVERY_MS = 5 * 60_000;

export function onRunSpent(item: Item, { run, usage, at }: EventOf<"run.spent">): Decision {
  const isOwn = isLive(item) && (awaitsRun(item, run) || item.relevance?.run === run);
  if (item.kind === "unstarted" || !(isOwn || isConsultationRun(item, run))) return stay(item);
  const known = item.spending.find((each) => each.run === run);
  if (known && usage.tokens < known.usage.tokens) return stay(item);
  const isShownEnough =
    known &&
    usage.tokens < known.shown.tokens * GROWTH_SHOWN &&
    Date.parse(at) - Date.parse(known.shownAt) < SHOWN_EVERY_MS;
  const latest = isShownEnough ? { ...known, usage } : { run, usage, shown: usage, shownAt: at };
  return stay({ ...item, spending: [...item.spending.filter((each) => each !== known), latest] });
}

/** A run's final usage takes the place of what it was known to have used so far. */
export function settleSpend(item: Started, end: RunEnd): Started {
  const usage = countedUsage(end);
  const spent = usage ? { ...plus(item.spent, usage), runs: item.spent.runs + 1 } : item.spent;
  const settled = { ...item, spent, spending: item.spending.filter(({ run }) => run !== end.run) };
  const limit = end.outcome.kind === "over_budget" ? end.outcome.limit : null;
  if (limit?.kind !== "itemUsd" && limit?.kind !== "itemTokens") return settled;
  const unit = limit.kind === "itemUsd" ? "usd" : "tokens";
  return { ...settled, stoppedAt: { ...item.stoppedAt, [unit]: Math.max(item.stoppedAt[unit] ?? 0, limit.amount) } };
}

/**
 * Neither a success nor a failure: the step is done again. `startAgent` then waits for the item's own limits, and the
 * vm service holds the run for the project's.
 */
export function afterLimit(item: Live, limit: SpendLimit): Live {
  if (limit.kind !== "unpriced") return item;
  return toAsk(item, {
    kind: "recovery",
    cause: "unpriced",
    agent: limit.agent,
    model: limit.model,
    interrupted: null,
  });
}
