import { z } from "zod";
import { wellFormed } from "../well-formed.ts";
import type { Posted } from "../chat.ts";

export const IDENTITY_FIELD = "forgehand.identity";
export const ENCRYPTED = "m.room.encrypted";

/** Any member can send any content, so a field of the wrong shape counts as missing. */
const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const text = lenient(z.string());

const TextContent = z.object({
  msgtype: text,
  body: text,
  formatted_body: text,
  filename: text,
  "m.mentions": lenient(z.object({ user_ids: lenient(z.array(z.string())) })),
});
export type TextContent = z.infer<typeof TextContent>;

/** An id is at most 255 bytes, and goes into paths and the database. */
export const eventId = z.string().regex(/^\$[!-~]{1,254}$/);

/** A place in the room's history. It is stored, and goes into addresses. */
export const streamToken = z.string().regex(/^[!-~]{1,2000}$/);

export const RoomEvent = z.object({
  event_id: eventId,
  type: z.string(),
  sender: z.string(),
  origin_server_ts: z.number().min(0).max(253e12),
  state_key: text,
  content: TextContent.extend({
    [IDENTITY_FIELD]: text,
    algorithm: text,
    ciphertext: text,
    session_id: text,
    sender_key: text,
    device_id: text,
    "m.new_content": lenient(TextContent),
    "m.relates_to": lenient(
      z.object({
        rel_type: text,
        event_id: lenient(eventId),
        key: text,
        is_falling_back: lenient(z.boolean()),
        "m.in_reply_to": lenient(z.object({ event_id: eventId })),
      }),
    ),
  }),
  unsigned: lenient(
    z.object({
      redacted_because: lenient(z.object({})),
      "m.relations": lenient(z.object({ "m.replace": lenient(z.object({ sender: z.string() })) })),
    }),
  ),
});
export type RoomEvent = z.infer<typeof RoomEvent>;

export const RoomEvents = wellFormed(RoomEvent);

/** What a sync says about the bot's device. */
export const KeyNews = z.object({
  to_device: z.object({ events: wellFormed(z.looseObject({ type: z.string() })).default([]) }).prefault({}),
  device_one_time_keys_count: z
    .object({ signed_curve25519: z.int().nonnegative().catch(0) })
    .prefault({ signed_curve25519: 0 }),
  device_unused_fallback_key_types: lenient(z.array(z.string())),
});
export type KeyNews = z.infer<typeof KeyNews>;

export const timeOf = (event: RoomEvent) => new Date(event.origin_server_ts).toISOString();

export const isRedacted = (event: RoomEvent) => event.unsigned?.redacted_because !== undefined;

export function relatedBy(event: RoomEvent, relation: "m.thread" | "m.replace" | "m.annotation"): string | null {
  const relatesTo = event.content["m.relates_to"];
  return relatesTo?.rel_type === relation ? (relatesTo.event_id ?? null) : null;
}

/** Anybody can copy an identity into a message, so it counts only on the bot's own. */
export function toPosted(event: RoomEvent, botId: string): Posted | null {
  const identity = event.content[IDENTITY_FIELD];
  if (event.sender !== botId || identity === undefined) return null;
  return { id: event.event_id, thread: relatedBy(event, "m.thread"), identity, at: timeOf(event) };
}
