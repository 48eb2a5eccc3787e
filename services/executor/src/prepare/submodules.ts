import { isFault } from "@forgehand/shared/fault";
import { locate } from "@forgehand/forges";
import { gatherSubmodules, type HomeForge, type Submodules, withBackoff } from "@forgehand/git";
import type { Origin } from "../job/commits.ts";
import type { Job } from "../job/job.ts";

/** Brings the submodules of a run's checkout into the controller's cache. */
export function fetchSubmodules(job: Job, origin: Origin): Promise<Submodules> {
  return gatherSubmodules(origin, () => homeForge(job), job.lease.signal);
}

async function homeForge(job: Job): Promise<HomeForge> {
  const forge = job.forges(job.repository.forge);
  const own = await locate(forge, job.repository);
  const { url, caFile } = await forge.repository(own).git();
  return {
    url,
    cloneUrls: own.cloneUrls,
    caFile,
    async remoteOf(fullName) {
      const facts = await forge.findRepositoryByName(fullName).catch((error: unknown) => {
        if (isFault(error, "forge_refused", "forge_not_found")) return null;
        throw error;
      });
      return facts && withBackoff(job, job.repository.forge, await forge.repository(facts).git());
    },
  };
}
