import { isForgeHead, type Work } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { locate, type RepositoryAddress } from "@forgehand/forges";
import {
  bundleOf,
  fetchBaseCommit,
  type ForgeRemote,
  hasCommit,
  importBundle,
  openCache,
  withBackoff,
} from "@forgehand/git";
import type { Job, Outcome } from "./job.ts";

export type LocalCopy = { cache: string; remote: ForgeRemote };

export async function gitRemoteOf({ context, forge }: Job, located: RepositoryAddress): Promise<ForgeRemote> {
  return withBackoff(context, forge.config.name, await forge.repository(located).git());
}

/** Brings the work from the store, or the forge, into the cache, where git can read it. */
export async function loadWork(job: Job, { base, work }: { base: string; work: Work }): Promise<LocalCopy> {
  const { db, config } = job.context;
  const cache = await openCache(config.dataDir, job.repository);
  const [facts, hasBase, bundle] = await Promise.all([
    locate(job.forge, job.repository),
    hasCommit(cache, work.base),
    isForgeHead(work)
      ? null
      : db.bundle.findUniqueOrThrow({ where: { itemId_head: { itemId: job.itemId, head: work.head } } }),
  ]);
  if (facts.obstacle) throw new Fault("push_refused", facts.obstacle);
  const remote = await gitRemoteOf(job, facts);

  if (!hasBase) await fetchBaseCommit(cache, remote, base, work.base);
  if (bundle) await importBundle(cache, bundle.content, work);
  return { cache, remote };
}

/** The cache, for reading work that has been pushed. Another process may have made the push. */
export async function cacheWith(job: Job, pushed: { base: string; work: Work }): Promise<string> {
  const cache = await openCache(job.context.config.dataDir, job.repository);
  if (!(await hasCommit(cache, pushed.work.head))) await loadWork(job, pushed);
  return cache;
}

/** The other way: work that was made in the cache, as the store keeps it. */
export async function packWork(cache: string, { base, head }: Work): Promise<Outcome["bundle"]> {
  return { head, content: new Uint8Array(await bundleOf(cache, { head, not: [base] })) };
}
