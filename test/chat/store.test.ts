import { connect, followChatRenames, resolveChat } from "@forgehand/db";
import { expect, inject, onTestFinished, test } from "vitest";
import { recordedPosts } from "../../services/intake/src/chat/recorded-posts.ts";
import { threadsToRead } from "../../services/intake/src/chat/storage.ts";
import { createDatabase } from "../support/postgres.ts";

const configOf = (rooms) => ({
  chats: new Map(Object.entries(rooms).map(([name, room]) => [name, { kind: "slack", name, room }])),
});

/** The chats `a` and `b`, in the rooms A and B. Each has an item, and one of everything that names a chat. */
async function twoChats() {
  const { url, drop } = await createDatabase(inject("postgresUrl"));
  const db = connect(url, 10_000);
  onTestFinished(() => db.$disconnect().then(drop));
  await followChatRenames(db, configOf({ a: "A", b: "B" }));
  const { id: repositoryId } = await db.repository.create({
    data: { forge: "main", forgeUrl: "u", remoteId: "1", fullName: "o/n", project: "demo" },
  });
  for (const [issue, chat] of ["a", "b"].entries()) {
    const id = chat.toUpperCase();
    const effect = { key: id, type: "t", queue: "chat", payload: {} };
    await db.item.create({ data: { id, repositoryId, issue, chat } });
    await db.chatEvent.create({ data: { chat, key: "order/1", stage: "room", payload: { id } } });
    await db.effect.createMany({
      data: [
        { ...effect, groupName: chat },
        { ...effect, itemId: id, groupName: `${chat}/${id}` },
      ],
    });
    await db.event.create({ data: { itemId: id, key: id, type: "message", payload: { source: { chat } } } });
    await db.workRequest.create({
      data: {
        id,
        key: id,
        messageId: `wish ${id}`,
        project: "demo",
        text: "",
        operator: "lead",
        allGates: false,
        channel: "chat",
        chat,
      },
    });
    await db.problem.create({ data: { key: `vm/${id}`, message: id, toldIn: [chat] } });
  }

  /** The names under which the rows of a room now stand. */
  async function namesOf(id) {
    const problem = await db.problem.findFirst({ where: { message: id } });
    const effects = await db.effect.findMany({ where: { key: id }, orderBy: { id: "asc" } });
    const [top, thread] = effects.map(({ groupName }) => groupName.split("/")[0]);
    return {
      messages: new Set([
        top,
        (await db.chatEvent.findFirst({ where: { payload: { equals: { id } } } })).chat,
        (await db.event.findFirst({ where: { key: id } })).payload.source.chat,
        (await db.workRequest.findFirst({ where: { key: id } })).chat,
      ]),
      items: new Set([thread, (await db.item.findUnique({ where: { id } })).chat]),
      problems: new Set(problem.toldIn),
    };
  }
  return { db, namesOf };
}

const allUnder = (name) => ({ messages: new Set([name]), items: new Set([name]), problems: new Set([name]) });

test("chats that swap names keep their own rows, however many processes start", async () => {
  const { db, namesOf } = await twoChats();
  const readAt = new Date();
  await db.chat.update({ where: { name: "a" }, data: { readAt } });
  await Promise.all([1, 2, 3].map(() => followChatRenames(db, configOf({ a: "B", b: "A" }))));
  expect([await namesOf("A"), await namesOf("B")]).toEqual([allUnder("b"), allUnder("a")]);
  expect(await db.chat.findMany({ orderBy: { name: "asc" } })).toEqual([
    { name: "a", room: "slack B", readAt: null },
    { name: "b", room: "slack A", readAt },
  ]);
});

test("a former name still leads to its room, for a replica that goes on using it", async () => {
  const { db, namesOf } = await twoChats();
  const config = configOf({ c: "A" });
  await followChatRenames(db, config);
  await db.chatEvent.create({ data: { chat: "a", key: "order/1", stage: "room" } });
  await followChatRenames(db, config);
  expect(await namesOf("A")).toEqual(allUnder("c"));
  expect(await resolveChat(db, config, "a")).toEqual({ name: "c", room: "slack A" });
  expect(await resolveChat(db, config, "b")).toEqual({ name: null, room: "slack B" });
});

test("a name that gets another room takes its items along, and leaves the old room's messages apart", async () => {
  const { db, namesOf } = await twoChats();
  const config = configOf({ a: "C" });
  await followChatRenames(db, config);
  const { messages, items } = await namesOf("A");
  expect([messages.size, items]).toEqual([1, new Set(["a"])]);
  expect(await resolveChat(db, config, [...messages][0])).toEqual({ name: null, room: "slack A" });

  await followChatRenames(db, configOf({ a: "A" }));
  expect(await namesOf("A")).toEqual(allUnder("a"));
});

test("a message from a removed chat has seen only the posts that were older", async () => {
  const { db } = await twoChats();
  const at = (minute) => `2026-01-01T00:0${minute}:00.000Z`;
  const posts = [1, 2, 4].map((minute) => ({ id: `p${minute}`, thread: "root", identity: "i", at: at(minute) }));
  await db.effect.createMany({
    data: posts.map((result) => ({ key: result.id, type: "t", queue: "chat", groupName: "a/A", payload: {}, result })),
  });
  const lookups = recordedPosts(db, at(3));
  expect(await lookups.findInThread("root", "message")).toEqual(posts.slice(0, 2));
  expect(await lookups.findInThread("root", "p2")).toEqual(posts.slice(0, 1));
  expect(await lookups.findPost("p4", "root")).toEqual(posts[2]);
});

test("a catch-up reads a live item's thread, and the one below the message that asked for it", async () => {
  const { db } = await twoChats();
  const chat = configOf({ a: "A" }).chats.get("a");
  await db.thread.create({ data: { itemId: "A", room: "slack A", rootId: "root" } });
  await db.item.updateMany({ data: { stage: "planning" } });
  expect((await threadsToRead(db, chat)).sort()).toEqual(["root", "wish A"]);
  await db.item.updateMany({ data: { stage: "done", updatedAt: new Date(0) } });
  expect(await threadsToRead(db, chat)).toEqual([]);
});
