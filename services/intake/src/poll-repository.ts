// Reads what has changed in one repository, from where its last reading ended.
import type { ProjectConfig } from "@forgehand/config";
import { isFault } from "@forgehand/shared/fault";
import { mentionsIn } from "@forgehand/shared/text";
import { type Change, type Forges, isHandedOver, sameLogin } from "@forgehand/forges";
import type { Context, Lease, NextTurn } from "@forgehand/queue";
import { addHints, Prisma, type Repository, type Tx } from "@forgehand/db";
import { hintsFor, wakeSyncs } from "./hints.ts";
import { knownLabels, withRenames } from "./labels.ts";
import { lookForReverts, watchedBranches } from "./merges.ts";
import { namesBot } from "./mentions.ts";
import { knownRepository, matchRepository, type Poll } from "./repository.ts";

/** A change can be stamped a moment before it becomes visible, so each reading reaches back past the last. */
const OVERLAP_MS = 2_000;
/** Where every poll reads every repository, one reading in this many looks it up, in case another has taken its name. */
const LOOK_UP_EVERY = 6;
const POLLS_COUNTED = 60 * LOOK_UP_EVERY * 1_000_000;

export const withOverlap = (readAt: Date) => new Date(readAt.getTime() - OVERLAP_MS);

const sinceLastPoll = ({ polledAt }: Repository) => polledAt && withOverlap(polledAt);
const readsLabels = (project: ProjectConfig) => Boolean(project.autoApprove?.label);

/** A query for the `name` of those of these projects whose repository is to be read, with its `dueAt` and `polledAt`. */
export function dueProjects({ config }: Context, projects: ProjectConfig[]): Prisma.Sql {
  const column = <T>(valueOf: (project: ProjectConfig) => T) => projects.map(valueOf);
  return Prisma.sql`
    SELECT p.name, r."dueAt", r."polledAt" FROM unnest(
      ${column(({ name }) => name)}::text[], ${column(({ repo }) => repo)}::text[], ${column(({ forge }) => forge)}::text[],
      ${column(({ forge }) => config.forges.get(forge)?.url)}::text[], ${column(readsLabels)}::boolean[]
    ) AS p (name, repo, forge, url, labels)
    LEFT JOIN "Repository" AS r
      ON (r.project, r."configuredAs", r.forge, r."forgeUrl") = (p.name, p.repo, p.forge, p.url)
    WHERE r."dueAt" IS NOT NULL OR r."polledAt" IS NULL OR r."heardFrom" IS NULL OR p.labels <> (r.labels IS NOT NULL)`;
}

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

/** An empty list needs neither the forge's clock nor proof of the repository's name, since `polledAt` can stay. */
async function isQuiet(poll: Poll, repository: Repository): Promise<boolean> {
  try {
    return (await changesIn(poll, repository)).length === 0;
  } catch (error) {
    if (isFault(error, "forge_moved", "forge_not_found", "forge_refused")) return false;
    throw error;
  }
}

const maySkipLookUp = ({ forge, project }: Poll, { polledAt, heardFrom, labels, polls }: Repository) =>
  !forge.readFeed && polledAt && heardFrom && readsLabels(project) === (labels !== null) && polls % LOOK_UP_EVERY !== 0;

/** Putting a label on is a change, so its name at that time is seen within a poll. */
async function labelsOf({ forge, project }: Poll, repository: Repository, now: Date) {
  if (!readsLabels(project)) return Prisma.DbNull;
  return withRenames(knownLabels(repository.labels), (await forge.repository(repository).listLabels?.()) ?? [], now);
}

/** A repository that was marked again during the reading stays due. */
async function countReading(tx: Tx, { id, marks, polls }: Repository): Promise<void> {
  await tx.$executeRaw`
    UPDATE "Repository"
    SET polls = ${(polls + 1) % POLLS_COUNTED}, "dueAt" = CASE WHEN marks <> ${marks} THEN now() END WHERE id = ${id}`;
}

async function readChanges(poll: Poll, known: Repository | null): Promise<Repository> {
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
    await countReading(tx, repository);
    return changed;
  });
  wakeSyncs(context, repository, hints, "poll");
  return repository;
}

/** The base branches take turns. A look that fails is left to the queue of merges, which tries again and reports it. */
async function lookAtBranch({ context, forge }: Poll, repository: Repository): Promise<void> {
  const branches = (await watchedBranches(context.db, repository)).sort();
  const turn = forge.readFeed ? repository.polls : Math.floor(repository.polls / LOOK_UP_EVERY);
  const branch = branches[turn % branches.length];
  if (!branch) return;
  const remote = forge.repository(repository);
  await lookForReverts(context, repository, branch, await remote.findTip(branch).catch(() => null));
}

/** With nothing new it costs two requests, one more for its labels, and one more for a base branch with recent merges. */
export async function pollRepository(context: Context, forges: Forges, name: string, lease: Lease): Promise<NextTurn> {
  const project = context.config.projects.get(name);
  if (!project) return { againInMs: null };
  // Wake-ups can be repeated.
  const due = await context.db.$queryRaw<unknown[]>(dueProjects(context, [project]));
  if (due.length === 0 && lease.failures === 0) return { againInMs: null };

  const poll = { context, forge: forges(project.forge), project, lease };
  const known = await knownRepository(poll);
  if (known && maySkipLookUp(poll, known) && (await isQuiet(poll, known)))
    await lease.commit((tx) => countReading(tx, known));
  else await lookAtBranch(poll, await readChanges(poll, known));
  return { againInMs: null };
}
