import type { Chat } from "../chat.ts";
import { ENCRYPTED, type RoomEvent, toPosted } from "./events.ts";
import type { Room } from "./room.ts";

/** How far the homeserver's clock may be behind this one. */
const CLOCK_SKEW_MS = 5 * 60_000;

export function lookups(room: Room): Pick<Chat, "findPost" | "findInThread" | "findAtTop" | "isEdited"> {
  return {
    async findPost(id) {
      const botId = await room.ensureJoined();
      const event = await room.findEvent(id);
      return event && toPosted(event, botId);
    },

    async isEdited(id) {
      await room.ensureJoined();
      const event = await room.findEvent(id);
      return event !== null && event.unsigned?.["m.relations"]?.["m.replace"]?.sender === event.sender;
    },

    async findInThread(thread, before) {
      const botId = await room.ensureJoined();
      const root = await room.findEvent(thread);
      if (!root || before === thread) return [];

      const above: RoomEvent[] = [];
      let reached = before === undefined;
      for await (const page of room.thread(thread)) {
        for (const event of page) {
          if (reached && event.sender === botId) above.push(event);
          reached ||= event.event_id === before;
        }
      }
      return [root, ...above.reverse()].flatMap((event) => toPosted(event, botId) ?? []);
    },

    async findAtTop(since) {
      const botId = await room.ensureJoined();
      const own = { senders: [botId], types: ["m.room.message", ENCRYPTED] };
      const recent = await room.eventsSince(since.getTime() - CLOCK_SKEW_MS, own);
      return recent.flatMap((event) => toPosted(event, botId) ?? []).filter((post) => post.thread === null);
    },
  };
}
