import type { Milestone, Plan } from "@forgehand/shared/domain";
import type { Live } from "../state/item.ts";
import { bullets, code, codeBlock, count, numbered, paragraphs, plain, quote } from "./markdown.ts";
import { threadText } from "./thread.ts";

export function milestoneText({ title, description, paths }: Milestone): string {
  return paragraphs(
    `**${plain(title)}**`,
    paths?.length ? `Keeps to: ${paths.map(code).join(", ")}` : null,
    description,
  );
}

function reproductionText({ reproduction }: Plan): string | null {
  if (!reproduction) return null;
  const { command, output, whyNot } = reproduction;
  return paragraphs(
    whyNot ? "**The planner could not reproduce the bug**" : "**How the planner reproduced the bug**",
    whyNot && quote(plain(whyNot)),
    command &&
      paragraphs(
        "This is the agent's own report, which I have not checked. It ran:",
        codeBlock(command),
        output ? paragraphs("That printed:", codeBlock(output)) : "It reports no output.",
      ),
  );
}

function changesBetween(before: Plan, after: Plan): string[] {
  const titled = (plan: Plan, title: string) => plan.milestones.find((each) => each.title === title);
  const kept = (plan: Plan, other: Plan) =>
    plan.milestones.filter(({ title }) => titled(other, title)).map(({ title }) => title);
  const changes = after.milestones.flatMap((milestone, index) => {
    const old = titled(before, milestone.title);
    const name = `milestone ${index + 1}, “${plain(milestone.title)}”`;
    if (!old) return [`New: ${name}`];
    return milestoneText(old) === milestoneText(milestone) ? [] : [`Changed: ${name}`];
  });
  return [
    ...(before.summary === after.summary ? [] : ["Changed: the summary"]),
    ...(reproductionText(before) === reproductionText(after) ? [] : ["Changed: the reproduction"]),
    ...changes,
    ...before.milestones.filter(({ title }) => !titled(after, title)).map(({ title }) => `Dropped: “${plain(title)}”`),
    ...(kept(before, after).join("\n") === kept(after, before).join("\n") ? [] : ["The milestones are in a new order"]),
  ];
}

function sinceLastPlan(item: Live, plan: Plan): string | null {
  if (item.kind !== "planning" || !item.previous) return null;
  const changes = changesBetween(item.previous.plan, plan);
  if (changes.length === 0) return `This is the same plan as rev-${item.previous.rev}.`;
  return paragraphs(`**Since rev-${item.previous.rev}**`, bullets(changes));
}

function confidenceNote(item: Live, { confidence }: Plan): string | null {
  if (confidence === undefined) return null;
  const { minConfidence } = item.policy;
  const low = minConfidence !== null && confidence < minConfidence;
  const percent = (share: number) => `${Math.round(share * 100)}%`;
  return `The planner's confidence is ${percent(confidence)}${low ? `, **below this project's ${percent(minConfidence)}**` : ""}.`;
}

/** The whole plan: what is approved is exactly what this shows. */
export function planText(item: Live, plan: Plan, objections: string[]): string {
  const unread = item.kind === "planning" ? item.brief.unread : [];
  const size = plan.milestones.length;
  return paragraphs(
    sinceLastPlan(item, plan),
    "**The job, as I understand it**",
    quote(plan.summary),
    reproductionText(plan),
    size === 1 ? "**One milestone, one pull request**" : `**${size} milestones, one pull request each**`,
    numbered(plan.milestones.map(milestoneText)),
    objections.length > 0 && paragraphs("**The reviewing agent still objects**", bullets(objections)),
    unread.length > 0 && paragraphs("**I could not read**", bullets(unread.map(plain))),
    item.kind === "planning" && item.brief.thread && threadText(item.brief.thread),
    confidenceNote(item, plan),
    item.feedback.notes.length > 0 &&
      `${count(item.feedback.notes.length, "note")} came too late for this plan and will go to the next run.`,
  );
}
