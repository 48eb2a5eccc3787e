import { generateKeyPairSync, randomBytes } from "node:crypto";
import { notAccessible } from "./access.ts";
import { shape } from "./description.ts";
import { created, found, paged, refuse } from "./http.ts";
import { byId, findUser, nextId, sameName, timestamp } from "./state.ts";
import { appView, userView } from "./views.ts";

const TOKEN_LIFE_MS = 3_600_000;
const USUAL_PERMISSIONS = {
  metadata: "read",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "write",
  checks: "write",
  actions: "read",
  repository_hooks: "write",
};

// Making a key is slow, so the servers of a process share them.
const keysBySlug = new Map();

export function addAccount(hub, login, type) {
  if (findUser(hub, login)) throw new Error(`The login ${login} is taken. Choose another.`);
  const user = { hub, id: nextId(hub, "user"), login, type };
  hub.users.push(user);
  return user;
}

function addToken(hub, prefix, caller) {
  const token = `${prefix}_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, caller);
  return token;
}

export function createToken(hub, user, { scopes = ["repo"], fineGrained, permissions = USUAL_PERMISSIONS } = {}) {
  return fineGrained ? addToken(hub, "github_pat", { user, permissions }) : addToken(hub, "ghp", { user, scopes });
}

export function addApp(hub, slug, permissions = USUAL_PERMISSIONS) {
  const id = nextId(hub, "app");
  const app = { id, slug, clientId: `Iv23li${id}`, permissions, installations: [] };
  app.user = Object.assign(addAccount(hub, `${slug}[bot]`, "Bot"), { app });
  hub.apps.push(app);
  return app;
}

export function generatePrivateKey(app) {
  if (!keysBySlug.has(app.slug)) keysBySlug.set(app.slug, generateKeyPairSync("rsa", { modulusLength: 2048 }));
  const { publicKey, privateKey } = keysBySlug.get(app.slug);
  app.publicKey = publicKey;
  return privateKey.export({ type: "pkcs1", format: "pem" });
}

/** An App has one installation for each owner. */
export function install(app, repo) {
  if (!app.installations.some((it) => it.owner === repo.owner)) {
    app.installations.push({ id: nextId(repo.hub, "installation"), owner: repo.owner, repos: [] });
  }
  const installation = app.installations.find((it) => it.owner === repo.owner);
  installation.repos.push(repo);
  return { id: installation.id };
}

function createInstallationToken({ hub, caller: { app }, params, body }) {
  const installation = found(byId(app.installations, params.installation_id));
  const { permissions = app.permissions, repositories = [], repository_ids = [] } = body;
  if (Object.entries(permissions).some(([name, level]) => ![level, "write"].includes(app.permissions[name]))) {
    refuse(422, "The permissions requested are not granted to this installation.");
  }
  const named = [
    ...repositories.map((name) => installation.repos.find((repo) => sameName(repo.name, name))),
    ...repository_ids.map((id) => byId(installation.repos, id)),
  ];
  if (named.includes(undefined)) refuse(422, "There is at least one repository that is not accessible.");
  const expiresAtMs = Date.now() + TOKEN_LIFE_MS;
  const only = named.length > 0 ? named : undefined;
  const token = addToken(hub, "ghs", {
    user: app.user,
    installation,
    only,
    permissions,
    expiresAtMs,
    unknownFor: hub.tokenDelay,
  });
  return created({ token, expires_at: timestamp(expiresAtMs), permissions, repository_selection: "selected" });
}

export const accountRoutes = {
  "GET /meta": ({ hub }) => ({ verifiable_password_authentication: false, installed_version: hub.version }),
  "GET /user"({ caller }) {
    if (caller.installation) notAccessible(caller);
    return shape("public-user", userView(caller.user ?? refuse(401, "Requires authentication")));
  },
  "GET /users/{username}": ({ hub, params }) => shape("public-user", userView(found(findUser(hub, params.username)))),
  "GET /users/{username}/ssh_signing_keys": (request) => paged(request, []),
  "GET /app": ({ caller }) => appView(caller.app),
  "GET ~/installation": ({ caller: { app }, repo }) => ({
    id: app.installations.find((it) => it.owner === repo.owner).id,
    account: userView(repo.owner),
    app_id: app.id,
    app_slug: app.slug,
    target_id: repo.owner.id,
    target_type: repo.owner.type,
    repository_selection: "selected",
    permissions: app.permissions,
  }),
  "POST /app/installations/{installation_id}/access_tokens": createInstallationToken,
};
