import { z } from "zod";
import { Fault } from "@forgehand/shared/fault";
import type { MatrixConfig } from "./config.ts";
import { eventId, RoomEvent, RoomEvents } from "./events.ts";
import { type Http, nullIfRefused, Refusal } from "./http.ts";

const PAGE_SIZE = "100";
const MAX_PAGES = 10_000;

const WhoAmI = z.object({
  user_id: z.string().regex(/^@[^\s\0]{1,254}$/),
  device_id: z
    .string()
    .regex(/^[^\0]{1,255}$/)
    .catch(""),
});
const JoinedRooms = z.object({ joined_rooms: z.array(z.string()) });
const Members = z.object({ joined: z.record(z.string(), z.object({ display_name: z.string().catch("") })) });
const Page = z.object({ chunk: RoomEvents, end: z.string().nullish(), next_batch: z.string().nullish() });
const Sent = z.object({ event_id: eventId });

/** `deviceId` is empty for a token that no login made. */
export type Account = { userId: string; deviceId: string };
export const deviceName = ({ userId, deviceId }: Account) => `${userId} ${deviceId}`;

export type Room = ReturnType<typeof matrixRoom>;

/** The configured room as the bot sees it. `signal` ends every request made through it. */
export function matrixRoom(config: MatrixConfig, server: Http, signal?: AbortSignal) {
  const http: Http = (request, schema) =>
    server({ ...request, signal }, schema).catch((error: unknown) => {
      // It may have been removed from the room. The next call then accepts a new invitation.
      if (error instanceof Refusal && error.status === 403) account = null;
      throw error;
    });
  const path = `/rooms/${encodeURIComponent(config.room)}`;
  let account: Account | null = null;
  let encrypted = false;

  async function join(): Promise<Account> {
    const { user_id, device_id } = await http({ path: "/v3/account/whoami" }, WhoAmI);
    const joined = { userId: user_id, deviceId: device_id };
    const { joined_rooms } = await http({ path: "/v3/joined_rooms" }, JoinedRooms);
    if (joined_rooms.includes(config.room)) return joined;
    await http({ method: "POST", path: `/v3${path}/join`, json: {} }, z.object({})).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Fault("chat_refused", `The bot cannot join ${config.room}. ${error.message}`, {
        remedy: `Invite ${user_id} to the room, and check that chats.${config.name}.room is the room's id.`,
      });
    });
    return joined;
  }

  async function* pages(where: string, query: Record<string, string | undefined>): AsyncGenerator<RoomEvent[]> {
    let { from } = query;
    for (let count = 0; count < MAX_PAGES; count++) {
      const page = await http({ path: where, query: { ...query, from, limit: PAGE_SIZE } }, Page);
      yield page.chunk;
      // An empty page is not the last: a filter may have emptied it.
      const next = page.end ?? page.next_batch;
      if (!next || next === from) return;
      from = next;
    }
    throw new Fault("chat_unavailable", `The chat "${config.name}" gave over ${MAX_PAGES} pages.`, { transient: true });
  }

  const history = (query: { dir: "f" | "b"; from?: string; to?: string }, filter: object) =>
    pages(`/v3${path}/messages`, { ...query, filter: JSON.stringify(filter) });

  async function joinedAccount(): Promise<Account> {
    account ??= await join();
    return account;
  }

  return {
    http,
    path,
    signal,
    account: joinedAccount,

    /** Joins the room if need be, and gives the bot's user id. */
    ensureJoined: async () => (await joinedAccount()).userId,

    async isEncrypted(): Promise<boolean> {
      const state = () => http({ path: `/v3${path}/state/m.room.encryption/` }, z.object({}));
      encrypted ||= (await state().catch(nullIfRefused("M_NOT_FOUND"))) !== null;
      return encrypted;
    },

    /** Display names by user id. */
    async members(): Promise<Map<string, string>> {
      const { joined } = await http({ path: `/v3${path}/joined_members` }, Members);
      return new Map(Object.entries(joined).map(([id, member]) => [id, member.display_name]));
    },

    async findEvent(id: string): Promise<RoomEvent | null> {
      const look = () =>
        http({ path: `/v3${path}/event/${encodeURIComponent(id)}` }, z.looseObject({})).then(
          (event) => RoomEvent.safeParse(event).data ?? null,
          nullIfRefused("M_NOT_FOUND", "M_FORBIDDEN"),
        );
      // A bot that was removed from the room gets the same answer as for an event that never was.
      return (await look()) ?? join().then(look);
    },

    history,

    /** The events since a time, oldest first. They are read backwards from `end`, or else from the newest. */
    async eventsSince(sinceMs: number, filter: object, end?: string): Promise<RoomEvent[]> {
      const events: RoomEvent[] = [];
      for await (const page of history({ dir: "b", from: end }, filter)) {
        const inTime = page.filter((event) => event.origin_server_ts >= sinceMs);
        events.push(...inTime);
        if (page.length > 0 && inTime.length === 0) break;
      }
      return events.reverse();
    },

    /** Newest first, without the root. */
    thread: (root: string) => pages(`/v1${path}/relations/${encodeURIComponent(root)}/m.thread`, {}),

    async put(action: "send" | "redact", what: string, transaction: string, json: object): Promise<string> {
      const where = `/v3${path}/${action}/${encodeURIComponent(what)}/${transaction}`;
      return (await http({ method: "PUT", path: where, json }, Sent)).event_id;
    },
  };
}
