import { z } from "zod";
import type { ChatWarning } from "../chat.ts";
import type { MatrixConfig } from "./config.ts";
import { Refusal } from "./http.ts";
import type { Room } from "./room.ts";

const byId = <T>(value: z.ZodType<T>) => z.record(z.string(), value).default({});
const Published = z.object({
  device_keys: byId(byId(z.object({ signatures: byId(byId(z.string())) }))),
  self_signing_keys: byId(z.object({ keys: byId(z.string()) })),
});

/** Only the device that made the account's identity has the key to sign with, so a later one stays unsigned. */
export async function unsignedDevice(config: MatrixConfig, room: Room): Promise<ChatWarning | undefined> {
  const { userId, deviceId } = await room.account();
  const json = { device_keys: { [userId]: [deviceId] } };
  const published = await room
    .http({ method: "POST", path: "/v3/keys/query", json }, Published)
    .catch((error: unknown) => {
      if (error instanceof Refusal) return null;
      throw error;
    });
  const signers = Object.keys(published?.self_signing_keys[userId]?.keys ?? {});
  const signatures = published?.device_keys[userId]?.[deviceId]?.signatures[userId] ?? {};
  if (signers.length === 0 || signers.some((key) => key in signatures)) return undefined;
  return {
    message: `${userId} has not signed its device ${deviceId}. Clients warn of it, and some give it no keys.`,
    remedy: `The bot can sign only an account's first device. Make a new account, invite it, and set its token as chats.${config.name}.token.`,
  };
}
