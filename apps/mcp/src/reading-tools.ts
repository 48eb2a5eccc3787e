import { STAGES } from "@forgehand/shared/domain";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import type { Client } from "@forgehand/client";
import type { LRUCache } from "lru-cache";
import { toolResult } from "./results.ts";

/** A model's context is dearer than a page's. */
const HISTORY_SHOWN = 20;
const RUNS_SHOWN = 5;

/** The asks whose text this client has been given, as `ITEM REV`. Lists and refusals name a rev without showing it. */
export type ReadAsks = LRUCache<string, true>;

export const itemInput = z.string().min(1).max(200).describe("project#issue, such as demo#12, or the item's id");

const annotations = { readOnlyHint: true, openWorldHint: true };
const filter = {
  q: z
    .string()
    .max(200)
    .optional()
    .describe('Only those whose title or text has all of these words. Also takes "a phrase", #12 and project#12'),
  project: z.string().optional().describe("Only this project's"),
  owner: z.string().optional().describe("Only those that this operator started"),
  cursor: z.string().optional().describe("The `next` of the page before"),
};

async function readItem(client: Client, read: ReadAsks, reference: string, rev: number | undefined) {
  const { asks, runs, history, ...item } = await client.item(reference);
  const shown = asks.find((ask) => ask.rev === (rev ?? item.ask?.rev)) ?? null;
  if (shown) read.set(`${item.id} ${shown.rev}`, true);
  return {
    item,
    ask: shown,
    ledger: asks.map(({ text: _text, answer: _answer, ...ask }) => ask),
    runs: runs.slice(-RUNS_SHOWN),
    history: history.slice(-HISTORY_SHOWN),
  };
}

export function addReadingTools(server: McpServer, client: Client, read: ReadAsks): void {
  server.registerTool(
    "list_waiting",
    {
      title: "List what waits for a person",
      description:
        "Lists the items that wait for a person: a plan to approve, a question to answer, a failed run, a spent budget, or a pull request to merge on the forge. Start here, then use read_item.",
      inputSchema: filter,
      annotations,
    },
    (query) => toolResult(client.items({ ...query, waiting: "true" })),
  );

  server.registerTool(
    "list_items",
    {
      title: "List or search items",
      description:
        "Lists items, finished ones included, newest first and 100 a page. Give `q` to search by title, text or number. An item is the work on one issue.",
      inputSchema: { ...filter, stage: z.enum(STAGES).optional() },
      annotations,
    },
    (query) => toolResult(client.items(query)),
  );

  server.registerTool(
    "list_projects",
    {
      title: "List projects",
      description: "Lists the projects on which work can be started, each with its repository and its gates.",
      annotations: { ...annotations, openWorldHint: false },
    },
    () => toolResult(client.projects()),
  );

  server.registerTool(
    "list_requests",
    {
      title: "List work that has not started",
      description:
        "Lists new work that has no item: it waits for the forge to open its issue, or was refused. Each has its text and the reason. Once the cause of a refusal is mended, start_work with the same project and text takes its place.",
      annotations,
    },
    () => toolResult(client.requests()),
  );

  server.registerTool(
    "read_item",
    {
      title: "Read an item",
      description:
        "Gives an item's state, the whole text of its open plan or question as `ask`, the ledger of its asks, and its latest runs and history. Keep `ask.rev`: an answer names it.",
      inputSchema: {
        item: itemInput,
        rev: z.int32().positive().optional().describe("An earlier ask to give in place of the open one"),
      },
      annotations,
    },
    ({ item, rev }) => toolResult(readItem(client, read, item, rev)),
  );
}
