// The runs of questions and reviews, one at a time. The item's own run comes first when the budget is short.
import type { Task } from "@forgehand/shared/domain";
import { withShown } from "../../state/changes.ts";
import { answeredSoFar, type Consultation, withConsultations } from "../../state/consultations.ts";
import { hostsForRun } from "../../state/hosts.ts";
import type { Item, Started } from "../../state/item.ts";
import { currentMilestone, headOfOpenPull, limitOnSideRun, mergedTitles } from "../../state/queries.ts";
import * as say from "../../wording/consultations.ts";
import { plain } from "../../wording/markdown.ts";
import { andThen, type Decision, stay } from "../decision.ts";
import { giveUp } from "../transitions/consultations.ts";

export function tendConsultations(item: Item): Decision {
  if (item.kind === "unstarted" || item.consultations.run) return stay(item);
  const [first] = item.consultations.queue;
  return first ? andThen(startRun(item, first), tendConsultations) : stay(item);
}

function startRun(item: Started, first: Consultation): Decision {
  if (item.issue.obstacle) return giveUp(item, first, plain(item.issue.obstacle));
  const unit = limitOnSideRun(item);
  if (unit) return giveUp(item, first, say.noBudget(item, unit));
  const from = first.pull === null ? null : headOfOpenPull(item, first.pull);
  if (first.kind === "review" && !from) return giveUp(item, first, say.pullGone());

  const { vm } = item.policy;
  const run = item.last.run + 1;
  const role = first.kind === "review" ? "review" : "answer";
  const spec = { number: run, base: item.issue.base, from, task: taskOf(item, first), ...hostsForRun(item) };
  const counted = {
    ...(item.kind === "finished" ? withShown(item, { failure: null }) : item),
    last: { ...item.last, run },
  };
  return stay(withConsultations(counted, { run: { run, vm, from, hold: null } }), {
    type: "run.start",
    vm,
    spec: { ...spec, role, ...(role === "review" && { isSideRun: true }) },
  });
}

function taskOf(item: Started, { kind, text }: Consultation): Task {
  const plan = item.kind === "planning" ? item.draft : (item.approval?.plan ?? null);
  const common = { brief: item.issue.brief, architecture: null, merged: mergedTitles(item), mayAsk: false };
  if (kind === "question") {
    return {
      ...common,
      plan,
      milestone: null,
      feedback: [],
      question: { text, earlier: answeredSoFar(item.consultations) },
    };
  }
  const review = { feedback: text ? [text] : [], review: { cycle: 1, since: null } };
  // A person's pull request is judged by what it says it does, whatever the bot has been asked to do on it.
  if (item.kind !== "building" || item.issue.pull) return { ...common, ...review, plan: null, milestone: null };
  const milestone = { ...currentMilestone(item), number: item.attempt.milestone };
  return { ...common, ...review, brief: item.approval.brief, plan, milestone };
}
