// The HTTP API, for the server and its clients. A browser loads this, so nothing here imports Node.
import type { z } from "zod";
import { itemRoutes } from "./items.ts";
import { messageRoutes } from "./messages.ts";
import { outcomeRoutes } from "./outcomes.ts";
import { overviewRoutes } from "./overview.ts";
import { requestRoutes } from "./requests.ts";
import { scheduleRoutes } from "./schedules.ts";
import { vmRoutes } from "./vms.ts";

export type { AskView, HistoryEntry, ItemDetail, LiveEvents, LogPiece, RunView } from "./items.ts";
export { MAX_TEXT_LENGTH, type MessageBody, type MessageResult, revSchema, textSchema } from "./messages.ts";
export type { OutcomeFigures, Outcomes } from "./outcomes.ts";
export { type SetAsideRow, type UsageRow, usageQuerySchema } from "./overview.ts";
export { errorSchema } from "./parts.ts";
export type { WorkRequestView } from "./requests.ts";
export type { ScheduleView } from "./schedules.ts";

/** The JSON routes under /api, by OpenAPI's `operationId`. The server checks requests and responses against them. */
export const ROUTES = {
  ...itemRoutes,
  ...messageRoutes,
  ...requestRoutes,
  ...scheduleRoutes,
  ...vmRoutes,
  ...overviewRoutes,
  ...outcomeRoutes,
};

export type Routes = typeof ROUTES;
export type BodyOf<Id extends keyof Routes> = Routes[Id] extends { body: infer Body } ? z.input<Body> : never;
export type ResponseOf<Id extends keyof Routes> = z.output<Routes[Id]["response"][keyof Routes[Id]["response"]]>;
