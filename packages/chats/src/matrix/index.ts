import type { Chat } from "../chat.ts";
import type { KeyStore } from "../key-store.ts";
import type { MatrixConfig } from "./config.ts";
import { roomEncryption } from "./encryption.ts";
import { matrixHttp } from "./http.ts";
import { listen } from "./listen.ts";
import { lookups } from "./lookups.ts";
import { matrixRoom } from "./room.ts";
import { unsignedDevice } from "./signature.ts";
import { writes } from "./writes.ts";

/** One Matrix room, over the client-server API. */
export function matrixChat(config: MatrixConfig, caFile: string | null, keys: KeyStore | null = null): Chat {
  const http = matrixHttp(config, caFile);
  const room = matrixRoom(config, http);
  return {
    ...lookups(room),
    ...writes(room, roomEncryption(config, room, keys)),
    /** Only a member can see a room's state, so this accepts an invitation, as the first start would. */
    async inspect() {
      const bot = await room.ensureJoined();
      const encrypted = await room.isEncrypted();
      const warning = encrypted ? await unsignedDevice(config, room) : undefined;
      return { bot, encrypted, members: [...(await room.members()).keys()], warning };
    },
    listen: (listener) =>
      listen(config, matrixRoom(config, http, listener.signal), keys, listener).catch((error: unknown) => {
        if (!listener.signal.aborted) throw error;
      }),
  };
}
