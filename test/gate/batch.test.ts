import { connect, listItems } from "@forgehand/db";
import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { load, SAMPLE } from "../config/sample.ts";
import { handleBatch } from "../../services/gate/src/batch.ts";
import { ITEMS_PER_BATCH } from "../../services/gate/src/claim.ts";
import { sharedDrain } from "../../services/gate/src/drain.ts";
import { ISSUE, planOf } from "../../services/gate/src/testing/samples.ts";
import { createDatabase } from "../support/postgres.ts";

const at = "2026-01-01T00:00:00Z";
const note = (text) => ({
  type: "message",
  operator: "lead",
  text,
  source: { channel: "issue", commentId: "1" },
  saw: null,
});

/** Three items that are being planned. */
async function gateWithItems(chats = []) {
  const { url, drop } = await createDatabase(inject("postgresUrl"));
  const db = connect(url, 10_000);
  onTestFinished(() => db.$disconnect().then(drop));
  const quiet = () => {};
  const log = { info: quiet, debug: quiet, warn: quiet, error: quiet, child: () => log };
  const context = {
    config: { ...load(SAMPLE), chats: new Map(chats.map((name) => [name, { name }])) },
    db,
    log,
    queues: { wakeAll: quiet, wake: quiet, discardWaiting: quiet },
  };
  const repository = {
    forge: "main",
    forgeUrl: "u",
    remoteId: "1",
    fullName: "owner/name",
    configuredAs: "owner/name",
  };
  const { id: repositoryId } = await db.repository.create({ data: { ...repository, project: "demo" } });

  let keys = 0;
  const add = (itemId, ...facts) =>
    db.event.createMany({
      data: facts.map((fact) => ({ itemId, key: `k${++keys}`, type: fact.type, payload: { ...fact, at } })),
    });
  async function drain(asked = []) {
    for (let moved = asked; (moved = await handleBatch(context, { asked: moved, alone: false })).length > 0; );
  }
  for (const [issue, id] of ["a", "b", "c"].entries()) {
    await db.item.create({ data: { id, repositoryId, issue } });
    await add(
      id,
      { type: "issue.read", issue: ISSUE },
      { type: "issue.assigned", login: "lead", operator: "lead", earlier: [] },
    );
  }
  await drain();
  const notesOf = async (id) => (await db.item.findUnique({ where: { id } })).state.feedback.notes;
  const failures = async () => (await db.event.findMany({ where: { handledAt: null } })).map((event) => event.failures);
  return { url, db, context, add, drain, notesOf, failures, nextKey: () => `k${keys + 1}` };
}

test("an item is indexed when it starts, and again only when its words change", async () => {
  const { db, add, drain } = await gateWithItems();
  const found = async (q) => (await listItems(db, load(SAMPLE), { q })).items.map(({ id }) => id);
  const written = () => db.$queryRaw`SELECT xmin::text FROM "ItemSearch" ORDER BY "itemId"`;
  const edited = (words) => ({ type: "issue.read", issue: { ...ISSUE, brief: { ...ISSUE.brief, ...words } } });
  expect(await found(ISSUE.brief.title)).toEqual(["c", "b", "a"]);

  const before = await written();
  await add("a", note("A note."));
  await drain();
  expect(await written()).toEqual(before);

  await add("a", edited({ title: "Zebra" }));
  await add("b", edited({ body: "Zebra quokka" }));
  await drain();
  expect(await found("zebra")).toEqual(["b", "a"]);
  await add("b", edited({ body: "Quokka" }));
  await drain();
  expect([await found("zebra"), await found("quokka")]).toEqual([["a"], ["b"]]);
});

async function holding(url, sql) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  await client.query(`BEGIN; ${sql}`);
  return () => client.end();
}

test("racing gates handle each item's events once and in order, and its effects keep that order", async () => {
  const { db, add, drain, notesOf } = await gateWithItems();
  const texts = Array.from({ length: 35 }, (_, n) => `Note ${n}.`);
  for (const text of texts) for (const id of ["a", "b", "c"]) await add(id, note(text));
  await Promise.all([drain(), drain(), drain()]);
  for (const id of ["a", "b", "c"]) expect(await notesOf(id)).toEqual(texts);
  const shown = await db.effect.findMany({ where: { itemId: "b", type: "status.show" }, orderBy: { id: "asc" } });
  // Of the edits in one transaction, which takes ten of an item's events, only the last is stored.
  const counted = shown.slice(1).map(({ payload }) => Number(/\b(\d+) notes? for/.exec(payload.text)[1]));
  expect(counted).toEqual([10, 20, 30, 35]);
  const where = { itemId: "b", type: "message" };
  const events = await db.event.findMany({ where, orderBy: { id: "asc" } });
  const replies = await db.effect.findMany({
    where: { ...where, type: "message.acknowledge" },
    orderBy: { id: "asc" },
  });
  expect(replies.map(({ key }) => key)).toEqual(events.map(({ key }) => `${key}#0`));
});

test("one look works off a backlog of several batches, in order, past an event that the rules throw on", async () => {
  const { db, context, add, failures } = await gateWithItems();
  const ids = Array.from({ length: 2 * ITEMS_PER_BATCH + 1 }, (_, n) => `many${n}`);
  await db.item.createMany({ data: ids.map((id, n) => ({ id, repositoryId: 1, issue: 10 + n })) });
  await add("a", { type: "pull.published", branch: "unknown", pull: { number: 1, url: "u", state: "open" } });
  const facts = [
    { type: "issue.read", issue: ISSUE },
    { type: "issue.assigned", login: "lead", operator: "lead", earlier: [] },
    note("One."),
    note("Two."),
  ];
  for (const [n, fact] of facts.entries()) {
    const data = ids.map((itemId) => ({ itemId, key: `m${n}`, type: fact.type, payload: { ...fact, at } }));
    await db.event.createMany({ data });
  }
  await sharedDrain(context)("b");

  const items = await db.item.findMany({ where: { id: { in: ids } } });
  expect(items.map(({ state }) => state.feedback.notes)).toEqual(ids.map(() => ["One.", "Two."]));
  const effects = await db.effect.findMany({ where: { itemId: ids[0], queue: "publisher" }, orderBy: { id: "asc" } });
  const [status, reply] = ["status.show", "message.acknowledge"];
  expect(effects.map(({ type }) => type)).toEqual([status, reply, reply, status]);
  expect(await failures()).toHaveLength(1);
});

test("an event that Postgres refuses, or that the rules throw on, holds only its own item", async () => {
  const { db, add, drain, notesOf, failures, nextKey } = await gateWithItems();
  await db.effect.create({
    data: { itemId: "a", key: `${nextKey()}#0`, type: "t", queue: "q", groupName: "g", payload: {} },
  });
  await add("a", note("Refused."));
  await add(
    "b",
    note("Before."),
    { type: "pull.published", branch: "unknown", pull: { number: 1, url: "u", state: "open" } },
    note("After."),
  );
  await add("c", note("One."), note("Two."));
  await drain();
  expect([await notesOf("a"), await notesOf("b"), await notesOf("c")]).toEqual([[], ["Before."], ["One.", "Two."]]);

  // They are tried again when they are woken, and not with every batch.
  const before = await failures();
  await add("c", note("Three."));
  await drain();
  expect(await failures()).toEqual(before);
  await drain(["a"]);
  expect(Math.max(...(await failures()))).toBe(2);
});

test("rows that a frozen process holds delay only their items, and count as no failure", async () => {
  const { url, db, add, drain, notesOf, failures } = await gateWithItems();
  await add("a", note("stop"), {
    type: "run.ended",
    run: 1,
    role: "plan",
    outcome: { kind: "stopped" },
    work: null,
    usage: null,
  });
  await drain();
  const release = await holding(
    url,
    `SELECT 1 FROM "Ask" FOR UPDATE; SELECT 1 FROM "Item" WHERE id = 'b' FOR NO KEY UPDATE`,
  );
  await add("a", note("abandon"));
  for (const id of ["b", "c"]) await add(id, note("Hello."));
  await drain();
  expect([await notesOf("b"), await notesOf("c"), await failures()]).toEqual([[], ["Hello."], [0, 0]]);

  await release();
  await drain();
  expect(await db.item.findUnique({ where: { id: "a" } })).toMatchObject({ stage: "abandoned" });
  expect(await notesOf("b")).toEqual(["Hello."]);
});

test("items that cannot start, since their project now names another repository, hold up no others", async () => {
  const { db, add, drain, notesOf } = await gateWithItems();
  const former = { forge: "main", forgeUrl: "u", remoteId: "2", fullName: "owner/old", configuredAs: "owner/old" };
  const { id: repositoryId } = await db.repository.create({ data: { ...former, project: "demo" } });
  const items = Array.from({ length: ITEMS_PER_BATCH }, (_, issue) => ({ id: `old${issue}`, repositoryId, issue }));
  await db.item.createMany({ data: items });
  for (const { id } of items) await add(id, { type: "issue.read", issue: ISSUE });
  await add("a", note("Hello."));
  await drain(["a"]);
  expect(await notesOf("a")).toEqual(["Hello."]);
});

test("an ask's deadline waits for all that may have been written before it, on every channel", async () => {
  const { db, add, drain } = await gateWithItems(["team"]);
  const [long, dueAt, now] = [60_000, 30_000, 0].map((agoMs) => new Date(Date.now() - agoMs));
  const result = { status: "plan", ...planOf("One") };
  for (const [issue, itemId] of ["a", "b"].entries()) {
    await add(itemId, {
      type: "run.ended",
      run: 1,
      role: "plan",
      outcome: { kind: "result", result },
      work: null,
      usage: null,
    });
    await drain();
    const payload = { type: "ask.deadline", rev: 1, at };
    await db.event.create({ data: { itemId, key: "ask/1/ask.deadline", type: payload.type, payload, dueAt } });
    await db.watch.create({ data: { repositoryId: 1, issue, startsAt: "0", syncedAt: long } });
  }
  const asks = async () => {
    await drain();
    return (await db.ask.findMany({ where: { rev: 1 }, orderBy: { itemId: "asc" } })).map(({ state }) => state);
  };

  await db.chat.create({ data: { name: "team", room: "matrix/!room", readAt: now } });
  expect(await asks(), "the forge is unread").toEqual(["open", "open"]);

  await db.chat.updateMany({ data: { readAt: long } });
  await db.watch.updateMany({ data: { syncedAt: now } });
  expect(await asks(), "the chat is unread").toEqual(["open", "open"]);

  await db.chat.updateMany({ data: { readAt: now } });
  await db.chatEvent.create({ data: { chat: "team", key: "1", stage: "heard" } });
  expect(await asks(), "a chat message is on its way").toEqual(["open", "open"]);

  await db.chatEvent.updateMany({ data: { stage: "done" } });
  await add("a", { ...note("approve"), saw: { rev: 1, intact: true } });
  expect(await asks()).toEqual(["answered", "expired"]);
});

test("an item whose event is set aside says so, until a replay", async () => {
  const { db, add, drain } = await gateWithItems();
  const headline = async () => (await db.item.findUnique({ where: { id: "a" } })).sheet.headline;
  await add("a", { type: "pull.published", branch: "unknown", pull: { number: 1, url: "u", state: "open" } });
  for (let tries = 0; tries < 6; tries++) await drain(["a"]);
  expect(await headline()).toMatch(/^\*\*Held up.*forgehand replay demo#0/);

  await db.event.updateMany({
    where: { setAsideAt: { not: null } },
    data: { payload: { type: "run.started", run: 1, at } },
  });
  await add("a", { type: "replay", operator: "lead", channel: "API" });
  await drain(["a"]);
  expect(await headline()).toMatch(/^\*\*Planning/);
});

test("an event or a state that cannot be read is set aside and reported, and holds only its own item", async () => {
  const { db, add, drain, notesOf } = await gateWithItems();
  await db.item.update({ where: { id: "b" }, data: { state: { version: 99 } } });
  await add("a", { type: "unheard.of" });
  for (const id of ["b", "c"]) await add(id, note("Hello."));
  for (let tries = 0; tries < 5; tries++) await drain(["a", "b"]);

  expect(await notesOf("c")).toEqual(["Hello."]);
  const problems = (await db.problem.findMany()).map(({ message }) => message.split(":")[0]);
  expect(problems.sort()).toEqual(["demo#0 is held up", "demo#1 is held up"]);
});

test("queries are never compiled, whatever the server's default", async () => {
  const { db } = await gateWithItems();
  const rows = await db.$queryRaw`SELECT setting, source FROM pg_settings WHERE name = 'jit'`;
  expect(rows).toEqual([{ setting: "off", source: "client" }]);
});
