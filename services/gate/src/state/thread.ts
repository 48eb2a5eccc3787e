// The issue as it was planned from, beside the issue as it is now.
import type { Brief, Thread } from "@forgehand/shared/domain";
import type { Live } from "./item.ts";
import { pendingSubject } from "./queries.ts";

/** What the plan that is approved, or waits for approval, was made from. Null while there is no such plan. */
export function plannedBrief(item: Live): Brief | null {
  // Work on a person's pull request follows an operator's words, and has no plan.
  if (item.issue.pull) return null;
  if (item.kind === "building") return item.approval.brief;
  return pendingSubject(item)?.kind === "plan" ? item.brief : null;
}

/** The comments that the plan was made without, because they were written or edited later. */
export function lateComments(item: Live): Pick<Thread, "comments" | "byOthers"> {
  const planned = plannedBrief(item)?.thread;
  const now = item.issue.brief.thread;
  // A person's pull request has no plan. For a plan without a thread, nothing tells which comments came later.
  if (!planned || !now || item.origin.kind === "pull") return { comments: [], byOthers: 0 };
  const read = new Map(planned.comments.map(({ id, text }) => [id, text]));
  return {
    comments: now.comments.filter(({ id, text }) => read.get(id) !== text),
    byOthers: Math.max(0, now.byOthers - planned.byOthers),
  };
}
