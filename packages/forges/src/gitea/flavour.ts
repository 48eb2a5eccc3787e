import type { WebhookHint } from "../forge.ts";
import type { NamedRoutes } from "../routes.ts";
import { postTestStatus } from "../setup-requests.ts";
import { findJobId, type JobLink } from "./job-log.ts";
import type { Routes } from "./routes.ts";

/** All that differs between Gitea and a fork of it. */
export type Flavour = {
  /** The `title` of its descriptor. */
  product: string;
  /** `ciEvents` are those that tell of CI. */
  hook: { type: string; ciEvents: string[] };
  /** A sentence that says where in app.ini ALLOWED_HOST_LIST belongs. */
  hostListPlace: string;
  /** Reads a verified delivery that only this product sends. */
  readOwnDelivery?(delivery: unknown): WebhookHint | null;
  provokeWebhook(routes: NamedRoutes, commit: string): Promise<void>;
  findJobId(routes: Routes, commit: string, link: JobLink): Promise<number | undefined>;
  /** The path of a job's download link. */
  logOnPage(routes: Routes, link: JobLink): Promise<string>;
};

export const GITEA: Flavour = {
  product: "Gitea",
  hook: { type: "gitea", ciEvents: ["status"] },
  hostListPlace:
    "That key is under [security] from Gitea 1.27, and under [webhook] before. One left under [webhook] still wins.",
  provokeWebhook: postTestStatus,
  findJobId,
  logOnPage: async ({ page }, link) => `${page}${link.path}/logs`,
};
