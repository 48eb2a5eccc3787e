import { randomUUID } from "node:crypto";
import { register } from "./client.ts";
import { startFakeHomeserver } from "./fake/server.ts";
import { startProxy } from "./proxy.ts";

const ROLES = ["lead", "second", "stranger", "bot"];
const HTML = "org.matrix.custom.html";

const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
const relationOf = (event, type) =>
  event.content["m.relates_to"]?.rel_type === type ? event.content["m.relates_to"].event_id : null;

/** A fresh room with three people and an invited bot: on the Synapse at TEST_SYNAPSE_URL, or else on the fake. */
export const startRoom = () => startRoomWith(async () => ({}));

/** `startPeople` may give other ways to `send` an event and to `read` a page of them, and something to `close`. */
export async function startRoomWith(startPeople) {
  const fake = process.env.TEST_SYNAPSE_URL ? null : await startFakeHomeserver();
  const url = fake?.url ?? process.env.TEST_SYNAPSE_URL;
  const proxy = await startProxy(url);
  const { url: botUrl, ...faults } = proxy;

  const suffix = randomUUID().slice(0, 8);
  const users = Object.fromEntries(
    await Promise.all(ROLES.map(async (role) => [role, await register(url, `${role}-${suffix}`)])),
  );
  const invite = ROLES.slice(1).map((role) => users[role].id);
  const { room_id } = await users.lead.call("POST", "/v3/createRoom", { preset: "private_chat", invite });
  const path = `/v3/rooms/${encodeURIComponent(room_id)}`;
  const inRoom = (role, method, rest, json) => users[role].call(method, path + rest, json);
  for (const role of ["second", "stranger"]) await inRoom(role, "POST", "/join", {});

  const sendInClear = async (role, type, content) =>
    (await inRoom(role, "PUT", `/send/${type}/${randomUUID()}`, content)).event_id;
  const people = await startPeople({ url, roomId: room_id, users, inRoom });
  const { send = sendInClear, read = async (page) => page } = people;
  const react = (role, id, key) =>
    send(role, "m.reaction", { "m.relates_to": { rel_type: "m.annotation", event_id: id, key } });
  const rename = (role, displayname) =>
    inRoom(role, "PUT", `/state/m.room.member/${users[role].id}`, { membership: "join", displayname });

  const history = [];
  let reading = Promise.resolve("");
  /** Reads on from where the last call stopped, since tests ask often. */
  async function events() {
    reading = reading.then(async (start) => {
      for (let from = start; ; ) {
        const page = await inRoom("lead", "GET", `/messages?dir=f&limit=500${from && `&from=${from}`}`);
        history.push(...(await read(page.chunk)));
        if (page.chunk.length === 0) return from;
        from = page.end;
      }
    });
    await reading;
    const redacted = new Set(history.map((event) => event.type === "m.room.redaction" && event.redacts));
    return history.filter((event) => !redacted.has(event.event_id));
  }
  const botEvents = async (type) => (await events()).filter((it) => it.sender === users.bot.id && it.type === type);

  const settings = { kind: "matrix", url: botUrl, token: users.bot.token, room: room_id };
  return {
    ...faults,
    settings,
    config: { ...settings, name: "team", settleMs: 1000 },
    userId: (role) => users[role].id,

    async say(role, text, { thread, replyTo, mentionBot, file } = {}) {
      const content = { msgtype: "m.text", body: text, "m.mentions": {} };
      if (file) Object.assign(content, { msgtype: "m.file", body: text || file, filename: file });
      if (mentionBot) {
        const { id, name } = users.bot;
        const formatted_body = `<a href="https://matrix.to/#/${id}">${name}</a>: ${escapeHtml(text)}`;
        Object.assign(content, {
          body: `${name}: ${text}`,
          format: HTML,
          formatted_body,
          "m.mentions": { user_ids: [id] },
        });
      }
      if (thread) {
        const latest = (await events()).findLast((event) => relationOf(event, "m.thread") === thread)?.event_id;
        const reply = { is_falling_back: !replyTo, "m.in_reply_to": { event_id: replyTo ?? latest ?? thread } };
        content["m.relates_to"] = { rel_type: "m.thread", event_id: thread, ...reply };
      } else if (replyTo) content["m.relates_to"] = { "m.in_reply_to": { event_id: replyTo } };
      return send(role, "m.room.message", content);
    },

    edit: (role, id, text) =>
      send(role, "m.room.message", {
        msgtype: "m.text",
        body: `* ${text}`,
        "m.new_content": { msgtype: "m.text", body: text },
        "m.relates_to": { rel_type: "m.replace", event_id: id },
      }),
    approve: (role, postId) => react(role, postId, "👍\uFE0F"),
    imitate: (role, otherRole) => rename(role, users[otherRole].name),
    encrypt: () => inRoom("lead", "PUT", "/state/m.room.encryption/", { algorithm: "m.megolm.v1.aes-sha2" }),

    async botPosts() {
      const messages = await botEvents("m.room.message");
      return messages
        .filter((event) => event.content.body !== undefined && !relationOf(event, "m.replace"))
        .map((event) => {
          const edit = messages.findLast((other) => relationOf(other, "m.replace") === event.event_id);
          const content = edit?.content["m.new_content"] ?? event.content;
          const thread = relationOf(event, "m.thread");
          return { id: event.event_id, thread, text: content.body, raw: JSON.stringify(content) };
        });
    },

    async reactionsTo(id) {
      const reactions = (await botEvents("m.reaction")).filter((event) => relationOf(event, "m.annotation") === id);
      return reactions.map((event) => event.content["m.relates_to"].key);
    },

    /** For tests of Matrix alone. */
    matrix: { ...people, url, users, path, inRoom, send, sendInClear, react, rename, events },

    async close() {
      await people.close?.();
      await proxy.close();
      await fake?.close();
    },
  };
}
