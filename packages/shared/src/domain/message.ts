import { z } from "zod";
import { Actor, withWhoseToken } from "./actor.ts";

/** Those that come through the HTTP API, and are answered in its response. */
export const DIRECT_CHANNELS = ["API", "board", "command line", "MCP"] as const;
export type DirectChannel = (typeof DIRECT_CHANNELS)[number];

/** Where a message was written, in enough detail to react to it. */
export const MessageSource = z.discriminatedUnion("channel", [
  z.object({ channel: z.enum(["issue", "pull request"]), commentId: z.string(), pull: z.int().optional() }),
  z.object({
    channel: z.literal("chat"),
    chat: z.string(),
    /** Null for a button or a reaction. */
    messageId: z.string().nullable(),
    /** It was not written in the item's thread. */
    outside: z.boolean().optional(),
  }),
  z.object({ channel: z.enum(DIRECT_CHANNELS) }),
]);
export type MessageSource = z.infer<typeof MessageSource>;

export function isOnForge(source: MessageSource): source is Extract<MessageSource, { commentId: string }> {
  return source.channel === "issue" || source.channel === "pull request";
}

/** The newest ask that stood before a message in its channel. */
const SeenAsk = z.object({
  rev: z.int(),
  /** False when that ask's text is no longer what Forgehand posted. */
  intact: z.boolean(),
  /** The channel has no order of messages, so this is only the ask that was open when the message came. */
  assumed: z.literal(true).optional(),
});
export type SeenAsk = z.infer<typeof SeenAsk>;

/** Something that an operator wrote. Nobody else's words can start or steer work. */
export const Message = z.object({
  type: z.literal("message"),
  ...Actor.shape,
  text: z.string(),
  source: MessageSource,
  saw: SeenAsk.nullable(),
  /** The ask that it was written as a reply to. A rev that it names comes first. */
  about: z.int().optional(),
  /** It was passed on by a program that has not been trusted to sign anything off. */
  restricted: z.literal(true).optional(),
  /** It stands on an issue or a pull request that had not been handed to the bot. */
  beforeHandover: z.literal(true).optional(),
  /** How many characters were left off the end of a text that was too long. */
  cut: z.int().optional(),
  /** The names of files that came with it, and that no agent will get. */
  unreadFiles: z.string().array().optional(),
});
export type Message = z.infer<typeof Message>;

/** Why a message in an encrypted room was not read: its key never came, its device is in doubt, or it was sent in clear. */
export const UnreadableReason = z.enum(["no_key", "untrusted", "plain"]);
export type UnreadableReason = z.infer<typeof UnreadableReason>;

const PLACES: Partial<Record<string, string>> = { chat: "in chat", API: "through the API", MCP: "through MCP" };

/** A channel, as it ends a sentence about `actor`. */
export const whereSaid = (channel: string, actor: Pick<Actor, "byAdministrator"> = {}) =>
  (PLACES[channel] ?? `on the ${channel}`) + withWhoseToken(actor);
