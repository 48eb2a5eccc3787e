import type { CheckResult, Failure } from "@forgehand/shared/domain";
import type { FailedChecks, Question, Recovery, Subject, Trouble } from "../state/ask.ts";
import type { Miss } from "../state/auto-approval.ts";
import type { Live } from "../state/item.ts";
import { currentMilestone, hasFixUnderWay, isOnPull, keptWork } from "../state/queries.ts";
import { notAutoApproved } from "./auto-approval.ts";
import { refusalsBehind } from "./hosts.ts";
import { bullets, code, codeBlock, count, numbered, paragraphs, plain, quote, sentences } from "./markdown.ts";
import { howToAnswer } from "./options.ts";
import { doing, milestoneName, pullLink, violationList, workIsKept } from "./phrases.ts";
import { milestoneText, planText } from "./plan.ts";
import { whatPriceToSet } from "./price.ts";

type Content = [heading: string, body: string];

export function askComment(
  item: Live,
  rev: number,
  subject: Subject,
  preface: string | null,
  misses: Miss[] = [],
): string {
  const [heading, body] = contentOf(item, subject);
  return paragraphs(
    `### ${heading} (rev-${rev})`,
    preface,
    body,
    misses.length > 0 && notAutoApproved(misses),
    howToAnswer(item, subject),
  );
}

function contentOf(item: Live, subject: Subject): Content {
  switch (subject.kind) {
    case "architecture":
      return ["Architecture", quote(subject.text)];
    case "plan":
      return ["Plan", planText(item, subject.plan, subject.objections)];
    case "start":
      return [
        `Ready for milestone ${subject.milestone}`,
        item.kind === "building" ? quote(milestoneText(currentMilestone(item))) : "",
      ];
    case "question":
      return question(item, subject);
    case "recovery":
      return recovery(item, subject);
  }
}

const questionList = (questions: string[]) => (questions.length === 1 ? quote(questions.join()) : numbered(questions));

function failedCheck({ command, exitCode, excerpt, timedOut }: CheckResult): string {
  const how = timedOut ? `never ended. ${plain(timedOut)}` : `exited with ${exitCode}${excerpt ? ":" : "."}`;
  return paragraphs(`${code(command)} ${how}`, excerpt && codeBlock(excerpt));
}

const failedChecks = ({ failed, refusedHosts }: FailedChecks) =>
  paragraphs(...failed.map(failedCheck), refusalsBehind(failed.map(({ excerpt }) => excerpt).join("\n"), refusedHosts));

function stillOpen(trouble: Trouble): Content {
  switch (trouble.kind) {
    case "checks":
      return ["The checks still fail", failedChecks(trouble)];
    case "review":
      return ["The agent's review still blocks", bullets(trouble.objections)];
    case "ci":
      return [
        "CI still fails",
        bullets(trouble.failures.map(({ name, description }) => sentences(code(name), plain(description)))),
      ];
    case "conflict":
      return ["The pull request has conflicts", bullets(trouble.paths.slice(0, 20).map(code))];
  }
}

function cycleLimit(item: Live, trouble: Trouble): Content {
  const [heading, open] = stillOpen(trouble);
  const kept = isOnPull(item)
    ? "The last repair is kept, and has not been pushed."
    : "It is kept, and nothing has been pushed.";
  const limit = sentences(
    `The work has fallen short ${count(item.policy.cycles, "time")}, which is this project's limit, so I have stopped repairing it.`,
    trouble.kind === "checks" && kept,
    isOnPull(item) && "Failed checks, blocking reviews, red CI and conflicts all count.",
    "Still open:",
  );
  return [heading, paragraphs(limit, open)];
}

const stillAsking = (item: Live, questions: string[]): Content => [
  "The agent still has questions",
  paragraphs(
    `It has had ${count(item.policy.rounds, "round")} of them, which is this project's limit, and still asks:`,
    questionList(questions),
    "The issue may need to say more.",
  ),
];

function question(item: Live, subject: Question): Content {
  switch (subject.cause) {
    case "undescribed":
      return ["What should I build?", "Say what you want, and how you would know that it is done."];
    case "agent":
      if (subject.pastLimit) return stillAsking(item, subject.questions);
      return [
        subject.questions.length === 1 ? "A question" : `${subject.questions.length} questions`,
        paragraphs(`This came up while I was ${doing(item)}:`, questionList(subject.questions)),
      ];
    case "low_confidence":
      return [
        "Have I understood?",
        paragraphs(
          `The planner is only ${Math.round(subject.confidence * 100)}% sure of this reading of the issue:`,
          quote(subject.summary),
          "What is wrong or missing?",
        ),
      ];
    case "unreadable":
      return [
        "The agent's result could not be read",
        paragraphs(
          `I was ${doing(item)}. The agent finished, but I cannot use what it reported:`,
          quote(subject.reason),
        ),
      ];
    case "empty":
      return [
        "Nothing was changed",
        paragraphs(
          `I was ${doing(item)}, and the agent finished with no ${keptWork(item)?.changed ? "new commit, so what was wrong still is" : isOnPull(item) ? "changes left, so I have pushed nothing" : "changes, so there is no pull request"}.`,
          subject.summary && paragraphs("It said:", quote(subject.summary)),
          !keptWork(item)?.changed &&
            !item.issue.pull &&
            "If nothing is left to do, `project complete` closes the issue.",
        ),
      ];
    case "cycle_limit":
      return cycleLimit(item, subject.trouble);
    case "refused_paths":
      return [
        "Some changes may not be pushed",
        paragraphs(
          `The ${isOnPull(item) ? "follow-up" : "work"} is kept, and none of it has been pushed, because:`,
          violationList(subject.violations),
        ),
      ];
    case "refused_hosts":
      return [
        "The checks failed, and a host was refused",
        paragraphs(failedChecks(subject.trouble), "The work is kept, and I have not started a repair."),
      ];
    case "closed_pull":
      return [
        "The pull request was closed",
        sentences(
          `${pullLink(subject.pull)} was closed without being merged, and I will not open another unasked.`,
          isOnPull(item) &&
            hasFixUnderWay(item) &&
            "A fix for it was under way. That is kept, and has not been pushed.",
          `What should be different about ${item.kind === "building" ? milestoneName(item) : "it"}?`,
          "If it was closed by mistake, reopen it.",
        ),
      ];
  }
}

function failureText(item: Live, { exitCode, headline, excerpt }: Failure): string {
  const how = exitCode === null ? "" : ` with exit code ${exitCode}`;
  const more = excerpt.trim() !== "" && excerpt.trim() !== headline;
  return paragraphs(`I was ${doing(item)}, and the run ended${how}: ${code(headline)}`, more && codeBlock(excerpt));
}

function recovery(item: Live, subject: Recovery): Content {
  const kept = workIsKept(item);
  const pending = subject.interrupted?.kind;
  const forApproval = pending === "plan" || pending === "architecture";
  const meanwhile = forApproval
    ? `before the ${pending} was approved`
    : pending === "question"
      ? "with a question unanswered"
      : `while I was ${doing(item)}`;
  switch (subject.cause) {
    case "stopped":
      return ["Stopped", sentences(`${plain(subject.by)} stopped me ${meanwhile}.`, kept)];
    case "unassigned":
      return [
        "Stopped",
        sentences(
          `${plain(subject.by)} unassigned me or removed my label ${meanwhile}.`,
          kept,
          "Putting that back also picks it up.",
        ),
      ];
    case "failed":
      return [
        "The run failed",
        paragraphs(
          failureText(item, subject.failure),
          refusalsBehind(subject.failure.excerpt, subject.refusedHosts),
          kept,
        ),
      ];
    case "unpriced":
      return ["The model needs a price", paragraphs(sentences(`I was ${doing(item)}.`, kept), whatPriceToSet(subject))];
    case "vanished":
      return [
        "The run is gone",
        sentences(
          `I was ${doing(item)}, and the run ended without a trace, as happens when its machine restarts.`,
          kept,
        ),
      ];
    case "expired":
      return [
        "No answer in time",
        sentences(`Nobody answered rev-${subject.rev}, so it has expired.`, forApproval && "Nothing was approved."),
      ];
    case "obstacle":
      return ["I cannot work on this repository", subject.reason];
    case "push_refused":
      return [
        isOnPull(item) ? "The follow-up could not be pushed" : "The pull request could not be opened",
        paragraphs(codeBlock(subject.reason), kept),
      ];
  }
}
