import { AGENT_SETTINGS_PATHS } from "@forgehand/agents/registry";
import { isForgeHead, type Work } from "@forgehand/shared/domain";
import { Fault, isFault } from "@forgehand/shared/fault";
import { locate } from "@forgehand/forges";
import {
  changedReferences,
  fetchBaseCommit,
  fetchBranch,
  fetchCommit,
  type ForgeRemote,
  git,
  hasCommit,
  headOfBundle,
  importBundle,
  isImported,
  mergeBases,
  openCache,
  withBackoff,
  withFilesOf,
  withTestFiles,
} from "@forgehand/git";
import { findPersonsPull, requireProject } from "@forgehand/db";
import type { Job } from "./job.ts";

/**
 * Where a run begins. The commits are in the cache. `head` is the work to go on from, and `start` is what is checked
 * out: the same, or a commit on top of it that was made for this run. `isFork`: it holds code from a fork.
 */
export type Origin = { cache: string; base: string; head: string; start: string; isFork: boolean };

/** `knownBase` is the base that an earlier try at this run chose. */
export async function fetchOrigin(job: Job, knownBase: string | null): Promise<Origin> {
  const { from } = job.spec;
  const cache = await openCache(job.config.dataDir, job.repository);
  const base = await (from && isForgeHead(from)
    ? fetchPull(job, cache, from, knownBase)
    : fetchWork(job, cache, knownBase));
  const head = from?.head ?? base;
  const isFork = from !== null && (await findPersonsPull(job.db, job.run.itemId))?.isFork === true;
  return { cache, base, head, start: await checkoutOf(job, { cache, base, head, isFork }), isFork };
}

async function fetchBase(job: Job, cache: string, known: string | null | undefined): Promise<string> {
  if (!known) return fromBaseBranch(job, (remote) => fetchBranch(cache, remote, job.spec.base, job.lease.signal));
  await ensureBase(job, cache, known);
  return known;
}

/** Gives the base of the item's own work. */
async function fetchWork(job: Job, cache: string, knownBase: string | null): Promise<string> {
  const { from } = job.spec;
  if (from && isImported(cache, from)) return from.base;
  const base = await fetchBase(job, cache, from?.base ?? knownBase ?? job.config.replay?.base);
  if (from && from.head !== base) await importStored(job, cache, from);
  return base;
}

/** Gives the commit at which a pull request's head left the base branch. */
async function fetchPull(job: Job, cache: string, { head }: Work, knownBase: string | null): Promise<string> {
  const baseTip = await fetchBase(job, cache, knownBase);
  const short = head.slice(0, 10);
  // A forge copies a fork's commits a moment after it has begun to name them.
  if (!(await hasCommit(cache, head)) && !(await fetchCommit(cache, await forgeRemoteOf(job), head)))
    throw new Fault("git_failed", `The forge does not have the pull request's commit ${short}.`, { transient: true });
  const [base] = await mergeBases(cache, head, baseTip);
  if (base) return base;
  throw new Fault("base_gone", `The commit ${short} shares no history with ${job.spec.base}.`, {
    remedy: "Rebase the pull request on its base branch.",
  });
}

async function checkoutOf(job: Job, { cache, base, head, isFork }: Omit<Origin, "start">): Promise<string> {
  if (job.spec.role !== "checks") {
    if (!isFork) return head;
    const message = "Take the agents' instructions and settings from the base branch\n";
    const globs = [...AGENT_SETTINGS_PATHS, ...(await changedReferences(cache, { base, head }, AGENT_SETTINGS_PATHS))];
    return withFilesOf(cache, head, { change: { base: head, head: base }, globs, message });
  }
  const { tests } = job.spec;
  if (!tests) return head;

  await ensureBase(job, cache, tests.base);
  // The change is the item's own work, or one that has been merged.
  const bundle = await storedBundle(job, tests.head);
  await (bundle ? importBundle(cache, bundle.content, tests) : ensureBase(job, cache, tests.head));
  const { testPaths } = requireProject(job.config, job.repository);
  return withTestFiles(cache, head, tests, testPaths);
}

const storedBundle = ({ db, run }: Job, head: string) =>
  db.bundle.findUnique({ where: { itemId_head: { itemId: run.itemId, head } } });

async function importStored(job: Job, cache: string, work: Work): Promise<void> {
  const bundle = await storedBundle(job, work.head);
  if (!bundle) throw new Fault("bad_bundle", `The work to go on from, ${work.head.slice(0, 10)}, is not in the store.`);
  await importBundle(cache, bundle.content, work);
}

/** Checks a bundle that a run left, and says what work it holds. Throws `bad_bundle`. */
export async function inspectBundle(job: Job, base: string, bundle: Buffer): Promise<Work> {
  const head = headOfBundle(bundle);
  const cache = await openCache(job.config.dataDir, job.repository);
  await ensureBase(job, cache, base);
  await importBundle(cache, bundle, { base, head });
  const [baseTree, headTree] = (await git(cache, ["rev-parse", `${base}^{tree}`, `${head}^{tree}`])).split("\n");
  return { base, head, changed: baseTree !== headTree };
}

async function ensureBase(job: Job, cache: string, base: string): Promise<void> {
  if (await hasCommit(cache, base)) return;
  await fromBaseBranch(job, (remote) => fetchBaseCommit(cache, remote, job.spec.base, base));
}

export async function forgeRemoteOf(job: Job): Promise<ForgeRemote> {
  const forge = job.forges(job.repository.forge);
  const facts = await locate(forge, job.repository);
  return withBackoff(job, job.repository.forge, await forge.repository(facts).git());
}

async function fromBaseBranch<T>(job: Job, fetch: (remote: ForgeRemote) => Promise<T>): Promise<T> {
  const remote = await forgeRemoteOf(job);
  try {
    return await fetch(remote);
  } catch (error) {
    if (!isFault(error, "ref_missing")) throw error;
    throw new Fault(
      "base_missing",
      `The base branch "${job.spec.base}" does not exist in ${job.repository.fullName}.`,
      {
        remedy: "Push it, or change the project's base setting.",
      },
    );
  }
}
