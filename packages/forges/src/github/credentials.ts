import { setTimeout as sleep } from "node:timers/promises";
import { createAppAuth } from "@octokit/auth-app";
import { request as octokit } from "@octokit/request";
import { z } from "zod";
import type { ForgeApp } from "@forgehand/config";
import { Fault, isFault } from "@forgehand/shared/fault";
import { parse } from "../answers.ts";
import type { Request, Response } from "../http.ts";
import { user } from "../shapes.ts";
import { type Client, isRefusal, redirectedId } from "./client.ts";

/** A new token takes up to five seconds to reach all of GitHub's servers. */
const NEW_TOKEN_PAUSES_MS = [1_000, 2_000, 2_000];

/** The path of a repository in the API: `/repos/owner/name` or `/repositories/id`. */
export type Home = string;

export type Credentials = {
  /** Who the bot is, as GitHub gives it: the account with its token's scopes, or the App with its permissions. */
  describe(): Promise<Response>;
  login(): Promise<string>;
  isApp: boolean;
  tokenFor(home: Home): Promise<string>;
  /** Sends a request with the credentials that serve this repository. */
  send(home: Home, request: Request): Promise<Response>;
};

function tokenCredentials(client: Client, token: string): Credentials {
  const describe = () => client.send(token, { method: "GET", url: `${client.urls.rest}/user` });
  return {
    describe,
    login: async () => parse(await describe(), user).login,
    isApp: false,
    tokenFor: async () => token,
    send: (_home, request) => client.send(token, request),
  };
}

/** Octokit asks for an App's tokens. It sends through Forgehand's own HTTP, so that the forge's back-off holds. */
function octokitOver(client: Client) {
  async function fetch(
    url: string,
    { method, headers, body }: Pick<Request, "method" | "headers"> & { body?: string },
  ) {
    const response = await client.send(null, {
      method,
      url,
      headers,
      json: body ? (JSON.parse(body) as object) : undefined,
    });
    return globalThis.Response.json(parse(response, z.looseObject({})), { status: response.status });
  }
  return octokit.defaults({ baseUrl: client.urls.rest, request: { fetch } });
}

/** Octokit wraps whatever its `fetch` throws. */
function unwrapFault(error: unknown): never {
  throw error instanceof Error && !isFault(error) && isFault(error.cause) ? error.cause : error;
}

/** The request for a token that is under way, by its installation's id. */
const asking = new Map<number, { client: Client; token: Promise<string> }>();

/**
 * Octokit merges all of a process's requests that overlap and name the same installation id, even those to different
 * servers. One server would then be sent another's token, so they take turns.
 */
async function askInTurn(client: Client, installationId: number, ask: () => Promise<string>): Promise<string> {
  for (let earlier = asking.get(installationId); earlier; earlier = asking.get(installationId)) {
    if (earlier.client === client) return earlier.token;
    await Promise.allSettled([earlier.token]);
  }
  const token = ask().finally(() => asking.delete(installationId));
  asking.set(installationId, { client, token });
  return token;
}

/** An App has one installation for each owner, and a token of an hour for each. */
function appCredentials(client: Client, { id, privateKey }: ForgeApp): Credentials {
  const auth = createAppAuth({ appId: id, privateKey, request: octokitOver(client) });
  const installations = new Map<Home, number>();
  const asApp = async (path: string) =>
    client.send((await auth({ type: "app" })).token, { method: "GET", url: client.urls.rest + path });

  async function findInstallation(home: Home): Promise<number> {
    const response = await asApp(`${home}/installation`).catch((error: unknown) => {
      // An unknown App gets a 404 too, which must not pass for a repository that is gone.
      if (isRefusal(error, 404) && error.reasons.includes("Integration not found")) {
        throw new Fault("forge_bad_token", `${client.config.url} has no App with the id ${id}.`, {
          remedy: `Set forges.${client.config.name}.app.id to the App ID or the Client ID.`,
          transient: true,
        });
      }
      const movedTo = redirectedId(error);
      if (!movedTo) throw error;
      return asApp(`/repositories/${movedTo}/installation`);
    });
    return parse(response, z.object({ id: z.number() })).id;
  }

  async function tokenFor(home: Home, refresh = false): Promise<string> {
    const installationId = installations.get(home) ?? (await findInstallation(home));
    installations.delete(home);
    const ask = async () => (await auth({ type: "installation", installationId, refresh }).catch(unwrapFault)).token;
    const token = await askInTurn(client, installationId, ask);
    installations.set(home, installationId);
    return token;
  }

  return {
    describe: () => asApp("/app"),
    login: async () => `${parse(await asApp("/app"), z.object({ slug: z.string() })).slug}[bot]`,
    isApp: true,
    tokenFor,
    async send(home, request) {
      try {
        return await client.send(await tokenFor(home), { ...request, allow401: true });
      } catch (error) {
        // The App may have been installed anew, or the repository may have gone to another owner.
        if (isRefusal(error, 401) || isFault(error, "forge_not_found")) installations.delete(home);
        if (!isRefusal(error, 401)) throw error;
      }
      const token = await tokenFor(home, true);
      for (const pauseMs of NEW_TOKEN_PAUSES_MS) {
        try {
          return await client.send(token, { ...request, allow401: true });
        } catch (error) {
          if (!isRefusal(error, 401)) throw error;
          await sleep(pauseMs);
        }
      }
      return client.send(token, request);
    },
  };
}

export function credentialsOf(client: Client): Credentials {
  const { token, app } = client.config;
  return app && token === null ? appCredentials(client, app) : tokenCredentials(client, token ?? "");
}
