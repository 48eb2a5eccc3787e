import { setTimeout as sleep } from "node:timers/promises";
import { acquireLease, type Context } from "@forgehand/queue";
import { Fault } from "@forgehand/shared/fault";

const RETRY_MS = 50;

type StoredKeys = {
  sealed: Uint8Array<ArrayBuffer>;
  /** The rooms that are known to be encrypted. */
  rooms: string[];
};

/** Where a chat keeps the encryption keys of the bot's devices. It never sees them in clear. */
export type KeyStore = {
  encryptedRooms(device: string): Promise<string[]>;
  /** Runs `use` while nobody else, in any process, has these keys. `save` throws if that has ceased to be so. */
  hold<T>(
    device: string,
    use: (stored: StoredKeys | null, save: (keys: StoredKeys) => Promise<void>) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T>;
};

export function keyStore({ db, config }: { db: Context["db"]; config: { leaseMs: number } }): KeyStore {
  /** It outwaits the lease of a process that is frozen. */
  async function waitForLease(device: string, signal?: AbortSignal) {
    for (let waitedMs = 0; waitedMs <= 2 * config.leaseMs; waitedMs += RETRY_MS) {
      const lease = await acquireLease(db, "keys", device, config.leaseMs);
      if (lease) return lease;
      await sleep(RETRY_MS, undefined, { signal });
    }
    throw new Fault("chat_unavailable", "The chat's encryption keys are still in use.", { transient: true });
  }

  return {
    encryptedRooms: async (device) =>
      (await db.chatKeys.findUnique({ where: { device }, select: { rooms: true } }))?.rooms ?? [],

    async hold(device, use, signal) {
      const lease = await waitForLease(device, signal);
      try {
        return await use(await db.chatKeys.findUnique({ where: { device } }), async (keys) => {
          const row = { where: { device }, create: { device, ...keys }, update: keys, select: { device: true } };
          await lease.commit((tx) => tx.chatKeys.upsert(row));
        });
      } finally {
        await lease.release({ againInMs: null, failures: 0 }).catch(() => {});
      }
    },
  };
}
