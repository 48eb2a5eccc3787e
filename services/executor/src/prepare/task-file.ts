import type { ProjectConfig } from "@forgehand/config";
import type { Conventions } from "@forgehand/forges/conventions";
import type { Lacking, Role, Task } from "@forgehand/shared/domain";
import type { Diffs } from "./review-diffs.ts";

type TaskContext = {
  project: Pick<ProjectConfig, "name" | "checks">;
  origin: { base: string; start: string };
  attachments: { name: string; path: string }[];
  unread: string[];
  lacking?: Lacking[];
  diffs?: Diffs | null;
  conventions?: Conventions;
};

export type TaskFile = ReturnType<typeof taskFile>;

/** What the file that FORGEHAND_TASK names holds. The prompt is made from the same. */
export function taskFile(
  role: Role,
  task: Task,
  { project, origin, attachments, unread, lacking = [], diffs, conventions }: TaskContext,
) {
  const { brief } = task;
  return {
    role,
    project: project.name,
    issue: { number: brief.number, title: brief.title, body: brief.body, isUntrusted: brief.isUntrusted },
    milestone: task.milestone ?? undefined,
    question: task.question?.text,
    earlierAnswers: task.question?.earlier,
    feedback: task.feedback,
    dealtWith: task.dealtWith ?? 0,
    settled: task.settled ?? [],
    review:
      task.review && diffs
        ? {
            cycle: task.review.cycle,
            diff: diffs.whole,
            diffSinceLastReview: diffs.since,
            description: task.review.description,
            reply: task.review.reply,
            checks: task.review.checks ?? [],
            evidence: task.review.evidence,
          }
        : undefined,
    comments: brief.thread?.comments.map(({ author, text }) => ({ author, text })) ?? [],
    attachments,
    linked: brief.linked,
    unread: [...brief.unread, ...unread],
    lacking,
    architecture: task.architecture,
    plan: task.plan,
    merged: task.merged,
    mayAsk: task.mayAsk,
    pullRequestTemplate: conventions?.pullRequestTemplate ?? undefined,
    contributing: conventions?.contributing ?? undefined,
    commitTitles: conventions?.commitTitles ?? [],
    checks: project.checks,
    base: origin.base,
    hasEarlierWork: origin.start !== origin.base,
  };
}
