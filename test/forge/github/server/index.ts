import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAccount, addApp, createToken, generatePrivateKey, install } from "./accounts.ts";
import { addJob } from "./actions.ts";
import { loadDescription } from "./description.ts";
import { GIT_PATH, serveGit } from "./git-http.ts";
import { serveGraphql } from "./graphql.ts";
import { listen, refuse } from "./http.ts";
import { deleteIssue, transferIssue } from "./issues.ts";
import { addLfsObject } from "./lfs.ts";
import { exhaustRateLimit, secondaryRateLimit } from "./limits.ts";
import { addOAuthApp, oauthRoutes } from "./oauth.ts";
import { addRepository } from "./repositories.ts";
import { report, serveRest } from "./rest.ts";
import { byId, findRepository, findUser, fullName, nextId, timestamp } from "./state.ts";
import { addAttachment, ATTACHMENT_PATH, serveAttachment, serveStorage } from "./storage.ts";

function serve(request) {
  const path = request.url.pathname;
  if (path.startsWith("/api/v3/")) return serveRest(request);
  if (path === "/api/graphql" && request.method === "POST") return serveGraphql(request);
  if (path.startsWith(ATTACHMENT_PATH)) return serveAttachment(request);
  if (GIT_PATH.test(path)) return serveGit(request);
  const signIn = oauthRoutes[`${request.method} ${path}`];
  if (signIn) return signIn(request);
  report(request, ["the route is not described"]);
  return refuse(404, "Not Found");
}

/**
 * A GitHub on loopback, laid out like Enterprise Server. People act through its REST API; the functions here are for
 * what that cannot do. `alterResponse(route, reply)` may spoil a reply before it is validated.
 */
export async function startGitHub({ maxPerPage = 100, rateLimit = 5_000, alterResponse } = {}) {
  await loadDescription();
  const hub = {
    maxPerPage,
    rateLimit,
    alterResponse,
    version: "3.19.0",
    dir: await mkdtemp(join(tmpdir(), "forgehand-github-")),
    closing: new AbortController(),
    lastIds: {},
    users: [],
    apps: [],
    oauthApps: [],
    repos: [],
    requests: [],
    deliveries: [],
    violations: [],
    tokens: new Map(),
    budgets: new Map(),
    attachments: new Map(),
    signed: new Map(),
  };
  const [site, storage] = await Promise.all([listen(hub, serve), listen(hub, serveStorage)]);
  Object.assign(hub, { url: site.url, api: `${site.url}/api/v3`, storageUrl: storage.url });
  hub.actions = addApp(hub, "github-actions");
  const delivered = () => Promise.all(hub.repos.flatMap((repo) => repo.hooks.map((hook) => hook.queue)));

  return {
    url: hub.url,
    apiUrl: hub.api,
    storageUrl: hub.storageUrl,
    /** `{ method, path, search, status, login }` of each request, and GraphQL's `operation`. A REST path is without `/api/v3`. */
    requests: hub.requests,
    /** `{ event, action, status, headers, body }` of each webhook delivery. */
    deliveries: hub.deliveries,
    /** A sentence for each departure from GitHub's description, and for each use of what is not modelled. */
    violations: hub.violations,
    /** Resolves when the deliveries that are due have been tried. */
    delivered,
    ...controls(hub),
    async close() {
      hub.closing.abort();
      await Promise.all([site.close(), storage.close(), delivered()]);
      await rm(hub.dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

function known(value, what) {
  if (!value) throw new Error(`The local GitHub has no ${what}. Create it first.`);
  return value;
}

/** An account is given by its login, a repository by its full name, or either by what created it. */
function controls(hub) {
  const user = (who) => known(findUser(hub, who.login ?? who), `account ${who.login ?? who}`);
  const repo = (which) => known(findRepository(hub, which.fullName ?? which), `repository ${which.fullName ?? which}`);
  const issue = (which, number) =>
    known(
      repo(which).issues.find((it) => it.number === number && !it.pull),
      `issue ${number}`,
    );

  return {
    /** The token is `{ scopes }` (classic, by default `repo`) or `{ fineGrained: true, permissions }`. */
    createUser(login, token) {
      const account = addAccount(hub, login, "User");
      return { id: account.id, login, token: createToken(hub, account, token) };
    },
    createToken: (who, token) => createToken(hub, user(who), token),
    addLfsObject: (which, content) => addLfsObject(repo(which), content),
    lfsObjects: (which) => [...(repo(which).lfs?.values() ?? [])].map(String),
    /** Gives `{ clientId, clientSecret }`. */
    createOAuthApp: (callback) => addOAuthApp(hub, callback),
    revokeToken: (token) => void hub.tokens.delete(token),
    createApp(slug, permissions) {
      const app = addApp(hub, slug, permissions);
      const names = { id: app.id, clientId: app.clientId, slug, login: app.user.login };
      return { ...names, privateKey: generatePrivateKey(app), install: (which) => install(app, repo(which)) };
    },
    /** An unknown owner becomes an organization. `collaborators` lists writers, or maps logins to roles. */
    createRepository(owner, name, { collaborators = [], ...options } = {}) {
      const login = owner.login ?? owner;
      const account = findUser(hub, login) ?? addAccount(hub, login, "Organization");
      const pairs = Array.isArray(collaborators)
        ? collaborators.map((it) => [it, "write"])
        : Object.entries(collaborators);
      const roles = new Map(pairs.map(([who, role]) => [user(who), role]));
      const made = addRepository(hub, account, name, { ...options, collaborators: roles });
      return { id: made.id, fullName: fullName(made), cloneUrl: `${hub.url}/${fullName(made)}.git` };
    },
    /** The role is none, read, triage, write, maintain or admin. */
    setRole: (which, who, role) => void repo(which).collaborators.set(user(who), role),
    /** One of the owner's teams, which has no members. */
    addTeam: (which, slug) => void repo(which).teams.push({ id: nextId(hub, "team"), slug }),
    switchDraftsOff: (which) => void (repo(which).allowsDrafts = false),
    deleteIssue: (which, number) => deleteIssue(issue(which, number)),
    /** As hiding a comment does, a second from now: it moves `updated_at`, and is no edit. */
    hideComment(which, id) {
      const comments = repo(which).issues.flatMap((it) => it.comments);
      known(byId(comments, id), `comment ${id}`).updatedAt = timestamp(Date.now() + 1_000);
    },
    /** Gives the `{ number }` that the issue has in `target`. */
    transferIssue: (which, number, target) => transferIssue(issue(which, number), repo(target)),
    /** `{ sha, name, workflow, status, conclusion, log, anew, logMisses }`, by default a failure. Gives `{ id, runId, url, finish }`. */
    addJob: (which, job) => addJob(repo(which), job),
    /** `{ content, contentType }`. Gives `{ url, uuid }`. */
    addAttachment: (which, file) => addAttachment(repo(which), file),
    /** For `{ seconds }`, by default an hour. Gives `{ resetAt }`. */
    exhaustRateLimit: (who, options) => exhaustRateLimit(hub, user(who), options),
    /** `{ status, retryAfter, times }`. It lasts `retryAfter` seconds or else a minute, or for `times` requests. */
    secondaryRateLimit: (who, options) => secondaryRateLimit(hub, user(who), options),
    liftRateLimits: () => hub.budgets.clear(),
    /** Each new token of an App is unknown to this many requests. */
    delayInstallationTokens: (requests) => void (hub.tokenDelay = requests),
    expireInstallationTokens() {
      for (const caller of hub.tokens.values()) if (caller.installation) caller.expiresAtMs = 0;
    },
  };
}
