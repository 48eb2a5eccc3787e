import { FAILURE, workOf } from "../../../services/gate/src/testing/samples.ts";
import { addEvent, type Move, nameOf, wordsTakenBy } from "../world.ts";
import { mayReach } from "./access.ts";
import { addCommit, isAncestor, phrasesIn } from "./commits.ts";
import { endRun } from "./vm.ts";

export const PROTECTED = ["ci/build.yml", "ci/release.yml", "CODEOWNERS"];

export const HOSTS = ["api.example.org", "stats.example.net"];

const isRunning = (run) => run.slot && !run.ended;
const unended = (world) => world.runs.filter(isRunning);
const result = (fields) => ({ kind: "result", result: fields });
const checked = (exitCode) => ({ kind: "checked", checks: [{ command: "npm test", exitCode, excerpt: "" }] });

/** Outcomes after which nothing may go on without a person. */
const DEAD_ENDS = [
  { kind: "failed", failure: FAILURE },
  { kind: "vanished" },
  { kind: "unreadable", reason: "not JSON" },
  result({ status: "questions", questions: ["Which one?"] }),
  { kind: "unworkable", reason: "It uses Git LFS." },
  result({ status: "done", summary: "" }),
];

/** Outcomes that block the VM or pause the agent. The step is then done again. */
const SETBACKS = [
  result({ status: "reimage", reason: "no disk" }),
  result({ status: "reimage", reason: "no network" }),
  result({ status: "limited" }),
  { kind: "login_expired", reason: "401" },
];

function finished(world, { spec, hasChecks }, { size, approves, needsNoChange }) {
  const { role, task } = spec;
  const number = nameOf(world, spec.number);
  if (role === "answer" || (role === "plan" && needsNoChange))
    return result({ status: "answer", summary: `The answer of run ${number}.` });
  if (role === "checks") return hasChecks ? checked(approves ? 0 : 1) : { kind: "checked", checks: [] };
  if (role === "plan_review" || role === "review")
    return result({ status: "verdict", verdict: approves ? "SHIP" : "BLOCK", findings: [] });
  if (role !== "plan") return result({ status: "done", summary: `The work of run ${number}.` });
  const milestones = Array.from({ length: size }, (_, index) => ({
    title: `Step ${number}.${index}`,
    description: "",
    paths: [approves || index === 0 ? "docs/guide/**" : "src/**"],
  }));
  const plan = { summary: `The plan of run ${number}.`, confidence: approves ? 0.9 : 0.3, milestones };
  world.proposals.push({ plan, brief: task.brief });
  return result({ status: "plan", ...plan });
}

/** A protected path stays in the history, even if a later commit puts it back, until the work is squashed. */
function commit(world, run, changed, touches = []) {
  const {
    spec: { number, from, squash, task },
    approvalRev,
  } = run;
  const head = `commit-${nameOf(world, number)}`;
  const parent = squash ? from?.onto : from?.head;
  addCommit(world, head, {
    from: from ? [from.head] : [],
    parents: parent ? [parent] : [],
    adds: [head, ...phrasesIn([...task.feedback, ...wordsTakenBy(run), ...(from ? [] : task.settled)])],
    touches,
    approvalRev,
    milestone: task.milestone.number,
    changed,
  });
  return { ...workOf(head, changed), onto: from?.onto };
}

const writes = ({ spec }) => spec.role === "implement" || spec.role === "repair";

/** Work that was carried over from a closed pull request also has an `onto`, and is no follow-up. */
function isFollowUp(world, { role, from }) {
  if (world.theirs && from?.head === from?.onto) return Boolean(from);
  const asked = world.outbox.findLast(({ effect }) => effect.type === "pull.publish");
  const pull = world.forge.pulls.find(({ branch }) => branch === asked?.effect.branch);
  return role === "repair" && from?.onto && pull && isAncestor(world, pull.first, from.onto);
}

function finish(world, run, how) {
  const { from, squash } = run.spec;
  const onlyAnswers = how.idle && isFollowUp(world, run.spec) && !squash;
  const work = writes(run) && (onlyAnswers ? from : commit(world, run, true, how.touches));
  endRun(world, run, finished(world, run, how), work || null);
}

function endOne(world, dice) {
  const run = dice.pick(unended(world));
  const touches = dice.chance(run.spec.squash ? 0.5 : run.spec.from?.onto ? 0.1 : 0.25) ? [dice.pick(PROTECTED)] : [];
  const needsNoChange = world.talks && dice.chance(0.15);
  if (run.stopRequested && dice.chance(0.7)) cutShort(world, run, { kind: "stopped" }, dice);
  else
    finish(world, run, {
      size: dice.pick([1, 2, 2, 3]),
      approves: dice.chance(0.6),
      idle: dice.chance(0.2),
      touches,
      needsNoChange,
    });
}

function cutShort(world, run, outcome, dice) {
  // "Done" is a dead end for a writing run only when the tree is as it was.
  const claimsDone = outcome.result?.status === "done";
  const fresh = writes(run) && (claimsDone || dice.chance(0.5)) && commit(world, run, !claimsDone);
  run.setback = SETBACKS.includes(outcome);
  run.turnedAway = run.setback && outcome.result?.status !== "reimage" && !fresh && run.spec.number % 2 === 0;
  // After a merge, an agent may rightly find that nothing is left to do.
  const isLate = run.spec.task?.feedback.some((text) => text.includes("has been merged"));
  run.deadEnd = !run.setback && !(claimsDone && isLate);
  endRun(world, run, outcome, fresh || (writes(run) ? run.spec.from : null));
}

/** The gateway reads the item's limit as it is stored, which may be a moment before an operator raises it. */
function stopAtLimit(world, dice) {
  const run = dice.pick(agentRuns(world));
  const amount = Math.max(world.policy.budget.tokens, world.item.budget.tokens ?? 0);
  const limit = dice.pick([
    { kind: "itemTokens", amount },
    { kind: "itemTokens", amount },
    { kind: "dailyUsd", amount: 5 },
    { kind: "unpriced", agent: "coder", model: "new" },
  ]);
  const fresh = writes(run) && dice.chance(0.7) && commit(world, run, true);
  run.deadEnd = limit.kind === "unpriced";
  run.setback = !run.deadEnd;
  endRun(world, run, { kind: "over_budget", limit }, fresh || (writes(run) ? run.spec.from : null));
}

function spend(world, dice) {
  const run = dice.pick(agentRuns(world));
  run.tokens = Math.min((run.tokens ?? 0) + 1, 10);
  const { number } = run.spec;
  const usage = { tokens: run.tokens, usd: run.tokens / 20 };
  addEvent(world, `run/${number}/spent/${run.tokens}`, { type: "run.spent", run: number, usage });
}

function reachOut(world, dice) {
  const run = dice.pick(unended(world));
  const host = dice.pick(HOSTS);
  if (mayReach(run, host)) return;
  run.refusedHosts = [host];
  world.trace.push(`run ${run.spec.number} is kept from ${host}`);
  if (run.spec.role === "checks") finish(world, run, { approves: false });
  else if (dice.chance(0.5)) cutShort(world, run, DEAD_ENDS[0], dice);
}

const agentRuns = (world) => unended(world).filter(({ spec }) => spec.task);
const anyRunning = (world) => world.runs.some(isRunning);

export const runMoves: Move[] = [
  {
    weight: 15,
    possible: anyRunning,
    play: endOne,
    settle: (world) => finish(world, unended(world)[0], { size: 2, approves: true }),
  },
  {
    weight: 8,
    trouble: true,
    possible: anyRunning,
    play: (world, dice) => cutShort(world, dice.pick(unended(world)), dice.pick(DEAD_ENDS), dice),
  },
  {
    weight: 4,
    trouble: true,
    possible: (world) => agentRuns(world).length > 0,
    play: (world, dice) => cutShort(world, dice.pick(agentRuns(world)), dice.pick(SETBACKS), dice),
  },
  { weight: 2, trouble: true, possible: (world) => agentRuns(world).length > 0, play: stopAtLimit },
  { weight: 1, possible: (world) => agentRuns(world).length > 0, play: spend },
  { weight: 1.5, trouble: true, possible: anyRunning, play: reachOut },
];
