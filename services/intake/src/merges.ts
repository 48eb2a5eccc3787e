// After a merge, which ends an item's syncs: whether a person had committed, and whether it is reverted later.
import type { ForgeRepository, Forges } from "@forgehand/forges";
import { Work } from "@forgehand/shared/domain";
import { type Context, type Lease, type NextTurn, serveLeasedGroups } from "@forgehand/queue";
import { type KeyedEvent, type Merge, Prisma, type Repository, storable, type Tx } from "@forgehand/db";
import { hasPersonsCommit } from "./own-commits.ts";
import { knownRepository } from "./repository.ts";
import { commitsRevertedIn, type Landed, revertedBy } from "./reverts.ts";

const WATCH_MS = 90 * 24 * 3_600_000;
const MERGES_PER_TURN = 20;
const MAX_WATCHED = 5_000;
const MAX_BRANCHES = 5;
const MAX_NEW_COMMITS = 1_000;
const PULLS_READ = 30;

type Turn = { db: Tx; lease: Lease; remote: ForgeRepository; repository: Repository };

/** `issue` is the item's own number, which is no pull request of Forgehand's. */
export const mergesAmong = (events: KeyedEvent[], issue: number) =>
  events.flatMap(({ event }) =>
    event.type === "pull.changed" && event.state === "merged" && event.number !== issue
      ? { number: event.number, mergedAt: event.at }
      : [],
  );

const watchedIn = ({ id }: Repository) => ({
  item: { repositoryId: id },
  baseBranch: { not: null },
  revertedBy: null,
  mergedAt: { gt: new Date(Date.now() - WATCH_MS) },
});

const hasMerge = async (db: Tx, where: Prisma.MergeWhereInput) =>
  (await db.merge.findFirst({ where, select: { number: true } })) !== null;

export const wakeMerges = ({ queues }: Context, { project }: Repository, reason: string) =>
  queues.wake("merges", project, `${project}: ${reason}`);

/** The base branches of recent merges, the last merged into first. */
export async function watchedBranches(db: Tx, repository: Repository): Promise<string[]> {
  const rows = await db.merge.groupBy({
    by: "baseBranch",
    where: watchedIn(repository),
    orderBy: { _max: { mergedAt: "desc" } },
    take: MAX_BRANCHES,
  });
  return rows.flatMap(({ baseBranch }) => baseBranch ?? []);
}

const notSeenTo = (tip: string) => ({ OR: [{ seenTo: null }, { seenTo: { not: tip } }] });

/** A branch with no recent merge costs no request, and nor does one whose `tip` has been seen. */
export async function lookForReverts(
  context: Context,
  repository: Repository,
  baseBranch: string,
  tip?: string | null,
) {
  const where = { ...watchedIn(repository), baseBranch, ...(tip && notSeenTo(tip)) };
  if (await hasMerge(context.db, where)) wakeMerges(context, repository, "a look for reverts");
}

/** The outbox keeps every push that the gate asked for. */
async function pushedFor(db: Tx, itemId: string): Promise<Work[]> {
  const rows = await db.$queryRaw<{ work: unknown }[]>`
    SELECT payload->'work' AS work FROM "Effect" WHERE "itemId" = ${itemId} AND type IN ('pull.publish', 'work.push')`;
  return rows.map(({ work }) => Work.parse(work));
}

async function readMerge({ db, remote, lease }: Turn, key: Pick<Merge, "itemId" | "number">): Promise<void> {
  const found = await remote.findMerge(key.number);
  const data: Prisma.MergeUpdateManyMutationInput = { readAt: new Date() };
  if (found) {
    const { title, baseBranch, commit, commits } = found;
    const undone = commits.flatMap(({ message }) => commitsRevertedIn(message));
    Object.assign(data, {
      title: storable(title),
      baseBranch,
      commit,
      commits: commits.map(({ id }) => id).filter((id) => !undone.some((start) => id.startsWith(start))),
      edited: hasPersonsCommit(commits, await pushedFor(db, key.itemId)),
    });
  }
  await lease.commit((tx) => tx.merge.updateMany({ where: key, data }));
}

/** What has reached the branch since these merges were last looked at, and perhaps a little more. */
async function landedSince(remote: ForgeRepository, tip: string, merges: Merge[]): Promise<Landed[]> {
  const unreached = new Set(merges.flatMap(({ seenTo, commit }) => seenTo ?? commit ?? []));
  let count = 0;
  const commits = await remote.listCommits(tip, ({ id }) => {
    unreached.delete(id);
    return unreached.size === 0 || ++count >= MAX_NEW_COMMITS;
  });
  const pulls = await remote.listMergedPulls(PULLS_READ);
  return [
    ...commits.map(({ id, message }) => ({ commit: id, text: message })),
    ...pulls.map(({ commit, number, title, body }) => ({ commit, number, text: `${title}\n${body}` })),
  ];
}

/** A branch that has not moved costs one request. Gives whether it needs a second look. */
async function watchBranch(turn: Turn, baseBranch: string, settleMs: number): Promise<boolean> {
  const { db, remote, lease, repository } = turn;
  const where = { ...watchedIn(repository), baseBranch };
  const [begunAt, tip] = [new Date(), await remote.findTip(baseBranch)];
  if (!tip) {
    await lease.commit((tx) => tx.merge.updateMany({ where, data: { baseBranch: null } }));
    return false;
  }
  const behind = { ...where, ...notSeenTo(tip) };
  const settled = { ...where, recheckAt: { lte: begunAt } };
  if (await hasMerge(db, { OR: [behind, settled] })) {
    const merges = await db.merge.findMany({ where, orderBy: { mergedAt: "desc" }, take: MAX_WATCHED });
    const landed = await landedSince(remote, tip, merges);
    // A revert on another branch leaves this one as it is.
    const onBranch = new Set(landed.flatMap(({ commit, number }) => (number ? [] : commit)));
    await lease.commit(async (tx) => {
      for (const each of landed.filter(({ commit }) => onBranch.has(commit))) {
        for (const { itemId, number } of revertedBy(each, merges, repository.fullName))
          await tx.merge.updateMany({ where: { itemId, number }, data: { revertedBy: each.commit } });
      }
      await tx.merge.updateMany({ where: settled, data: { recheckAt: null } });
      await tx.merge.updateMany({ where: behind, data: { seenTo: tip, recheckAt: new Date(Date.now() + settleMs) } });
    });
  }
  return hasMerge(db, { ...where, recheckAt: { not: null } });
}

async function followMerges(context: Context, forges: Forges, name: string, lease: Lease): Promise<NextTurn> {
  const { db, config } = context;
  const project = config.projects.get(name);
  if (!project) return { againInMs: null };
  const forge = forges(project.forge);
  const repository = await knownRepository({ context, forge, project, lease });
  if (!repository) return { againInMs: null };
  const turn = { db, lease, remote: forge.repository(repository), repository };

  const unread = await db.merge.findMany({
    where: { readAt: null, item: { repositoryId: repository.id } },
    select: { itemId: true, number: true },
    orderBy: { mergedAt: "desc" },
    take: MERGES_PER_TURN,
  });
  // One pull request that cannot be read must not hide the others, or a revert.
  const errors: unknown[] = [];
  for (const key of unread) await readMerge(turn, key).catch((error: unknown) => errors.push(error));
  if (unread.length === MERGES_PER_TURN && errors.length === 0) return { againInMs: forge.config.pollMs };

  const { settleMs } = forge.config;
  let againInMs = null;
  for (const baseBranch of await watchedBranches(db, repository))
    if (await watchBranch(turn, baseBranch, settleMs)) againInMs = Math.max(settleMs, 1_000);
  if (errors.length > 0) throw errors[0];
  return { againInMs };
}

export function serveMerges(context: Context, forges: Forges): Promise<void> {
  return serveLeasedGroups(context, {
    queue: "merges",
    concurrency: 2,
    due: Prisma.sql`
      SELECT DISTINCT r.project AS name FROM "Merge" m
      JOIN "Item" i ON i.id = m."itemId" JOIN "Repository" r ON r.id = i."repositoryId"
      WHERE m."readAt" IS NULL AND r."configuredAs" IS NOT NULL
        AND r.project = ANY(${[...context.config.projects.keys()]}::text[])`,
    work: (project, lease) => followMerges(context, forges, project, lease),
  });
}
