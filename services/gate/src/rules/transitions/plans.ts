import type { IssueSnapshot } from "@forgehand/shared/domain";
import { historyOf, withFeedback, withShown } from "../../state/changes.ts";
import { NO_CONSULTATIONS } from "../../state/consultations.ts";
import { type History, type Live, NO_HOSTS, type Planning, type Unstarted } from "../../state/item.ts";
import { addNotes } from "./feedback.ts";

export function firstHistory(item: Unstarted, issue: IssueSnapshot, firstAssignedAt: string): Omit<History, "owner"> {
  return {
    ...item,
    issue,
    firstAssignedAt,
    last: { rev: 0, run: 0, update: 0, attempts: {} },
    lastAnswer: null,
    lostRev: null,
    branches: {},
    pulls: [],
    spent: { runs: 0, tokens: 0, usd: 0 },
    spending: [],
    stoppedAt: {},
    budget: {},
    allowed: [],
    hosts: NO_HOSTS,
    consultations: NO_CONSULTATIONS,
  };
}

/** A fresh start on the issue. */
export function beginPlanning(history: History): Planning {
  return {
    ...withShown(history, { issueEdited: false, failure: null }),
    kind: "planning",
    activity: { kind: "idle" },
    relevance: null,
    questionRounds: 0,
    step: history.policy.architectureGate ? "architecture" : "plan",
    brief: history.issue.brief,
    architecture: null,
    draft: null,
    objections: [],
    reviewRounds: 0,
    previous: null,
    outdated: false,
  };
}

/** The draft needs no more review, and the next one gets all its rounds. */
export function backToPlanner(item: Planning): Planning {
  return { ...item, step: item.step === "architecture" ? "architecture" : "plan", outdated: false, reviewRounds: 0 };
}

/** Back to the planner with an operator's words. The plan at hand, approved or not, is where it starts from. */
export function revise(item: Live, words: string): Planning {
  if (item.kind === "planning") return backToPlanner(addNotes(item, words));
  const { rev, plan, architecture, feedback } = item.approval;
  const given = [...feedback, ...item.feedback.settled, ...item.feedback.given];
  const planning = beginPlanning(withFeedback(historyOf(item), { given }));
  const { relevance } = item;
  return addNotes({ ...planning, relevance, step: "plan", architecture, draft: plan, previous: { rev, plan } }, words);
}
