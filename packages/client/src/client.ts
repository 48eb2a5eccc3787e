import { randomUUID } from "node:crypto";
import { type BodyOf, type MessageBody, ROUTES, type Routes } from "@forgehand/shared/api";
import type { Kinds } from "@forgehand/config";
import type { DirectChannel, Nudge } from "@forgehand/shared/domain";
import type { z } from "zod";
import { type ClientOptions, findConnection } from "./connection.ts";
import { apiCalls } from "./http.ts";

export type Client = ReturnType<typeof openClient>;

/** While its issue is still being opened, only the item's id is known. */
const { 201: started, 202: pending } = ROUTES.startItem.response;
const startSchema = started
  .transform((item) => ({ kind: "started" as const, item }))
  .or(pending.transform((item) => ({ kind: "pending" as const, item })));

/** Forgehand's API, as one channel speaks to it. */
export function openClient(options: ClientOptions, channel: DirectChannel, kinds: Kinds) {
  const call = apiCalls(findConnection(options, kinds));
  const signed = <Body>(body: Body) => ({ ...body, channel, operator: options.as, key: randomUUID() });

  return {
    projects: () => call("listProjects"),
    items: (query: z.output<Routes["listItems"]["querystring"]>) => call("listItems", { query }),
    item: (id: string) => call("readItem", { id }),
    say: (id: string, message: Pick<MessageBody, "text" | "rev" | "seen" | "restricted">) =>
      call("say", { id, body: signed(message) }),
    nudge: (type: Nudge["type"], id: string) => call(type, { id, body: signed({}) }),
    requests: () => call("listRequests"),
    settleRequest: (action: "retry" | "dismiss", id: string) => call(`${action}Request`, { id, body: signed({}) }),
    start: async (request: Pick<BodyOf<"startItem">, "project" | "text" | "allGates" | "isQuestion">) =>
      startSchema.parse(await call("startItem", { body: signed(request) })),
  };
}
