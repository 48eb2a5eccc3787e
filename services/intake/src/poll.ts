import { isFault } from "@forgehand/shared/fault";
import { mentionsIn } from "@forgehand/shared/text";
import { type Change, type ForgeRepository, type Forges, isHandedOver, sameLogin } from "@forgehand/forges";
import { type Context, type Lease, type NextTurn, serveLeasedGroups } from "@forgehand/queue";
import { addHints, type Hint, Prisma, type Repository } from "@forgehand/db";
import { hintsFor, wakeSyncs } from "./hints.ts";
import { knownLabels, withRenames } from "./labels.ts";
import { lookForReverts } from "./merges.ts";
import { namesBot } from "./mentions.ts";
import { hasChanged } from "./pull-reading.ts";
import { knownRepository, matchRepository, type Poll } from "./repository.ts";
import { nextPolls, type PollPlan, planPoll } from "./poll-plan.ts";

/** A change can be stamped a moment before it becomes visible, so each poll reaches back past the last. */
const OVERLAP_MS = 2_000;

const sinceLastPoll = ({ polledAt }: Repository) => polledAt && new Date(polledAt.getTime() - OVERLAP_MS);

const changesIn = ({ forge }: Poll, repository: Repository) =>
  forge.repository(repository).listChanges(sinceLastPoll(repository));

/** The numbers on which somebody has mentioned the bot in a comment. A new comment is a change too, so an idle poll does not ask. */
async function mentionedIn({ forge }: Poll, repository: Repository, changes: Change[]): Promise<number[]> {
  const since = sinceLastPoll(repository);
  if (!since || changes.every(({ isPull }) => isPull)) return [];
  const bot = await forge.bot();
  const comments = await forge.repository(repository).listRecentComments(since);
  return comments.flatMap(({ number, author, body }) =>
    !sameLogin(author, bot) && namesBot(mentionsIn(body), bot) ? number : [],
  );
}

/** An empty feed needs neither the forge's clock nor proof of the repository's name, since `polledAt` can stay. */
async function isQuiet(poll: Poll, repository: Repository): Promise<boolean> {
  try {
    return (await changesIn(poll, repository)).length === 0;
  } catch (error) {
    if (isFault(error, "forge_moved", "forge_not_found", "forge_refused")) return false;
    throw error;
  }
}

/** Putting a label on is a change, so its name at that time is seen within a poll. */
async function labelsOf({ forge, project }: Poll, repository: Repository, now: Date) {
  const labels = project.autoApprove?.label ? await forge.repository(repository).listLabels?.() : null;
  return labels ? withRenames(knownLabels(repository.labels), labels, now) : Prisma.DbNull;
}

async function readFeed(poll: Poll, known: Repository | null): Promise<Repository> {
  const { context, forge, lease } = poll;
  const { repository, facts } = await matchRepository(poll, known);
  const identity = { bot: await forge.bot(), label: forge.config.label };
  const changes = await changesIn(poll, repository);
  const mentioned = await mentionedIn(poll, repository, changes);
  const mayBeWork = (issue: Change) =>
    isHandedOver(issue, identity) || mentioned.includes(issue.number) || namesBot(issue.mentions, identity.bot);
  const clocks = { polledAt: facts.readAt, heardFrom: repository.heardFrom ?? facts.readAt };
  const labels = await labelsOf(poll, repository, facts.readAt);
  const hints = await lease.commit(async (tx) => {
    const changed = await hintsFor(tx, repository.id, changes, mayBeWork);
    await addHints(tx, changed);
    await tx.repository.updateMany({ where: { id: repository.id }, data: { ...clocks, labels } });
    return changed;
  });
  wakeSyncs(context, repository, hints, "poll");
  return repository;
}

/** A look that fails is left to the item's own sync, which tries again and reports it without holding up the project. */
async function lookAtPulls(remote: ForgeRepository, repositoryId: number, pulls: PollPlan["pulls"]): Promise<Hint[]> {
  const changed = await Promise.all(pulls.map((pull) => hasChanged(remote, pull).catch(() => true)));
  return pulls.filter((_, index) => changed[index]).map(({ issue }) => ({ repositoryId, issue, pull: null }));
}

async function pollProject(context: Context, forges: Forges, name: string, lease: Lease): Promise<NextTurn> {
  const project = context.config.projects.get(name);
  if (!project) return { againInMs: null };
  const forge = forges(project.forge);
  const poll = { context, forge, project, lease };
  const known = await knownRepository(poll);
  const readsLabels = Boolean(project.autoApprove?.label);
  const plan: PollPlan = known
    ? await planPoll(context.db, known, readsLabels)
    : { looksUp: true, pulls: [], hints: [] };
  const repository =
    known?.polledAt && known.heardFrom && !plan.looksUp && (await isQuiet(poll, known))
      ? known
      : await readFeed(poll, known);

  const remote = forge.repository(repository);
  const hints = [...plan.hints, ...(await lookAtPulls(remote, repository.id, plan.pulls))];
  await lease.commit(async (tx) => {
    await addHints(tx, hints);
    await tx.repository.updateMany({ where: { id: repository.id }, data: { polls: nextPolls(repository) } });
  });
  wakeSyncs(context, repository, hints, "poll");
  // A look that fails is left to the queue of merges, which tries again and reports it.
  if (plan.branch)
    await lookForReverts(context, repository, plan.branch, await remote.findTip(plan.branch).catch(() => null));
  return { againInMs: forge.config.pollMs };
}

export function servePolls(context: Context, forges: Forges): Promise<void> {
  return serveLeasedGroups(context, {
    queue: "poll",
    concurrency: 16,
    due: Prisma.sql`SELECT unnest(${[...context.config.projects.keys()]}::text[]) AS name`,
    work: (project, lease) => pollProject(context, forges, project, lease),
  });
}
