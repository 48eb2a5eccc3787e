import type { ForgeConfig } from "@forgehand/config";
import { isFault } from "@forgehand/shared/fault";
import type { Backoff } from "@forgehand/queue";
import { orAbsent } from "../answers.ts";
import type { Forge, RepositoryFacts } from "../forge.ts";
import { repoPath } from "../routes.ts";
import { toFacts } from "../shapes.ts";
import { accountReader } from "./account.ts";
import { type GiteaApi, giteaApi, giteaHttp } from "./api.ts";
import { readFeed } from "./feed.ts";
import { GITEA } from "./flavour.ts";
import { giteaRepository } from "./repository.ts";
import * as shapes from "./shapes.ts";
import { giteaWebhookReader } from "./webhook.ts";
import { timelineReader } from "./whole-lists.ts";

export function giteaForge(
  config: ForgeConfig,
  caFile: string | null,
  backoff: Backoff,
  flavour = GITEA,
): Forge & { api: GiteaApi } {
  const authorization = `token ${config.token}`;
  const http = giteaHttp(config, caFile, backoff, authorization);
  const api = giteaApi(http, flavour.product);

  const account = accountReader(api);
  let login: string | undefined;
  const bot = async () => (login ??= (await account()).login);
  const botIdentity = async () => (await account()).identity;

  async function findRepository(path: string): Promise<RepositoryFacts | null> {
    const response = await orAbsent(api.call("GET", path));
    return response && toFacts(response, shapes.repository, shapes.obstacleOf);
  }

  async function findRepositoryByName(fullName: string): Promise<RepositoryFacts | null> {
    const path = repoPath(fullName);
    try {
      return await findRepository(path);
    } catch (error) {
      if (!isFault(error, "forge_moved")) throw error;
      // Only the new name is taken from the redirect. The request still goes to the configured URL.
      const location = (await http({ method: "GET", path: `/api/v1${path}` })).header("location");
      const moved = /\/api\/v1(\/repos\/[^/?#]+\/[^/?#]+)/.exec(location ?? "")?.[1];
      if (!moved) throw error;
      return findRepository(moved);
    }
  }

  const server = {
    api,
    flavour,
    url: config.url,
    git: { authorization, caFile },
    bot,
    botIdentity,
    readTimeline: timelineReader(),
  };
  return {
    api,
    bot,
    maxBodyLength: Number.POSITIVE_INFINITY,
    findRepositoryByName,
    findRepositoryById: ({ remoteId }) => findRepository(`/repositories/${encodeURIComponent(remoteId)}`),
    repository: (address) => giteaRepository(server, address),
    readFeed: (repositories, since) => readFeed(api, repositories, since),
    readWebhook: giteaWebhookReader(flavour, config.webhookSecret, () => login),
  };
}
