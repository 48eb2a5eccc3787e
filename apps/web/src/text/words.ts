import type { ItemView, QuestionCause, Stage, Usage, WaitingFor } from "@forgehand/shared/domain";
import { costText, usdFigure } from "@forgehand/shared/text";

export const STAGE_LOOKS: Record<Stage, { name: string; color: string; empty: string }> = {
  planning: { name: "Planning", color: "violet", empty: "New issues are planned here" },
  working: { name: "Working", color: "blue", empty: "Approved plans are built here" },
  reviewing: { name: "Agent review", color: "cyan", empty: "Nothing is with the reviewing agent" },
  pr_open: { name: "PR open", color: "orange", empty: "No pull request is open" },
  done: { name: "Done", color: "teal", empty: "Merged work ends up here" },
  abandoned: { name: "Abandoned", color: "gray", empty: "Nothing was abandoned" },
};

const WAITS: Record<WaitingFor, string> = {
  approval: "Plan to approve",
  answer: "Question to answer",
  start: "Milestone to start",
  merge: "Ready to merge",
  operator: "Halted",
  budget: "Limit reached",
  vm: "Waits for a VM",
  provider: "Waits for the provider",
  blocker: "Blocked by an issue",
  unpause: "Paused",
};
const QUESTIONS: Record<QuestionCause, string> = {
  undescribed: "Needs a description",
  low_confidence: "The agent is unsure",
  unreadable: "Unreadable result",
  empty: "Nothing was changed",
  refused_paths: "Changes were refused",
  refused_hosts: "Hosts were refused",
  checks: "Checks failed",
  review: "The reviewer objects",
  ci: "CI failed",
  conflict: "Merge conflict",
  closed_pull: "Pull request closed",
};
const PLAIN_QUESTIONS: (QuestionCause | undefined)[] = [undefined, "undescribed", "low_confidence"];
const FOR_PEOPLE: (WaitingFor | null)[] = ["approval", "answer", "start", "merge", "operator", "budget"];

export const waitsForPerson = (item: ItemView) => FOR_PEOPLE.includes(item.waitingFor);
export const hasEnded = ({ stage }: { stage: Stage }) => stage === "done" || stage === "abandoned";

/** It asks how to go on after something went wrong. */
export const hasSetback = ({ questionCause }: ItemView) => !PLAIN_QUESTIONS.includes(questionCause);

export function waitText({ waitingFor, ask, failure, questionCause }: ItemView): string | null {
  if (questionCause) return QUESTIONS[questionCause];
  if (waitingFor === "operator" && failure) return "The run failed";
  if (waitingFor === "approval" && ask?.kind === "architecture") return "Architecture to approve";
  return waitingFor && WAITS[waitingFor];
}

export const labelOf = ({ project, issue }: { project: string; issue: number | null }) =>
  issue === null ? project : `${project}#${issue}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const whole = (number: number) => number.toLocaleString("en-US");
export const count = (number: number, noun: string) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const compact = (number: number) =>
  number.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
export const dollars = (usd: number) => usd.toLocaleString("en-US", { style: "currency", currency: "USD" });

export const cost = (usage: Usage) => costText(usage, (usd) => (usd < 0.01 ? `$${usdFigure(usd)}` : dollars(usd)));

export const dayName = (day: string) =>
  new Date(day).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

/** UTC days as YYYY-MM-DD, oldest first, today included. */
export const lastDays = (length: number) =>
  Array.from({ length }, (_, index) =>
    new Date(Date.now() - (length - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );

export function span(ms: number): string {
  const units = [
    ["d", 86_400_000],
    ["h", 3_600_000],
    ["m", 60_000],
  ] as const;
  const [unit, size] = units.find(([, each]) => ms >= each) ?? ["s", 1_000];
  return `${Math.max(0, Math.floor(ms / size))}${unit}`;
}
