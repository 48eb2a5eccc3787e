import { projectOf, requireProject } from "@forgehand/db";
import { type Committer, type Identity, identityOf, NOBODY } from "@forgehand/git";
import { isFault } from "@forgehand/shared/fault";
import type { Job } from "./job.ts";
import { Progress } from "./progress.ts";

const EARLIER_RUNS = 20;

/** Who a run's commits belong to. It is recorded before the launch, so that ending the run needs no forge. */
export async function authorOf(job: Job): Promise<Identity> {
  const { config, repository, progress } = job;
  if (progress?.author) return progress.author;
  if (config.replay) return NOBODY;
  const readAccount = () => job.forges(repository.forge).repository(repository).botIdentity();
  try {
    return await identityOf(requireProject(config, repository).commits, readAccount);
  } catch (error) {
    // A run that goes on from stored work needs the forge for nothing else, so an outage does not hold it up.
    if (!isFault(error) || !error.transient) throw error;
    // One that was launched with no author on record has to end too.
    const known = (await earlierAuthor(job)) ?? (progress && NOBODY);
    if (!known) throw error;
    return known;
  }
}

async function earlierAuthor({ db, run }: Job): Promise<Identity | undefined> {
  const rows = await db.runProgress.findMany({
    where: { run: { itemId: run.itemId } },
    orderBy: { run: { number: "desc" } },
    take: EARLIER_RUNS,
  });
  return rows.map(({ progress }) => Progress.safeParse(progress).data?.author).find(Boolean);
}

export async function committerOf(job: Job): Promise<Committer> {
  // A run whose project has left the configuration still ends, unless its commits would lose their signatures.
  const project = (job.progress?.isSigned ? requireProject : projectOf)(job.config, job.repository);
  return { ...(await authorOf(job)), key: project?.commits.signingKeyFile ?? null };
}
