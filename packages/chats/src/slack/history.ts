import { z } from "zod";
import { wellFormed } from "../well-formed.ts";
import type { Api } from "./api.ts";
import { refused } from "./faults.ts";
import { Message } from "./message.ts";
import { oldestFirst } from "./ts.ts";

/** Both ends count. */
export type Range = { oldest?: string; latest?: string };

const PAGE_SIZE = 500;
const MAX_PAGES = 40;

const Page = z.object({
  messages: wellFormed(Message),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

async function read(api: Api, method: string, args: object, maxPages: number) {
  const common = { channel: api.config.room, limit: PAGE_SIZE, inclusive: true, include_all_metadata: true, ...args };
  // A thread's first message may come again on each page.
  const found = new Map<string, Message>();
  let cursor: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const page = await api.attempt(method, { ...common, cursor }, Page, ["thread_not_found"]);
    for (const message of page?.messages ?? []) found.set(message.ts, message);
    cursor = page?.response_metadata?.next_cursor;
    if (!cursor) break;
  }
  return { messages: [...found.values()].sort(oldestFirst), whole: !cursor };
}

async function readAll(api: Api, method: string, args: object): Promise<Message[]> {
  const { messages, whole } = await read(api, method, args, MAX_PAGES);
  if (whole) return messages;
  const remedy = `Give Forgehand a quieter channel: set chats.${api.config.name}.channel.`;
  throw refused(api.config, `has more than ${MAX_PAGES} pages of ${method} to read at once`, remedy);
}

/** Top-level messages, and replies that were also sent to the channel, oldest first. */
export const readChannel = (api: Api, range: Range): Promise<Message[]> => readAll(api, "conversations.history", range);

/** The same, but only as many of the newest as fit in that many pages. */
export const readNewest = async (api: Api, range: Range, pages: number): Promise<Message[]> =>
  (await read(api, "conversations.history", range, pages)).messages;

/** Oldest first, and empty once the thread is gone. Slack may add the thread's first message whatever the range. */
export const readThread = (api: Api, thread: string, range: Range): Promise<Message[]> =>
  readAll(api, "conversations.replies", { ts: thread, ...range });
