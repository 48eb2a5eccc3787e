import { allowForLag, type Forges } from "@forgehand/forges";
import { type Context, type Lease, type NextTurn, serveLeasedGroups } from "@forgehand/queue";
import { addEvents, databaseTime, itemLabel, Prisma, projectOf, type Repository, type Tx, toJson } from "@forgehand/db";
import { isFinished, type Origin } from "@forgehand/shared/domain";
import { SYNCS_FOR_TIMERS, timerHints } from "./ask-timers.ts";
import { mergesAmong, wakeMerges } from "./merges.ts";
import { storePull } from "./pull-reading.ts";
import { type SyncResult, readIssue } from "./read-issue.ts";
import { originOf } from "./record-issue.ts";
import type { SyncTarget } from "./target.ts";

const HINTS_PER_SYNC = 1_000;

/** An item that is finished, or was never started, is read again only when the forge says that it changed. */
async function needsWatching(tx: Tx, itemId: string): Promise<boolean> {
  if (await tx.event.findFirst({ where: { itemId, handledAt: null }, select: { id: true } })) return true;
  const { stage } = await tx.item.findUniqueOrThrow({ where: { id: itemId }, select: { stage: true } });
  return stage !== null && !isFinished(stage);
}

async function storeResult(
  tx: Tx,
  repository: Repository,
  issue: number,
  result: SyncResult,
  begunAt: Date,
): Promise<string> {
  const key = { repositoryId: repository.id, issue };
  const { id, chat, allGates } = result.request ?? {};
  const personsPull = result.version?.snapshot.pull;
  const origin: Origin = personsPull ? { kind: "pull" } : originOf(result.request);
  const itemId =
    result.itemId ?? (await tx.item.create({ data: { ...key, id, origin, chat, allGates }, select: { id: true } })).id;
  await tx.attachment.createMany({ data: result.files.map((file) => ({ itemId, ...file })), skipDuplicates: true });
  await addEvents(tx, itemId, result.events);
  if (personsPull) {
    const data = { itemId, number: issue, branch: personsPull.branch };
    await tx.pullRequest.createMany({ data, skipDuplicates: true });
  }
  for (const pull of result.pulls) await storePull(tx, itemId, issue, pull);
  const merges = mergesAmong(result.events, issue).map((merge) => ({ itemId, ...merge }));
  if (merges.length > 0) await tx.merge.createMany({ data: merges, skipDuplicates: true });

  const { version, blockers, startsAt } = result;
  const changes = {
    ...(version && { versions: version.number, snapshot: toJson(version.snapshot), sources: version.sources }),
    blockers,
    syncedAt: (await needsWatching(tx, itemId)) ? begunAt : null,
  };
  await tx.watch.upsert({
    where: { repositoryId_issue: key },
    create: { ...key, startsAt, ...changes },
    update: changes,
    select: { issue: true },
  });
  return itemId;
}

/** The one path from the forge to the inbox: read the issue and its pull requests, and add what is new, in order. */
async function sync(context: Context, forges: Forges, group: string, lease: Lease): Promise<NextTurn> {
  const { db, config, queues } = context;
  const [repositoryId = 0, issue = 0] = group.split("/").map(Number);
  const begunAt = await databaseTime(db);
  const [stored, forTimers] = await Promise.all([
    db.hint.findMany({ where: { repositoryId, issue }, orderBy: { id: "asc" }, take: HINTS_PER_SYNC }),
    timerHints(db, repositoryId, issue),
  ]);
  const hints = [...stored, ...forTimers];
  const [oldest] = hints;
  if (!oldest) return { againInMs: null };

  const repository = await db.repository.findUniqueOrThrow({ where: { id: repositoryId } });
  const project = projectOf(config, repository);
  if (!project) return { againInMs: 60_000 };
  const forge = forges(repository.forge);
  const target: SyncTarget = {
    context,
    forges,
    forge,
    remote: forge.repository(repository),
    project,
    repository,
    issue,
    allowForLag: () => allowForLag(db, oldest.createdAt, forge.config.settleMs),
  };
  const result = await readIssue(target, hints);

  const itemId = await lease.commit(async (tx) => {
    // A hint that came during the reading stays, and earns another sync.
    await tx.hint.deleteMany({ where: { id: { in: stored.map((hint) => hint.id) } } });
    return result && storeResult(tx, repository, issue, result, begunAt);
  });
  if (result && mergesAmong(result.events, issue).length > 0) wakeMerges(context, repository, "a merge");
  const last = result?.events.at(-1);
  const reason = last?.event.type ?? (forTimers.length > 0 && "a timer is due");
  if (itemId && reason) queues.wake("gate", itemId, `${itemLabel({ issue, repository })}: ${reason}`);
  return { againInMs: null };
}

export function serveSyncs(context: Context, forges: Forges): Promise<void> {
  return serveLeasedGroups(context, {
    queue: "sync",
    concurrency: 4,
    due: Prisma.sql`SELECT DISTINCT "repositoryId" || '/' || issue AS name FROM "Hint" UNION ${SYNCS_FOR_TIMERS}`,
    work: (group, lease) => sync(context, forges, group, lease),
  });
}
