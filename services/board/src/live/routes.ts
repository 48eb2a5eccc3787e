import type { Readable } from "node:stream";
import { errorSchema } from "@forgehand/shared/api";
import type { Context } from "@forgehand/queue";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { credentialOf } from "../principal.ts";
import { refusal } from "../refusal.ts";
import { MAX_CLIENTS, openFeed } from "./feed.ts";

const DESCRIPTION = [
  "`reset` comes first, and whenever everything should be fetched anew.",
  "`item` has an Item that changed or gained history.",
  "`log` has the `itemId` and `run` of a log that grew or ended.",
  "`system` says that VMs, problems, pauses, requests or set-aside rows changed.",
].join(" ");

export function serveEvents(
  app: FastifyInstance,
  context: Context,
  mask: (key: string, value: unknown) => unknown,
): void {
  const feed = openFeed(context, (data) => JSON.stringify(data, mask));
  const stream = { description: "Events without end", content: { "text/event-stream": { schema: z.string() } } };
  const response = { 200: stream, "4xx": errorSchema };
  const schema = { operationId: "watch", summary: "Server-sent events", description: DESCRIPTION, response };

  // These routes close when the configuration changes. Their clients connect again, and are checked against the new one.
  const open = new Set<Readable>();
  let isClosed = false;
  app.addHook("onClose", async () => {
    isClosed = true;
    for (const events of open) events.destroy();
  });

  app.get("/events", { schema, exposeHeadRoute: false }, (request, reply) => {
    // It was being admitted meanwhile. Only a 200 makes a browser connect again.
    if (isClosed) return reply.type("text/event-stream").send("retry: 1000\n\n");
    const events = feed(credentialOf(request));
    if (!events) throw refusal(429, `This board serves ${MAX_CLIENTS} live clients already. Close some tabs.`);
    open.add(events.once("close", () => open.delete(events)));
    // The last header stops nginx from holding events back.
    const headers = { "cache-control": "no-store, no-transform", "x-accel-buffering": "no" };
    return reply.type("text/event-stream").headers(headers).send(events);
  });
}
