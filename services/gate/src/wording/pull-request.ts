import { type CheckResult, type Origin, whereSaid, type Work } from "@forgehand/shared/domain";
import type { Building } from "../state/item.ts";
import { currentMilestone } from "../state/queries.ts";
import { bullets, paragraphs, plain, quote } from "./markdown.ts";
import { askLink, checksText, commitOf, violationList } from "./phrases.ts";
import { ownPullLead } from "./their-pull.ts";

export function pullTitle(item: Building): string {
  const { number, title: theirs } = item.approval.brief;
  if (item.issue.pull) return `${item.attempt.lateFix ? "Follow-up to" : "Continue"} #${number}: ${theirs}`;
  const total = item.approval.plan.milestones.length;
  const title = (item.attempt.lateFix ? "Follow-up: " : "") + currentMilestone(item).title.replace(/\s+/g, " ");
  return total === 1 ? title : `${title} (${item.attempt.milestone}/${total})`;
}

function whoAsked(origin: Origin): string {
  if (origin.kind === "schedule") return `, which the schedule ${plain(origin.name)} opened`;
  return origin.kind === "request" ? `, which ${plain(origin.by)} asked for ${whereSaid(origin.channel)}` : "";
}

// No closing keyword: only the last milestone ends the issue, and Forgehand closes it itself.
export function pullParts(item: Building, work: Work, checks: CheckResult[]) {
  const { approval, origin } = item;
  const total = approval.plan.milestones.length;
  const issue = `#${approval.brief.number}, “${plain(approval.brief.title)}”${whoAsked(origin)}`;
  const [summary = "", ...later] = item.attempt.summaries.filter(Boolean);
  const { description } = currentMilestone(item);
  const purpose = total === 1 ? `For ${issue}.` : `Milestone ${item.attempt.milestone} of ${total} for ${issue}.`;
  const lead = paragraphs(
    approval.job && !item.attempt.lateFix ? ownPullLead(approval.brief.number) : purpose,
    item.attempt.lateFix && "Its pull request was merged before this fix could reach it.",
  );
  const record = paragraphs(
    later.length > 0 && paragraphs("Then, in later runs:", bullets(later)),
    item.attempt.leftOut.length > 0 && paragraphs("### Left out", violationList(item.attempt.leftOut)),
    "### Why",
    approval.job
      ? `This is what ${plain(approval.by)} asked for:`
      : `This is what plan ${askLink(item, approval)}, approved by ${plain(approval.by)}, asks for:`,
    quote(description || approval.plan.summary),
    "### Checks",
    checks.length === 0 ? `This project has no checks, so none ran on ${commitOf(work)}.` : checksText(work, checks),
  );
  return { lead, summary, record };
}

/** The description where the repository has no template. */
export function pullBody(item: Building, work: Work, checks: CheckResult[]): string {
  const { lead, summary, record } = pullParts(item, work, checks);
  return paragraphs(lead, summary && paragraphs("### What changed", quote(summary)), record);
}
