// Forgejo is a fork of Gitea. Whatever is not in this folder is the same.
import type { ForgeConfig } from "@forgehand/config";
import type { Backoff } from "@forgehand/queue";
import type { Flavour } from "../gitea/flavour.ts";
import { giteaForge } from "../gitea/index.ts";
import { giteaSetup } from "../gitea/setup.ts";
import type { ForgeKind } from "../kind.ts";
import { findJobId, logOnPage } from "./job-log.ts";
import { CI_EVENTS, provokeWebhook, readOwnDelivery } from "./webhook.ts";

const FORGEJO: Flavour = {
  product: "Forgejo",
  hook: { type: "forgejo", ciEvents: CI_EVENTS },
  hostListPlace: "That key is under [webhook].",
  readOwnDelivery,
  provokeWebhook,
  findJobId,
  logOnPage,
};

export const forgejoForge = (config: ForgeConfig, caFile: string | null, backoff: Backoff) =>
  giteaForge(config, caFile, backoff, FORGEJO);

export const forgejoSetup = (config: ForgeConfig, caFile: string | null, kinds: readonly ForgeKind[]) =>
  giteaSetup(config, caFile, kinds, FORGEJO);
