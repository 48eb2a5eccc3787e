import type { Work } from "@forgehand/shared/domain";
import { isFault } from "@forgehand/shared/fault";
import { bundleOf, cleanCommits, isAncestor, openCache, squashCommits, withoutOverlay } from "@forgehand/git";
import { fetchOrigin, inspectBundle } from "../job/commits.ts";
import { committerOf } from "../job/committer.ts";
import type { Job } from "../job/job.ts";
import { keepLfsObjects } from "./lfs.ts";
import { changeLimitOf, overLimit } from "../job/oversized.ts";

export type NewWork = { work: Work; bundle: Buffer };

/** What a writing run added, if anything, or why that cannot be had. */
export type Collected = { kind: "collected"; added: NewWork | null } | { kind: "lost" | "oversized"; problem: string };

export const collected = (added: NewWork | null): Collected => ({ kind: "collected", added });
const lost = (problem: string): Collected => ({ kind: "lost", problem });

export async function readWork(job: Job, base: string, wasCollected: boolean | null): Promise<Collected> {
  if (!wasCollected) return lost("The agent's changes could not be committed. The end of the log says why.");
  const limit = changeLimitOf(job);
  const file = await job.handle.collect("bundle", limit);
  if (file && file.size > file.content.length) return { kind: "oversized", problem: overLimit(file.size, limit) };
  try {
    const { spec } = job;
    const onto = spec.from?.onto;
    const left = file && { work: { ...(await inspectBundle(job, base, file.content)), onto }, bundle: file.content };
    if (spec.role === "checks") return collected(null);
    const added = left && spec.from ? await onRealHead(job, left) : left;
    const bundleSize = file?.size ?? 0;
    const size = bundleSize + (added ? await keepLfsObjects(job, added.work, limit - bundleSize) : 0);
    if (size > limit) return { kind: "oversized", problem: overLimit(size, limit) };
    // An agent that amended a pushed commit has its change put on top of that commit instead.
    const rewrotePushed =
      added && onto && !(await isAncestor((await fetchOrigin(job, base)).cache, onto, added.work.head));
    if (!spec.squash && !rewrotePushed) return collected(added && (await cleaned(job, added)));
    return collected(await squashed(job, added, onto ?? base, spec.task.milestone?.title ?? spec.task.brief.title));
  } catch (error) {
    if (isFault(error, "too_large")) return lost(`The agent's commits cannot be squashed: ${error.message}.`);
    if (isFault(error, "bad_bundle", "base_gone", "base_missing")) return lost(job.clean(error.message));
    throw error;
  }
}

/** A run on a fork's code began with the base's agent settings. That swap is no part of its work. */
async function onRealHead(job: Job, left: NewWork): Promise<NewWork | null> {
  const { cache, base, head: below, start: overlay } = await fetchOrigin(job, left.work.base);
  if (overlay === below) return left;
  const head = await withoutOverlay(cache, left.work.head, { overlay, below });
  if (head === below) return null;
  const bundle = await bundleOf(cache, { head, not: [base] });
  return { work: { ...left.work, ...(await inspectBundle(job, base, bundle)) }, bundle };
}

/** Commits are cleaned and signed as they come in, so that the checks run on the very commit that is pushed. */
async function cleaned(job: Job, added: NewWork): Promise<NewWork> {
  const { base, head } = added.work;
  const cache = await openCache(job.config.dataDir, job.repository);
  const start = job.spec.from ? (await fetchOrigin(job, base)).head : base;
  try {
    const clean = await cleanCommits(cache, { head, not: [base, start] }, job.config.secrets, await committerOf(job));
    return clean === head ? added : await withHead(cache, added.work, clean);
  } catch (error) {
    // The work is kept as it is. The publisher refuses it for its size, and the repair squashes it.
    if (isFault(error, "too_large")) return added;
    throw error;
  }
}

/** The work that the run went on from is squashed even when the run added nothing to it. */
async function squashed(job: Job, added: NewWork | null, onto: string, title: string): Promise<NewWork | null> {
  const { from } = job.spec;
  const work = added?.work ?? from;
  if (!work) return null;
  const { cache } = await fetchOrigin(job, work.base);
  const head = await squashCommits(
    cache,
    { head: work.head, onto, base: work.base, title },
    job.config.secrets,
    await committerOf(job),
  );
  return head === from?.head ? null : withHead(cache, work, head);
}

async function withHead(cache: string, work: Work, head: string): Promise<NewWork> {
  return { work: { ...work, head }, bundle: await bundleOf(cache, { head, not: [work.base] }) };
}
