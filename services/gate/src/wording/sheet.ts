import type { ItemSheet, MilestoneView } from "@forgehand/shared/domain";
import { exchangesOf } from "../state/consultations.ts";
import { stillRefused } from "../state/hosts.ts";
import type { Approval, Started } from "../state/item.ts";
import { barePull, isConsulting, mergedPull } from "../state/queries.ts";
import { evidenceOf } from "./evidence.ts";
import { allOptions } from "./options.ts";
import { finishedText, headline } from "./status.ts";

function milestonesOf(item: Started, approval: Approval): MilestoneView[] {
  return approval.plan.milestones.map(({ title, description }, index) => {
    const number = index + 1;
    const isCurrent = item.kind === "building" && item.attempt.milestone === number;
    const pulls = item.pulls.filter((pull) => pull.planRev === approval.rev && pull.milestone === number);
    return {
      number,
      title,
      description,
      // A merged milestone is still the current one while a late fix is made for it.
      state: isCurrent ? "current" : mergedPull(item, approval, number) ? "merged" : "waiting",
      pulls: pulls.map(barePull),
    };
  });
}

function optionsOf(item: Started): ItemSheet["options"] {
  if (item.kind !== "finished") return allOptions(item).map(([command, does]) => ({ command, does }));
  return isConsulting(item) ? [{ command: "stop", does: "call off the questions and reviews" }] : [];
}

/** What the status comment and `help` say, as data for the board. */
export function sheetOf(item: Started): ItemSheet {
  const approval = item.kind === "planning" ? null : item.approval;
  return {
    headline: item.kind === "finished" ? finishedText(item) : headline(item),
    options: optionsOf(item),
    milestones: approval ? milestonesOf(item, approval) : [],
    approval: approval && { rev: approval.rev, by: approval.by },
    refusedHosts: stillRefused(item),
    allowedHosts: item.hosts.allowed,
    evidence: evidenceOf(item),
    answers: exchangesOf(item.consultations),
  };
}
