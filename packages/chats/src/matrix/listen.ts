import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Fault } from "@forgehand/shared/fault";
import type { Listener } from "../chat.ts";
import type { KeyStore } from "../key-store.ts";
import { backlog } from "./backlog.ts";
import type { MatrixConfig } from "./config.ts";
import { roomEncryption } from "./encryption.ts";
import { ENCRYPTED, KeyNews, type RoomEvent, RoomEvents, streamToken } from "./events.ts";
import { Refusal } from "./http.ts";
import type { Room } from "./room.ts";

/** A quiet room counts as read only up to the start of the last poll that has ended. */
const LONG_POLL_MS = 10_000;
/** While a message waits for its key. A key that comes ends the poll at once. */
const SHORT_POLL_MS = 2_500;
const MIN_KEY_WAIT_MS = 5_000;
const TIMELINE_LIMIT = 50;
const TYPES = ["m.room.message", ENCRYPTED, "m.reaction", "m.room.encryption"];
const NOTHING = { not_types: ["*"] };

const Timeline = z.object({ events: RoomEvents.default([]), limited: z.boolean().default(false) });
const Sync = KeyNews.extend({
  next_batch: streamToken,
  rooms: z
    .object({
      join: z.record(z.string(), z.object({ timeline: Timeline.optional() })).optional(),
      leave: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
});

export async function listen(
  config: MatrixConfig,
  room: Room,
  keys: KeyStore | null,
  listener: Listener,
): Promise<void> {
  const botId = await room.ensureJoined();
  // A position says whose it is, since in another room or account it would bring up old history.
  const owner = `${botId} ${config.room} `;
  const encryption = roomEncryption(config, room, keys);
  const pending = backlog(room, encryption, listener, Math.max(config.settleMs, MIN_KEY_WAIT_MS));
  let encrypted = await encryption.isOn();

  async function take(events: RoomEvent[], end?: Parameters<typeof pending.add>[1]) {
    const start = events.findIndex((event) => event.type === "m.room.encryption" && event.state_key === "");
    const isNew = !encrypted && start >= 0;
    encrypted ||= isNew;
    await pending.add(
      events.map((event, index) => ({ event, mustBeEncrypted: isNew ? index > start : encrypted })),
      end,
    );
  }

  async function sync(since: string | undefined, timeoutMs: number, wanted: object) {
    // Synapse answers a repeated request from its cache, with news from the past. No two of these are alike.
    const timeline = { ...wanted, not_types: [`forgehand.${randomUUID()}`] };
    const ofRoom = { rooms: [config.room], timeline, state: NOTHING, ephemeral: NOTHING, account_data: NOTHING };
    const filter = JSON.stringify({ room: ofRoom, presence: NOTHING, account_data: NOTHING });
    const markRead = await listener.beginRead();
    const answer = await room.http({ path: "/v3/sync", query: { since, filter, timeout: String(timeoutMs) } }, Sync);
    await encryption.receive(answer, encrypted);
    return { ...answer, markRead };
  }

  const syncSince = (since: string, timeoutMs: number) =>
    // Synapse tells of the bot's removal only if the filter lets the event that did it through.
    sync(since, timeoutMs, { types: [...TYPES, "m.room.member"], limit: TIMELINE_LIMIT });

  /** For the first start, and for a position that the server has forgotten or that is another account's. */
  async function startNow() {
    const { next_batch } = await sync(undefined, 0, { limit: 1 });
    const readAt = listener.position ? listener.readAt : null;
    const missed = readAt ? await room.eventsSince(readAt.getTime(), { types: TYPES }, next_batch) : [];
    await take(missed, { position: owner + next_batch });
    return { since: next_batch, answer: await syncSince(next_batch, 0) };
  }

  async function resume() {
    if (!listener.position?.startsWith(owner)) return startNow();
    const since = listener.position.slice(owner.length);
    try {
      return { since, answer: await syncSince(since, 0) };
    } catch (error) {
      if (error instanceof Refusal && error.status === 400 && error.errcode !== "") return startNow();
      throw error;
    }
  }

  let { since, answer } = await resume();
  let toldEncrypted = encrypted;
  await listener.connected({ encrypted });

  while (!listener.signal.aborted) {
    const { rooms, next_batch, markRead } = answer;
    const position = owner + next_batch;
    const joined = rooms?.join?.[config.room];
    if (!joined && rooms?.leave?.[config.room]) {
      const remedy = `Invite ${botId} to the room again.`;
      throw new Fault("chat_refused", `The bot has been removed from ${config.room}.`, { remedy });
    }

    if (joined?.timeline?.limited) {
      // All of it is read from history: after a rejoin, the timeline reaches back beyond `since`.
      for await (const page of room.history({ dir: "f", from: since, to: next_batch }, { types: TYPES }))
        await take(page);
      await take([], { position, markRead });
    } else {
      const events = joined?.timeline?.events.filter((event) => TYPES.includes(event.type)) ?? [];
      await take(events, { position: events.length > 0 ? position : undefined, markRead });
    }
    if (encrypted && !toldEncrypted) {
      // Nobody can write to the bot until its device has published its keys. The sync's own are stored already.
      await encryption.receive({ ...answer, to_device: { events: [] } }, encrypted);
      toldEncrypted = true;
      await listener.connected({ encrypted });
    }
    since = next_batch;
    answer = await syncSince(since, pending.isWaiting() ? SHORT_POLL_MS : LONG_POLL_MS);
  }
}
