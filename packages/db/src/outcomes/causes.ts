import type { OutcomeFigures } from "@forgehand/shared/api";
import { cut } from "@forgehand/shared/text";
import type { FailureFacts } from "./facts.ts";

const CAUSES_SHOWN = 5;
const MAX_DETAIL_LENGTH = 120;

/** By the kind of a run's outcome, the status of its result, or the type of an event. */
const CAUSES: Record<string, string> = {
  failed: "A run failed",
  checked: "A check failed",
  unreadable: "The agent left no readable result",
  login_expired: "The provider refused the agent's login",
  limited: "The provider was overloaded, or its quota was used up",
  reimage: "The agent found the VM broken",
  unworkable: "A run could not start in the repository",
  over_budget: "A run met a spending limit",
  vanished: "A run vanished from its VM",
  "pull.read": "CI failed",
  "pull.refused": "The forge refused the pull request",
  "work.refused": "The path policy refused the commits",
};

/** `redact` comes before the cut, which could leave half a secret. */
export function commonestCauses(facts: FailureFacts[], redact: (text: string) => string): OutcomeFigures["failures"] {
  const counts = new Map<string, number>();
  for (const { kind, detail, count } of facts) {
    const cause = `${CAUSES[kind] ?? kind}${detail ? `: ${cut(redact(detail), MAX_DETAIL_LENGTH)}` : ""}`;
    counts.set(cause, (counts.get(cause) ?? 0) + count);
  }
  return [...counts]
    .map(([cause, count]) => ({ cause, count }))
    .sort((one, other) => other.count - one.count || one.cause.localeCompare(other.cause))
    .slice(0, CAUSES_SHOWN);
}
