import { CollectStrategy, EncryptionSettings, HistoryVisibility } from "@matrix-org/matrix-sdk-crypto-wasm";
import { z } from "zod";
import { nullIfRefused } from "../http.ts";
import type { Room } from "../room.ts";
import { type Device, userIds, withMachine } from "./machine.ts";

const WEEK_MS = 7 * 86_400_000;
const MESSAGES_PER_KEY = 100;

/** A room may ask for new keys more often than the specification's defaults, but not less. */
const atMost = (limit: number) => z.int().positive().max(limit).catch(limit);
const Rotation = z.object({ rotation_period_ms: atMost(WEEK_MS), rotation_period_msgs: atMost(MESSAGES_PER_KEY) });
const Visibility = z.object({ history_visibility: z.string().catch("joined") });
const Members = z.object({
  chunk: z.array(z.object({ state_key: z.string(), content: z.object({ membership: z.string().catch("") }) })),
});

async function audienceOf({ http, path }: Room) {
  const state = async (type: string) =>
    (await http({ path: `/v3${path}/state/${type}/` }, z.looseObject({})).catch(nullIfRefused("M_NOT_FOUND"))) ?? {};
  const [rotation, visibility, { chunk }] = await Promise.all([
    state("m.room.encryption"),
    state("m.room.history_visibility"),
    http({ path: `/v3${path}/members`, query: { not_membership: "leave" } }, Members),
  ]);
  const joinedOnly = Visibility.parse(visibility).history_visibility === "joined";
  const readers = chunk
    .filter(({ content }) => content.membership === "join" || (content.membership === "invite" && !joinedOnly))
    .map((member) => member.state_key);
  return { readers, joinedOnly, ...Rotation.parse(rotation) };
}

/** Gives the room's key to every member's device that lacks it, and returns the content of an `m.room.encrypted`. */
export function encrypt(device: Device, type: string, content: object): Promise<object> {
  return withMachine(device, "send", async ({ machine, roomId, send, refreshDevices }) => {
    const { readers, joinedOnly, rotation_period_ms, rotation_period_msgs } = await audienceOf(device.room);
    await refreshDevices(readers);
    const claim = await machine.getMissingSessions(userIds(readers));
    if (claim) await send(claim);

    const settings = new EncryptionSettings();
    settings.historyVisibility = joinedOnly ? HistoryVisibility.Joined : HistoryVisibility.Invited;
    settings.rotationPeriod = BigInt(rotation_period_ms) * 1000n;
    settings.rotationPeriodMessages = BigInt(rotation_period_msgs);
    settings.sharingStrategy = CollectStrategy.allDevices();
    for (const request of await machine.shareRoomKey(roomId, userIds(readers), settings)) await send(request);
    return z.looseObject({}).parse(JSON.parse(await machine.encryptRoomEvent(roomId, type, JSON.stringify(content))));
  });
}
