import { PassThrough, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "@forgehand/queue";
import { identify } from "../identify.ts";
import type { Credential } from "../principal.ts";
import { type News, newsBetween, RESET, type Snapshot, takeSnapshot } from "./changes.ts";

export const MAX_CLIENTS = 100;
const MAX_UNREAD_BYTES = 1024 * 1024;
const LOOK_MS = 300;
const HEARTBEAT_MS = 15_000;
const MAX_AGE_MS = 3_600_000;

type Client = { stream: PassThrough; credential: Credential; since: number; greeted: boolean };

/** Gives a client's stream of server-sent events, or null when there are too many clients. */
export type Feed = (credential: Credential) => Readable | null;

/** One loop looks at the database for all clients, and only while there are any. */
export function openFeed(context: Context, serialize: (data: object) => string): Feed {
  const clients = new Set<Client>();
  let watching = false;

  const frame = ({ name, data }: News) => `event: ${name}\ndata: ${serialize(data)}\n\n`;

  // A client that is dropped connects again and starts with a reset, so it misses nothing.
  function write({ stream, since }: Client, text: string): void {
    if (stream.writableLength > MAX_UNREAD_BYTES || stream.writableEnded) stream.destroy();
    else if (Date.now() - since > MAX_AGE_MS) stream.end();
    else if (text) stream.write(text);
  }

  async function endLoggedOut(): Promise<void> {
    const present = [...clients];
    const principals = await Promise.all(present.map(({ credential }) => identify(context, credential)));
    for (const [index, client] of present.entries()) {
      if (principals[index]) continue;
      clients.delete(client);
      client.stream.end();
    }
  }

  async function look(before: Snapshot | null): Promise<Snapshot> {
    const now = await takeSnapshot(context.db);
    const text = before ? (await newsBetween(context, before, now)).map(frame).join("") : "";
    await endLoggedOut();
    for (const client of clients) {
      // The reset follows a snapshot, so what changes after the client has fetched is told.
      write(client, client.greeted ? text : frame(RESET));
      client.greeted = true;
    }
    return now;
  }

  async function watch(): Promise<void> {
    watching = true;
    let last: Snapshot | null = null;
    let failing = false;
    let beatAt = Date.now();
    while (clients.size > 0) {
      try {
        last = await look(last);
        failing = false;
      } catch (err) {
        if (!failing) context.log.warn({ err }, "The live board cannot read the database. It catches up when it can.");
        failing = true;
      }
      if (Date.now() - beatAt >= HEARTBEAT_MS) {
        beatAt = Date.now();
        for (const client of clients) write(client, ": heartbeat\n\n");
      }
      await sleep(LOOK_MS, undefined, { ref: false });
    }
    watching = false;
  }

  return (credential) => {
    if (clients.size >= MAX_CLIENTS) return null;
    const client = { stream: new PassThrough(), credential, since: Date.now(), greeted: false };
    clients.add(client);
    client.stream.once("close", () => clients.delete(client)).write("retry: 1000\n\n");
    if (!watching) void watch();
    return client.stream;
  };
}
