import {
  KeysClaimRequest,
  KeysQueryRequest,
  KeysUploadRequest,
  type OutgoingRequest,
  ToDeviceRequest,
} from "@matrix-org/matrix-sdk-crypto-wasm";
import { z } from "zod";
import { type Http, nullIfRefused, Refusal } from "../http.ts";
import type { Account } from "../room.ts";

export const ONE_TIME_KEY = "signed_curve25519";
const MAX_ONE_TIME_KEYS = 500;

const Anything = z.looseObject({});
const Generation = z.object({ generation: z.int().nonnegative().catch(0) });
const Counts = z.object({ one_time_key_counts: z.record(z.string(), z.number()) });
const Devices = z.record(z.string(), z.object({ keys: z.record(z.string(), z.string()).optional() }));
const Published = z.object({
  device_keys: z.record(z.string(), Devices).default({}),
  master_keys: Anything.default({}),
});

/** What the homeserver keeps and passes on for one device. */
export function keyServer(http: Http, { userId, deviceId }: Account) {
  const post = <T>(what: string, json: object, schema: z.ZodType<T>) =>
    http({ method: "POST", path: `/v3/keys/${what}`, json }, schema);
  const marker = `/v3/user/${encodeURIComponent(userId)}/account_data/${encodeURIComponent(`forgehand.keys.${deviceId}`)}`;

  return {
    /** Gives the answer as the library wants it. */
    async send(request: OutgoingRequest): Promise<string> {
      const json = Anything.parse(JSON.parse(request.body));
      if (request instanceof ToDeviceRequest) {
        const path = `/v3/sendToDevice/${encodeURIComponent(request.event_type)}/${encodeURIComponent(request.txn_id)}`;
        return JSON.stringify(await http({ method: "PUT", path, json }, Anything));
      }
      if (request instanceof KeysUploadRequest) return JSON.stringify(await post("upload", json, Anything));
      if (request instanceof KeysQueryRequest) return JSON.stringify(await post("query", json, Anything));
      if (request instanceof KeysClaimRequest) return JSON.stringify(await post("claim", json, Anything));
      return JSON.stringify(await post("signatures/upload", json, Anything));
    },

    /** The key by which others know this device, if they do. */
    async publishedKey(): Promise<string | undefined> {
      const { device_keys } = await post("query", { device_keys: { [userId]: [deviceId] } }, Published);
      return device_keys[userId]?.[deviceId]?.keys?.[`ed25519:${deviceId}`];
    },

    async hasIdentity(): Promise<boolean> {
      const { master_keys } = await post("query", { device_keys: { [userId]: [deviceId] } }, Published);
      return userId in master_keys;
    },

    /** False if the server wants a password for it, or has no cross-signing. */
    publishIdentity: (body: string) =>
      post("device_signing/upload", Anything.parse(JSON.parse(body)), Anything).then(
        () => true,
        (error: unknown) => {
          if (error instanceof Refusal) return false;
          throw error;
        },
      ),

    generation: async () =>
      (await http({ path: marker }, Generation).catch(nullIfRefused("M_NOT_FOUND")))?.generation ?? 0,

    setGeneration: (generation: number) => http({ method: "PUT", path: marker, json: { generation } }, Anything),

    /** Claiming them is the only way to take them off the server. */
    async discardOneTimeKeys(): Promise<void> {
      const count = (await post("upload", {}, Counts)).one_time_key_counts[ONE_TIME_KEY] ?? 0;
      for (let left = Math.min(count, MAX_ONE_TIME_KEYS); left > 0; left--)
        await post("claim", { one_time_keys: { [userId]: { [deviceId]: ONE_TIME_KEY } } }, Anything);
    },
  };
}
