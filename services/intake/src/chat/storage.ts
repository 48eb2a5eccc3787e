import type { Listener } from "@forgehand/chats";
import { type ChatConfig, operatorByLogin } from "@forgehand/config";
import { databaseTime, roomKey, toJson, type Tx } from "@forgehand/db";
import type { Context, Lease } from "@forgehand/queue";
import { toOperatorEvent } from "./operator-event.ts";

const FINISHED_THREAD_MS = 30 * 86_400_000;

/**
 * Nothing else would ever end the problems of a chat that has been renamed or removed, or the stored problem that a
 * room is encrypted.
 */
export async function clearProblemsOfOtherChats(tx: Tx, chats: string[]): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM "Problem" WHERE split_part(key, '/', 1) = 'encrypted'
      OR (split_part(key, '/', 1) IN ('chat', 'hear', 'listen') AND split_part(key, '/', 2) <> ALL(${chats}::text[]))`;
}

/** Records that everything written in the room before `time`, by the database's clock, has been stored. */
export async function markChatRead(tx: Tx, chat: ChatConfig, time: Date): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "Chat" (name, room, "readAt") VALUES (${chat.name}, ${roomKey(chat)}, ${time})
    ON CONFLICT (name) DO UPDATE SET "readAt" = greatest("Chat"."readAt", EXCLUDED."readAt")
    WHERE "Chat".room = EXCLUDED.room`;
}

/** Where something may be said to an item: in its thread, and below the message that asked for it. */
export async function threadsToRead(tx: Tx, chat: ChatConfig): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT t."rootId" AS id FROM "Thread" AS t JOIN "Item" AS i ON i.id = t."itemId"
    WHERE t.room = ${roomKey(chat)}
      AND (i.stage NOT IN ('done', 'abandoned') OR i."updatedAt" > ${new Date(Date.now() - FINISHED_THREAD_MS)})
    UNION SELECT c."messageId" FROM "WorkRequest" AS c JOIN "Item" AS i ON i.id = c.id
    WHERE c.chat = ${chat.name} AND c."messageId" IS NOT NULL AND i.stage NOT IN ('done', 'abandoned')`;
  return rows.map(({ id }) => id);
}

/** The part of a listener that reads and writes the database. */
export async function storageFor(context: Context, chat: ChatConfig, lease: Lease) {
  const { config, db, queues } = context;
  const { name } = chat;
  const room = roomKey(chat);
  return {
    position: (await db.chatPosition.findUnique({ where: { room } }))?.position ?? null,
    readAt: (await db.chat.aggregate({ where: { room }, _max: { readAt: true } }))._max.readAt,
    async store(events, position) {
      const rows = events.flatMap((event) => {
        const operator = operatorByLogin(config, name, event.sender)?.name;
        const payload = operator && toJson(toOperatorEvent(event, operator));
        return payload ? { chat: name, key: event.key, stage: "heard" as const, payload } : [];
      });
      await lease.commit(async (tx) => {
        await tx.chatEvent.createMany({ data: rows, skipDuplicates: true });
        if (!position) return;
        await tx.chatPosition.upsert({ where: { room }, create: { room, position }, update: { position } });
      });
      if (rows.length > 0) queues.wake("hear", name, `${name}: a message`);
    },
    async beginRead() {
      const time = await databaseTime(db);
      return () => markChatRead(db, chat, time);
    },
    threads: () => threadsToRead(db, chat),
  } satisfies Partial<Listener>;
}
