import type { ChangedTests, Work } from "@forgehand/shared/domain";
import { projectOf } from "@forgehand/db";
import { changedTests } from "@forgehand/git";
import type { Job } from "./job.ts";
import { cacheWith } from "./load-work.ts";

/** For work that has reached its pull request. Undefined without checks. Null on a failure, which must hold up nothing. */
export async function testsIn(job: Job, push: { base: string; work: Work }): Promise<ChangedTests | null | undefined> {
  const { config } = job.context;
  const project = projectOf(config, job.repository);
  if (!project?.checks.length) return undefined;
  try {
    return await changedTests(await cacheWith(job, push), push.work, project.testPaths);
  } catch (err) {
    job.log.warn({ err }, "The changed tests could not be listed");
    return null;
  }
}
