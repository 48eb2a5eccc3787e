// A person's device whose every step a test decides, such as when it hands out a room key.
import { randomUUID } from "node:crypto";
import * as sdk from "@matrix-org/matrix-sdk-crypto-wasm";

const quiet = () => {};
const PATHS = {
  [sdk.RequestType.KeysUpload]: "upload",
  [sdk.RequestType.KeysQuery]: "query",
  [sdk.RequestType.KeysClaim]: "claim",
  [sdk.RequestType.SignatureUpload]: "signatures/upload",
};

export async function olmDevice(user, roomId, botId) {
  await sdk.initAsync();
  const { device_id } = await user.call("GET", "/v3/account/whoami");
  const logger = { debug: quiet, info: quiet, warn: quiet, error: quiet };
  const machine = await sdk.OlmMachine.initialize(
    new sdk.UserId(user.id),
    new sdk.DeviceId(device_id),
    undefined,
    undefined,
    logger,
  );
  const room = new sdk.RoomId(roomId);
  const path = `/v3/rooms/${encodeURIComponent(roomId)}`;
  const bot = () => [new sdk.UserId(botId)];
  let since = "";

  async function send(request) {
    const body = JSON.parse(request.body);
    const answer = await (request.type === sdk.RequestType.ToDevice
      ? user.call("PUT", `/v3/sendToDevice/${request.event_type}/${request.txn_id}`, body)
      : user.call("POST", `/v3/keys/${PATHS[request.type]}`, body));
    if (request.id) await machine.markRequestAsSent(request.id, request.type, JSON.stringify(answer));
  }
  async function refresh() {
    await machine.updateTrackedUsers(bot());
    await machine.markAllTrackedUsersAsDirty();
    for (const request of await machine.outgoingRequests()) await send(request);
  }
  const put = async (content) =>
    (await user.call("PUT", `${path}/send/m.room.encrypted/${randomUUID()}`, content)).event_id;
  await refresh();

  /** Sends a message under a new key, which the bot gets only at `shareKey`. */
  async function sayWithoutKey(body, more = {}) {
    await refresh();
    const claim = await machine.getMissingSessions(bot());
    if (claim) await send(claim);
    await machine.invalidateGroupSession(room);
    const requests = await machine.shareRoomKey(room, bot(), new sdk.EncryptionSettings());
    const plain = JSON.stringify({ msgtype: "m.text", body, ...more });
    const content = JSON.parse(await machine.encryptRoomEvent(room, "m.room.message", plain));
    return { id: await put(content), content, shareKey: () => Promise.all(requests.map(send)) };
  }

  return {
    put,
    sayWithoutKey,
    async say(body, more) {
      const said = await sayWithoutKey(body, more);
      await said.shareKey();
      return said;
    },
    /** The event as the server has it, its content in clear, and how the library rates its sender. */
    async read(id) {
      await refresh();
      const sync = await user.call(
        "GET",
        `/v3/sync?timeout=0${since}&filter={"room":{"rooms":["!${randomUUID()}:x"]}}`,
      );
      since = `&since=${sync.next_batch}`;
      const counts = new Map(Object.entries(sync.device_one_time_keys_count));
      await machine.receiveSyncChanges(JSON.stringify(sync.to_device?.events ?? []), new sdk.DeviceLists(), counts);
      const raw = await user.call("GET", `${path}/event/${encodeURIComponent(id)}`);
      const settings = new sdk.DecryptionSettings(sdk.TrustRequirement.Untrusted);
      const decrypted = await machine.decryptRoomEvent(JSON.stringify(raw), room, settings);
      const shield = sdk.ShieldStateCode[decrypted.shieldState(true).code];
      return { raw, content: JSON.parse(decrypted.event).content, shield, toDevice: sync.to_device?.events ?? [] };
    },
    /** Gives the user a cross-signing identity. This device is signed with it only by the function returned. */
    async startCrossSigning() {
      const requests = await machine.bootstrapCrossSigning(true);
      await user.call("POST", "/v3/keys/device_signing/upload", JSON.parse(requests.uploadSigningKeysRequest.body));
      return () => send(requests.uploadSignaturesRequest);
    },
  };
}
