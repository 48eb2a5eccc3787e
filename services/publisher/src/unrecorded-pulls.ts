// Pull requests that exist although this database has no record of asking for them, as after a backup is restored.
import { type EffectOf, isFinished, type Pull, type Work } from "@forgehand/shared/domain";
import { locate } from "@forgehand/forges";
import { fetchBranch, fetchPullHead, isAncestor, mergeBases, openCache } from "@forgehand/git";
import { type Job, type Outcome, report } from "./job.ts";
import { gitRemoteOf, loadWork, packWork } from "./load-work.ts";

type Place = { branch: string; base: string };

/** Reports the pull request with its commits, which the item then goes on from. */
export async function reportFound(job: Job, { branch, base }: Place, pull: Pull): Promise<Outcome> {
  const remote = await gitRemoteOf(job, await locate(job.forge, job.repository));
  const cache = await openCache(job.context.config.dataDir, job.repository);
  const [baseTip, head] = [await fetchBranch(cache, remote, base), await fetchPullHead(cache, remote, pull.number)];
  // Once it is merged its head may be on the base, and a bundle cannot be empty.
  const side = (await isAncestor(cache, head, baseTip)) ? `${head}^` : head;
  const [fork = baseTip] = await mergeBases(cache, side, baseTip);
  const work: Work = { base: fork, head, changed: true };
  return {
    pull: { number: pull.number, branch },
    bundle: await packWork(cache, work),
    ...report(job, "found", { type: "pull.found", branch, pull, work }),
  };
}

export async function seekPull(job: Job, effect: EffectOf<"pull.seek">): Promise<Outcome> {
  const [pull] = await job.remote.findPulls(effect.branch, new Date(effect.since));
  if (!pull) return {};
  const { stage } = await job.context.db.item.findUniqueOrThrow({ where: { id: job.itemId }, select: { stage: true } });
  if (!isFinished(stage)) return reportFound(job, effect, pull);
  // Closing it takes no commits, and its base branch may be gone.
  const { branch } = effect;
  return {
    pull: { number: pull.number, branch },
    ...report(job, "found", { type: "pull.found", branch, pull, work: null }),
  };
}

/** True if no request for this branch's pull request was ever sent from here, and it lacks the work. */
export async function isUnrecorded(job: Job, effect: EffectOf<"pull.publish">, pull: Pull): Promise<boolean> {
  const sent = await job.context.db.effect.findFirst({
    where: {
      itemId: job.itemId,
      type: effect.type,
      sentAt: { not: null },
      payload: { path: ["branch"], equals: effect.branch },
    },
    select: { id: true },
  });
  if (sent) return false;
  const { cache, remote } = await loadWork(job, effect);
  return !(await isAncestor(cache, effect.work.head, await fetchPullHead(cache, remote, pull.number)));
}
