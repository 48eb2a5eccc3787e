import { findLfsOnForge, type GitRemote, type LfsContent, storedLfs, uploadLfs } from "@forgehand/git";
import type { Job } from "./job.ts";
import type { LfsObjects } from "./policy/lfs.ts";

/** The LFS objects of one push. `upload` sends exactly those that the policy was given to check. */
export function lfsOfPush(job: Job, remote: GitRemote): LfsObjects & { upload(): Promise<void> } {
  const { signal } = job.lease;
  const checked: LfsContent[] = [];
  return {
    async stored(pointers) {
      const objects = await storedLfs(job.context.db, job.itemId, pointers);
      checked.push(...objects);
      return objects;
    },
    onForge: (pointers) => findLfsOnForge(remote, pointers, signal),
    upload: () => uploadLfs(remote, checked, signal),
  };
}
