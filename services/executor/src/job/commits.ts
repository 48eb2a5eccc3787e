import type { Work } from "@forgehand/shared/domain";
import { Fault, isFault } from "@forgehand/shared/fault";
import { locate } from "@forgehand/forges";
import {
  fetchBaseCommit,
  fetchBranch,
  type ForgeRemote,
  git,
  hasCommit,
  headOfBundle,
  importBundle,
  openCache,
  withBackoff,
  withTestFiles,
} from "@forgehand/git";
import { requireProject } from "@forgehand/db";
import type { Job } from "./job.ts";

/** Where a run begins. Both commits are in the cache. */
export type Origin = { cache: string; base: string; start: string };

/** `knownBase` is the base that an earlier try at this run chose. */
export async function fetchOrigin(job: Job, knownBase: string | null): Promise<Origin> {
  const { from } = job.spec;
  const cache = await openCache(job.config.dataDir, job.repository);
  const known = from?.base ?? knownBase ?? job.config.replay?.base;
  if (known) await ensureBase(job, cache, known);
  const base =
    known ?? (await fromBaseBranch(job, (remote) => fetchBranch(cache, remote, job.spec.base, job.lease.signal)));
  if (from && from.head !== base) await importStored(job, cache, from);
  const start = from?.head ?? base;
  const tests = job.spec.role === "checks" && job.spec.tests;
  if (!tests) return { cache, base, start };

  await ensureBase(job, cache, tests.base);
  // The change is the item's own work, or one that has been merged.
  const bundle = await storedBundle(job, tests.head);
  await (bundle ? importBundle(cache, bundle.content, tests) : ensureBase(job, cache, tests.head));
  const { testPaths } = requireProject(job.config, job.repository);
  return { cache, base, start: await withTestFiles(cache, start, tests, testPaths) };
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
