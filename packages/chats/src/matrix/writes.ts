import { createHash, randomUUID } from "node:crypto";
import { explain, Fault } from "@forgehand/shared/fault";
import type { Chat } from "../chat.ts";
import { editContent, postContent } from "./content.ts";
import type { Encryption } from "./encryption.ts";
import { ENCRYPTED, IDENTITY_FIELD, isRedacted, timeOf } from "./events.ts";
import { nullIfRefused } from "./http.ts";
import type { Room } from "./room.ts";

const REACTIONS = { accepted: "👍", noted: "👀" };
const MAX_DELETED_COPIES = 20;

const transactionOf = (...parts: (string | null)[]) =>
  createHash("sha256").update(JSON.stringify(parts)).digest("base64url");

export function writes(room: Room, encryption: Encryption): Pick<Chat, "post" | "edit" | "remove" | "react"> {
  async function exists(id: string): Promise<boolean> {
    await room.ensureJoined();
    const event = await room.findEvent(id);
    return event !== null && !isRedacted(event);
  }

  /** The server accepts a relation to a deleted message, where nobody would see it. */
  async function mustExist(id: string): Promise<void> {
    if (!(await exists(id))) throw new Fault("chat_gone", `The message ${id} has been deleted.`);
  }

  /** `inClear` goes beside the ciphertext. */
  async function messageEvent(contentOf: (encrypted: boolean) => object, inClear: object = {}) {
    if (!(await encryption.isOn())) return { type: "m.room.message", content: contentOf(false) };
    const sealed = await encryption.encrypt("m.room.message", contentOf(true));
    return { type: ENCRYPTED, content: { ...sealed, ...inClear } };
  }

  return {
    async post(draft) {
      const { identity, thread } = draft;
      await (thread ? mustExist(thread) : room.ensureJoined());
      // With its identity in clear, a post is found again even when its key has been lost in a restore.
      const inClear = { [IDENTITY_FIELD]: identity };
      const { type, content } = await messageEvent((encrypted) => postContent(draft, encrypted), inClear);

      // The server answers a known transaction id with the first event, even when that has been deleted since.
      let deleted: string | null = null;
      for (let copies = 0; copies <= MAX_DELETED_COPIES; copies++) {
        const id: string = await room.put("send", type, transactionOf(identity, thread, deleted), content);
        const event = await room.findEvent(id).catch((error: unknown) => {
          throw new Fault("chat_uncertain", `A post could not be read back. ${explain(error)}`, { transient: true });
        });
        if (!event) throw new Fault("chat_uncertain", "A post does not show in the room yet.", { transient: true });
        if (!isRedacted(event)) return { id, thread, identity, at: timeOf(event) };
        deleted = id;
      }
      throw new Fault("chat_gone", `The post has been deleted more than ${MAX_DELETED_COPIES} times.`);
    },

    async edit(id, draft) {
      await mustExist(id);
      const { type, content } = await messageEvent((encrypted) => editContent(id, draft, encrypted));
      // An id made from the text would drop a return to earlier text, and an edit made twice does no harm.
      await room.put("send", type, randomUUID(), content);
    },

    async remove(id) {
      if (await exists(id)) await room.put("redact", id, transactionOf("remove", id), {});
    },

    async react(id, as) {
      await mustExist(id);
      const content = { "m.relates_to": { rel_type: "m.annotation", event_id: id, key: REACTIONS[as] } };
      await room
        .put("send", "m.reaction", transactionOf("react", id, as), content)
        .catch(nullIfRefused("M_DUPLICATE_ANNOTATION"));
    },
  };
}
