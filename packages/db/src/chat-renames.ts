// Stored rows name a chat as the configuration does. The room is what stays the same when that name changes.
import { randomUUID } from "node:crypto";
import type { Config } from "@forgehand/config";
import { roomKey } from "./chats.ts";
import type { Db, Tx } from "./connect.ts";

/** Any number that no other advisory lock uses. */
const RENAME_LOCK = 7_140_031;

/** What was said in a room, and the answers to it. */
async function moveMessages(tx: Tx, from: string, to: string): Promise<void> {
  // Two replicas with different configurations may each have stored a message.
  await tx.$executeRaw`
    DELETE FROM "ChatEvent" AS e WHERE chat = ${from}
      AND EXISTS (SELECT 1 FROM "ChatEvent" WHERE chat = ${to} AND key = e.key)`;
  await tx.chatEvent.updateMany({ where: { chat: from }, data: { chat: to } });
  await tx.effect.updateMany({ where: { queue: "chat", groupName: from }, data: { groupName: to } });
  await tx.workRequest.updateMany({ where: { chat: from }, data: { chat: to } });
  await tx.$executeRaw`
    UPDATE "Event" SET payload = jsonb_set(payload, '{source,chat}', to_jsonb(${to}::text))
    WHERE "handledAt" IS NULL AND payload->'source'->>'chat' = ${from}`;
}

async function rename(tx: Tx, from: string, to: string): Promise<void> {
  await moveMessages(tx, from, to);
  await tx.$executeRaw`UPDATE "Item" SET chat = ${to} WHERE chat = ${from}`;
  await tx.$executeRaw`
    UPDATE "Effect" SET "groupName" = ${to} || '/' || "itemId"
    WHERE queue = 'chat' AND "groupName" = ${from} || '/' || "itemId"`;
  await tx.$executeRaw`
    UPDATE "Problem" SET "toldIn" = array_replace("toldIn", ${from}, ${to}) WHERE ${from} = ANY("toldIn")`;
}

/** No configured name has a `~`. */
const spareName = (name: string) => `${name}~${randomUUID().slice(0, 8)}`;

/**
 * Brings the database into line with the configured chats, before any service starts. A former name keeps its row, for
 * what waits under it and for what a replica with the old configuration may yet write.
 */
export async function followChatRenames(db: Db, { chats }: Pick<Config, "chats">): Promise<void> {
  const nameOfRoom = new Map([...chats.values()].map((chat) => [roomKey(chat), chat.name]));
  await db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${RENAME_LOCK}::int, 0)`;
    const known = await tx.chat.findMany();
    // Two chats may have swapped names, so each goes by way of a spare one.
    const arrivals: [from: string, to: string][] = [];
    for (const { name, room, readAt } of known) {
      const [current, spare] = [nameOfRoom.get(room), spareName(name)];
      if (current === name) continue;
      if (current) {
        await rename(tx, name, spare);
        arrivals.push([spare, current]);
      } else if (chats.has(name)) {
        // The name has a new room. Its items move there, and the old room is like a chat that was removed.
        await moveMessages(tx, name, spare);
        await tx.chat.create({ data: { name: spare, room, readAt } });
      }
      if (chats.has(name)) await tx.chat.delete({ where: { name } });
    }
    for (const [from, to] of arrivals) await rename(tx, from, to);

    for (const [room, name] of nameOfRoom) {
      const times = known.flatMap((chat) => (chat.room === room && chat.readAt ? chat.readAt.getTime() : []));
      const readAt = times.length > 0 ? new Date(Math.max(...times)) : null;
      await tx.chat.createMany({ data: { name, room, readAt }, skipDuplicates: true });
    }
  });
}
