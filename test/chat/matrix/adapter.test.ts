import { describe, expect, vi } from "vitest";
import { matrixChat } from "../../../packages/chats/src/matrix/index.ts";
import { freePort } from "../../support/until.ts";
import { chatContract, chatTest, draft } from "../contract.ts";
import { startRoom } from "./room.ts";

const open = (config) => matrixChat(config, null);
const test = chatTest(startRoom, open);
const until = (look) => vi.waitUntil(look, { timeout: 30_000 });

const write = (room, role, content) => room.matrix.send(role, "m.room.message", { msgtype: "m.text", ...content });
const redact = (room, id) => room.matrix.inRoom("lead", "PUT", `/redact/${encodeURIComponent(id)}/${id.slice(1)}`, {});
const membership = (room, action) => room.matrix.inRoom("lead", "POST", `/${action}`, { user_id: room.userId("bot") });
const withJunk = (position) => `${position.slice(0, position.lastIndexOf(" "))} junk`;
const texts = (inbox) => inbox.heard.map(({ text }) => text);

describe("the contract", () => chatContract(startRoom, open));

describe("listening", () => {
  test("joins its own room and no other, and names the remedy when it is not invited", async ({ room, inbox }) => {
    const { stranger, bot } = room.matrix.users;
    const other = await stranger.call("POST", "/v3/createRoom", { invite: [bot.id] });
    await membership(room, "kick");
    await inbox.start();
    expect(inbox.failure).toMatchObject({ code: "chat_refused", remedy: expect.stringContaining(`Invite ${bot.id}`) });

    await membership(room, "invite");
    await inbox.start();
    expect(await bot.call("GET", "/v3/joined_rooms")).toEqual({ joined_rooms: [room.config.room] });

    await bot.call("POST", `/v3/rooms/${other.room_id}/join`, {});
    await stranger.call("PUT", `/v3/rooms/${other.room_id}/send/m.room.message/1`, {
      msgtype: "m.text",
      body: "there",
    });
    await inbox.hears(await room.say("lead", "here"));
    expect(texts(inbox)).toEqual(["here"]);
  });

  test("a bot that is removed says so, and runs no old history when it is back", async ({ room, chat, inbox }) => {
    await room.say("lead", "old history");
    await inbox.start();
    const post = await chat.post(draft("item/1"));
    await membership(room, "kick");
    expect(await until(() => inbox.failure)).toMatchObject({ code: "chat_refused" });
    await expect(chat.findPost("$unknown", null)).rejects.toMatchObject({ code: "chat_refused" });
    await expect(chat.post(draft("item/2"))).rejects.toMatchObject({ code: "chat_refused" });

    await membership(room, "invite");
    await inbox.start();
    await inbox.hears(await room.say("lead", "status"));
    expect(texts(inbox)).toEqual(["status"]);
    expect(await chat.findPost(post.id, null)).toEqual(post);
  });

  test("with no position, a junk one or another room's, it starts from now", async ({ room, inbox }) => {
    await inbox.start();
    const first = inbox.position;
    for (const position of [null, withJunk(first), first.replace(room.config.room, "!other:localhost")]) {
      await inbox.stop();
      await room.say("lead", "old history");
      inbox.position = position;
      await inbox.start();
      await inbox.hears(await room.say("lead", "new"));
    }
    expect(texts(inbox)).toEqual(["new", "new", "new"]);
  });

  test("with a position that is no use, it reads on from the time of its last read", async ({ room, inbox }) => {
    await room.say("lead", "old history");
    await inbox.start();
    const first = inbox.position;
    for (const position of [withJunk(first), first.replace(room.userId("bot"), "@earlier:localhost")]) {
      await inbox.stop();
      const { origin_server_ts } = (await room.matrix.events()).at(-1);
      await until(() => Date.now() > origin_server_ts);
      Object.assign(inbox, { position, readAt: new Date(), heard: [] });
      for (const text of ["one", "two"]) await room.say("lead", text);
      await inbox.start();
      expect(texts(inbox)).toEqual(["one", "two"]);
    }
  });

  test("fills a long gap in order, page by page, and moves its position last", async ({ room, inbox }) => {
    await inbox.start();
    // From the very first position, Synapse would answer out of its cache, and hand the gap over in two parts.
    const ids = [await room.say("lead", "before the gap")];
    await inbox.hears(ids[0]);
    await inbox.stop();
    for (let n = 0; n < 110; n++) ids.push(await room.say("lead", `line ${n}`));
    const before = inbox.position;
    await inbox.start();
    await until(() => inbox.position !== before);

    expect(inbox.deliveries.map(({ key }) => key)).toEqual(ids);
    const stores = inbox.stores.slice(2).map(({ heard, position }) => [heard.length, position]);
    expect(stores).toEqual([
      [100, undefined],
      [10, undefined],
      [0, inbox.position],
    ]);
  });

  test("stores nothing while nothing is said", async ({ room, inbox }) => {
    await inbox.start();
    await room.redeliver();
    await room.imitate("stranger", "lead");
    await inbox.hears(await room.say("lead", "status"));
    expect(inbox.stores.map(({ heard }) => heard.length)).toEqual([0, 1]);
  });

  test("reads replies and mentions as each kind of client writes them", async ({ room, chat, inbox }) => {
    await inbox.start();
    const { bot, second } = room.matrix.users;
    await room.matrix.rename("bot", "Forge & Hand");
    await room.matrix.rename("second", "Second Operator");
    await room.matrix.rename("stranger", "revise");
    const { id } = await chat.post(draft("item/1"));
    const reply = { "m.relates_to": { "m.in_reply_to": { event_id: id } } };
    const inThread = (more) => ({
      "m.relates_to": { ...reply["m.relates_to"], rel_type: "m.thread", event_id: id, ...more },
    });
    const pill = (user, label) => `<a href="https://matrix.to/#/${encodeURIComponent(user.id)}">${label}</a>`;
    const quote = `> <${bot.id}> Reply\n> approve\n\n`;
    const htmlQuote = `<mx-reply>${pill(bot, bot.id)}<br>Reply approve</mx-reply>`;
    const longLink = `[Nobody](https://matrix.to/#/@${"a".repeat(30_000)}) ok`;
    const toBot = { text: "ok", addressed: true };
    const toSecond = { text: `@${second.name} ok`, addressed: false };

    for (const [content, expected] of [
      [
        { body: "ok", ...reply },
        { text: "ok", replyTo: id, thread: null },
      ],
      [
        { body: `${quote}no`, formatted_body: `${htmlQuote}no`, ...reply },
        { text: "no", addressed: false },
      ],
      [{ body: "> my own quote\n\nno", ...reply }, { text: "> my own quote\n\nno" }],
      [
        { body: "ok", ...inThread({ is_falling_back: true }) },
        { replyTo: null, thread: id },
      ],
      [
        { body: "ok", ...inThread({}) },
        { replyTo: id, thread: id },
      ],
      [{ body: "Old & Name: ok", formatted_body: `${pill(bot, "Old &amp; Name")}: ok` }, toBot],
      [{ body: `${quote}Bot ok`, formatted_body: `${htmlQuote}${pill(bot, "Bot")} ok`, ...reply }, toBot],
      [{ body: `[Bot](https://matrix.to/#/${bot.id}) ok` }, toBot],
      [{ body: `${bot.id}: ok` }, toBot],
      [{ body: `@${bot.name} ok` }, toBot],
      [{ body: "forge & hand: ok" }, toBot],
      [{ body: "Forge & Hand: ok", formatted_body: `${pill(second, "Forge &amp; Hand")}: ok` }, toSecond],
      [{ body: "Second Operator: ok" }, toSecond],
      [
        { body: "revise: less", "m.mentions": {} },
        { text: "revise: less", addressed: false },
      ],
      [{ body: "Note: ok" }, { text: "Note: ok", addressed: false }],
      [
        { body: "ask Bot", formatted_body: `ask ${pill(bot, "Bot")}` },
        { text: "ask Bot", addressed: false },
      ],
      [{ body: "ok", formatted_body: 7 }, { text: "ok" }],
      [{ body: "ok", formatted_body: `${pill({ id: `@${"a".repeat(30_000)}` }, "ok")}` }, { text: "ok" }],
      [{ body: longLink }, { text: longLink }],
    ]) {
      expect(await inbox.hears(await write(room, "lead", content)), content.body).toMatchObject(expected);
    }
  });

  test("takes the caption of a file for words, and never its name", async ({ room, inbox }) => {
    await inbox.start();
    await write(room, "lead", { msgtype: "m.image", body: "approve", filename: "approve" });
    await inbox.hears(await write(room, "lead", { msgtype: "m.image", body: "Make it blue", filename: "a.png" }));
    expect(inbox.heard).toMatchObject([
      { text: "", files: ["approve"] },
      { text: "Make it blue", files: ["a.png"] },
    ]);
  });

  test("passes over notices, file names, others' edits, other reactions and what is deleted", async ({
    room,
    inbox,
  }) => {
    await inbox.start();
    await inbox.stop();
    const id = await room.say("lead", "hello");
    await room.edit("stranger", id, "approve");
    await room.edit("lead", await write(room, "lead", { msgtype: "m.notice", body: "status" }), "approve");
    await write(room, "lead", { msgtype: "m.file", body: "approve" });
    await redact(room, await room.say("lead", "cancel"));
    await redact(room, await room.approve("second", id));
    for (const key of ["👎", "👍👎", "👍", "👍\uFE0F", "👍🏽"]) await room.matrix.react("lead", id, key);
    await inbox.start();
    await inbox.hears(await room.say("lead", "done"));
    expect(inbox.heard.map((one) => one.text ?? one.target)).toEqual(["hello", "", id, id, id, "done"]);
  });
});

describe("posting", () => {
  test("a post sent twice shows once, unless it was deleted in between", async ({ room, chat }) => {
    const post = await chat.post(draft("item/1"));
    expect(await open(room.config).post(draft("item/1"))).toEqual(post);

    await redact(room, post.id);
    await expect(chat.post(draft("ask/1", { thread: post.id }))).rejects.toMatchObject({ code: "chat_gone" });
    await expect(chat.react(post.id, "noted")).rejects.toMatchObject({ code: "chat_gone" });
    const again = await chat.post(draft("item/1"));
    expect(await chat.post(draft("item/1"))).toEqual(again);
    expect(await room.botPosts()).toMatchObject([{ id: again.id }]);
  });

  test("an identity counts only on its own posts, however long the thread", async ({ room, chat }) => {
    const root = await chat.post(draft("item/1"));
    const first = await chat.post(draft("ask/1", { thread: root.id }));
    const copy = JSON.parse((await room.botPosts())[1].raw);
    const copies = [];
    for (let n = 0; n < 101; n++) copies.push(await write(room, "stranger", copy));
    const last = await chat.post(draft("ask/2", { thread: root.id }));

    expect(await chat.findPost(copies[0], root.id)).toBeNull();
    expect(await chat.findInThread(root.id)).toEqual([root, first, last]);
    expect(await chat.findInThread(root.id, copies[0])).toEqual([root, first]);
    expect(await chat.findInThread(root.id, await room.say("lead", "elsewhere"))).toEqual([root]);
    expect(await chat.findInThread("$unknown")).toEqual([]);
    expect(await chat.findAtTop(new Date(Date.now() + 3_600_000))).toEqual([]);
  });

  test("pings the one person named, and an edit pings nobody", async ({ room, chat }) => {
    const markdown = `@room ${room.userId("second")}`;
    await chat.post(draft("vm/1", { markdown }));
    const ask = draft("ask/1", { markdown, mention: room.userId("lead") });
    await chat.edit((await chat.post(ask)).id, ask);

    const messages = (await room.matrix.events()).filter(({ type }) => type === "m.room.message");
    expect(messages.map(({ content }) => [content.msgtype, content["m.mentions"]])).toEqual([
      ["m.notice", {}],
      ["m.text", { user_ids: [room.userId("lead")] }],
      ["m.notice", {}],
    ]);
  });

  test("a reaction that another session made counts as made", async ({ room, chat, inbox }) => {
    await inbox.start();
    const id = await room.say("lead", "approve");
    await room.matrix.react("bot", id, "👍");
    await chat.react(id, "accepted");
    await chat.react(id, "noted");
    expect(await room.reactionsTo(id)).toEqual(["👍", "👀"]);
  });

  test("wrong settings name their remedy, and never the token", async ({ room }) => {
    const faultWith = (change) =>
      open({ ...room.config, ...change })
        .post(draft("item/1"))
        .catch((error) => error);
    const refused = (setting) => ({ code: "chat_refused", remedy: expect.stringContaining(`chats.team.${setting}`) });

    const badToken = await faultWith({ token: "not-the-token" });
    expect(badToken).toMatchObject(refused("token"));
    expect(badToken.message).not.toContain("not-the-token");
    expect(await faultWith({ url: new URL(room.config.url).origin })).toMatchObject(refused("url"));
    expect(await faultWith({ room: "!unknown:localhost" })).toMatchObject(refused("room"));
    expect(await faultWith({ url: `http://127.0.0.1:${await freePort()}` })).toMatchObject({
      code: "chat_unavailable",
    });
  });
});
