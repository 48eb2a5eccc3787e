import { createHash } from "node:crypto";
import {
  type DecryptedRoomEvent,
  DecryptionErrorCode,
  DecryptionSettings,
  MegolmDecryptionError,
  type OlmMachine,
  ShieldStateCode,
  TrustRequirement,
  UserId,
} from "@matrix-org/matrix-sdk-crypto-wasm";
import { parseJson } from "@forgehand/shared/text";
import { RoomEvent } from "../events.ts";
import { type Device, type Session, withMachine } from "./machine.ts";

const MAX_SEEN = 2_000;
const NOT_AUTHENTIC = [ShieldStateCode.AuthenticityNotGuaranteed, ShieldStateCode.MismatchedSender];
const WRONG_SENDER = [DecryptionErrorCode.MismatchedSender, DecryptionErrorCode.MismatchedIdentityKeys];

export type Decrypted = RoomEvent | "no_key" | "untrusted";

/** The key came straight from a device that the sender has now, and that they have signed if they sign devices. */
async function isFromSender(machine: OlmMachine, sender: string, decrypted: DecryptedRoomEvent): Promise<boolean> {
  const { code } = decrypted.shieldState(true);
  if (code !== undefined && NOT_AUTHENTIC.includes(code)) return false;
  const device = (await machine.getUserDevices(new UserId(sender)))
    .devices()
    .find((each) => each.curve25519Key?.toBase64() === decrypted.senderCurve25519Key);
  if (!device || device.ed25519Key?.toBase64() !== decrypted.senderClaimedEd25519Key) return false;
  return device.isCrossSignedByOwner() || (await machine.getIdentity(new UserId(sender))) === undefined;
}

/** An event's id is not covered by its encryption, so a server could deliver an old "approve" as a new one. */
function isReplay(seen: Session["seen"], { event_id, content }: RoomEvent): boolean {
  const digest = createHash("sha256")
    .update(Buffer.from(content.ciphertext ?? "", "base64"))
    .digest("base64");
  if (!seen.has(digest)) seen.set(digest, event_id);
  const [oldest = ""] = seen.keys();
  if (seen.size > MAX_SEEN) seen.delete(oldest);
  return seen.get(digest) !== event_id;
}

async function decryptOne({ machine, roomId, seen }: Session, event: RoomEvent): Promise<Decrypted> {
  const settings = new DecryptionSettings(TrustRequirement.Untrusted);
  let decrypted: DecryptedRoomEvent;
  try {
    decrypted = await machine.decryptRoomEvent(JSON.stringify({ ...event, unsigned: {} }), roomId, settings);
  } catch (error) {
    return error instanceof MegolmDecryptionError && WRONG_SENDER.includes(error.code) ? "untrusted" : "no_key";
  }
  if (!(await isFromSender(machine, event.sender, decrypted)) || isReplay(seen, event)) return "untrusted";
  const inner = RoomEvent.pick({ type: true, content: true }).safeParse(parseJson(decrypted.event)).data;
  if (!inner) return "no_key";
  // The relation in clear is the one by which the server and every client place the message.
  const relation = event.content["m.relates_to"] ?? inner.content["m.relates_to"];
  return { ...event, type: inner.type, content: { ...inner.content, "m.relates_to": relation } };
}

/** By event id. */
export function decrypt(device: Device, events: RoomEvent[]): Promise<Map<string, Decrypted>> {
  return withMachine(device, "read", async (session) => {
    await session.refreshDevices(events.map((event) => event.sender));
    const results = new Map<string, Decrypted>();
    for (const event of events) results.set(event.event_id, await decryptOne(session, event));
    return results;
  });
}
