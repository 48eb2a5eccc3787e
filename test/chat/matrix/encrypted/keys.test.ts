// The adapter's keys and its trust in senders.
import { keyStore, openChat } from "@forgehand/chats";
import { connect } from "@forgehand/db";
import { OlmMachine } from "@matrix-org/matrix-sdk-crypto-wasm";
import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { judgeChat } from "../../../../apps/cli/src/doctor/chat.ts";
import { createDatabase } from "../../../support/postgres.ts";
import { draft, inboxOf } from "../../contract.ts";
import { olmDevice } from "./olm-device.ts";
import { startRoom } from "../room.ts";

async function encryptedRoom({ isYet = true, settings = {} } = {}) {
  const { url, drop } = await createDatabase(inject("postgresUrl"));
  const db = connect(url, 10_000);
  const room = await startRoom();
  if (isYet) await room.encrypt();
  const open = (more = {}) =>
    openChat({ ...room.config, ...more }, null, keyStore({ db, config: { leaseMs: 10_000 } }));
  const chat = await open(settings);
  const inbox = inboxOf(chat);
  onTestFinished(async () => {
    await inbox.stop();
    await room.close();
    await db.$disconnect().then(drop);
  });
  await inbox.start();
  expect(inbox.failure).toBeNull();
  const deviceOf = (role) => olmDevice(room.matrix.users[role], room.config.room, room.userId("bot"));
  return { db, room, open, chat, inbox, deviceOf, lead: await deviceOf("lead") };
}

describe("the adapter in an encrypted room", () => {
  test("reports encryption when it comes and at every start after, and reads from then on", async () => {
    const { db, room, inbox, lead } = await encryptedRoom({ isYet: false });
    await room.matrix.send("lead", "m.room.encryption", { algorithm: "not a state event" });
    expect(await inbox.hears(await room.say("lead", "in clear"))).toMatchObject({ text: "in clear" });
    expect(await db.chatKeys.count()).toBe(0);

    await room.encrypt();
    await vi.waitUntil(() => inbox.connections.length === 2, { timeout: 30_000 });
    expect(await inbox.hears((await lead.say("secret")).id)).toMatchObject({ text: "secret" });
    await inbox.stop();
    await inbox.start();
    expect(inbox.connections.map(({ encrypted }) => encrypted)).toEqual([false, true, true]);
  });

  test("a room that was encrypted gets no plain text when the server says that it is not", async () => {
    const { db, room, open } = await encryptedRoom();
    const invite = [room.userId("bot")];
    const { room_id } = await room.matrix.users.lead.call("POST", "/v3/createRoom", { invite });
    await db.chatKeys.updateMany({ data: { rooms: { push: room_id } } });
    const { id } = await (await open({ room: room_id })).post(draft("secret"));
    const path = `/v3/rooms/${encodeURIComponent(room_id)}/event/${encodeURIComponent(id)}`;
    expect(await room.matrix.users.lead.call("GET", path)).toMatchObject({ type: "m.room.encrypted" });
  });

  test("replicas post at once under one key, and the server sees no text", async () => {
    const { open, chat, lead } = await encryptedRoom();
    const posts = await Promise.all([chat.post(draft("one")), open().then((other) => other.post(draft("two")))]);
    const [one, two] = [await lead.read(posts[0].id), await lead.read(posts[1].id)];
    expect([one.content.body, two.content.body]).toEqual(["This is one.", "This is two."]);
    expect(two.raw.content.session_id).toBe(one.raw.content.session_id);
    expect(JSON.stringify(one.raw)).not.toContain("This is");
    expect(one.shield).toBe("UnverifiedIdentity");
    expect(await chat.findAtTop(new Date())).toEqual(expect.arrayContaining(posts));

    const long = draft("long", { markdown: "é".repeat(90_000), thread: posts[0].id });
    const { id } = await chat.post(long);
    await chat.edit(id, long);
    expect((await lead.read(id)).content.body).toContain("too long for chat");
  });

  test("a message waits for its key across a restart, ahead of its sender's next but not of others'", async () => {
    const { inbox, lead, deviceOf } = await encryptedRoom({ settings: { settleMs: 120_000 } });
    const second = await deviceOf("second");
    const { position } = inbox;
    const late = await lead.sayWithoutKey("revise: smaller");
    const next = await lead.say("approve");
    const other = await second.say("hello");
    await inbox.hears(other.id);
    expect(inbox.position).toBe(position);
    expect(inbox.reads.flatMap(({ keys }) => keys)).toEqual([]);

    await inbox.stop();
    await late.shareKey();
    await inbox.start();
    await inbox.hears(next.id);
    expect(inbox.heard.map(({ text }) => text)).toEqual(["hello", "revise: smaller", "approve"]);

    const edit = {
      "m.new_content": { msgtype: "m.text", body: "stop" },
      "m.relates_to": { rel_type: "m.replace", event_id: next.id },
    };
    const edited = await inbox.hears((await lead.say("* stop", edit)).id);
    expect(edited).toMatchObject({ kind: "edited", messageId: next.id, text: "stop" });
  });

  test("what is in clear, replayed, another's, unsigned or without a key is reported and not obeyed", async () => {
    const { room, inbox, lead, deviceOf } = await encryptedRoom();
    const reasonFor = async (id) => (await inbox.hears(id)).reason;
    expect(await reasonFor(await room.say("lead", "approve"))).toBe("plain");

    const said = await lead.say("approve");
    expect(await inbox.hears(said.id)).toMatchObject({ kind: "said", text: "approve" });
    expect(await reasonFor(await lead.put(said.content))).toBe("untrusted");
    expect(await reasonFor(await (await deviceOf("second")).put(said.content))).toBe("untrusted");

    const sign = await lead.startCrossSigning();
    expect(await reasonFor((await lead.say("approve")).id)).toBe("untrusted");
    await sign();
    expect(await inbox.hears((await lead.say("signed")).id)).toMatchObject({ kind: "said", text: "signed" });

    const lost = await lead.sayWithoutKey("approve");
    expect(await reasonFor(lost.id)).toBe("no_key");
    expect(inbox.deliveries.filter(({ key }) => key === lost.id)).toHaveLength(1);
  });

  test("restored keys send on no ratchet that they have used, and still receive", async () => {
    const { db, chat, inbox, lead, deviceOf } = await encryptedRoom();
    await inbox.hears((await lead.say("hello")).id);
    const before = await lead.read((await chat.post(draft("before"))).id);
    const backup = await db.chatKeys.findFirst();
    await chat.post(draft("lost"));
    await inbox.stop();
    const meanwhile = await lead.say("meanwhile");
    await db.chatKeys.updateMany({ data: backup });

    const after = await lead.read((await chat.post(draft("after"))).id);
    expect(after.content.body).toBe("This is after.");
    expect(after.raw.content.session_id).not.toBe(before.raw.content.session_id);
    // Type 0 begins an Olm session, and type 1 continues one.
    const olmTypes = ({ toDevice }) => toDevice.flatMap(({ content }) => Object.values(content.ciphertext)[0].type);
    expect([olmTypes(before), olmTypes(after)]).toEqual([[1], [0]]);

    await inbox.start();
    expect(await inbox.hears(meanwhile.id)).toMatchObject({ text: "meanwhile" });
    expect(await inbox.hears((await (await deviceOf("second")).say("new")).id)).toMatchObject({ text: "new" });
  });

  test("keys move to a storeKey, and neither a wrong secret nor an empty database replaces them", async () => {
    const { db, open, inbox, lead } = await encryptedRoom();
    await inbox.stop();
    const { id } = await (await open({ storeKey: "a-secret-of-its-own" })).post(draft("moved"));
    expect((await lead.read(id)).content.body).toBe("This is moved.");

    const refusal = (text) => ({ code: "chat_refused", message: expect.stringContaining(text) });
    await expect((await open()).post(draft("no"))).rejects.toMatchObject(refusal("another secret"));
    await db.chatKeys.deleteMany();
    await expect((await open()).post(draft("no"))).rejects.toMatchObject(refusal("not in this database"));
  });

  test("a new token works by either remedy, and doctor warns of the unsigned device that the second makes", async () => {
    const { room, open, inbox, lead } = await encryptedRoom();
    await inbox.stop();
    const { bot } = room.matrix.users;
    const operators = new Map([["lead", { accounts: new Map([["team", room.userId("lead")]]) }]]);
    const doctor = (token) => judgeChat({ caFile: null, operators }, { ...room.config, token });
    const readBack = async (more) => (await lead.read((await (await open(more)).post(draft("new"))).id)).content;

    const { token } = await bot.logIn(bot.device);
    await expect(readBack({ token })).rejects.toMatchObject({
      remedy: expect.stringMatching(/storeKey .* the former token .* another device_id/),
    });
    expect((await readBack({ token, storeKey: bot.token })).body).toContain("This is");
    expect(await doctor(token)).toMatchObject({ status: "ok" });

    const { token: replacement } = await bot.logIn("ANOTHER");
    const warning = { status: "warn", message: expect.stringContaining("has not signed its device ANOTHER") };
    expect(await doctor(replacement)).toMatchObject(warning);
    expect((await readBack({ token: replacement })).body).toContain("This is");
    expect(await doctor(replacement)).toMatchObject(warning);
  });

  test("a key that comes in the sync that switches a second room's encryption on is taken in once", async () => {
    const { room, open, inbox, lead } = await encryptedRoom();
    await inbox.stop();
    const { call } = room.matrix.users.lead;
    const { room_id } = await call("POST", "/v3/createRoom", { invite: [room.userId("bot")] });
    const received = vi.spyOn(OlmMachine.prototype, "receiveSyncChanges");
    onTestFinished(() => received.mockRestore());
    const stop = new AbortController();

    await (await open({ room: room_id })).listen({
      signal: stop.signal,
      position: null,
      readAt: null,
      store: async () => {},
      beginRead: async () => async () => {},
      // No sync runs during this call, so the next one brings both.
      async connected({ encrypted }) {
        if (encrypted) return stop.abort();
        await lead.say("hello");
        const state = `/v3/rooms/${encodeURIComponent(room_id)}/state/m.room.encryption/`;
        await call("PUT", state, { algorithm: "m.megolm.v1.aes-sha2" });
      },
    });
    expect(received.mock.calls.map(([events]) => JSON.parse(events).length)).toEqual([1, 0]);
  });
});
