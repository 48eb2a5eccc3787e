import type { ChatConfig, ChatKindSettings } from "@forgehand/config";
import type { Chat } from "./chat.ts";
import type { KeyStore } from "./key-store.ts";

/** One kind of chat. Every command loads the descriptors, so they import their adapters lazily. */
export type ChatKind<Config extends ChatConfig = ChatConfig> = ChatKindSettings<Config> & {
  /** The name that follows the `@` in the text of an incoming message that mentions this user. */
  mentionName(userId: string): string;
  open(config: Config, caFile: string | null, keys: KeyStore | null): Promise<Chat>;
};
