import { type Role, type RunSpec, type Task, type Work, writes } from "@forgehand/shared/domain";
import type { WriteStep } from "../../state/attempt.ts";
import { withAttempt, withHosts, withShown } from "../../state/changes.ts";
import { hostsForRun } from "../../state/hosts.ts";
import type { Building, Live, Planning } from "../../state/item.ts";
import { memoryFor, withMemory } from "../../state/memory.ts";
import {
  currentMilestone,
  hasNotes,
  isEditedSince,
  isOnPull,
  limitOnOwnRun,
  mergedTitles,
} from "../../state/queries.ts";
import * as tell from "../../wording/for-agents.ts";
import { budgetReached } from "../../wording/notices.ts";
import { type Decision, stay, tellOwner } from "../decision.ts";
import { handOutNotes } from "../transitions/feedback.ts";
import { backToPlanner } from "../transitions/plans.ts";

/** `findings` are what is wrong with the last result. Only this run is told. */
type Job = { role: Role; from: Work | null; findings: string[]; review?: Task["review"] };

function start(item: Live, spec: RunSpec): Decision {
  const { vm } = item.policy;
  const running: Live = {
    ...withHosts(withShown(item, { failure: null }), { given: item.hosts.allowed.length }),
    last: { ...item.last, run: spec.number },
    activity: { kind: "running", run: spec.number, vm, hold: null },
  };
  return stay(running, { type: "run.start", vm, spec: { ...spec, ...hostsForRun(item) } });
}

function taskOf(item: Live, { findings, review }: Job): Task {
  const { given, dealtWith, settled } = item.feedback;
  const common = { merged: mergedTitles(item), mayAsk: item.questionRounds < item.policy.rounds, review };
  if (item.kind === "planning") {
    const { brief, architecture, draft: plan } = item;
    return { ...common, brief, architecture, plan, milestone: null, feedback: [...given, ...findings], dealtWith };
  }
  const { brief, architecture, plan, feedback: onPlan } = item.approval;
  // Once there is a pull request, the words that shaped the plan have had their answer too.
  const [background, answered] = isOnPull(item) ? [[], onPlan] : [onPlan, []];
  return {
    ...common,
    brief,
    architecture,
    plan,
    milestone: { ...currentMilestone(item), number: item.attempt.milestone },
    feedback: [...background, ...given, ...findings],
    dealtWith: background.length + dealtWith,
    settled: [...answered, ...settled],
  };
}

/** Starts the run, or waits for the budget that it needs. */
export function startAgent(before: Live, job: Job): Decision {
  const unit = limitOnOwnRun(before);
  if (unit)
    return stay({ ...before, activity: { kind: "over_budget", unit } }, tellOwner(before, budgetReached(before, unit)));

  const { role, from } = job;
  const memory = memoryFor(before, role);
  const item = handOutNotes(memory ? withMemory(before, memory) : before);
  const mustSquash = item.kind === "building" && (item.attempt.refused !== null || item.attempt.conflicted);
  const squash = mustSquash && writes(role) ? true : undefined;
  return start(
    // A plan is shown only once the planner has read all that waited for it.
    item.kind === "planning" && hasNotes(item) ? { ...item, outdated: true } : item,
    { number: item.last.run + 1, base: item.issue.base, from, role, task: taskOf(item, job), squash, memory },
  );
}

export function startPlanning(before: Planning): Decision {
  const item = before.outdated ? backToPlanner(before) : before;
  const findings = item.step === "plan" ? item.objections.map(tell.objection) : [];
  // The planner reads the issue as it is now, and the critic reads what the planner read.
  const edit = isEditedSince(item, item.brief) && { reworded: true as const };
  const reread = withShown(
    { ...item, ...edit, brief: item.issue.brief },
    { issueEdited: false, lateComments: undefined },
  );
  return startAgent(item.step === "plan_review" ? item : reread, { role: item.step, from: null, findings });
}

/** An operator's words start the count of cycles again. */
export function startWriting(item: Building, { role, work, findings }: WriteStep): Decision {
  const setting = item.attempt.lateFix && !isOnPull(item) ? [tell.mergedMeanwhile()] : [];
  const counted = hasNotes(item) ? withAttempt(item, { failedCycles: 0 }) : item;
  return startAgent(counted, { role, from: work, findings: [...setting, ...findings] });
}

export function startChecks(item: Live, work: Work): Decision {
  return start(item, { number: item.last.run + 1, base: item.issue.base, from: work, role: "checks" });
}
