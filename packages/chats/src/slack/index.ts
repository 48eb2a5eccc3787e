import { z } from "zod";
import { Fault } from "@forgehand/shared/fault";
import type { Chat, Posted } from "../chat.ts";
import { slackApi } from "./api.ts";
import type { ThreadsRead } from "./catch-up.ts";
import { contentOf } from "./content.ts";
import type { SlackConfig } from "./config.ts";
import { readChannel, readThread } from "./history.ts";
import { listen } from "./listen.ts";
import { type Message, toPosted } from "./message.ts";
import { isoOf, Ts, tsAt } from "./ts.ts";

const REACTIONS = { accepted: "+1", noted: "eyes" };
/** `since` is by our clock, and history by Slack's. */
const CLOCK_MARGIN_MS = 60_000;
/** Older than Slack, so a write to it tries the scope and changes nothing. */
const NO_MESSAGE = "1000000000.000001";

const Sent = z.object({ ts: Ts, message: z.object({ thread_ts: Ts.optional() }).optional() });

/** One Slack channel, over the Web API and Socket Mode. */
export function slackChat(config: SlackConfig, caFile: string | null): Chat {
  const api = slackApi(config, caFile);
  const channel = config.room;
  const threadsRead: ThreadsRead = new Map();

  async function postsAmong(messages: Message[]): Promise<Posted[]> {
    const self = await api.self();
    return messages.flatMap((message) => toPosted(message, self));
  }

  return {
    async inspect() {
      const { userId } = await api.self();
      await api.call("conversations.history", { channel, limit: 1 }, z.unknown());
      await api.attempt("chat.delete", { channel, ts: NO_MESSAGE }, z.unknown(), ["message_not_found"]);
      const reaction = { channel, timestamp: NO_MESSAGE, name: REACTIONS.noted };
      await api.attempt("reactions.add", reaction, z.unknown(), ["message_not_found"]);
      // The socket is not opened: Slack would hand it events that a running Forgehand is waiting for.
      await slackApi({ ...config, botToken: config.appToken }, caFile).call("apps.connections.open", {}, z.unknown());
      return { bot: userId, encrypted: false, members: null };
    },

    listen: (listener) => listen(api, listener, threadsRead),

    async findPost(id, thread) {
      if (!Ts.safeParse(id).success) return null;
      const messages = await readThread(api, thread ?? id, { oldest: id, latest: id });
      return (await postsAmong(messages)).find((post) => post.id === id) ?? null;
    },

    async isEdited(id, thread) {
      if (!Ts.safeParse(id).success) return false;
      const messages = await readThread(api, thread ?? id, { oldest: id, latest: id });
      return messages.some(({ ts, edited }) => ts === id && edited !== undefined);
    },

    async findInThread(thread, before) {
      const posts = await postsAmong(await readThread(api, thread, { latest: before }));
      return posts.filter((post) => before === undefined || post.id < before);
    },

    async findAtTop(since) {
      const posts = await postsAmong(await readChannel(api, { oldest: tsAt(since.getTime() - CLOCK_MARGIN_MS) }));
      return posts.filter((post) => post.thread === null);
    },

    async post(draft) {
      const { identity, thread } = draft;
      const quiet = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
      const args = { channel, thread_ts: thread, ...contentOf(draft), ...quiet };
      const { ts, message } = await api.call("chat.postMessage", args, Sent);
      // Slack may put a reply to a deleted message at the top level, where no look into the thread would find it.
      if (thread !== null && message && message.thread_ts === undefined) {
        await api.call("chat.delete", { channel, ts }, z.unknown()).catch(() => {});
        throw new Fault("chat_gone", `The thread ${thread} in the Slack chat "${config.name}" has been deleted.`);
      }
      return { id: ts, thread, identity, at: isoOf(ts) };
    },

    async edit(id, draft) {
      await api.call("chat.update", { channel, ts: id, ...contentOf(draft) }, z.unknown());
    },

    async remove(id) {
      await api.attempt("chat.delete", { channel, ts: id }, z.unknown(), ["message_not_found"]);
    },

    async react(id, as) {
      const args = { channel, timestamp: id, name: REACTIONS[as] };
      await api.attempt("reactions.add", args, z.unknown(), ["already_reacted"]);
    },
  };
}
