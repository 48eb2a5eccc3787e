import { z } from "zod";
import { DIRECT_CHANNELS } from "../domain/index.ts";
import { itemParamsSchema, itemSchema } from "./items.ts";
import { name, operator } from "./parts.ts";

export const MAX_TEXT_LENGTH = 60_000;

/** Not trimmed, since indentation tells code from a command. */
export const textSchema = z
  .string()
  .max(MAX_TEXT_LENGTH, { error: "is longer than 60,000 characters" })
  .regex(/\S/, { error: "is blank" });

export const revSchema = z.int32().positive();

const sender = {
  operator,
  channel: z.enum(DIRECT_CHANNELS).default("API"),
  key: z
    .string()
    .regex(/^[\w.:-]{1,100}$/, { error: "use up to 100 letters, digits and the signs _ . : -" })
    .optional()
    .describe("Makes a retry safe: requests with the same key count once"),
};

// Strict, because a misspelt `restricted` or `rev` that was dropped would grant more than was meant.
const messageSchema = z.strictObject({
  text: textSchema,
  rev: revSchema.optional().describe("The ask that the writer read. An approval needs it, here or in the text"),
  seen: z
    .int32()
    .nonnegative()
    .optional()
    .describe("Without `rev`: the newest ask that the writer knew of, or 0. The message answers no later one"),
  restricted: z
    .boolean()
    .optional()
    .describe("Refuse approve, start milestone, accept, allow, allow host, budget, fix and vm ready"),
  ...sender,
});

const messageResultSchema = z
  .object({
    outcome: z.enum(["accepted", "noted", "answered", "refused", "ignored", "stored"]),
    replies: z.array(z.string()).describe("Markdown"),
    item: itemSchema,
  })
  .meta({ id: "MessageResult" });

const nudgeResultSchema = z.object({ message: z.string().describe("What is being done, as plain text") });
const nudge = {
  method: "POST",
  description: "It approves nothing. 200 once the gate has acted. 202 if it is only stored after 10 seconds.",
  params: itemParamsSchema,
  body: z.strictObject(sender).nullish(),
  response: { 200: nudgeResultSchema, 202: nudgeResultSchema },
};

export const messageRoutes = {
  say: {
    method: "POST",
    url: "/items/:id/messages",
    summary: "Say something to an item",
    description: "200 once it has been handled, a refusal included. 202 if it is only stored after 10 seconds.",
    params: itemParamsSchema,
    body: messageSchema,
    response: { 200: messageResultSchema, 202: messageResultSchema },
  },
  startItem: {
    method: "POST",
    url: "/items",
    summary: "Start work or ask a question, with a record issue",
    description: "202 if the item is not there after 10 seconds. 422 if the forge would not open the issue.",
    body: z.strictObject({
      project: name,
      text: textSchema,
      allGates: z.boolean().default(false).describe("Also ask about the architecture, and before each milestone"),
      isQuestion: z.boolean().optional().describe("Answer the text from the code, into the item's `answers`"),
      ...sender,
    }),
    response: { 201: itemSchema, 202: z.object({ id: z.string().describe("The id that the item will have") }) },
  },
  replay: { ...nudge, url: "/items/:id/replay", summary: "Sync an item now, and retry what was set aside" },
  redeliver: { ...nudge, url: "/items/:id/redeliver", summary: "Post the open ask again, under the same rev" },
};

export type MessageBody = z.input<typeof messageSchema>;
export type MessageResult = z.infer<typeof messageResultSchema>;
