import { z } from "zod";
import type { ForgeConfig } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { orAbsent, parse } from "../answers.ts";
import { repoPath, routesByName } from "../routes.ts";
import { hooksTo, inspectRepository, needsAdmin, neverPause, postTestStatus } from "../setup-requests.ts";
import type { ForgeSetup } from "../setup.ts";
import { repository, user } from "../shapes.ts";
import { checkToken, identify } from "./access.ts";
import { githubHowTo } from "./how-to.ts";
import { githubForge } from "./index.ts";
import { readMergeRules } from "./merge-rules.ts";
import { githubApi } from "./routes.ts";
import { EVENTS } from "./webhook.ts";

const branch = z.object({ protected: z.boolean() });
const sshKeys = z.object({ key: z.string() }).array();
const assignee = user.extend({ id: z.number() });

export function githubSetup(config: ForgeConfig, caFile: string | null): ForgeSetup {
  const howTo = githubHowTo(config);
  const message = `${config.url} refuses the ${config.token === null ? "App's id or key" : "token"}.`;
  const refused = new Fault("forge_bad_token", message, { remedy: howTo.makeToken });
  const { server, ...forge } = githubForge(config, caFile, neverPause(refused));
  const on = (repo: string) => routesByName(githubApi(server, repoPath(repo)), repo);
  const hasIssues = async (repo: string) => (await on(repo).get("", repository)).has_issues;

  async function ensureWebhook(repo: string, { target, secret }: { target: string; secret: string }) {
    const [earlier] = await hooksTo(on(repo), target);
    const wanted = { active: true, events: EVENTS, config: { url: target, secret, content_type: "json" } };
    if (earlier) await on(repo).write("PATCH", `/hooks/${earlier.id}`, wanted);
    else await on(repo).write("POST", "/hooks", wanted);
    return earlier ? "replaced" : "created";
  }

  return {
    howTo,
    identify: () => identify(server.client),
    checkToken: () => checkToken(server, howTo.makeToken),
    readWebhook: (headers, body) => forge.readWebhook(headers, body),
    provokeWebhook: (repo, commit) => postTestStatus(on(repo), commit),
    ensureWebhook: (repo, wanted) => ensureWebhook(repo, wanted).catch(needsAdmin(howTo.makeAdminToken)),
    findRepository: (repo) => inspectRepository(forge, repo, hasIssues),
    readMergeRules: (...branches) => readMergeRules(server, ...branches),
    botIdentity: (repo) => server.identityFor(repoPath(repo)),
    listAssignable: async (repo) => (await on(repo).list("/assignees", {}, assignee)).map(({ login }) => login),

    async listSigningKeys() {
      if (config.token === null) return [];
      const url = `${server.client.urls.rest}/users/${encodeURIComponent(await server.bot())}/ssh_signing_keys?per_page=100`;
      return parse(await server.client.send(config.token, { method: "GET", url }), sshKeys).map(({ key }) => key);
    },

    async hasUser(login) {
      const { http, urls } = server.client;
      // An App has no token apart from a repository. Without one, only a 404 says that there is no such account.
      const headers = config.token ? { authorization: `Bearer ${config.token}` } : undefined;
      const response = await http({ method: "GET", url: `${urls.rest}/users/${encodeURIComponent(login)}`, headers });
      return response.status !== 404;
    },

    // Any rule at all makes a branch protected, and what a protection allows is shown only to administrators.
    async findBranch(repo, name) {
      const found = await orAbsent(on(repo).get(`/branches/${encodeURIComponent(name)}`, branch));
      return found && { botCanChange: found.protected ? null : true };
    },
  };
}
