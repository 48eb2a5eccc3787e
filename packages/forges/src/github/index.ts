import { z } from "zod";
import type { ForgeConfig } from "@forgehand/config";
import type { Backoff } from "@forgehand/queue";
import { orAbsent } from "../answers.ts";
import type { Forge, RepositoryFacts } from "../forge.ts";
import { repoPath } from "../routes.ts";
import * as shapes from "../shapes.ts";
import { identityReader } from "./bot-identity.ts";
import { githubClient, redirectedId } from "./client.ts";
import { credentialsOf, type Home } from "./credentials.ts";
import { editorFinder } from "./edits.ts";
import { readFeed } from "./feed.ts";
import { githubRepository } from "./repository.ts";
import type { Server } from "./routes.ts";
import { githubWebhookReader } from "./webhook.ts";

const repository = shapes.repository.extend({ disabled: z.boolean().optional() });

export function githubForge(config: ForgeConfig, caFile: string | null, backoff: Backoff): Forge & { server: Server } {
  const { token } = config;
  const client = githubClient(config, caFile, backoff);
  const credentials = credentialsOf(client);

  let login: string | undefined;
  const bot = async () => (login ??= await credentials.login());
  const identityFor = identityReader(client, credentials, bot);
  const server = { client, credentials, bot, identityFor, findEditors: editorFinder(client, credentials) };

  function obstacleOf(row: z.infer<typeof repository>): string | null {
    const own = row.disabled ? "GitHub has disabled the repository. Its page says why." : null;
    // An App's `permissions` say nothing of what its installation may do.
    return shapes.obstacleOf(row, own, credentials.isApp || row.permissions?.push);
  }

  async function findAt(home: Home): Promise<RepositoryFacts | null> {
    const response = await orAbsent(credentials.send(home, { method: "GET", url: client.urls.rest + home }));
    return response && shapes.toFacts(response, repository, obstacleOf);
  }
  const findById = (remoteId: string) => findAt(`/repositories/${encodeURIComponent(remoteId)}`);

  return {
    server,
    bot,
    maxBodyLength: 65_536,
    repository: (address) => githubRepository(server, address),
    readFeed: token === null ? undefined : (repositories, since) => readFeed(client, token, repositories.length, since),
    readWebhook: githubWebhookReader(config.webhookSecret, () => login),

    findRepositoryByName: (fullName) =>
      findAt(repoPath(fullName)).catch((error: unknown) => {
        const movedTo = redirectedId(error);
        if (!movedTo) throw error;
        return findById(movedTo);
      }),

    // GitHub redirects to the route by id, but does not list it in its API. So that is used only when the name fails.
    async findRepositoryById({ remoteId, fullName }) {
      const named = await orAbsent(findAt(repoPath(fullName)), "forge_moved");
      return named?.remoteId === remoteId ? named : findById(remoteId);
    },
  };
}
