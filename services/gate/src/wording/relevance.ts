import type { Hold, RunOutcome, BudgetUnit, SpendLimit } from "@forgehand/shared/domain";
import type { Live } from "../state/item.ts";
import { limitOf } from "../state/queries.ts";
import { spentSoFar } from "../state/spend.ts";
import { holdText } from "./holds.ts";
import { bullets, code, paragraphs, quote } from "./markdown.ts";
import { amount } from "./phrases.ts";
import { whatPriceToSet } from "./price.ts";

export const alreadyChecking = () => "I am already checking that, and will answer here.";

export const checkWaits = (hold: Hold) => `The relevance check cannot start yet. ${holdText(hold)}`;

export const noBudget = (item: Live, unit: BudgetUnit) =>
  `That takes an agent run, and this issue has reached its limit of ${amount(limitOf(item, unit), unit)}. Raise it with ${code(`budget <number> ${unit}`)} first.`;

export function obstacle(outcome: RunOutcome): string {
  if (outcome.kind === "failed") return `the run failed with ${code(outcome.failure.headline)}`;
  if (outcome.kind === "unreadable" || outcome.kind === "login_expired" || outcome.kind === "unworkable")
    return code(outcome.reason);
  if (outcome.kind !== "result") return "the run ended before it had an answer";
  if (outcome.result.status === "reimage")
    return `the agent says that its VM is broken (${code(outcome.result.reason)})`;
  if (outcome.result.status !== "limited") return "the agent gave no answer";
  return outcome.result.cause === "overload" ? "the agent's provider is overloaded" : "the agent's quota is used up";
}

function stoppedBy(item: Live, limit: SpendLimit): string {
  const opening = "I could not check whether this issue still applies";
  if (limit.kind === "unpriced")
    return paragraphs(`${opening}.`, whatPriceToSet(limit), "Then reply `relevance` to try again.");
  if (limit.kind === "dailyUsd")
    return `${opening}: this project has reached its daily limit of ${amount(limit.amount, "usd")}, which holds until midnight UTC. Reply \`relevance\` to try again.`;
  const unit = limit.kind === "itemUsd" ? "usd" : "tokens";
  return `${opening}: it has used ${amount(spentSoFar(item)[unit], unit)}, and the run was stopped at its limit of ${amount(limit.amount, unit)}. Raise that with ${code(`budget <number> ${unit}`)}, then reply \`relevance\`.`;
}

export function report(item: Live, outcome: RunOutcome): string {
  if (outcome.kind === "over_budget") return stoppedBy(item, outcome.limit);
  const result = outcome.kind === "result" ? outcome.result : null;
  if (result?.status === "done" && result.summary) {
    return paragraphs(
      "### Does this issue still apply?",
      quote(result.summary),
      "This changes nothing. If the work is no longer needed, reply `abandon`.",
    );
  }
  if (result?.status === "questions") {
    return paragraphs(
      "The agent cannot tell whether this issue still applies without knowing:",
      bullets(result.questions),
    );
  }
  return `I could not check whether this issue still applies: ${obstacle(outcome)}. Reply \`relevance\` to try again.`;
}
