import { isForgeHead, type Work } from "@forgehand/shared/domain";
import { Fault } from "@forgehand/shared/fault";
import { locate, type RepositoryAddress } from "@forgehand/forges";
import {
  bundleOf,
  fetchBaseCommit,
  type ForgeRemote,
  hasCommit,
  importBundle,
  isImported,
  openCache,
  withBackoff,
} from "@forgehand/git";
import type { Job, Outcome } from "./job.ts";

export type LocalCopy = { cache: string; remote: ForgeRemote };
type Loaded = { base: string; work: Work };

export async function gitRemoteOf({ context, forge }: Job, located: RepositoryAddress): Promise<ForgeRemote> {
  return withBackoff(context, forge.config.name, await forge.repository(located).git());
}

/** Brings the work from the store, or the forge, into the cache, where git can read it. */
export async function loadWork(job: Job, loaded: Loaded): Promise<LocalCopy> {
  const locating = locateRemote(job);
  const [cache, remote] = await Promise.all([loadCommits(job, loaded, locating), locating]);
  return { cache, remote };
}

/** Where to fetch and push, by the repository's name as it is now. */
export async function locateRemote(job: Job): Promise<ForgeRemote> {
  const facts = await locate(job.forge, job.repository);
  if (facts.obstacle) throw new Fault("push_refused", facts.obstacle);
  return gitRemoteOf(job, facts);
}

/** Gives the cache. It waits for the remote only if it has to fetch. */
export async function loadCommits(job: Job, { base, work }: Loaded, remote: Promise<ForgeRemote>): Promise<string> {
  const { db, config } = job.context;
  const cache = await openCache(config.dataDir, job.repository);
  if (isImported(cache, work)) return cache;
  const [hasBase, bundle] = await Promise.all([
    hasCommit(cache, work.base),
    isForgeHead(work)
      ? null
      : db.bundle.findUniqueOrThrow({ where: { itemId_head: { itemId: job.itemId, head: work.head } } }),
  ]);
  if (!hasBase) await fetchBaseCommit(cache, await remote, base, work.base);
  if (bundle) await importBundle(cache, bundle.content, work);
  return cache;
}

/** The cache, for reading work that has been pushed. Another process may have made the push. */
export async function cacheWith(job: Job, pushed: Loaded): Promise<string> {
  const cache = await openCache(job.context.config.dataDir, job.repository);
  if (!isImported(cache, pushed.work) && !(await hasCommit(cache, pushed.work.head))) await loadWork(job, pushed);
  return cache;
}

/** The other way: work that was made in the cache, as the store keeps it. */
export async function packWork(cache: string, { base, head }: Work): Promise<Outcome["bundle"]> {
  return { head, content: new Uint8Array(await bundleOf(cache, { head, not: [base] })) };
}
