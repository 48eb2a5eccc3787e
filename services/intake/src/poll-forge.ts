// A forge's poll: its feed says which repositories to read, and a fixed budget goes to what the feed omits.
import { isFault } from "@forgehand/shared/fault";
import type { Feed, Forges } from "@forgehand/forges";
import type { Context, Lease, NextTurn } from "@forgehand/queue";
import { addHints, type Hint, Prisma, projectOf, type Repository, type Tx } from "@forgehand/db";
import { wakeSyncs } from "./hints.ts";
import { budgetFor, type Checks, MAX_CHECKS_OF_A_KIND, planPoll, Rotation } from "./poll-plan.ts";
import { withOverlap } from "./poll-repository.ts";
import { hasChanged } from "./pull-reading.ts";
import {
  heldUpRepositories,
  leastRecentlySynced,
  nextExpectingCi,
  nextOpenPulls,
  type OpenPull,
} from "./unlisted-changes.ts";

/** A blip should not cost a reading of every repository, but a feed that alone is broken must not stop them all. */
const MAX_FEED_FAILURES = 2;

type ForgePoll = { context: Context; forge: ReturnType<Forges>; lease: Lease; repositories: Repository[] };

/** Those that a project points at, the least recently read first. */
async function repositoriesOn({ db, config }: Context, forge: ReturnType<Forges>): Promise<Repository[]> {
  const rows = await db.repository.findMany({
    where: { forge: forge.config.name, forgeUrl: forge.config.url, configuredAs: { not: null } },
    orderBy: [{ polledAt: "asc" }, { id: "asc" }],
  });
  return rows.filter((row) => projectOf(config, row));
}

const isUpToDate = ({ dueAt, polledAt }: Repository) => dueAt === null && polledAt !== null;
const isWaiting = (repository: Repository) => !isUpToDate(repository);
const withIds = (ids: number[]) => Prisma.sql`id = ANY(${ids}::int[])`;

/** The marks of a repository that no project names are kept for its return. Gives the ids. */
async function markDue(tx: Tx, forge: string, which: Prisma.Sql): Promise<number[]> {
  const rows = await tx.$queryRaw<{ id: number }[]>`
    UPDATE "Repository" SET "dueAt" = coalesce("dueAt", now()), marks = (marks + 1) % 1000000
    WHERE forge = ${forge} AND ${which} RETURNING id`;
  return rows.map(({ id }) => id);
}

function wakeReadings({ queues }: Context, repositories: Repository[], reason: string): void {
  for (const { project } of repositories) queues.wake("poll", project, `${project}: ${reason}`);
}

/** Null `remoteIds` stand for all. With no `readAt`, the feed is next read from the oldest of the repositories' own times. */
async function changedSince(
  { context, forge, lease, repositories }: ForgePoll,
  readAt: Date | null,
): Promise<Pick<Feed, "remoteIds"> & { readAt: Date | null }> {
  if (!forge.readFeed) return { remoteIds: null, readAt: null };
  const since = readAt ?? repositories.find(isUpToDate)?.polledAt;
  if (!since) return { remoteIds: [], readAt: null };
  try {
    return await forge.readFeed(repositories, withOverlap(since));
  } catch (error) {
    const isRefused = isFault(error, "forge_refused", "forge_not_found", "forge_moved", "forge_too_large");
    const keepsFailing = isFault(error, "forge_uncertain") && lease.failures >= MAX_FEED_FAILURES;
    if (!isRefused && !keepsFailing) throw error;
    context.log.warn({ forge: forge.config.name, err: error }, "The feed cannot be read, so each repository is");
    return { remoteIds: null, readAt: null };
  }
}

/** Gives the ids of the repositories that it has marked. */
async function followFeed(poll: ForgePoll, from: Date | null): Promise<Set<number>> {
  const { context, lease, repositories } = poll;
  const forge = poll.forge.config.name;
  const { remoteIds, readAt } = await changedSince(poll, from);
  const marked = await lease.commit(async (tx) => {
    await tx.feed.upsert({ where: { forge }, create: { forge, readAt, rotation: {} }, update: { readAt } });
    // A first feed starts from the times of the finished readings, and one under way may have listed its changes earlier.
    if (readAt && !from) await markDue(tx, forge, withIds(repositories.filter(isWaiting).map(({ id }) => id)));
    if (remoteIds?.length === 0) return new Set<number>();
    const which = remoteIds ? Prisma.sql`"remoteId" = ANY(${remoteIds}::text[])` : Prisma.sql`true`;
    return new Set(await markDue(tx, forge, which));
  });
  const changed = repositories.filter(({ id }) => marked.has(id));
  if (remoteIds) wakeReadings(context, changed, "in the feed");
  else wakeReadings(context, changed.filter(isUpToDate), "poll");
  return marked;
}

async function waitingChecks(
  { context, repositories }: ForgePoll,
  from: Rotation,
  marked: Set<number>,
): Promise<Checks> {
  const among = { repositoryIds: repositories.map(({ id }) => id), limit: MAX_CHECKS_OF_A_KIND };
  const unmarked = repositories.filter((each) => isUpToDate(each) && !marked.has(each.id)).map(({ id }) => id);
  const [expectingCi, openPulls, comments, heldUp] = await Promise.all([
    nextExpectingCi(context.db, among, from.expectingCi),
    nextOpenPulls(context.db, among, from.openPulls),
    leastRecentlySynced(context.db, among),
    heldUpRepositories(context.db),
  ]);
  return {
    expectingCi,
    openPulls,
    comments,
    heldUp: unmarked.filter((id) => heldUp.has(id)).slice(0, among.limit),
    repositories: unmarked.slice(0, among.limit),
  };
}

/** A look that fails is left to the item's own sync, which tries again and reports it without holding up the poll. */
async function lookAtPulls({ forge, repositories }: ForgePoll, pulls: OpenPull[]): Promise<Hint[]> {
  const changed = await Promise.all(
    pulls.map(async (pull) => {
      const repository = repositories.find(({ id }) => id === pull.repositoryId);
      return repository && hasChanged(forge.repository(repository), pull).catch(() => true);
    }),
  );
  return pulls
    .filter((_, index) => changed[index])
    .map(({ repositoryId, issue }) => ({ repositoryId, issue, pull: null }));
}

async function spendBudget(poll: ForgePoll, from: Rotation, marked: Set<number>): Promise<void> {
  const { context, lease, repositories } = poll;
  const forge = poll.forge.config.name;
  const plan = planPoll(budgetFor(repositories.length), from, await waitingChecks(poll, from, marked));
  const hints = [...plan.hints, ...(await lookAtPulls(poll, plan.pulls))];
  await lease.commit(async (tx) => {
    await addHints(tx, hints);
    if (plan.repositories.length > 0) await markDue(tx, forge, withIds(plan.repositories));
    await tx.feed.updateMany({ where: { forge }, data: { rotation: plan.rotation } });
  });
  for (const repository of repositories) {
    const own = hints.filter(({ repositoryId }) => repositoryId === repository.id);
    wakeSyncs(context, repository, own, "poll");
    if (plan.repositories.includes(repository.id)) wakeReadings(context, [repository], "its turn");
  }
}

export async function pollForge(context: Context, forges: Forges, name: string, lease: Lease): Promise<NextTurn> {
  if (![...context.config.projects.values()].some((project) => project.forge === name)) return { againInMs: null };
  const forge = forges(name);
  const repositories = await repositoriesOn(context, forge);
  if (repositories.length > 0) {
    const poll = { context, forge, lease, repositories };
    const last = await context.db.feed.findUnique({ where: { forge: name } });
    const marked = await followFeed(poll, last?.readAt ?? null);
    await spendBudget(poll, Rotation.parse(last?.rotation ?? {}), marked);
  }
  return { againInMs: forge.config.pollMs };
}
