import type { IncomingEvent } from "../chat.ts";
import { type RoomEvent, relatedBy, timeOf, type TextContent } from "./events.ts";
import type { Room } from "./room.ts";
import { type Participants, readText } from "./mentions.ts";

const THUMBS_UP = /^👍[\uFE0E\uFE0F\p{Emoji_Modifier}]*$/u;

const MEDIA = ["m.file", "m.image", "m.audio", "m.video"];

const filesOf = ({ msgtype = "", body = "", filename = body }: TextContent) =>
  MEDIA.includes(msgtype) ? [filename] : [];

/** A file's body is only its name, unless the name is given apart. Then it is a caption. */
const withoutFileName = (content: TextContent): TextContent =>
  filesOf(content)[0] === content.body ? { ...content, body: "" } : content;

/** Bots send notices, and a redacted message has no content. */
const isUserContent = (content: TextContent | undefined): content is TextContent =>
  content?.body !== undefined && (content.msgtype === "m.text" || filesOf(content).length > 0);

const isMessage = (event: RoomEvent) =>
  event.type === "m.room.message" &&
  isUserContent(event.content) &&
  event.content["m.relates_to"]?.rel_type !== "m.replace";

/** A person's message, or an edit of one. */
export const isWritten = ({ type, content }: RoomEvent) =>
  type === "m.room.message" && (isUserContent(content) || isUserContent(content["m.new_content"]));

/** The server delivers an edit of somebody else's message like any other. */
const isEditOf = (original: RoomEvent, edit: RoomEvent) =>
  edit.type === "m.room.message" &&
  relatedBy(edit, "m.replace") === original.event_id &&
  edit.sender === original.sender &&
  isUserContent(edit.content["m.new_content"]);

/** What people did in a batch of room events, in order. */
export async function toIncoming(
  events: RoomEvent[],
  room: Room,
  findEvent: Room["findEvent"],
): Promise<IncomingEvent[]> {
  let members: ReturnType<Room["members"]> | undefined;
  const participants: Participants = { botId: await room.ensureJoined(), members: () => (members ??= room.members()) };

  async function convert(event: RoomEvent): Promise<IncomingEvent | null> {
    const common = { key: event.event_id, sender: event.sender, at: timeOf(event) };
    const relatesTo = event.content["m.relates_to"];

    if (event.type === "m.reaction") {
      const target = relatedBy(event, "m.annotation");
      return target && THUMBS_UP.test(relatesTo?.key ?? "") ? { ...common, kind: "thumbs_up", target } : null;
    }

    const messageId = relatedBy(event, "m.replace");
    if (messageId) {
      const original = events.find((other) => other.event_id === messageId) ?? (await findEvent(messageId));
      if (!original || !isMessage(original) || !isEditOf(original, event)) return null;
      const isReply = original.content["m.relates_to"]?.["m.in_reply_to"] !== undefined;
      const { text } = await readText(withoutFileName(event.content["m.new_content"] ?? {}), isReply, participants);
      return { ...common, kind: "edited", messageId, text, thread: relatedBy(original, "m.thread") };
    }

    // Words that their writer has changed since are not acted on. The edit is reported as its own event.
    const changed =
      event.unsigned?.["m.relations"]?.["m.replace"]?.sender === event.sender ||
      events.some((other) => isEditOf(event, other));
    if (!isMessage(event) || changed) return null;

    const thread = relatedBy(event, "m.thread");
    const repliesTo = relatesTo?.["m.in_reply_to"]?.event_id ?? null;
    return {
      ...common,
      kind: "said",
      messageId: event.event_id,
      ...(await readText(withoutFileName(event.content), repliesTo !== null, participants)),
      files: filesOf(event.content),
      thread,
      replyTo: thread && relatesTo?.is_falling_back ? null : repliesTo,
    };
  }

  const incoming: IncomingEvent[] = [];
  for (const event of events) {
    const one = event.sender === participants.botId || event.state_key !== undefined ? null : await convert(event);
    if (one) incoming.push(one);
  }
  return incoming;
}
