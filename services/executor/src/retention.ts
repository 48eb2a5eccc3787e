import { isFinished, STAGES } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { type Db, deleteEndedGrants, Prisma } from "@forgehand/db";
import { deleteOutlivedStates } from "./state/store.ts";

const EVERY_MS = 3_600_000;
const ROWS_PER_BATCH = 500;
/** What one pass leaves, the next takes. */
const BATCHES_PER_PASS = 2_000;

/** Deletes old logs and diffs, void grants and states, and the files of finished items: now, and hourly until it is stopped. */
export function startRetention(context: Context): { stop(): void } {
  const { queues, log } = context;
  let isStopped = false;
  const pass = () => {
    if (isStopped || queues.closing) return;
    void deleteUnneeded(context)
      .catch((err: unknown) => {
        if (!queues.closing) log.warn({ err }, "Old logs and files were not deleted. The next try is in an hour.");
      })
      .finally(() => setTimeout(pass, EVERY_MS).unref());
  };
  pass();
  return { stop: () => void (isStopped = true) };
}

async function deleteUnneeded({ config, db, queues }: Context): Promise<void> {
  async function inBatches(deleteBatch: () => Promise<number>): Promise<void> {
    for (let batch = 0; batch < BATCHES_PER_PASS && !queues.closing; batch++) {
      if ((await deleteBatch()) < ROWS_PER_BATCH) return;
    }
  }
  await deleteEndedGrants(db);
  await deleteOutlivedStates(db);
  const keepMs = config.logRetentionMs;
  if (keepMs !== null) {
    await inBatches(() => deleteOfOldRuns(db, Prisma.raw('"RunLog"'), keepMs));
    await inBatches(() => deleteOfOldRuns(db, Prisma.raw('"RunDiff"'), keepMs));
  }
  await inBatches(() => deleteFilesOfFinishedItems(db, Prisma.raw('"Bundle"')));
  await inBatches(() => deleteFilesOfFinishedItems(db, Prisma.raw('"LfsObject"')));
  await inBatches(() => deleteFilesOfFinishedItems(db, Prisma.raw('"Attachment"')));
}

// Replicas skip each other's rows, so they neither wait nor deadlock.
function deleteOfOldRuns(db: Db, table: Prisma.Sql, keepMs: number): Promise<number> {
  return db.$executeRaw`
    DELETE FROM ${table} WHERE ctid IN (
      SELECT piece.ctid FROM ${table} piece JOIN "Run" run ON run.id = piece."runId"
      WHERE run."endedAt" < now() - ${Math.min(keepMs, Date.now())}::float8 * interval '1 millisecond'
      LIMIT ${ROWS_PER_BATCH} FOR UPDATE OF piece SKIP LOCKED)`;
}

/**
 * An item that is assigned again starts with no commits, and intake downloads its attachments anew. That may be under
 * way while the item has a hint or an unhandled event. An effect such as parking, or a run, may still read a file.
 */
function deleteFilesOfFinishedItems(db: Db, table: Prisma.Sql): Promise<number> {
  return db.$executeRaw`
    DELETE FROM ${table} WHERE ctid IN (
      SELECT file.ctid FROM ${table} file JOIN "Item" item ON item.id = file."itemId"
      WHERE item.stage IN (${Prisma.join(STAGES.filter(isFinished))})
        AND NOT EXISTS (SELECT FROM "Hint" WHERE "repositoryId" = item."repositoryId" AND issue = item.issue)
        AND NOT EXISTS (SELECT FROM "Event" WHERE "itemId" = item.id AND "handledAt" IS NULL AND "dueAt" IS NULL)
        AND NOT EXISTS (SELECT FROM "Run" WHERE "itemId" = item.id AND state <> 'ended')
        AND NOT EXISTS (
          SELECT FROM "Effect" WHERE "itemId" = item.id AND queue <> 'chat'
            AND ("doneAt" IS NULL OR "recheckAt" IS NOT NULL))
      LIMIT ${ROWS_PER_BATCH} FOR UPDATE OF file SKIP LOCKED)`;
}
