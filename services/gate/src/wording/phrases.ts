// Phrases that several messages share.
import type { CheckResult, Pull, BudgetUnit, Violation, Work } from "@forgehand/shared/domain";
import { usdFigure } from "@forgehand/shared/text";
import type { Ask } from "../state/ask.ts";
import type { Building, History, Live } from "../state/item.ts";
import { isOnTheirs, keptWork } from "../state/queries.ts";
import { bullets, bulletsOfSome, code, count, link, paragraphs, plain } from "./markdown.ts";

export const askLink = (item: History, ask: Pick<Ask, "rev" | "url">) =>
  link(`rev-${ask.rev}`, ask.url ?? item.issue.url);

export const pullLink = (pull: Pull) => link(`#${pull.number}`, pull.url);

export function milestoneName(item: Building): string {
  if (item.issue.pull && !item.attempt.lateFix) return isOnTheirs(item) ? "this pull request" : "my change";
  const total = item.approval.plan.milestones.length;
  const name = total === 1 ? "the change" : `milestone ${item.attempt.milestone} of ${total}`;
  return item.attempt.lateFix ? `a late fix to ${name}` : name;
}

/** The current step, to follow "I was" or "I am". */
export function doing(item: Live): string {
  if (item.kind === "planning") {
    return { architecture: "working out the architecture", plan: "planning", plan_review: "having the plan reviewed" }[
      item.step
    ];
  }
  const { step } = item.attempt;
  const verbs = {
    start: "waiting to start",
    write: step.kind === "write" && step.role === "repair" ? "reworking" : "building",
    checks: "running the checks on",
    publish: item.attempt.kind === "published" ? "pushing a follow-up to" : "opening the pull request for",
    update: "bringing in new commits for",
    carry: "taking over the closed pull request's commits for",
    review: "having an agent review",
    done: "finishing",
    merge: "waiting for the merge of",
  };
  return `${verbs[step.kind]} ${milestoneName(item)}`;
}

export const workIsKept = (item: Live) => keptWork(item) && "The work so far is kept.";

export function amount(value: number, unit: BudgetUnit): string {
  return unit === "usd" ? `${usdFigure(value)} USD` : count(value, unit === "runs" ? "agent run" : "token");
}

const VIOLATIONS_SHOWN = 20;

export function violationList(violations: Pick<Violation, "path" | "why">[]): string {
  const lines = violations.slice(0, VIOLATIONS_SHOWN).map(({ path, why }) => `${code(path)} ${plain(why)}`);
  return bulletsOfSome(lines, violations.length);
}

export const commitOf = (work: Work) => work.head.slice(0, 10);

export const checksText = (work: Work, checks: CheckResult[]) =>
  paragraphs(
    `In a clean checkout of ${commitOf(work)}:`,
    bullets(checks.map(({ command }) => `✅ ${code(command)} passed`)),
  );
