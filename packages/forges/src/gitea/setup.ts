import { z } from "zod";
import type { ForgeConfig } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { orAbsent, parse } from "../answers.ts";
import type { ForgeKind } from "../kind.ts";
import { encodePath, routesByName } from "../routes.ts";
import { hooksTo, inspectRepository, needsAdmin, neverPause } from "../setup-requests.ts";
import type { ForgeSetup } from "../setup.ts";
import { user } from "../shapes.ts";
import { checkToken } from "./access.ts";
import { accountReader } from "./account.ts";
import { listOf } from "./api.ts";
import { GITEA } from "./flavour.ts";
import { giteaHowTo } from "./how-to.ts";
import { identify } from "./identify.ts";
import { giteaForge } from "./index.ts";
import { readMergeRules } from "./merge-rules.ts";
import * as shapes from "./shapes.ts";

/** Gitea expands the first two to their assignment, label, comment, review and sync events. */
const EVENTS = ["issues", "pull_request", "push"];
const sshKey = z.object({ id: z.number(), key: z.string() });
const APPLICATIONS = "/user/applications/oauth2";
const application = z.object({ id: z.number(), client_id: z.string(), client_secret: z.string() });
const branch = z.object({ user_can_push: z.boolean(), user_can_merge: z.boolean() });

export function giteaSetup(
  config: ForgeConfig,
  caFile: string | null,
  kinds: readonly ForgeKind[],
  flavour = GITEA,
): ForgeSetup {
  const { product, hook } = flavour;
  const howTo = giteaHowTo(config.url, flavour);
  const refused = new Fault("forge_bad_token", `${config.url} refuses the token.`, { remedy: howTo.makeToken });
  const { api, ...forge } = giteaForge(config, caFile, neverPause(refused), flavour);
  const on = (repo: string) => routesByName(api, repo);
  const hasIssues = async (repo: string) => Boolean((await on(repo).get("", shapes.repository)).internal_tracker);

  /** A hook's secret can be neither read nor changed, so one that is there gives way to a new one. */
  async function ensureWebhook(repo: string, { target, secret }: { target: string; secret: string }) {
    const earlier = await hooksTo(on(repo), target);
    const wanted = { type: hook.type, active: true, events: [...EVENTS, ...hook.ciEvents] };
    await on(repo).write("POST", "/hooks", { ...wanted, config: { url: target, secret, content_type: "json" } });
    for (const { id } of earlier) await on(repo).write("DELETE", `/hooks/${id}`);
    return earlier.length > 0 ? "replaced" : "created";
  }

  const makeToken = `Make a token of your own at ${config.url}/user/settings/applications, with user set to "Read and Write".`;
  async function register(callback: string) {
    const wanted = { name: "Forgehand", redirect_uris: [callback], confidential_client: true };
    const made = parse(await api.call("POST", APPLICATIONS, wanted).catch(needsAdmin(makeToken)), application);
    const remove = async () => {
      await api.call("DELETE", `${APPLICATIONS}/${made.id}`);
    };
    return { clientId: made.client_id, clientSecret: made.client_secret, remove };
  }

  return {
    howTo,
    signIn: { makeToken, register },
    identify: () => identify(api.http, config.url, product, kinds),
    checkToken: () => checkToken(api.http, product, howTo.makeToken),
    readWebhook: (headers, body) => forge.readWebhook(headers, body),
    provokeWebhook: (repo, commit) => flavour.provokeWebhook(on(repo), commit),
    ensureWebhook: (repo, wanted) => ensureWebhook(repo, wanted).catch(needsAdmin(howTo.makeAdminToken)),
    findRepository: (repo) => inspectRepository(forge, repo, hasIssues),
    readMergeRules: (...branches) => readMergeRules(api, product, ...branches),
    botIdentity: async () => (await accountReader(api)()).identity,
    listSigningKeys: async () => (await api.list("/user/keys", {}, sshKey)).map(({ key }) => key),
    listAssignable: async (repo) => (await on(repo).get("/assignees", listOf(user))).map(({ login }) => login),

    async hasUser(login) {
      // A former name redirects, and what its owner writes comes under the new one.
      const response = await api.http({ method: "GET", path: `/api/v1/users/${encodeURIComponent(login)}` });
      return response.status === 200;
    },

    async findBranch(repo, name) {
      const found = await orAbsent(on(repo).get(`/branches/${encodePath(name)}`, branch));
      return found && { botCanChange: found.user_can_push || found.user_can_merge };
    },
  };
}
