// The two chats as an operator uses them and sees them. Each becomes a project's chat, behind a proxy.
import { startRoom as startMatrixRoom } from "../chat/matrix/room.ts";
import { startRoom as startSlackRoom } from "../chat/slack/room.ts";
import { startForgeProxy } from "../support/forge-proxy.ts";

const SLACK_WRITES = {
  "chat.postMessage": "post",
  "chat.update": "edit",
  "chat.delete": "remove",
  "reactions.add": "react",
};
const SLACK_READS = /^(?:auth\.test|apps\.connections\.open|conversations\.(?:history|replies))$/;
const MATRIX_RELATIONS = { "m.replace": "edit", "m.annotation": "react" };

function slackWrite({ path }) {
  const method = path.replace("/api/", "");
  return SLACK_READS.test(method) ? null : (SLACK_WRITES[method] ?? method);
}

function matrixWrite({ method, path, text }) {
  // Each process joins as it starts, which changes nothing for a member.
  if (method === "GET" || path.endsWith("/join")) return null;
  if (path.includes("/redact/")) return "remove";
  if (!path.includes("/send/")) return `${method} ${path}`;
  return MATRIX_RELATIONS[JSON.parse(text)["m.relates_to"]?.rel_type] ?? "post";
}

async function join({ name, world, settings, fronts, whenFinished, eventually }, room, front) {
  const { origin, pathname } = new URL(room.settings.url);
  const proxy = await startForgeProxy(origin);
  whenFinished(() => room.close());
  whenFinished(() => proxy.close());
  settings.chat = `${name}-chat`;
  world.config.chats = { ...world.config.chats, [settings.chat]: { ...room.settings, url: proxy.url + pathname } };
  world.config.operators.lead[settings.chat] = room.userId("lead");
  fronts.push({ ...front, proxy, queue: "chat", project: name });

  const postsIn = async (thread) => (await room.botPosts()).filter((post) => post.thread === thread);
  return {
    /** What is written before this is history. */
    isHeard: () =>
      eventually("the room to be read", async () =>
        (await world.sql(`TABLE "ChatPosition"`)).some((row) => row.room.startsWith(room.settings.kind)),
      ),
    say: (thread, text) => room.say("lead", text, { thread }),
    reactionsTo: room.reactionsTo,
    textsIn: async (thread) => (await postsIn(thread)).map(({ text }) => text),
    /** A `thread` of null is the top level. */
    hears: (thread, text) =>
      eventually(`the bot to say "${text}" in chat`, async () =>
        (await postsIn(thread)).find((post) => post.text.includes(text)),
      ),
  };
}

export async function inMatrix(project) {
  const room = await startMatrixRoom();
  // The server takes a request for new only once it has forgotten its transaction id.
  const repeat = ({ text }) => room.matrix.sendInClear("bot", "m.room.message", JSON.parse(text));
  return join(project, room, { product: "Matrix", writeIn: matrixWrite, repeat });
}

export const inSlack = async (project) =>
  join(project, await startSlackRoom(), { product: "Slack", writeIn: slackWrite });
