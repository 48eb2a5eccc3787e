import type { ProjectConfig } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { type Forges, locate, type RepositoryFacts } from "@forgehand/forges";
import type { Context, Lease } from "@forgehand/queue";
import { projectOf, type Repository } from "@forgehand/db";

/** A project's poll, which holds its lease. */
export type Poll = { context: Context; forge: ReturnType<Forges>; project: ProjectConfig; lease: Lease };
type Matched = { repository: Repository; facts: RepositoryFacts };

export function knownRepository({ context, forge, project }: Poll): Promise<Repository | null> {
  return context.db.repository.findFirst({
    where: { project: project.name, forge: project.forge, forgeUrl: forge.config.url, configuredAs: project.repo },
  });
}

/** The project's repository as it is now. Its name is looked up once, and from then on it is followed by its id. */
export async function matchRepository(poll: Poll, known: Repository | null): Promise<Matched> {
  if (!known) return matchByName(poll);
  const { context, forge, project, lease } = poll;
  const facts = await locate(forge, known);
  const { fullName } = facts;
  if (fullName === known.fullName) return { repository: known, facts };
  context.log.info({ item: project.name }, `${known.fullName} is now called ${fullName}`);
  return {
    repository: await lease.commit((tx) => tx.repository.update({ where: { id: known.id }, data: { fullName } })),
    facts,
  };
}

async function matchByName({ context: { config, log }, forge, project, lease }: Poll): Promise<Matched> {
  const facts = await forge.findRepositoryByName(project.repo);
  if (!facts) {
    throw new Fault("repository_unusable", `The bot cannot see a repository ${project.repo} at ${forge.config.url}.`, {
      remedy: `Check projects.${project.name}.repo, and give the bot's account write access there.`,
    });
  }

  const { remoteId, fullName } = facts;
  const forgeUrl = forge.config.url;
  const data = {
    forge: project.forge,
    forgeUrl,
    remoteId,
    fullName,
    project: project.name,
    configuredAs: project.repo,
    dueAt: new Date(),
  };
  const repository = await lease.commit(async (tx) => {
    // The forge's name or its address may have been changed in the configuration. Either one keeps the items.
    const same = await tx.repository.findFirst({ where: { remoteId, OR: [{ forge: project.forge }, { forgeUrl }] } });
    if (same && same.project !== project.name && projectOf(config, same)) {
      throw new Fault("repository_unusable", `The projects ${same.project} and ${project.name} are both ${fullName}.`, {
        remedy: "Remove one of them from the configuration.",
      });
    }
    await tx.repository.updateMany({ where: { project: project.name }, data: { configuredAs: null } });
    return same ? tx.repository.update({ where: { id: same.id }, data }) : tx.repository.create({ data });
  });
  log.info({ item: project.name }, `Watching ${fullName}`);
  return { repository, facts };
}
