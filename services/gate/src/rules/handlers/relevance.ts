// `relevance` asks an agent whether the issue still applies. Its run goes on beside the item's own, and is no step of it.
import type { Hold, Message, RunEnd, Task } from "@forgehand/shared/domain";
import { withShown } from "../../state/changes.ts";
import { hostsForRun } from "../../state/hosts.ts";
import type { Live } from "../../state/item.ts";
import { limitOnSideRun, mergedTitles } from "../../state/queries.ts";
import * as say from "../../wording/relevance.ts";
import { acknowledge, type Decision, decline, reply, stay } from "../decision.ts";

export function askRelevance(item: Live, message: Message): Decision {
  if (item.relevance) return stay(item, decline(say.alreadyChecking()));
  const unit = limitOnSideRun(item);
  if (unit) return stay(item, decline(say.noBudget(item, unit)));

  const task: Task = {
    brief: item.issue.brief,
    feedback: [],
    architecture: null,
    plan: item.kind === "building" ? item.approval.plan : item.draft,
    milestone: null,
    merged: mergedTitles(item),
    mayAsk: false,
  };
  const { vm } = item.policy;
  const run = item.last.run + 1;
  const checking = { ...withShown(item, { failure: null }), last: { ...item.last, run }, relevance: { run, vm } };
  return stay(checking, acknowledge(message), {
    type: "run.start",
    vm,
    spec: { number: run, base: item.issue.base, from: null, role: "relevance", task, ...hostsForRun(item) },
  });
}

export function onRelevanceEnded(item: Live, { outcome }: RunEnd): Decision<Live> {
  const failure = outcome.kind === "failed" ? outcome.failure : item.shown.failure;
  return stay({ ...withShown(item, { failure }), relevance: null }, reply(say.report(item, outcome)));
}

/** The status comment shows only what holds the item's own run, so whoever asked would wait in silence. */
export function onRelevanceHeld(item: Live, hold: Hold | null): Decision {
  const known = item.activity.kind === "running" && item.activity.hold?.for === hold?.for;
  return hold && !known ? stay(item, reply(say.checkWaits(hold))) : stay(item);
}
