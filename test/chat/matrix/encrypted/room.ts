import { randomUUID } from "node:crypto";
import { startRoomWith } from "../room.ts";
import { startDevices } from "./devices.ts";

/** People who write and read through matrix-nio. */
async function encryptingPeople({ url, roomId, users, inRoom }) {
  await inRoom("lead", "PUT", "/state/m.room.encryption/", { algorithm: "m.megolm.v1.aes-sha2" });
  const devices = startDevices(url, roomId);
  const add = (name, { id, device, token }) => devices.call("add", name, id, device, token);
  for (const role of ["lead", "second", "stranger"]) await add(role, users[role]);
  let botsOtherDevice = null;

  return {
    async send(role, type, content) {
      // Whoever writes by hand under the bot's name has logged in for that.
      if (role === "bot") await (botsOtherDevice ??= users.bot.logIn().then((account) => add(role, account)));
      return devices.call("send", role, type, content);
    },

    /** Fails on any message of the bot's that is in clear, or that the lead's device cannot decrypt. */
    async read(events) {
      const isSealed = (event) => event.type === "m.room.encrypted" && event.content.ciphertext;
      const sealed = events.filter(isSealed);
      const opened = sealed.length > 0 ? await devices.call("decrypt", "lead", sealed) : [];
      return events.map((event) => {
        const { failure, ...clear } = opened[sealed.indexOf(event)] ?? {};
        if (event.sender === users.bot.id && (failure || event.type === "m.room.message"))
          throw new Error(`The bot's ${event.event_id} is not properly encrypted: ${failure ?? "it is in clear"}`);
        return { ...event, ...clear, session: event.content.session_id };
      });
    },

    /** Has `write` use a key that nobody has been sent. Gives what it returned, and the function that sends the key. */
    async withoutKey(role, write) {
      const bodies = await devices.call("withhold", role);
      const id = await write();
      await devices.call("discard", role);
      async function sendKey() {
        for (const body of bodies)
          await users[role].call("PUT", `/v3/sendToDevice/m.room.encrypted/${randomUUID()}`, body);
      }
      return { id, sendKey };
    },
    close: () => devices.close(),
  };
}

/** A room that is encrypted from the start, on the Synapse at TEST_SYNAPSE_URL. */
export const startEncryptedRoom = async () => ({ ...(await startRoomWith(encryptingPeople)), isEncrypted: true });
