import type { ChatConfig } from "@forgehand/config";

export type MatrixConfig = ChatConfig & { token: string; storeKey: string | null };

/** `lead`, of the user id `@lead:example.org`. */
export const localpart = (userId: string) => userId.slice(1).split(":")[0] ?? "";
