import type { HistoryEntry } from "@forgehand/shared/api";
import { type AgentResult, type Event, type EventOf, type RunOutcome, whereSaid } from "@forgehand/shared/domain";

export type Line = Omit<HistoryEntry, "at">;

export const line = (kind: Line["kind"], summary: string, text: string | null = null): Line => ({
  kind,
  summary,
  text,
});

function resultWords(result: AgentResult): string {
  switch (result.status) {
    case "plan":
      return "made a plan";
    case "done":
      return "finished";
    case "answer":
      return "gave an answer";
    case "verdict":
      return `gave the verdict ${result.verdict}`;
    case "questions":
      return "ended with questions";
    case "reimage":
      return "found the VM broken";
    case "limited":
      return result.cause === "overload" ? "found the provider overloaded" : "met the provider's quota";
  }
}

function outcomeWords(outcome: RunOutcome): [words: string, detail?: string] {
  switch (outcome.kind) {
    case "result":
      return [resultWords(outcome.result)];
    case "checked": {
      const failed = outcome.checks
        .filter(({ exitCode }) => exitCode !== 0)
        .map(({ command, timedOut }) => (timedOut ? `${command}: ${timedOut}` : command));
      return failed.length > 0 ? ["had failing checks", failed.join("\n")] : ["passed"];
    }
    case "failed":
      return ["failed", outcome.failure.headline];
    case "unreadable":
      return ["left no readable result", outcome.reason];
    case "login_expired":
      return ["was refused by the provider", outcome.reason];
    case "unworkable":
      return ["could not start", outcome.reason];
    case "over_budget":
      return [
        outcome.limit.kind === "unpriced" ? "needs a price for its model" : `met the limit ${outcome.limit.kind}`,
      ];
    case "stopped":
      return ["was stopped"];
    case "vanished":
      return ["vanished"];
  }
}

/** The events that people care about. The rest is bookkeeping. */
const LINES: { [Type in Event["type"]]?: (event: EventOf<Type>) => Line } = {
  "issue.assigned": ({ login, operator }) =>
    line("issue", operator ? `${operator} asked for the work.` : `${login}, who is no operator, asked for the work.`),
  "issue.unassigned": ({ login }) => line("issue", `${login} unassigned the bot or removed its label.`),
  "review.requested": ({ login }) => line("pull", `${login} asked for a review.`),
  "issue.closed": ({ login }) => line("issue", `${login} closed the issue.`),
  "issue.deleted": () => line("issue", "The issue was deleted."),
  message: (said) => line("message", `${said.operator} wrote ${whereSaid(said.source.channel, said)}.`, said.text),
  "message.edited": ({ operator, source, text }) =>
    line("message", `A message of ${operator} ${whereSaid(source.channel)} was edited.`, text),
  "message.unreadable": ({ operator, source }) =>
    line("message", `A message from ${operator}'s account ${whereSaid(source.channel)} could not be read or trusted.`),
  "ask.edited": ({ rev }) => line("message", `The post with rev-${rev} was edited.`),
  mention: ({ login, isOperator, place, text }) =>
    line("message", `${login}${isOperator ? "" : ", who is no operator,"} addressed the bot in a ${place}.`, text),
  replay: (nudge) => line("message", `${nudge.operator} asked for a replay ${whereSaid(nudge.channel, nudge)}.`),
  redeliver: (nudge) =>
    line(
      "message",
      `${nudge.operator} asked ${whereSaid(nudge.channel, nudge)} for rev-${nudge.rev} to be posted again.`,
    ),
  "run.started": ({ run }) => line("run", `Run ${run} started.`),
  "run.ended": ({ run, role, outcome, leftOut = [] }) => {
    const [words, detail] = outcomeWords(outcome);
    const summary = `Run ${run} (${role.replace("_", " ")}) ${words}`;
    if (leftOut.length === 0) return line("run", `${summary}.`, detail);
    // Indented as code, so that a path is never read as Markdown.
    const paths = leftOut.map(({ path, why }) => `    ${`${path} ${why}`.replace(/[\r\n]/g, " ")}`);
    const text = [detail, "Left out of its commits:", paths.join("\n")].filter(Boolean).join("\n\n");
    return line("run", `${summary}, with ${paths.length} ${paths.length === 1 ? "path" : "paths"} left out.`, text);
  },
  "step.stalled": ({ step, reason }) =>
    line("stall", reason === null ? `No longer stuck on ${step}.` : `Stuck on ${step}, and still trying.`, reason),
  "pull.published": ({ pull, branch }) => line("pull", `Pull request #${pull.number} was opened from ${branch}.`),
  "pull.changed": ({ number, state }) =>
    line("pull", `Pull request #${number} was ${state === "open" ? "reopened" : state}.`),
  "pull.feedback": ({ operator, number, text }) =>
    line("message", `${operator} reviewed pull request #${number}.`, text),
  "pull.refused": ({ branch, reason }) => line("pull", `The forge refused a pull request from ${branch}.`, reason),
  "work.pushed": ({ result }) =>
    line(
      "pull",
      result === "pushed" ? "A follow-up was pushed." : "A follow-up waited for newer commits on its branch.",
    ),
  "work.refused": ({ branch }) => line("pull", `The path policy refused the commits for ${branch}.`),
  "work.parked": ({ branch, refusal }) =>
    line("pull", `Unfinished work ${refusal === null ? "was" : "could not be"} parked on ${branch}.`, refusal),
};

export const TOLD_EVENTS = Object.keys(LINES);

export function lineOf(event: Event): Line | undefined {
  return (LINES[event.type] as ((event: Event) => Line) | undefined)?.(event);
}
