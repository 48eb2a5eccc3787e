import type { Plan } from "@forgehand/shared/domain";
import type { Miss } from "../state/auto-approval.ts";
import type { AutoApprove, Planning } from "../state/item.ts";
import { bullets, code, count, paragraphs, sentences } from "./markdown.ts";
import { planText } from "./plan.ts";

const GLOBS_SHOWN = 10;

function globList(globs: string[]): string {
  const more = globs.length - GLOBS_SHOWN;
  return globs.slice(0, GLOBS_SHOWN).map(code).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function missText(miss: Miss): string {
  switch (miss.kind) {
    case "label":
      return `\`label\`: the issue has no label ${code(miss.label)} that an operator put there.`;
    case "milestones":
      return `\`maxMilestones\`: it has ${count(miss.count, "milestone")}, and the limit is ${miss.max}.`;
    case "no_paths":
      return `\`paths\`: not every milestone names its paths, so it may not keep to ${globList(miss.globs)}.`;
    case "other_paths":
      return `\`paths\`: it reaches beyond ${globList(miss.globs)}, to ${globList(miss.outside)}.`;
    case "objections":
      return "The reviewing agent has not agreed to it.";
    case "low_confidence":
      return "The planner's confidence is below `minConfidence`.";
    case "edited":
      return "The issue has been edited since it was assigned.";
    case "restored":
      return "This item was restored from a backup, and may have forgotten an earlier plan.";
  }
}

export const notAutoApproved = (misses: Miss[]) =>
  paragraphs("**`autoApprove` does not cover this plan**", bullets(misses.map(missText)));

export function autoApprovedPlan(item: Planning, rev: number, plan: Plan, rule: AutoApprove): string {
  const met = [
    rule.label !== null && `an operator labelled the issue ${code(rule.label)}`,
    rule.maxMilestones !== null && `it has at most ${count(rule.maxMilestones, "milestone")}`,
    rule.paths && `it keeps to ${globList(rule.paths)}`,
  ];
  return paragraphs(
    `### Plan (rev-${rev})`,
    planText(item, plan, []),
    sentences(
      `**Approved by this project's \`autoApprove\` rule:** ${met.filter(Boolean).join("; ")}.`,
      !item.policy.milestoneGate && "I am building it now.",
      "Reply `stop` to halt the work, and then `revise <what to change>` for a new plan.",
    ),
  );
}
