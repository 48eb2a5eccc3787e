import type { Service } from "@forgehand/queue";
import { reportStall, ROOM_GROUP_PREFIX, SET_ASIDE_PROBLEM, unindexedItems } from "@forgehand/db";
import { itemsToWake } from "./claim.ts";
import { sharedDrain } from "./drain.ts";
import { DECIDING } from "./inbox.ts";
import { dueRooms, handleNextInRoom } from "./room/index.ts";
import { INDEXING_GROUP, indexOlderItems } from "./search-index.ts";

export type { Subject } from "./state/ask.ts";
export { StoredItem } from "./state/stored.ts";

const ROOM_FACTS_PER_JOB = 100;

/** The only writer of item state. Its group is the item, held by the item's row lock, or a chat room. */
export const gate: Service = async (context) => {
  const { db, queues } = context;

  // A restart may bring the version that can handle what was set aside.
  await db.$transaction(async (tx) => {
    const freed = await tx.event.updateManyAndReturn({
      where: { handledAt: null, setAsideAt: { not: null } },
      data: { setAsideAt: null, failures: 0 },
      select: { itemId: true },
    });
    for (const { itemId } of freed) await reportStall(tx, itemId, DECIDING, null);
    await tx.problem.deleteMany({ where: { key: { startsWith: SET_ASIDE_PROBLEM } } });
  });

  let isIndexing = false;
  async function indexSome(): Promise<void> {
    if (isIndexing) return;
    isIndexing = true;
    const hasMore = await indexOlderItems(db, context.config).finally(() => (isIndexing = false));
    if (hasMore) queues.wake("gate", INDEXING_GROUP, "more items");
  }
  // Most installations are thus searchable as soon as they are up. The sweeper tries again after a failure.
  await indexSome().catch((error: unknown) => context.log.warn({ err: error }, "Could not index older items"));

  const lookAtItem = sharedDrain(context);
  await queues.consume("gate", {
    concurrency: 8,
    due: async () => [
      ...(await itemsToWake(db, context.config)),
      ...(await dueRooms(context)),
      ...(await unindexedItems(db, 1)).map(() => INDEXING_GROUP),
    ],
    async look(group) {
      if (group === INDEXING_GROUP) return indexSome();
      if (!group.startsWith(ROOM_GROUP_PREFIX)) return lookAtItem(group);
      for (let handled = 0; handled < ROOM_FACTS_PER_JOB; handled++) {
        if (queues.closing || !(await handleNextInRoom(context, group.slice(ROOM_GROUP_PREFIX.length)))) return;
      }
      queues.wake("gate", group, "more events");
    },
  });
  return {};
};
