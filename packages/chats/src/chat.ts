import { z } from "zod";
import { variant } from "@forgehand/shared/domain";

/**
 * What Forgehand needs of a chat: one room, with threads. A message's id is the chat's own, and a thread goes by the id
 * of its first message.
 *
 * A lookup answers found, absent (null or an empty list) or unknown (it throws). Nothing here retries. The faults are:
 * - `chat_uncertain`: a write may have happened, or may yet. After any other fault it has not.
 * - `chat_unavailable`: an outage or a rate limit, with `retryAfterMs` where the server gives one.
 * - `chat_refused`: the token, the room or the settings need a person. It carries the remedy.
 * - `chat_gone`: the message or thread that a write concerns has been deleted.
 */
export type Chat = {
  /** For `doctor`: tries the tokens and the room, and posts nothing. `members` is null if the bot may not list them. */
  inspect(): Promise<{ bot: string; encrypted: boolean; members: string[] | null; warning?: ChatWarning }>;
  /** Hands over what people write until `listener.signal` aborts, and then returns. One process listens at a time. */
  listen(listener: Listener): Promise<void>;
  /** Null unless it is a post of the bot's. */
  findPost(id: string, thread: string | null): Promise<Posted | null>;
  /** The bot's posts in a thread, its first message included, oldest first. With `before`, those above that message. */
  findInThread(thread: string, before?: string): Promise<Posted[]>;
  /** The bot's top-level posts since about then, oldest first. */
  findAtTop(since: Date): Promise<Posted[]>;
  /** Whether its writer has changed a message since posting it. False if there is no such message. */
  isEdited(id: string, thread: string | null): Promise<boolean>;

  post(draft: Draft): Promise<Posted>;
  edit(id: string, draft: Draft): Promise<void>;
  /** Succeeds when it is gone already. */
  remove(id: string): Promise<void>;
  /** Succeeds when the reaction is there already. */
  react(id: string, as: "accepted" | "noted"): Promise<void>;
};

export type ChatWarning = { message: string; remedy: string };

export type Draft = {
  /** Stored with the post, out of sight, and the same on every try. At most 200 letters, digits, `/` and `-`. */
  identity: string;
  /** Null for the top level. */
  thread: string | null;
  /** Untrusted: whatever it holds, it pings nobody and runs nothing. */
  markdown: string;
  /** Where all of it can be read, should it have to be cut. */
  moreUrl: string;
  /** The user id of the one person to ping. */
  mention: string | null;
  /** Set for a plan or an architecture, which a chat that has buttons gives Approve and Revise. */
  approvableRev: number | null;
};

/** `at` is the chat's own time, as an ISO string. */
export const Posted = z.object({ id: z.string(), thread: z.string().nullable(), identity: z.string(), at: z.string() });
export type Posted = z.infer<typeof Posted>;

const common = {
  /** The same whenever and however it is delivered. For a message it is the message's id. */
  key: z.string(),
  /** The user id, never a display name. */
  sender: z.string(),
  at: z.string(),
};

/** Something that a person did in the room. What bots do, this one included, is left out. */
export const IncomingEvent = z.discriminatedUnion("kind", [
  variant("said", {
    ...common,
    /** Null when it leaves no message to react to, as a button or a form does not. */
    messageId: z.string().nullable(),
    /**
     * Markdown as it was typed, without a reply's quoted fallback and without a leading mention of the bot.
     * A leading mention of anybody else reads `@name`.
     */
    text: z.string(),
    /** It began with a mention of the bot. */
    addressed: z.boolean(),
    thread: z.string().nullable(),
    /** The message that the writer chose to reply to. */
    replyTo: z.string().nullable(),
    /** The names of the files that came with it. They are never fetched. */
    files: z.string().array().optional(),
  }),
  /** Its writer changed a message, or it had been changed already when it was first seen. */
  variant("edited", { ...common, messageId: z.string(), text: z.string(), thread: z.string().nullable() }),
  variant("thumbs_up", { ...common, target: z.string() }),
  /**
   * A message in an encrypted room that is not acted on: its key did not come in time (`no_key`), its device cannot be
   * shown to be its sender's (`untrusted`), or it was not encrypted (`plain`).
   */
  variant("unreadable", {
    ...common,
    messageId: z.string(),
    thread: z.string().nullable(),
    reason: z.enum(["no_key", "untrusted", "plain"]),
  }),
]);
export type IncomingEvent = z.infer<typeof IncomingEvent>;

export type Listener = {
  signal: AbortSignal;
  /** What was last stored, or null at the first start. History from before the first start is never handed over. */
  position: string | null;
  /** How far this room had been read when the listening began, or null if it never was. */
  readAt: Date | null;
  /** Stores both together and for good. What was stored before is passed over, so handing it over twice is safe. */
  store(incoming: IncomingEvent[], position?: string): Promise<void>;
  /**
   * Call it before asking the chat for news, and what it returns once all that news is stored. The room then counts as
   * read up to the first call. Do so at least every half minute, since the deadlines of asks wait for it.
   */
  beginRead(): Promise<() => Promise<void>>;
  /** The threads in which something may be said, for a chat whose history leaves replies out. */
  threads(): Promise<string[]>;
  /** Call it once the room has been reached, and again should it become encrypted. */
  connected(room: { encrypted: boolean }): Promise<void>;
};
