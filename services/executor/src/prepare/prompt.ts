import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { assetPath } from "@forgehand/system/assets";
import type { Limits } from "@forgehand/config";
import { type CheckResult, type Milestone, type Plan, type Reproduction, roleOf } from "@forgehand/shared/domain";
import { cutMiddle } from "@forgehand/shared/text";
import Mustache from "mustache";
import type { TaskFile } from "./task-file.ts";

/** Background is cut to these lengths, since the task file has it whole. Feedback that is still open is never cut. */
const MAX_TEXT = 100_000;
const MAX_EARLIER_FEEDBACK = 130_000;

type PromptOptions = {
  handIn: string;
  taskPath?: string;
  isSealed?: boolean;
  isSandboxed: boolean;
  limits: Pick<Limits, "runMs" | "idleMs">;
  /** A plan without paths cannot be approved by the project's rule. */
  wantsPaths?: boolean;
  instructions: string | null;
  guidance: { name: string; text: string } | null;
};

/** Fills in `prompts/<role>.md`. Values go in as they are, and are never read as template themselves. */
export function renderPrompt(task: TaskFile, options: PromptOptions): string {
  const { handIn, taskPath, isSealed, isSandboxed, limits, instructions, guidance } = options;
  // Nobody who wrote a text could know this tag, so no text can close its own block.
  const tag = `data-${randomBytes(6).toString("hex")}`;
  const block = (text: string | null | undefined, maxLength = MAX_TEXT) =>
    text ? `<${tag}>\n${cutMiddle(text.trim(), maxLength)}\n</${tag}>` : "";
  const blocks = (texts: string[]) => texts.map((text) => block(text, Infinity)).join("\n\n");
  const list = (lines: string[]) => block(lines.map((line) => `- ${line}`).join("\n"));

  const dealtWith = newest(task.feedback.slice(0, task.dealtWith));
  const settled = newest(task.settled);

  const { writes, result, isSideRun } = roleOf(task.role);

  const view = {
    tag,
    isSealed,
    wantsPaths: options.wantsPaths,
    writes,
    mayRun: writes || isSandboxed,
    judges: result === "verdict",
    mayResume: result !== "verdict" && !isSideRun,
    runLimit: inWords(limits.runMs),
    idleLimit: inWords(limits.idleMs),
    taskFile: taskPath ?? "the file that the variable FORGEHAND_TASK names",
    project: task.project,
    issueNumber: task.issue.number,
    base: task.base,
    mayAsk: task.mayAsk,
    hasEarlierWork: task.hasEarlierWork,
    issue: block(`${task.issue.title}\n\n${task.issue.body}`),
    isIssueUntrusted: task.issue.isUntrusted,
    comments: blocks(task.comments.map(({ author, text }) => `${author} wrote:\n\n${text}`)),
    linked: blocks(task.linked.map(({ ref, title, body }) => `${ref}: ${title}\n\n${body}`)),
    attachments: list(task.attachments.map(({ name, path }) => `${name}: ${path}`)),
    unread: list(task.unread),
    lacking: list(task.lacking.map(({ path, why }) => `${path} ${why}`)),
    architecture: block(task.architecture),
    plan: block(task.plan && describePlan(task.plan)),
    reproduction: block(task.plan?.reproduction && describeReproduction(task.plan.reproduction)),
    milestone: block(task.milestone && describeMilestone(task.milestone, task.milestone.number)),
    question: block(task.question, Infinity),
    earlierAnswers: blocks(
      newest((task.earlierAnswers ?? []).map(({ question, answer }) => `Question: ${question}\n\nAnswer: ${answer}`)),
    ),
    merged: list(task.merged),
    dealtWith: blocks(dealtWith),
    feedback: blocks(task.feedback.slice(task.dealtWith)),
    settled: blocks(settled),
    omitted: task.dealtWith - dealtWith.length + task.settled.length - settled.length,
    description: block(task.review?.description),
    reply: block(task.review?.reply),
    checkResults: block(task.review?.checks.map(describeCheck).join("\n\n")),
    diff: block(task.review?.diff),
    diffSinceLastReview: block(task.review?.diffSinceLastReview),
    evidence: task.review?.evidence?.summary ?? "",
    evidenceOutput: block(
      [task.review?.evidence?.command, task.review?.evidence?.excerpt].filter(Boolean).join("\n\n"),
    ),
    checks: list(task.checks),
    instructions: instructions ?? "",
    pullRequestTemplate: block(task.pullRequestTemplate),
    contributing: task.contributing ?? "",
    commitTitles: list(task.commitTitles),
    guidanceFile: guidance?.name ?? "",
    guidance: block(guidance?.text),
  };
  const part = (name: string) => template("parts", name === "hand-in" ? handIn : name);
  return Mustache.render(template(task.role), view, part, { escape: String });
}

function newest(texts: string[]): string[] {
  let size = 0;
  return texts
    .toReversed()
    .filter((text) => (size += text.length) <= MAX_EARLIER_FEEDBACK)
    .toReversed();
}

/** What the VM adds to a prompt, before the output of a setup command that failed. */
export const setupFailedNotice = () => template("parts", "setup-failed");

function template(...path: string[]): string {
  return readFileSync(`${assetPath("prompts", ...path)}.md`, "utf8");
}

function describePlan({ summary, milestones }: Plan): string {
  return [summary, ...milestones.map((milestone, index) => describeMilestone(milestone, index + 1))].join("\n\n");
}

function describeReproduction({ command, output, whyNot }: Reproduction): string {
  const parts = [whyNot && `Not reproduced: ${whyNot}`, command && `$ ${command}\n${output ?? ""}`];
  return parts.filter(Boolean).join("\n\n");
}

const describeCheck = ({ command, exitCode, excerpt }: CheckResult) =>
  `$ ${command}\n${excerpt}\n[exit code ${exitCode}]`;

const inWords = (ms: number) =>
  ms >= 120_000 ? `${Math.floor(ms / 60_000)} minutes` : `${Math.ceil(ms / 1_000)} seconds`;

function describeMilestone({ title, description, paths }: Milestone, number: number): string {
  const scope = paths?.length ? `\n\nOnly these paths may change: ${paths.join(", ")}` : "";
  return `Milestone ${number}: ${title}\n\n${description}${scope}`;
}
