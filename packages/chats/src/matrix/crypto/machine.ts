import { randomUUID } from "node:crypto";
import {
  DeviceId,
  DeviceLists,
  initAsync,
  KeysClaimRequest,
  KeysQueryRequest,
  OlmMachine,
  type OutgoingRequest,
  RoomId,
  StoreHandle,
  UserId,
} from "@matrix-org/matrix-sdk-crypto-wasm";
import { Fault } from "@forgehand/shared/fault";
import type { KeyStore } from "../../key-store.ts";
import type { MatrixConfig } from "../config.ts";
import { type Account, deviceName, type Room } from "../room.ts";
import { createDatabases, type Database, deleteDatabases, readDatabases } from "./databases.ts";
import { keyServer, ONE_TIME_KEY } from "./key-server.ts";
import { seal, unseal } from "./seal.ts";
import { emptySnapshot, retireSessions, type Snapshot, update, withRetired } from "./snapshot.ts";

/** The library's machine, for as long as this process holds the device's keys. */
export type Session = {
  machine: OlmMachine;
  roomId: RoomId;
  seen: Snapshot["seen"];
  /** Sends one of the machine's requests, once the state that made it has been saved. */
  send: (request: OutgoingRequest) => Promise<void>;
  /** Sends all that the machine has waiting. */
  flush: () => Promise<void>;
  /** Asks afresh for these people's devices, so that nothing depends on a listener having heard of each change. */
  refreshDevices: (users: string[]) => Promise<void>;
};

export type Device = { config: MatrixConfig; room: Room; store: KeyStore; account: Account };

const ignore = () => {};
/** The library would write to the console. What goes wrong reaches the caller as an error or an unreadable message. */
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/** The library takes over each id that it is given, so every call needs new ones. */
export const userIds = (users: string[]) => users.map((user) => new UserId(user));

async function openMachine({ userId, deviceId }: Account, databases: Database[]) {
  await initAsync();
  const prefix = randomUUID();
  try {
    await createDatabases(prefix, databases);
    const handle = await StoreHandle.open(prefix, null, SILENT);
    const machine = await OlmMachine.initFromStore(new UserId(userId), new DeviceId(deviceId), handle, SILENT).finally(
      () => handle.free(),
    );
    machine.roomKeyRequestsEnabled = false;
    machine.roomKeyForwardingEnabled = false;
    async function close() {
      machine.close();
      await deleteDatabases(prefix);
    }
    return { machine, read: () => readDatabases(prefix), close };
  } catch (error) {
    await deleteDatabases(prefix);
    throw error;
  }
}

const newLogin = ({ name }: MatrixConfig) =>
  `log in as the bot with another device_id, not in a chat client, and set the new token as chats.${name}.token`;

function openSnapshot(sealed: Uint8Array, { config, account }: Device): Snapshot {
  const snapshot = unseal(sealed, [config.storeKey ?? [], config.token].flat(), deviceName(account));
  if (snapshot) return snapshot as Snapshot;
  throw new Fault("chat_refused", `The encryption keys of the chat "${config.name}" were saved under another secret.`, {
    remedy: `Set chats.${config.name}.storeKey to its former value, or to the former token if it had none. Or ${newLogin(config)}.`,
  });
}

/**
 * Loads the device's keys, runs `use`, and saves them before it returns. Nothing stays in memory in between, so any
 * replica may be next. After `send`, the result may go into the room.
 */
export function withMachine<T>(
  device: Device,
  purpose: "send" | "receive" | "read",
  use: (session: Session) => Promise<T>,
): Promise<T> {
  const { config, room, store, account } = device;
  const server = keyServer(room.http, account);
  const name = deviceName(account);

  const work: Parameters<typeof store.hold<T>>[1] = async (stored, write) => {
    const snapshot = stored ? openSnapshot(stored.sealed, device) : emptySnapshot();
    const rooms = [...new Set([...(stored?.rooms ?? []), ...((await room.isEncrypted()) ? [config.room] : [])])];
    const published = await server.generation();
    const wasRestored = stored !== null && published > snapshot.generation;
    if (wasRestored) retireSessions(snapshot);
    const databases = purpose === "receive" ? withRetired(snapshot) : snapshot.databases;
    const { machine, read, close } = await openMachine(account, databases);
    const roomId = new RoomId(config.room);

    async function save(): Promise<void> {
      update(snapshot, await read());
      await write({ sealed: seal(snapshot, config.storeKey ?? config.token, name), rooms });
    }

    async function saveBeforeSending(): Promise<void> {
      snapshot.generation = Math.max(snapshot.generation, published) + 1;
      await save();
      await server.setGeneration(snapshot.generation);
    }

    async function send(request: OutgoingRequest): Promise<void> {
      const isQuestion = request instanceof KeysQueryRequest || request instanceof KeysClaimRequest;
      if (!isQuestion) await saveBeforeSending();
      const answer = await server.send(request);
      if (request.id) await machine.markRequestAsSent(request.id, request.type, answer);
    }

    async function flush(): Promise<void> {
      for (const request of await machine.outgoingRequests()) await send(request);
    }

    async function refreshDevices(users: string[]): Promise<void> {
      await machine.updateTrackedUsers(userIds(users));
      await machine.markAllTrackedUsersAsDirty();
      await flush();
    }

    /** Others would refuse new keys for a device that they know. */
    async function mustOwnDevice(): Promise<void> {
      const key = await server.publishedKey();
      if (key === undefined || key === machine.identityKeys.ed25519.toBase64()) return;
      const message = `The bot's device ${account.deviceId} has encryption keys that are not in this database.`;
      throw new Fault("chat_refused", message, { remedy: `To get a new device, ${newLogin(config)}.` });
    }

    /** Clients warn of a device that its owner has not signed, and some give it no keys. */
    async function signDevice(): Promise<void> {
      await flush();
      if (!(await machine.crossSigningStatus()).hasMaster && (await server.hasIdentity())) return;
      const { uploadSigningKeysRequest, uploadSignaturesRequest } = await machine.bootstrapCrossSigning(false);
      await saveBeforeSending();
      if (await server.publishIdentity(uploadSigningKeysRequest.body)) await send(uploadSignaturesRequest);
    }

    /** Nothing is saved before the upload at its end, so an interrupted recovery starts again. */
    async function recover(): Promise<void> {
      for (const each of rooms) await machine.invalidateGroupSession(new RoomId(each));
      // The server may offer one-time keys whose private halves were made after the backup.
      await server.discardOneTimeKeys();
      await machine.receiveSyncChanges("[]", new DeviceLists(), new Map([[ONE_TIME_KEY, 0]]), new Set());
      await flush();
    }

    try {
      if (!snapshot.isPublished || wasRestored) await mustOwnDevice();
      if (wasRestored) await recover();
      if (!snapshot.isPublished) await signDevice();
      snapshot.isPublished = true;
      const result = await use({ machine, roomId, seen: snapshot.seen, send, flush, refreshDevices });
      await (purpose === "send" || snapshot.generation < published ? saveBeforeSending() : save());
      return result;
    } finally {
      await close();
    }
  };
  return store.hold(name, work, room.signal);
}
