import type { IncomingEvent, Listener } from "../chat.ts";
import type { Encryption } from "./encryption.ts";
import { ENCRYPTED, isRedacted, type RoomEvent, relatedBy, timeOf } from "./events.ts";
import { isWritten, toIncoming } from "./incoming.ts";
import type { Room } from "./room.ts";

type Reason = Extract<IncomingEvent, { kind: "unreadable" }>["reason"];
type Entry = { event: RoomEvent; mustBeEncrypted: boolean };
type Batch = { entries: Entry[]; giveUpAt: number; position?: string; markRead?: () => Promise<void> };

const isSealed = (event: RoomEvent) => event.type === ENCRYPTED && !isRedacted(event);

const unreadable = (event: RoomEvent, reason: Reason): IncomingEvent => ({
  kind: "unreadable",
  key: event.event_id,
  messageId: event.event_id,
  sender: event.sender,
  at: timeOf(event),
  thread: relatedBy(event, "m.thread"),
  reason,
});

/**
 * Hands events to the listener. A message whose key has not come waits for up to `waitMs`, and so does what its sender
 * writes after it. Meanwhile the position stays before it and the room does not count as read, so neither a restart
 * nor a deadline passes it over.
 */
export function backlog(room: Room, encryption: Encryption, listener: Listener, waitMs: number) {
  const batches: Batch[] = [];

  async function findOriginal(id: string): Promise<RoomEvent | null> {
    const event = await room.findEvent(id);
    if (!event || !isSealed(event)) return event;
    const decrypted = (await encryption.decrypt([event])).get(id);
    return typeof decrypted === "object" ? decrypted : null;
  }

  /** Takes what need not wait out of the batch. `waiting` holds the senders who have an earlier message waiting. */
  async function takeReady(batch: Batch, waiting: Set<string>): Promise<IncomingEvent[]> {
    const botId = await room.ensureJoined();
    const entries = batch.entries.filter(({ event }) => event.sender !== botId && event.state_key === undefined);
    const order = entries.map(({ event }) => event.event_id);
    const decrypted = await encryption.decrypt(
      entries.flatMap(({ event, mustBeEncrypted }) => (mustBeEncrypted && isSealed(event) ? event : [])),
    );
    const mayWait = performance.now() < batch.giveUpAt;
    const readable: RoomEvent[] = [];
    const refused: IncomingEvent[] = [];
    batch.entries = [];
    for (const entry of entries) {
      const { event, mustBeEncrypted } = entry;
      // Clients do not encrypt reactions.
      const result = decrypted.get(event.event_id) ?? (mustBeEncrypted && isWritten(event) ? "plain" : event);
      if (result === "no_key" && mayWait) waiting.add(event.sender);
      if (waiting.has(event.sender)) batch.entries.push(entry);
      else if (typeof result === "string") refused.push(unreadable(event, result));
      else readable.push(result);
    }
    const incoming = [...(await toIncoming(readable, room, findOriginal)), ...refused];
    return incoming.sort((one, other) => order.indexOf(one.key) - order.indexOf(other.key));
  }

  return {
    isWaiting: () => batches.length > 0,

    /** Also tries again what waits. `position` and `markRead` take effect once everything up to here is stored. */
    async add(entries: Entry[], end: Pick<Batch, "position" | "markRead"> = {}): Promise<void> {
      batches.push({ entries, giveUpAt: performance.now() + waitMs, ...end });
      const waiting = new Set<string>();
      for (const batch of batches.slice()) {
        const incoming = await takeReady(batch, waiting);
        const isDone = waiting.size === 0;
        const position = isDone ? batch.position : undefined;
        if (incoming.length > 0 || position) await listener.store(incoming, position);
        if (!isDone) continue;
        await batch.markRead?.();
        batches.shift();
      }
    },
  };
}
