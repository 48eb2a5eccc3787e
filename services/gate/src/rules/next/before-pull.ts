// The steps of an attempt, up to the opening of its pull request.
import type { CheckResult, Work } from "@forgehand/shared/domain";
import { idle, toAsk, withAttempt } from "../../state/changes.ts";
import type { BeforePull } from "../../state/item.ts";
import { branchOf, hasNotes, scopeOf } from "../../state/queries.ts";
import { pullBody, pullParts, pullTitle } from "../../wording/pull-request.ts";
import { andThen, type Decision, stay } from "../decision.ts";
import { nextAttempt, purposeOf, seekPull, writing } from "../transitions/attempts.ts";
import { backToTheirs } from "../transitions/their-pull.ts";
import { startChecks, startWriting } from "./runs.ts";
import { startUpdate } from "./updates.ts";

export function stepBeforePull(item: BeforePull): Decision {
  const { step, milestone } = item.attempt;
  switch (step.kind) {
    case "start":
      return stay(toAsk(item, { kind: "start", milestone }));
    case "carry":
      return startUpdate(item, { take: "closed", work: step.work, number: step.pull, branch: step.branch });
    case "write":
      if (item.issue.pull && !step.work && !item.attempt.lateFix) return stay(backToTheirs(item));
      return andThen(stay(item, ...seekPull(item)), () => startWriting(item, step));
    case "checks":
      return hasNotes(item) ? rework(item, step.work) : startChecks(item, step.work);
    case "publish":
      return hasNotes(item) ? rework(item, step.work) : publish(item, step.work, step.checks);
    case "done":
      return stay(idle(withAttempt(item, { step: writing("repair", null) })));
  }
}

/** What an operator wrote meanwhile is acted on before the pull request opens. */
function rework(item: BeforePull, work: Work): Decision {
  const step = writing("repair", work);
  // A pull request that may already exist is for the old commit, so the new one gets a branch of its own.
  return stay(idle(item.branches[branchOf(item)] ? nextAttempt(item, step) : withAttempt(item, { step })));
}

function publish(item: BeforePull, work: Work, checks: CheckResult[]): Decision {
  const [branch, purpose] = [branchOf(item), purposeOf(item)];
  return stay(
    { ...item, activity: { kind: "publishing" }, branches: { ...item.branches, [branch]: purpose } },
    {
      type: "pull.publish",
      branch,
      base: item.issue.base,
      work,
      scope: scopeOf(item),
      title: pullTitle(item),
      body: pullBody(item, work, checks),
      parts: pullParts(item, work, checks),
      reviewer: item.owner,
      draft: purpose.draft,
      since: item.firstAssignedAt,
    },
  );
}
