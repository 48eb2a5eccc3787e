import { Fault } from "@forgehand/shared/fault";
import type { KeyStore } from "../key-store.ts";
import type { MatrixConfig } from "./config.ts";
import type { Decrypted } from "./crypto/decrypt.ts";
import type { KeyNews, RoomEvent } from "./events.ts";
import { deviceName, type Room } from "./room.ts";

/** The library keeps 50 on the server. */
const LOW_ON_ONE_TIME_KEYS = 25;

export type Encryption = ReturnType<typeof roomEncryption>;

/** The way to the room's encryption. The library is large, and is loaded only once a room needs it. */
export function roomEncryption(config: MatrixConfig, room: Room, store: KeyStore | null) {
  let hasPublished = false;
  const encryptedRooms = async () => (await store?.encryptedRooms(deviceName(await room.account()))) ?? [];

  async function load() {
    const account = await room.account();
    if (!store) throw new Error("This chat was opened without a store for its keys.");
    if (account.deviceId === "") {
      throw new Fault("chat_refused", `${config.room} is encrypted, and the bot's token belongs to no device.`, {
        remedy: `Log in as the bot, and set that login's token as chats.${config.name}.token.`,
      });
    }
    return { device: { config, room, store, account }, crypto: await import("./crypto/index.ts") };
  }

  return {
    /** A room never stops being encrypted, so a server that says otherwise gets no plain text. */
    isOn: async () => (await room.isEncrypted()) || (await encryptedRooms()).includes(config.room),

    async encrypt(type: string, content: object): Promise<object> {
      const { crypto, device } = await load();
      return crypto.encrypt(device, type, content);
    },

    async decrypt(events: RoomEvent[]): Promise<Map<string, Decrypted>> {
      if (events.length === 0) return new Map();
      const { crypto, device } = await load();
      return crypto.decrypt(device, events);
    },

    /** Call it with each sync's answer before the next sync, which makes the server delete the keys that it brought. */
    async receive(news: KeyNews, isOn: boolean): Promise<void> {
      const hasKeys = news.to_device.events.some((event) => event.type === "m.room.encrypted");
      const isLow = news.device_one_time_keys_count.signed_curve25519 < LOW_ON_ONE_TIME_KEYS;
      // Another chat may have an encrypted room on the same device, and its keys come to whichever syncs first.
      const isNeeded = isOn ? hasKeys || isLow || !hasPublished : hasKeys && (await encryptedRooms()).length > 0;
      if (!isNeeded) return;
      const { crypto, device } = await load();
      await crypto.receive(device, news);
      hasPublished = isOn;
    },
  };
}
