import type { ChatConfig, Config } from "@forgehand/config";
import type { RoomFact } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";
import type { ChatEvent } from "./generated/client.ts";
import { toJson } from "./json.ts";
import type { WakeUp } from "./wake-up.ts";

export const ROOM_GROUP_PREFIX = "room/";

/** The group on the gate's queue that decides a chat's top level. */
export const roomGroup = (chat: string) => ROOM_GROUP_PREFIX + chat;

/** On the chat queue, a room's group is its chat's name, and an item's thread has this one. */
export const threadGroup = (chat: string, itemId: string) => `${chat}/${itemId}`;

/** A room, whatever its chat is called in the configuration. */
export const roomKey = ({ kind, room }: ChatConfig) => `${kind} ${room}`;

/** Gives the gate something to say at a chat's top level, once for each key. */
export async function addRoomFact(tx: Tx, chat: string, key: string, fact: RoomFact): Promise<WakeUp> {
  await tx.chatEvent.createMany({ data: { chat, key, stage: "room", payload: toJson(fact) }, skipDuplicates: true });
  return { queue: "gate", group: roomGroup(chat), reason: `${chat}: ${fact.type}` };
}

/** The room that a stored name stands for, and what the configuration calls it: null if its chat has been removed. */
export async function resolveChat(
  tx: Tx,
  { chats }: Pick<Config, "chats">,
  storedName: string,
): Promise<{ name: string | null; room: string | null }> {
  const configured = chats.get(storedName);
  if (configured) return { name: storedName, room: roomKey(configured) };
  const room = (await tx.chat.findUnique({ where: { name: storedName } }))?.room ?? null;
  return { name: [...chats.values()].find((chat) => roomKey(chat) === room)?.name ?? null, room };
}

/** With no chat configured, messages from and for a removed one may still need handling. */
export async function hasHadChats(tx: Tx): Promise<boolean> {
  const rows = await tx.$queryRaw<unknown[]>`
    SELECT 1 FROM "Chat" UNION ALL SELECT 1 FROM "ChatPosition"
    UNION ALL SELECT 1 FROM "Effect" WHERE queue = 'chat' AND "doneAt" IS NULL LIMIT 1`;
  return rows.length > 0;
}

/** The oldest event of a chat that waits at this stage. */
export async function nextChatEvent(tx: Tx, chat: string, stage: "heard" | "room"): Promise<ChatEvent | null> {
  // Postgres uses a partial index on an enum only for a literal, which Prisma's own queries do not send.
  const [row] = await tx.$queryRaw<ChatEvent[]>`
    SELECT * FROM "ChatEvent" WHERE chat = ${chat} AND stage = ${stage} AND stage <> 'done' ORDER BY id LIMIT 1`;
  return row ?? null;
}
