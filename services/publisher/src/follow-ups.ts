import type { ChangedTests, EffectOf } from "@forgehand/shared/domain";
import { Fault, isFault } from "@forgehand/shared/fault";
import { fetchBranch, isAncestor } from "@forgehand/git";
import type { PullTips } from "@forgehand/forges";
import { requireProject } from "@forgehand/db";
import { testsIn } from "./changed-tests.ts";
import { isPersonsPull, type Job, type Outcome, report } from "./job.ts";
import { loadWork } from "./load-work.ts";
import { pushLoaded } from "./push.ts";
import { outsideReviewerOf } from "./reviews.ts";
import { reportStaleWorkflows } from "./stale-workflows.ts";

/** A fork's branch may have the name of one here, which must not get its commits. */
function requirePushable({ context, repository }: Job, pull: PullTips, branch: string): void {
  if (pull.isFork) throw new Fault("push_refused", `The branch ${branch} is in a fork, where I cannot push.`);
  if (branch !== pull.branch) throw new Fault("push_refused", `The pull request is no longer from ${branch}.`);
  if (!pull.canPush || branch === requireProject(context.config, repository).base)
    throw new Fault("push_refused", `Work is merged into ${branch}, so I never push to it.`);
}

/** Adds commits to an open pull request, if they build on whatever its branch holds now. */
export async function pushFollowUp(job: Job, effect: EffectOf<"work.push">): Promise<Outcome> {
  const { number, branch, work } = effect;
  // Intake brings the news of a merge or a closing, and the gate then decides where the work goes.
  const pull = await job.remote.findPull(number);
  if (pull?.state !== "open") return { pull: { number, branch } };
  if (isPersonsPull(job, number)) requirePushable(job, pull, branch);

  const copy = await loadWork(job, effect);
  const { cache, remote } = copy;
  const ended = (result: "pushed" | "behind", outsideReviewer?: string, tests?: ChangedTests | null): Outcome => ({
    pull: { number, branch },
    ...report(job, "pushed", { type: "work.pushed", head: work.head, result, outsideReviewer, tests }),
  });

  const tip = await fetchBranch(cache, remote, branch, job.lease.signal).catch((error: unknown) => {
    if (!isFault(error, "ref_missing")) throw error;
    throw new Fault("push_refused", `The branch ${branch} is gone.`);
  });
  if (!(await isAncestor(cache, work.head, tip))) {
    // A branch that a person has wound back must not get its old commits again.
    const fits = (await isAncestor(cache, tip, work.head)) && (await isAncestor(cache, work.onto ?? work.base, tip));
    const push = { ...effect, work: { ...work, onto: tip } };
    try {
      if (!fits || !(await pushLoaded(job, copy, push))) return ended("behind");
    } catch (error) {
      return reportStaleWorkflows(job, push, error);
    }
  }
  return ended("pushed", await outsideReviewerOf(job, number, work.head), await testsIn(job, effect));
}
