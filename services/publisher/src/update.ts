import type { EffectOf } from "@forgehand/shared/domain";
import { fetchBranch, fetchPullHead, hasBranch, type Rebuilt, takeBase, takeBranch, takeMerge } from "@forgehand/git";
import { Fault, isFault } from "@forgehand/shared/fault";
import { findPersonsPull } from "@forgehand/db";
import { committerOf } from "./committer.ts";
import { isPersonsPull, type Job, type Outcome, report } from "./job.ts";
import { type LocalCopy, loadWork, packWork } from "./load-work.ts";

type Update = EffectOf<"work.update">;

async function rebuild(job: Job, { cache, remote }: LocalCopy, effect: Update): Promise<Rebuilt | null> {
  const { take, number, branch, base, work } = effect;
  if (!(await hasBranch(cache, remote, base)))
    throw new Fault("base_gone", `The base branch ${base} no longer exists.`);
  const baseTip = await fetchBranch(cache, remote, base);
  const bot = await committerOf(job);
  const takeIn = (tip: string) =>
    take === "conflict" ? takeBase(cache, { tip, baseTip }, base, bot) : takeBranch(cache, work, { tip, baseTip }, bot);
  // A fork's commits are only under the pull request's ref. A branch here with the same name is another's.
  if (isPersonsPull(job, number) && (await findPersonsPull(job.context.db, job.itemId))?.isFork) {
    const tip = await fetchPullHead(cache, remote, number);
    return take === "merge" ? takeMerge(cache, work, { merged: tip, baseTip }, bot) : takeIn(tip);
  }
  if (take === "merge") {
    const tip = await fetchBranch(cache, remote, branch).catch((error: unknown) => {
      if (!isFault(error, "ref_missing")) throw error;
      return undefined;
    });
    return takeMerge(cache, work, { merged: await fetchPullHead(cache, remote, number), baseTip, tip }, bot);
  }
  if (!(await hasBranch(cache, remote, branch))) {
    // Deleting a branch closes its pull request, whose own ref still holds the commits.
    if (take !== "closed" || !(await job.remote.findPull(number))) return null;
    return takeIn(await fetchPullHead(cache, remote, number));
  }
  return takeIn(await fetchBranch(cache, remote, branch));
}

/** Merges in Forgehand's own copy, and pushes nothing: what comes of it takes the same road as any other commit. */
export async function updateWork(job: Job, effect: Update): Promise<Outcome> {
  const copy = await loadWork(job, effect);
  const rebuilt = await rebuild(job, copy, effect);
  const work = rebuilt?.work ?? null;
  const conflicts = rebuilt?.conflicts.slice(0, 200).map(job.redact) ?? [];
  const updated = report(job, "updated", { type: "work.updated", request: effect.request, work, conflicts });
  return work ? { ...updated, bundle: await packWork(copy.cache, work) } : updated;
}
