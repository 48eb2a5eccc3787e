import { type ChatConfig, kindOf } from "@forgehand/config";
import { explain, Fault, isFault } from "@forgehand/shared/fault";
import { type Backoff, type Context, notYet, sharedBackoff } from "@forgehand/queue";
import type { Chat } from "./chat.ts";
import { type KeyStore, keyStore } from "./key-store.ts";
import { CHAT_KINDS } from "./registry.ts";

export { type Chat, type Draft, IncomingEvent, type Listener, Posted } from "./chat.ts";
export * from "./identity.ts";
export { keyStore };

const REFUSED_PAUSE_MS = 5_000;

export type OpenChat = Chat & { config: ChatConfig };

/** Without `keys`, an encrypted room can only be inspected. */
export function openChat(config: ChatConfig, caFile: string | null, keys: KeyStore | null = null): Promise<Chat> {
  return kindOf(CHAT_KINDS, config).open(config, caFile, keys);
}

function withBackoff(backoff: Backoff, chat: Chat): Chat {
  async function guarded<T>(kind: "lookup" | "write", request: () => Promise<T>): Promise<T> {
    const answered = await backoff.admit();
    try {
      const answer = await request();
      await answered().catch(() => {});
      return answer;
    } catch (error) {
      if (!isFault(error, "chat_uncertain", "chat_unavailable", "chat_refused")) throw error;
      const urgent = error.code === "chat_refused";
      // A refused write may concern that one message. Trouble with the token or the room shows in lookups too.
      if (urgent && kind === "write") throw error;
      const retryAfterMs = urgent ? REFUSED_PAUSE_MS : error.retryAfterMs;
      const pauseMs = await backoff.failed(explain(error), { retryAfterMs, urgent });
      if (error.code !== "chat_uncertain") throw notYet(error.message, pauseMs);
      throw new Fault(error.code, error.message, { transient: true, retryAfterMs: pauseMs });
    }
  }
  return {
    ...chat,
    findPost: (id, thread) => guarded("lookup", () => chat.findPost(id, thread)),
    findInThread: (thread, before) => guarded("lookup", () => chat.findInThread(thread, before)),
    findAtTop: (since) => guarded("lookup", () => chat.findAtTop(since)),
    isEdited: (id, thread) => guarded("lookup", () => chat.isEdited(id, thread)),
    post: (draft) => guarded("write", () => chat.post(draft)),
    edit: (id, draft) => guarded("write", () => chat.edit(id, draft)),
    remove: (id) => guarded("write", () => chat.remove(id)),
    react: (id, as) => guarded("write", () => chat.react(id, as)),
  };
}

/** The configured chats by name, each behind the back-off that all processes share. */
export async function openChats(context: Pick<Context, "config" | "db" | "log">): Promise<Map<string, OpenChat>> {
  const chats = new Map<string, OpenChat>();
  for (const [name, config] of context.config.chats) {
    const chat = await openChat(config, context.config.caFile, keyStore(context));
    chats.set(name, { ...withBackoff(sharedBackoff(context, "chat", name), chat), config });
  }
  return chats;
}
