import type { Lacking } from "@forgehand/shared/domain";
import {
  distinctPointers,
  fetchLfs,
  type LfsContent,
  type LfsFile,
  lfsFilesAt,
  lfsKey,
  pointersAddedBy,
  storedLfs,
  type Submodules,
  usesLfs,
} from "@forgehand/git";
import { Fault } from "@forgehand/shared/fault";
import type { LfsSupply } from "@forgehand/runtimes";
import { forgeRemoteOf, type Origin } from "../job/commits.ts";
import type { Job } from "../job/job.ts";

/** A download that keeps failing is given up after these, and the run goes on with its pointer. */
const TRIES = 6;

const pointersOf = (files: LfsFile[]) => distinctPointers(files.map(({ pointer }) => pointer));

const tryOf = ({ lease }: Job) => ({ willRetry: lease.failures + 1 < TRIES, signal: lease.signal });

export async function planLfs(
  job: Job,
  origin: Origin,
  { withLfs }: Submodules,
): Promise<{ supply: LfsSupply; lacking: Lacking[] }> {
  const { shared, own, lacking } = await fetchOfProject(job, origin);
  const ofSubmodules: LfsContent[] = [];
  for (const { path, gitDir, commit, remote } of withLfs) {
    const files = await lfsFilesAt(gitDir, commit);
    const { found, missing } = await fetchLfs(gitDir, pointersOf(files), {
      ...tryOf(job),
      taken: [...shared, ...own, ...ofSubmodules].reduce((sum, { size }) => sum + size, 0),
      async remote() {
        const onForge = await remote?.();
        if (!onForge)
          throw new Fault("lfs_refused", "contents come only from what the bot can read on the project's forge");
        return onForge;
      },
    });
    for (const object of found) ofSubmodules.push(object);
    for (const file of lackingAmong(files, found, missing)) lacking.push({ ...file, path: `${path}/${file.path}` });
  }
  return { supply: { shared, own, ofSubmodules }, lacking };
}

/** The forge is asked only for what its own commits name: the base, and the branch as it was last seen there. */
async function fetchOfProject(
  job: Job,
  origin: Origin,
): Promise<Omit<LfsSupply, "ofSubmodules"> & { lacking: Lacking[] }> {
  const { cache, base, start } = origin;
  if (!(await usesLfs(cache, [base, start]))) return { shared: [], own: [], lacking: [] };
  const atBase = await lfsFilesAt(cache, base);
  const atStart = start === base ? atBase : await lfsFilesAt(cache, start);
  const onto = job.spec.from?.onto;
  const atOnto = !onto ? [] : onto === start ? atStart : await lfsFilesAt(cache, onto);

  // Earlier versions too, since a conflict is resolved from both of its sides.
  const added = start === base ? [] : await pointersAddedBy(cache, { head: start, not: [base] });
  const ofBase = new Set(pointersOf(atBase).map(lfsKey));
  const ofItem = [...added, ...pointersOf(atStart)].filter((pointer) => !ofBase.has(lfsKey(pointer)));
  const stored = await storedLfs(job.db, job.run.itemId, ofItem);
  const inStore = new Set(stored.map(lfsKey));
  const wanted = pointersOf([...atBase, ...atOnto]).filter((pointer) => !inStore.has(lfsKey(pointer)));
  const { found, missing } = await fetchLfs(cache, wanted, {
    remote: () => forgeRemoteOf(job),
    ...tryOf(job),
  });
  const shared = found.filter((object) => ofBase.has(lfsKey(object)));
  const own = [...stored, ...found.filter((object) => !ofBase.has(lfsKey(object)))];
  return { shared, own, lacking: lackingAmong(atStart, [...found, ...stored], missing) };
}

function lackingAmong(files: LfsFile[], objects: LfsContent[], missing: Map<string, string>): Lacking[] {
  const supplied = new Set(objects.map(lfsKey));
  return files.flatMap(({ path, pointer }) => {
    if (pointer === "unreadable") return [{ path, why: "is a Git LFS pointer in a form that Forgehand cannot read" }];
    if (supplied.has(lfsKey(pointer))) return [];
    const reason = missing.get(lfsKey(pointer)) ?? "the base branch does not name its content";
    return [{ path, why: `is only a Git LFS pointer here (${reason})` }];
  });
}
