import { findLfsOnForge, type GitRemote, type LfsContent, storedLfs } from "@forgehand/git";
import type { Job } from "./job.ts";
import type { LfsObjects } from "./policy/lfs.ts";

/** The LFS objects of one push. `checked` has exactly those that the policy was given, and no others may be sent. */
export function lfsOfPush(job: Job, remote: Promise<GitRemote>): LfsObjects & { checked: LfsContent[] } {
  const { signal } = job.lease;
  const checked: LfsContent[] = [];
  return {
    async stored(pointers) {
      const objects = await storedLfs(job.context.db, job.itemId, pointers);
      checked.push(...objects);
      return objects;
    },
    onForge: async (pointers) => findLfsOnForge(await remote, pointers, signal),
    checked,
  };
}
