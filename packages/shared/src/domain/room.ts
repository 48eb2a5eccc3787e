import { z } from "zod";
import { UnreadableReason } from "./message.ts";
import { typed } from "./typed.ts";
import { VmReport } from "./vm.ts";

/** What an operator wrote in a chat, outside the items' threads. */
const RoomMessage = typed("message", {
  operator: z.string(),
  text: z.string(),
  /** It began with a mention of the bot. */
  addressed: z.boolean(),
  edited: z.boolean(),
  /** It was written as a reply to a person's message. */
  answersPerson: z.boolean(),
  messageId: z.string().nullable(),
  /** A thread that is no item's, or null for the top level. */
  thread: z.string().nullable(),
  at: z.string(),
  /** The names of files that came with it. */
  unreadFiles: z.string().array().optional(),
});
export type RoomMessage = z.infer<typeof RoomMessage>;

/** A fact about a chat room, and about no item. */
export const RoomFact = z.discriminatedUnion("type", [
  RoomMessage,
  typed("message.unreadable", { operator: z.string(), reason: UnreadableReason, thread: z.string().nullable() }),
  typed("vm.reported", { report: VmReport }),
  /** The forge would not open a record issue. */
  typed("request.refused", { project: z.string(), reason: z.string() }),
]);
export type RoomFact = z.infer<typeof RoomFact>;
