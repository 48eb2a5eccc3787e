// The model's item and effects and the code's, brought to one form so that they can be compared.
import { branchOf, isLive, keptWork, limitOf, openAsk } from "../../services/gate/src/state/queries.ts";
import { notesLeftOver } from "../../services/gate/src/wording/notices.ts";
import { fixLeftOut, lateFixDeclined } from "../../services/gate/src/wording/review.ts";
import { branchName, commitName } from "./to-code.ts";

const sorted = (numbers) => [...numbers].sort((one, other) => one - other);
const lastPart = (branch) => branch.split("/").at(-1);
export const wishesIn = (texts) => texts.flatMap((text) => /wish (\d+)/.exec(text)?.[1] ?? []).map(Number);

export function viewOfModel(item) {
  const reviews = sorted(item.reviews);
  if (item.phase === "unstarted") return { phase: item.phase, reviews };
  const { phase, activity, asks, step, attempt, lastRev, lastRun, lastUpdate, spent, budget } = item;
  const { pull, followed, ready, objected, failedCycles, lateFix } = attempt;
  const [branch, pushed, reviewed] = [branchName(attempt.branch), attempt.pushed, attempt.reviewed];
  return {
    phase,
    reviews,
    ending: phase === "finished" && item.ending,
    activity,
    asks,
    lastRev,
    lastRun,
    lastUpdate,
    spent,
    budget,
    tokenLimit: item.tokenLimit,
    lacks: activity === "over_budget" && item.lacks,
    step: step.name,
    resume: activity === "stopping" && item.resume,
    hasNotes: item.notes.length > 0,
    notes: sorted(item.notes.filter(Boolean)),
    given: sorted(item.given.filter(Boolean)),
    pulls: item.pulls.map(([number, it]) => `${number} ${branchName(it.branch)} ${it.state}`).sort(),
    branches: item.branches
      .filter(([[, count]]) => count > 0)
      .map(([it, planRev]) => `${branchName(it)} rev-${planRev}`)
      .sort(),
    building: phase === "building" && {
      branch,
      failedCycles,
      lateFix,
      planRev: item.planRev,
      job: item.job,
      work: commitName(step.work),
      published: pull !== 0 && {
        pushed: commitName(pushed),
        reviewed: commitName(reviewed),
        followed,
        ready,
        objected,
      },
    },
  };
}

function asksOf(subject) {
  if (!subject) return [];
  if (subject.kind === "question") return [subject.cause, ...asksOf(subject.displaced)];
  if (subject.kind !== "recovery") return [subject.kind];
  return [subject.cause === "stopped" || subject.stoppedSince ? "stopped" : "failed", ...asksOf(subject.interrupted)];
}

/** `given` holds the wishes that the code has passed on so far. */
export function viewOfCode(item, given) {
  const { kind: phase, last, attempt, feedback } = item;
  const reviews = sorted(wishesIn(feedback.reviews ?? []));
  if (phase === "unstarted") return { phase, reviews };
  const { failedCycles, lateFix, step, pull: published = null } = attempt ?? {};
  return {
    phase,
    reviews,
    ending: phase === "finished" && item.ending.how,
    lastRev: last.rev,
    lastRun: last.run,
    lastUpdate: last.update,
    spent: item.spent.runs,
    budget: limitOf(item, "runs"),
    tokenLimit: limitOf(item, "tokens"),
    lacks: item.activity?.unit ?? false,
    activity: item.activity?.kind ?? "none",
    asks: asksOf(openAsk(item)?.subject),
    step: isLive(item) ? (item.step ?? step.role ?? step.kind) : "none",
    resume: Boolean(item.activity?.resume),
    hasNotes: feedback.notes.length > 0,
    notes: sorted(wishesIn(feedback.notes)),
    given: sorted(given),
    pulls: item.pulls.map(({ number, branch, state }) => `${number} ${lastPart(branch)} ${state}`).sort(),
    branches: Object.entries(item.branches)
      .map(([branch, { planRev }]) => `${lastPart(branch)} rev-${planRev}`)
      .sort(),
    building: phase === "building" && {
      branch: lastPart(branchOf(item)),
      failedCycles,
      lateFix,
      planRev: item.approval.rev,
      job: item.approval.job ?? "none",
      work: keptWork(item)?.head ?? null,
      published: published !== null && {
        pushed: published.work.head,
        reviewed: published.review.head,
        followed: published.followed,
        ready: published.ready,
        objected: published.review.objections.length > 0,
      },
    },
  };
}

const MODEL_DETAILS = {
  StartRun: ({ number, role, commit }) => [number, role, commitName(commit)],
  Publish: ({ branch, commit }) => [branchName(branch), commitName(commit)],
  Push: ({ number, commit }) => [number, commitName(commit)],
  Update: ({ request, number, commit, take }) => [request, number, take, commitName(commit)],
  Park: (commit) => [commitName(commit)],
};

export const effectsOfModel = (effects) =>
  effects.map(({ tag, value }) => [tag, ...(MODEL_DETAILS[tag]?.(value) ?? [value].flat())].join(" "));

const NOTICES = new Map([
  [notesLeftOver(), "notes left over"],
  [fixLeftOut(), "fix left out"],
  [lateFixDeclined(), "late fix declined"],
]);

function commentOf({ text, replyTo, refusal, pull }, event) {
  if (replyTo) return [refusal ? "Decline" : "Accept"];
  if (NOTICES.has(text)) return ["Tell", NOTICES.get(text)];
  return pull && event.type === "pull.feedback" ? ["Tell", "feedback waits"] : null;
}

/** Null for wording, which the model leaves out. An effect that is not listed here can match nothing. */
const CODE_EFFECTS = {
  "status.show": () => null,
  "review.post": () => null,
  // In the model no agent takes a note while it runs, so sending one changes nothing.
  "run.send": () => null,
  "comment.post": commentOf,
  "message.acknowledge": () => ["Accept"],
  "ask.post": ({ rev }) => ["PostAsk", rev],
  "ask.close": ({ rev }) => ["CloseAsk", rev],
  "run.start": ({ spec }) => ["StartRun", spec.number, spec.role, spec.from?.head],
  "run.stop": ({ run }) => ["StopRun", run],
  "pull.publish": ({ branch, work }) => ["Publish", lastPart(branch), work.head],
  "work.push": ({ number, work }) => ["Push", number, work.head],
  "work.update": ({ request, number, take, work }) => ["Update", request, number, take, work.head],
  "work.park": ({ work }) => ["Park", work.head],
  "pull.withdraw": () => ["Withdraw"],
  "upkeep.withdraw": () => ["WithdrawUpkeep"],
  "pull.ready": ({ number }) => ["MarkReady", number],
  "pull.close": ({ number }) => ["ClosePull", number],
  "issue.close": () => ["CloseIssue"],
  "timer.set": ({ fact }) => [fact.type === "feedback.due" ? "Gather" : fact.type],
};

export const effectsOfCode = (effects, event) =>
  effects.flatMap((effect) => {
    const describe = CODE_EFFECTS[effect.type] ?? (() => [effect.type]);
    return describe(effect, event)?.join(" ") ?? [];
  });
