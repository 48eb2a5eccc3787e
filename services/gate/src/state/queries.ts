// Questions about an item that several rules, and the wording, ask.
import {
  type Brief,
  type Milestone,
  type Pull,
  type PullReading,
  type Scope,
  type BudgetUnit,
  type Work,
  workOnForge,
} from "@forgehand/shared/domain";
import type { Ask, Recovery, Subject } from "./ask.ts";
import type { Approval, BeforePull, Building, History, Item, Live, MilestonePull, OnPull, Started } from "./item.ts";
import { spentSoFar } from "./spend.ts";

export const isLive = (item: Item): item is Live => item.kind === "planning" || item.kind === "building";

export const isOnPull = (item: Item): item is OnPull => item.kind === "building" && item.attempt.kind === "published";

export const isBeforePull = (item: Item): item is BeforePull =>
  item.kind === "building" && item.attempt.kind === "unpublished";

/** The attempt is on the branch of a pull request that a person opened. */
export const isOnTheirs = (item: Item): boolean => isOnPull(item) && item.attempt.theirs === true;

/** A person opened this one, so it is never the bot's to close. */
export const isTheirs = ({ issue }: History, pull: Pick<Pull, "number">) => pull.number === issue.brief.number;

export function theirPull({ issue }: History) {
  if (!issue.pull) throw new Error(`Issue ${issue.brief.number} is not a pull request.`);
  return issue.pull;
}

/** A person's work is reviewed by an agent only on request, and is never repaired for what that finds. */
export const hasAgentReview = (item: History) => item.policy.hasReviewer && !item.issue.pull;

export const hasNotes = (item: Item) => item.feedback.notes.length > 0;

/** Whether this is the run of the item's own step. */
export const awaitsRun = ({ activity }: Live, run: number) =>
  (activity.kind === "running" || activity.kind === "stopping") && activity.run === run;

type Steerable = Building & { activity: { kind: "running" } };

/** A writing run is queued or at work, and is sent what operators write. */
export const isSteerable = (item: Item): item is Steerable =>
  item.kind === "building" && item.activity.kind === "running" && item.attempt.step.kind === "write";

/** The places of the notes that the item's own run has been sent. */
export const sentNotes = ({ activity }: Live): number[] =>
  activity.kind === "running" || activity.kind === "stopping" ? (activity.sent ?? []) : [];

export function openAsk(item: Item): Ask | null {
  return isLive(item) && item.activity.kind === "asking" ? item.activity.ask : null;
}

/** What the item is asking, or will ask again once it is told to go on. */
export function pendingSubject(item: Item): Subject | null {
  const subject = openAsk(item)?.subject ?? null;
  return subject?.kind === "recovery" ? subject.interrupted : subject;
}

/** What the open ask is about, if that is a stop or a failure. */
export function openRecovery(item: Item): Recovery | null {
  const subject = openAsk(item)?.subject;
  return subject?.kind === "recovery" ? subject : null;
}

export function isStopped(item: Item): boolean {
  const recovery = openRecovery(item);
  return recovery?.cause === "stopped" || recovery?.cause === "unassigned" || recovery?.stoppedSince === true;
}

/** It does nothing more until it is told to go on. */
export const isHalted = (item: Live) => item.activity.kind === "stopping" || openRecovery(item) !== null;

/** No new plan can be made while this holds. */
export function isBuildingOnOpenPull(item: Live): boolean {
  return item.kind === "building" && (!!item.issue.pull || item.pulls.some((pull) => pull.state === "open"));
}

export function currentMilestone({ approval, attempt }: Building): Milestone {
  const milestone = approval.plan.milestones[attempt.milestone - 1];
  if (!milestone) throw new Error(`The approved plan has no milestone ${attempt.milestone}.`);
  return milestone;
}

export const isLastMilestone = (item: Building) => item.attempt.milestone === item.approval.plan.milestones.length;

/** A fix for the pull request is being made, or has been made and not pushed. */
export const hasFixUnderWay = (item: OnPull) => !["review", "merge", "done"].includes(item.attempt.step.kind);

const branchNamed = ({ issue }: History, milestone: number | string, attempt: number) =>
  `forgehand/issue-${issue.brief.number}/m${milestone}-${attempt}`;

const ownBranchOf = (item: Building) => branchNamed(item, item.attempt.milestone, item.attempt.number);

/** The branches of all attempts so far for which no pull request is known. */
export function branchesWithoutPull(item: History): string[] {
  return Object.entries(item.last.attempts)
    .flatMap(([milestone, count]) =>
      Array.from({ length: count }, (_, index) => branchNamed(item, milestone, index + 1)),
    )
    .filter((branch) => !item.pulls.some((pull) => pull.branch === branch && !isTheirs(item, pull)));
}

export const branchOf = (item: Building) => (isOnTheirs(item) ? theirPull(item).branch : ownBranchOf(item));

export const parkedBranchOf = (item: Building) => ownBranchOf(item).replace(/\/m(?=\d)/, "/parked-m");

export function scopeOf(item: Building): Scope {
  const { paths } = currentMilestone(item);
  const rulePaths = item.approval.rule?.paths;
  return { paths: paths?.length ? paths : null, ...(rulePaths && { rulePaths }), allowed: item.allowed };
}

/** Whether the issue's title or description is no longer as in this copy. */
export function isEditedSince({ issue }: History, { title, body }: Brief): boolean {
  return issue.brief.title !== title || issue.brief.body !== body;
}

export function mergedTitles(item: History): string[] {
  return item.pulls.filter((pull) => pull.state === "merged").map((pull) => pull.title);
}

export function currentPull(item: Building): MilestonePull | null {
  if (isOnTheirs(item)) return item.pulls.find((pull) => isTheirs(item, pull)) ?? null;
  // A fork's branch can have any name, even this one.
  const branch = branchOf(item);
  return item.pulls.find((pull) => pull.branch === branch && !isTheirs(item, pull)) ?? null;
}

/** Without what the item keeps beside it. */
export const barePull = ({ number, url, state }: Pull): Pull => ({ number, url, state });

export function pullNumber(item: OnPull): number {
  const pull = currentPull(item);
  if (!pull) throw new Error(`Work was published on ${branchOf(item)}, which has no pull request.`);
  return pull.number;
}

export function mergedPull(item: Started, approval: Approval, milestone: number): MilestonePull | undefined {
  return item.pulls.find(
    (pull) => pull.planRev === approval.rev && pull.milestone === milestone && pull.state === "merged",
  );
}

export function keptWork(item: Live): Work | null {
  if (item.kind !== "building") return null;
  const { step } = item.attempt;
  return step.kind === "start" || step.kind === "done" ? null : step.work;
}

/** The last reading of the pull request, unless it is of a commit that a push has since left behind. */
export function currentReading(item: OnPull): PullReading | null {
  const { reading, superseded } = item.attempt.pull;
  return reading && !superseded.includes(reading.head) ? reading : null;
}

/** Names the head and base that may conflict. Null while nothing suggests that they do. */
export function suspectedConflict(item: OnPull): string | null {
  const reading = currentReading(item);
  // Just after the base has moved, the forge may still say "mergeable", and no webhook tells when it knows better.
  const isSuspect = reading && (!reading.mergeable || reading.base !== item.attempt.pull.work.base);
  return isSuspect ? `conflict/${reading.head}/${reading.base}` : null;
}

export function limitOf(item: History, unit: BudgetUnit): number {
  return Math.max(item.policy.budget[unit] ?? Number.POSITIVE_INFINITY, item.budget[unit] ?? 0);
}

/** What a limit must exceed for an agent to run. */
export const usedOf = (item: History, unit: BudgetUnit) => Math.max(spentSoFar(item)[unit], item.stoppedAt[unit] ?? 0);

/** The limit that one more agent run would pass. `underWay` runs have started, and are not in the spend yet. */
function exhaustedUnit(item: History, underWay: number): BudgetUnit | undefined {
  if (item.spent.runs + underWay >= limitOf(item, "runs")) return "runs";
  return (["tokens", "usd"] as const).find((unit) => usedOf(item, unit) >= limitOf(item, unit));
}

const sideRuns = (item: Started) => (isLive(item) && item.relevance ? 1 : 0) + (item.consultations.run ? 1 : 0);

/** The limit that leaves no room for the item's own next run. */
export const limitOnOwnRun = (item: Live) => exhaustedUnit(item, sideRuns(item));

/** The limit that leaves no room for a run beside the item's own. */
export function limitOnSideRun(item: Started): BudgetUnit | undefined {
  if (!isLive(item)) return exhaustedUnit(item, sideRuns(item));
  const hasRun = item.activity.kind === "running" || item.activity.kind === "stopping";
  const isChecking = item.kind === "building" && item.attempt.step.kind === "checks";
  return exhaustedUnit(item, sideRuns(item) + (hasRun && !isChecking ? 1 : 0));
}

/** A question or a review is waiting or under way. */
export const isConsulting = (item: Item) => item.kind !== "unstarted" && item.consultations.queue.length > 0;

export const isConsultationRun = (item: Started, run: number) => item.consultations.run?.run === run;

/** Null unless this is the person's pull request that the item is, or the item's present one, and is open. */
export function headOfOpenPull(item: Started, number: number): Work | null {
  const { pull, brief, open } = item.issue;
  if (pull && number === brief.number) return open ? workOnForge(pull.head) : null;
  if (!isOnPull(item) || currentPull(item)?.number !== number || currentPull(item)?.state !== "open") return null;
  const { work } = item.attempt.pull;
  const head = currentReading(item)?.head ?? work.head;
  return head === work.head ? work : workOnForge(head);
}

/** What the reviewer holds against the commit that is pushed now. */
export function standingObjections(item: OnPull): string[] {
  const { review, work } = item.attempt.pull;
  return item.policy.hasReviewer && review.head === work.head ? review.objections : [];
}

/** Whether the agent's review is what keeps the pushed commit from being ready. A push cannot be called back. */
export function mayOverrule(item: Live): item is OnPull {
  if (!isOnPull(item) || currentPull(item)?.state !== "open" || item.attempt.step.kind === "publish") return false;
  return item.attempt.step.kind === "review" || standingObjections(item).length > 0;
}

/** A conflict without markers, as over a binary file, may need no edit. One with markers is refused at the push. */
export function mergeLeftAsItIs(item: Live, subject: Subject): Work | null {
  const isEmpty = subject.kind === "question" && subject.cause === "empty";
  const work = isEmpty && item.kind === "building" && item.attempt.conflicted ? keptWork(item) : null;
  return work?.changed ? work : null;
}

export const evidenceRun = (item: Item) => (isOnPull(item) && item.attempt.pull.evidence?.run) || null;

/** Whether a review of the pushed commit would do better to wait for its evidence. */
export function isEvidenceAwaited(item: Item): boolean {
  const search = isOnPull(item) && item.attempt.pull.evidence;
  return !!search && search.step.kind !== "found" && search.reviewWait !== "over";
}

/** Its pull request has no work under way that feedback or red CI would have to wait for. */
export const isAtRest = ({ activity }: Live) =>
  activity.kind === "awaiting_merge" || activity.kind === "awaiting_evidence";
