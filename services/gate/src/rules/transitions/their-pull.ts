// Taking up a pull request that a person opened. It stands in the place of an attempt's own, with nothing built yet.
import { type PullState, workOnForge } from "@forgehand/shared/domain";
import { idle, withFeedback, withShown } from "../../state/changes.ts";
import type { Building, History, OnPull, PullJob } from "../../state/item.ts";
import { isTheirs, theirPull } from "../../state/queries.ts";
import { jobAsPlan } from "../../wording/their-pull.ts";
import { beginAttempt, nextAttempt, purposeOf } from "./attempts.ts";
import { backToLastPush, UNSEEN } from "./pulls.ts";

/** The operator's words are the approval, under a rev of their own. `text` is that of a `fix`. */
export function beginJob(history: History, job: PullJob, text: string | null): OnPull {
  const { brief } = history.issue;
  const [rev, by] = [history.last.rev + 1, history.owner];
  const plan = jobAsPlan(brief.number, text);
  const building: Omit<Building, "attempt" | "questionRounds"> = {
    ...withShown(history, { failure: null }),
    kind: "building",
    activity: { kind: "idle" },
    relevance: null,
    last: { ...history.last, rev },
    approval: { rev, by, url: null, plan, brief, architecture: null, feedback: [], job },
  };
  // Whatever was said here before was said to the author, or was for a job that has been given up.
  const fresh = { notes: [], answers: [], given: [], dealtWith: 0 };
  return onTheirBranch(withFeedback(beginAttempt(building, 1, { kind: "start" }), fresh), "open");
}

function onTheirBranch(item: Building, state: PullState): OnPull {
  const { branch, head } = theirPull(item);
  const { number } = item.issue.brief;
  const work = workOnForge(head);
  const theirs = { ...purposeOf(item), number, url: item.issue.url, state, branch, draft: false } as const;
  const pull = { ...UNSEEN, work, lastSummaries: [], evidence: null, ready: true };
  return {
    ...item,
    pulls: [...item.pulls.filter((each) => each.number !== number), theirs],
    attempt: { ...item.attempt, kind: "published", theirs: true, step: { kind: "merge", work }, pull },
  };
}

/** Starting over begins at the person's commits, never at the base. Their pull request may have ended meanwhile. */
export function backToTheirs(item: Building): OnPull {
  const state = item.pulls.find((pull) => isTheirs(item, pull))?.state ?? "open";
  return idle(backToLastPush(onTheirBranch(item, state)));
}

/** The commits that were to be pushed go to a branch of the bot's, for a pull request of its own. */
export function toOwnPull(item: OnPull): Building {
  const { step } = item.attempt;
  if (step.kind !== "publish") return item;
  // What was pushed before has been told of, so its summaries are not taken over.
  const moved = nextAttempt(item, step);
  const { summaries, refused, failedCycles } = item.attempt;
  return idle({ ...moved, attempt: { ...moved.attempt, summaries, refused, failedCycles } });
}
