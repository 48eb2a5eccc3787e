import { type RoomEffect, RoomFact } from "@forgehand/shared/domain";
import type { Context, WakeUp } from "@forgehand/queue";
import { type ChatEvent, nextChatEvent, Prisma, roomGroup, toJson, type Tx } from "@forgehand/db";
import { unreadableMessage } from "../wording/chat.ts";
import { vmReport } from "../wording/holds.ts";
import * as say from "../wording/room.ts";
import { type RoomAnswer, answerInRoom } from "./answer.ts";

/** Any number that no other advisory lock uses. */
const ROOM_LOCK = 7_140_002;
/** The sweeper brings a failed fact round again until it is this old. */
const GIVE_UP_AFTER_MS = 60_000;

/** A condition on "Problem". A chat is not told of its own problems, which would be over before the notice arrived. */
const isUnannouncedIn = (chat: Prisma.Sql) => Prisma.sql`
  NOT ${chat} = ANY("toldIn") AND NOT (split_part(key, '/', 1) IN ('chat', 'hear', 'listen') AND split_part(key, '/', 2) = ${chat})`;

async function enqueue(tx: Tx, chat: string, key: string, effects: RoomEffect[]): Promise<WakeUp[]> {
  const rows = effects.map((effect, index) => ({ key: `${key}#${index}`, type: effect.type, payload: toJson(effect) }));
  await tx.effect.createMany({ data: rows.map((row) => ({ ...row, queue: "chat", groupName: chat })) });
  return effects[0] ? [{ queue: "chat", group: chat, reason: `${chat}: ${effects[0].type}` }] : [];
}

async function answerTo({ config }: Context, tx: Tx, { chat, key, payload }: ChatEvent): Promise<RoomAnswer> {
  const fact = RoomFact.parse(payload);
  switch (fact.type) {
    case "message":
      return answerInRoom({ tx, config, chat, key, message: fact });
    case "message.unreadable":
      return { reply: unreadableMessage(fact.operator, fact.reason) };
    case "vm.reported":
      return { reply: vmReport(fact.report) };
    case "request.refused":
      return { reply: say.requestRefused(fact.project, fact.reason) };
  }
}

/** One fact that cannot be parsed or handled must not hold up the room for ever. */
async function answerOrGiveUp(context: Context, tx: Tx, row: ChatEvent): Promise<RoomAnswer> {
  if (Date.now() - row.createdAt.getTime() < GIVE_UP_AFTER_MS) return answerTo(context, tx, row);
  await tx.$executeRaw`SAVEPOINT fact`;
  try {
    return await answerTo(context, tx, row);
  } catch (error) {
    await tx.$executeRaw`ROLLBACK TO SAVEPOINT fact`;
    context.log.error({ chat: row.chat, key: row.key, err: error }, "Gave up on a message at the chat's top level");
    return { reply: say.couldNotHandle() };
  }
}

async function handleFact(context: Context, tx: Tx, row: ChatEvent): Promise<WakeUp[]> {
  const fact = RoomFact.safeParse(row.payload).data;
  const { reply, accepted, wakeUp } = await answerOrGiveUp(context, tx, row);
  const thread = fact && "thread" in fact ? fact.thread : null;
  const messageId = fact?.type === "message" ? fact.messageId : null;
  const source = { channel: "chat", chat: row.chat, messageId } as const;
  const effects: RoomEffect[] = accepted ? [{ type: "message.acknowledge", source, as: "accepted" }] : [];
  if (reply) effects.push({ type: "room.post", text: reply, thread });

  const isIgnored = effects.length === 0 && !wakeUp;
  await tx.chatEvent.updateMany({
    where: { id: row.id },
    data: { stage: "done", ...(isIgnored && { payload: Prisma.DbNull }) },
  });
  return [...(wakeUp ? [wakeUp] : []), ...(await enqueue(tx, row.chat, row.key, effects))];
}

/** Whatever needs an administrator is said once at the top level: a blocked VM, a paused agent, a forge that is down. */
async function announceProblems(tx: Tx, chat: string): Promise<WakeUp[]> {
  const problems = await tx.$queryRaw<{ key: string; message: string; since: Date }[]>`
    UPDATE "Problem" SET "toldIn" = array_append("toldIn", ${chat}::text) WHERE ${isUnannouncedIn(Prisma.sql`${chat}::text`)}
    RETURNING key, message, since`;
  const [first] = problems;
  if (!first) return [];
  const text = say.problemNotice(problems.map(({ message }) => message));
  const key = `problem/${first.key}/${first.since.toISOString()}`;
  return enqueue(tx, chat, key, [{ type: "room.post", text, thread: null }]);
}

/** Decides the next thing at a chat's top level, in one transaction. False when there is nothing more to do. */
export async function handleNextInRoom(context: Context, chat: string): Promise<boolean> {
  const { wakeUps, more } = await context.db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${ROOM_LOCK}::int, hashtext(${chat}))`;
    const row = await nextChatEvent(tx, chat, "room");
    if (row) return { wakeUps: await handleFact(context, tx, row), more: true };
    return { wakeUps: context.config.chats.has(chat) ? await announceProblems(tx, chat) : [], more: false };
  });
  context.queues.wakeAll(wakeUps);
  return more;
}

/** What was said in a chat that has since been removed is still acted on. */
export async function dueRooms({ db, config }: Context): Promise<string[]> {
  const rows = await db.$queryRaw<{ name: string }[]>`
    SELECT chat AS name FROM "ChatEvent" WHERE stage = 'room'
    UNION SELECT name FROM unnest(${[...config.chats.keys()]}::text[]) AS name
    WHERE EXISTS (SELECT 1 FROM "Problem" WHERE ${isUnannouncedIn(Prisma.sql`name`)})`;
  return rows.map(({ name }) => roomGroup(name));
}
