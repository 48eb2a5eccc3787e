import { z } from "zod";
import { actorSchema, time } from "./parts.ts";

const workRequestSchema = z
  .object({
    id: z.string().describe("The id that its item will have"),
    project: z.string(),
    text: z.string().describe("As it was written, whole"),
    operator: z.string(),
    channel: z.string(),
    createdAt: time,
    state: z
      .enum(["waiting", "opened", "refused"])
      .describe("`waiting` for the forge to open its issue; `opened` until that has been read"),
    issue: z.int().nullable(),
    reason: z.string().describe("Why it has no item, as plain text"),
  })
  .meta({ id: "WorkRequest" });

const params = z.object({ id: z.uuid({ error: "pass an `id` that /api/requests gave" }) });
const response = { 200: z.object({ requests: z.array(workRequestSchema).describe("The newest 100") }) };

export const requestRoutes = {
  listRequests: {
    method: "GET",
    url: "/requests",
    summary: "New work that waits for the forge, or was refused",
    response,
  },
  retryRequest: {
    method: "POST",
    url: "/requests/:id/retry",
    summary: "Ask again for work that was refused",
    description: "A new request takes its place. Sending this twice starts the work once.",
    params,
    body: actorSchema,
    response,
  },
  dismissRequest: {
    method: "POST",
    url: "/requests/:id/dismiss",
    summary: "Take a request off the list",
    description: "409 while it waits for the forge.",
    params,
    body: actorSchema,
    response,
  },
};

export type WorkRequestView = z.infer<typeof workRequestSchema>;
