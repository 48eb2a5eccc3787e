import { CHAT_KINDS } from "@forgehand/chats/registry";
import { type Config, kindOf, type ProjectConfig } from "@forgehand/config";
import type { Policy } from "./state/item.ts";

/** The names by which a message may mention an operator, on a forge or in a chat. */
function mentionNames({ operators, chats }: Config): string[] {
  const accounts = [...operators.values()].flatMap((operator) => [...operator.accounts]);
  return accounts.map(([place, login]) => {
    const chat = chats.get(place);
    return (chat ? kindOf(CHAT_KINDS, chat).mentionName(login) : login).toLowerCase();
  });
}

export function policyOf(config: Config, project: ProjectConfig, allGates: boolean): Policy {
  const { cycles, rounds, askMs, itemRuns, itemTokens, itemUsd } = project.limits;
  return {
    vm: project.vm,
    architectureGate: allGates || project.gates.includes("architecture"),
    milestoneGate: allGates || project.gates.includes("milestone"),
    autoApprove: allGates ? undefined : (project.autoApprove ?? undefined),
    planReview: project.planReview,
    minConfidence: project.minConfidence,
    hasChecks: project.checks.length > 0,
    hasReviewer: (project.roles.review ?? project.reviewer) !== null,
    cycles,
    rounds,
    askMs,
    budget: { runs: itemRuns, tokens: itemTokens ?? undefined, usd: itemUsd ?? undefined },
    people: mentionNames(config),
    operators: [...config.operators.values()].flatMap(({ accounts }) => accounts.get(project.forge) ?? []),
  };
}
