import { type OpenChat, type Posted, readIdentity } from "@forgehand/chats";
import type { Fact, RoomFact, RoomMessage, SeenAsk } from "@forgehand/shared/domain";
import type { Context, Lease } from "@forgehand/queue";
import {
  addEvents,
  type Db,
  nextChatEvent,
  Prisma,
  resolveChat,
  roomGroup,
  sentAsks,
  toJson,
  wasAskEdited,
} from "@forgehand/db";
import {
  approvalOf,
  asSeen,
  isBlank,
  mayAnswer,
  messageOf,
  newestRev,
  revOf,
  type Said,
  unreadFilesOf,
} from "./binding.ts";
import { checkAskOf, checkOnlyAsk } from "./edited-asks.ts";
import { OperatorEvent } from "./operator-event.ts";
import { type Lookups, recordedPosts } from "./recorded-posts.ts";

type Route = { kind: "item"; itemId: string; fact: Fact } | { kind: "room"; message: RoomFact } | { kind: "ignored" };
/** Where a message was written. `room` is null for a removed chat of which there is no record. */
type SourceChat = Lookups & { name: string; room: string | null };

const IGNORED: Route = { kind: "ignored" };
/** The gate reads the words. This only spares the chat a request for other talk. */
const MAY_APPROVE = /approve|\bgo\b/i;

async function seenAsk(db: Db, chat: SourceChat, itemId: string, rev: number): Promise<SeenAsk> {
  const wasSent = (await sentAsks(db, itemId, "chat")).some((ask) => ask.rev === rev);
  const taken = await db.effect.count({
    where: { itemId, key: `ask/${rev}/chat`, sentAt: null, result: { not: Prisma.AnyNull } },
  });
  await checkAskOf(db, chat, itemId);
  return asSeen(rev, { wasSent, wasTaken: taken > 0, wasEdited: await wasAskEdited(db, itemId, rev) });
}

async function itemOfPost(db: Db, post: Posted | null): Promise<string | null> {
  const id = post && readIdentity(post.identity)?.itemId;
  return id && (await db.item.findUnique({ where: { id }, select: { id: true } })) ? id : null;
}

async function itemOfThread(db: Db, chat: SourceChat, rootId: string): Promise<string | null> {
  const known = await db.thread.findFirst({ where: { room: chat.room ?? undefined, rootId } });
  if (known) return known.itemId;
  // A reply can come before the publisher has recorded the thread.
  const root = await chat.findPost(rootId, null);
  // Where the first message has been deleted, the asks below it still stand.
  return itemOfPost(db, root ?? (await chat.findInThread(rootId)).find((post) => readIdentity(post.identity)) ?? null);
}

function toRoom(event: Extract<OperatorEvent, { text: string }>, more: Partial<RoomMessage>): Route {
  const { operator, text, messageId, thread, at } = event;
  const flags = { addressed: false, edited: false, answersPerson: false };
  return { kind: "room", message: { type: "message", operator, text, messageId, thread, at, ...flags, ...more } };
}

/** The newest ask that stood above a message, in the chat's own order. */
async function newestAskAbove(chat: SourceChat, said: Said, replied: Posted | null): Promise<number | null> {
  const [thread, before] = said.thread ? [said.thread, said.messageId] : [replied?.thread, replied?.id];
  const above = thread && before ? await chat.findInThread(thread, before) : [];
  return newestRev(above, replied);
}

async function routeMessage(db: Db, chat: SourceChat, event: Said): Promise<Route> {
  const { text, thread, replyTo, addressed } = event;
  const unreadFiles = unreadFilesOf(event);
  if (isBlank(event) && !addressed && !unreadFiles) return IGNORED;
  const replied = replyTo ? await chat.findPost(replyTo, thread) : null;
  const itemId = thread ? await itemOfThread(db, chat, thread) : await itemOfPost(db, replied);
  if (!itemId) {
    if (!thread && MAY_APPROVE.test(text)) await checkOnlyAsk(db, chat);
    return toRoom(event, { addressed, unreadFiles, answersPerson: replyTo !== null && !replied });
  }

  if (!mayAnswer(event, replied, itemId))
    return { kind: "item", itemId, fact: messageOf(chat.name, event, null, null) };
  const rev = await newestAskAbove(chat, event, replied);
  const saw = rev ? await seenAsk(db, chat, itemId, rev) : null;
  return { kind: "item", itemId, fact: messageOf(chat.name, event, saw, replied) };
}

async function routeOf(db: Db, chat: SourceChat, event: OperatorEvent): Promise<Route> {
  const { operator } = event;
  const sourceOf = (messageId: string) => ({ channel: "chat", chat: chat.name, messageId }) as const;
  switch (event.kind) {
    case "said":
      return routeMessage(db, chat, event);
    case "thumbs_up": {
      const post = await chat.findPost(event.target, null);
      const [itemId, about] = [await itemOfPost(db, post), revOf(post)];
      if (!itemId || !about) return IGNORED;
      return { kind: "item", itemId, fact: approvalOf(chat.name, operator, await seenAsk(db, chat, itemId, about)) };
    }
    case "unreadable": {
      const { messageId, thread, reason } = event;
      const fact = { type: "message.unreadable", operator, reason } as const;
      const itemId = thread && (await itemOfThread(db, chat, thread));
      if (!itemId) return { kind: "room", message: { ...fact, thread } };
      return { kind: "item", itemId, fact: { ...fact, source: sourceOf(messageId) } };
    }
    case "edited": {
      const { key, messageId, text, thread } = event;
      const itemId = thread && (await itemOfThread(db, chat, thread));
      if (!itemId) return toRoom(event, { edited: true });
      const where = { chat_key: { chat: chat.name, key: messageId } };
      const known = key !== messageId && (await db.chatEvent.findUnique({ where })) !== null;
      const fact = { type: "message.edited", operator, text, source: sourceOf(messageId), known } as const;
      return { kind: "item", itemId, fact };
    }
  }
}

/** Passes the oldest stored event to its item, bound to the ask that its writer saw, or to the room. False if none is left. */
export async function routeNext(
  { config, db, queues }: Context,
  chats: Map<string, OpenChat>,
  name: string,
  lease: Lease,
): Promise<boolean> {
  const row = await nextChatEvent(db, name, "heard");
  if (!row) return false;
  const event = OperatorEvent.parse(row.payload);
  const { name: current, room } = await resolveChat(db, config, name);
  const lookups = chats.get(current ?? "") ?? recordedPosts(db, event.at);
  const route = await routeOf(db, { ...lookups, name, room }, event);

  await lease.commit(async (tx) => {
    const payload = route.kind === "room" ? toJson(route.message) : Prisma.DbNull;
    const stage = route.kind === "room" ? "room" : "done";
    await tx.chatEvent.updateMany({ where: { id: row.id }, data: { stage, payload } });
    if (route.kind === "item")
      await addEvents(tx, route.itemId, [{ key: `chat/${event.key}`, event: { ...route.fact, at: event.at } }]);
  });
  if (route.kind === "room") queues.wake("gate", roomGroup(name), `${name}: a message`);
  if (route.kind === "item") queues.wake("gate", route.itemId, route.fact.type);
  return true;
}
