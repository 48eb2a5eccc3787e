// The model's events, as the gate would get them.
import { limitOf } from "../../services/gate/src/state/queries.ts";
import { BOT, FAILURE, ISSUE, planOf, pullUrl, workOf } from "../../services/gate/src/testing/samples.ts";

const RAISE = 10;

export const branchName = ([milestone, attempt]) => `m${milestone}-${attempt}`;
export const commitName = (number) => (number === 0 ? null : `commit-${number}`);
export const timeOf = (clock) => new Date(Date.UTC(2026, 0, 1, 0, clock)).toISOString();

export const isOfPull = ({ origin }) => origin === "pull" || origin === "fork";

/** Pull requests are numbered from 1 in the model. A person's is the first, and an issue's number is out of their way. */
export function issueOf(modelled) {
  if (!isOfPull(modelled)) return { ...ISSUE, brief: { ...ISSUE.brief, number: 1_000 } };
  const isFork = modelled.origin === "fork";
  const pull = {
    author: "ada",
    branch: "ada/m1-0",
    head: commitName(-1),
    baseBranch: "main",
    isFork,
    canPush: !isFork,
  };
  return { ...ISSUE, brief: { ...ISSUE.brief, number: 1 }, open: modelled.theirsIsOpen, pull };
}

const work = (commit, onto) => (commit === 0 ? null : { ...workOf(commitName(commit)), onto });
const wishText = (wish) => `Please see to wish ${wish} as well.`;

function resultOf(role, good) {
  if (role === "plan") return { status: "plan", ...planOf("First", "Second") };
  if (role !== "review") return { status: "done", summary: "Done." };
  return { status: "verdict", verdict: good ? "SHIP" : "BLOCK", findings: good ? [] : [{ text: "It leaks." }] };
}

function outcomeOf({ role, outcome, limit }) {
  if (outcome === "over_budget") return { kind: "over_budget", limit: { kind: "itemTokens", amount: limit } };
  if (outcome === "daily") return { kind: "over_budget", limit: { kind: "dailyUsd", amount: 5 } };
  if (outcome === "answer") return { kind: "result", result: { status: "answer", summary: "It works as meant." } };
  if (outcome === "stopped") return { kind: "stopped" };
  if (outcome === "failed") return { kind: "failed", failure: FAILURE };
  if (outcome === "unreadable") return { kind: "unreadable", reason: "it is not JSON" };
  if (outcome === "reimage") return { kind: "result", result: { status: "reimage", reason: "no disk" } };
  const good = outcome === "good";
  return role === "checks"
    ? { kind: "checked", checks: [{ command: "npm test", exitCode: good ? 0 : 1, excerpt: "" }] }
    : { kind: "result", result: resultOf(role, good) };
}

function textOf({ text, wish, names }, item) {
  // On a person's pull request, words that do not mention the bot are for the author.
  if (text === "prose") return item.issue.pull ? `@${BOT} ${wishText(wish)}` : wishText(wish);
  if (text === "fix") return `@${BOT} fix wish ${wish}`;
  if (text === "budget") return `budget ${limitOf(item, "runs") + RAISE} runs`;
  if (text === "tokens") return `budget ${limitOf(item, "tokens") + RAISE} tokens`;
  return names === 0 ? text : `${text} rev-${names}`;
}

/** Each takes the event's value, the real item, and the runs that the real gate has asked for. */
export const FACTS = {
  Assigned: () => ({ type: "issue.assigned", login: "lead", operator: "lead", earlier: [] }),
  Said: (message, item) => ({
    type: "message",
    operator: "lead",
    text: textOf(message, item),
    source:
      message.via === "chat"
        ? { channel: "chat", chat: "team", messageId: `${message.wish}` }
        : { channel: "issue", commentId: `${message.wish}` },
    saw: message.saw === 0 ? null : { rev: message.saw, intact: true },
  }),
  Feedback: ({ number, wish }) => ({
    type: "pull.feedback",
    number,
    operator: "lead",
    text: wishText(wish),
    path: null,
    line: null,
  }),
  FeedbackDue: () => ({ type: "feedback.due" }),
  RunEnded: (end, _, runs) => ({
    type: "run.ended",
    run: end.number,
    role: end.role,
    outcome: outcomeOf(end),
    work: work(end.commit, runs.get(end.number).from?.onto),
    usage: end.costs ? { tokens: 1, usd: 0 } : null,
  }),
  PullPublished: ({ number, branch, state }, item) => ({
    type: "pull.published",
    branch: `forgehand/issue-${item.issue.brief.number}/${branchName(branch)}`,
    pull: { number, url: pullUrl(number), state },
  }),
  PullChanged: ({ number, state }) => ({ type: "pull.changed", number, state }),
  WorkPushed: (commit) => ({ type: "work.pushed", head: commitName(commit), result: "pushed" }),
  WorkBehind: (commit) => ({ type: "work.pushed", head: commitName(commit), result: "behind" }),
  WorkUpdated: ({ request, commit }) => ({ type: "work.updated", request, work: work(commit), conflicts: [] }),
};
