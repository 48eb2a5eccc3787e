import { createHash } from "node:crypto";
import { authenticate, authorize, canSee } from "./access.ts";
import { accountRoutes } from "./accounts.ts";
import { actionRoutes } from "./actions.ts";
import { checkRoutes } from "./checks.ts";
import { commentRoutes } from "./comments.ts";
import { fillResponse, findRoute, requestProblems, responseProblems } from "./description.ts";
import { REPOSITORY_BY_ID } from "./exceptions.ts";
import { hookRoutes } from "./hooks.ts";
import { caught, found, refuse, Reply } from "./http.ts";
import { issueRoutes } from "./issues.ts";
import { charge, enforceLimits } from "./limits.ts";
import { pullRoutes } from "./pulls.ts";
import { refRoutes } from "./refs.ts";
import { repositoryRoutes } from "./repositories.ts";
import { reviewCommentRoutes } from "./review-comments.ts";
import { reviewRoutes } from "./reviews.ts";
import { rulesetRoutes } from "./rulesets.ts";
import { byId, findRepository, fullName, sameName } from "./state.ts";
import { inMediaType } from "./storage.ts";
import { timelineRoutes } from "./timeline.ts";

const API_VERSION = "2022-11-28";
const REPOSITORY = "/repos/{owner}/{repo}";

/** Keyed by method and path, where `~` stands for the repository. */
const HANDLERS = {
  ...accountRoutes,
  ...actionRoutes,
  ...checkRoutes,
  ...commentRoutes,
  ...hookRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...refRoutes,
  ...repositoryRoutes,
  ...reviewCommentRoutes,
  ...reviewRoutes,
  ...rulesetRoutes,
  ...timelineRoutes,
};
const FOR_JWT = ["GET /app", "GET ~/installation", "POST /app/installations/{installation_id}/access_tokens"];

export function report({ hub, method, url }, problems) {
  hub.violations.push(...problems.map((problem) => `${method} ${url.pathname.replace("/api/v3", "")}: ${problem}`));
}

function reject(request, status, problems) {
  report(request, problems);
  refuse(status, status === 404 ? "Not Found" : `Invalid request.\n\n${problems.join("\n")}`);
}

export function parseBody(request) {
  try {
    return request.raw.length > 0 ? JSON.parse(request.raw) : undefined;
  } catch {
    return reject(request, 400, ["body is not JSON"]);
  }
}

export async function serveRest(request) {
  const { hub, method, url, headers } = request;
  const path = url.pathname.slice("/api/v3".length);
  const route = findRoute(method, path.replace(REPOSITORY_BY_ID, "/repos/-/-"));
  if (!route) reject(request, 404, ["the route is not described"]);
  const key = `${method} ${route.template.replace(REPOSITORY, "~")}`;
  if (!HANDLERS[key]) reject(request, 501, [`this server does not model ${key}`]);
  if ((headers["x-github-api-version"] ?? API_VERSION) !== API_VERSION) {
    reject(request, 400, [`this server models only API version ${API_VERSION}`]);
  }
  const query = Object.fromEntries(url.searchParams);
  const body = parseBody(request);
  const problems = requestProblems(route, query, body);
  if (problems.length > 0) reject(request, 422, problems);

  // A filter that a handler silently ignored would let a test pass on a wrong list.
  const unread = new Set(Object.keys(query));
  const watched = new Proxy(query, { get: (target, name) => (unread.delete(name), target[name]) });
  Object.assign(request, { route, params: route.params, query: watched, body: body ?? {} });

  const reply = await caught(() => answer(request, key, path));
  if (reply.status === 200)
    report(
      request,
      Array.from(unread, (name) => `this server does not model ?${name}`),
    );
  reply.body = reply.body && JSON.parse(JSON.stringify(fillResponse(route, reply.status, reply.body)));
  hub.alterResponse?.(key, reply);
  report(request, responseProblems(route, reply.status, reply.body));
  return withHeaders(request, reply);
}

function answer(request, key, path) {
  if (!request.headers["user-agent"]) refuse(403, "Please make sure your request has a User-Agent header");
  const caller = authenticate(request.hub, request.headers.authorization);
  if (caller.unknownFor > 0 && caller.unknownFor--) refuse(401, "Bad credentials");
  request.caller = caller;
  if (FOR_JWT.includes(key) && !caller.app) refuse(401, "A JSON web token could not be decoded");
  if (!FOR_JWT.includes(key) && caller.app) refuse(401, "Bad credentials");
  enforceLimits(request);
  if (key.includes("~")) enterRepository(request, path, key.split("~")[1]);
  const result = HANDLERS[key](request);
  const reply = result instanceof Reply ? result : new Reply(200, result);
  return new Reply(reply.status, inMediaType(request, reply.body), reply.headers);
}

function enterRepository(request, path, below) {
  const { hub, caller, params, method, url } = request;
  const id = REPOSITORY_BY_ID.exec(path)?.[1];
  const name = `${params.owner}/${params.repo}`;
  const repo = found(id ? byId(hub.repos, id) : findRepository(hub, name));
  found(caller.app ? caller.app.installations.some((it) => it.repos.includes(repo)) : canSee(caller, repo));
  if (!id && !sameName(name, fullName(repo))) {
    const location = `${hub.api}/repositories/${repo.id}${path.replace(/^\/repos\/[^/]+\/[^/]+/, "")}${url.search}`;
    throw new Reply(method === "GET" ? 301 : 307, { message: "Moved Permanently", url: location }, { location });
  }
  request.repo = repo;
  if (!caller.app) authorize(request, below);
}

function withHeaders(request, reply) {
  const { method, headers, caller, responseHeaders } = request;
  let sent = reply;
  if (method === "GET" && reply.status === 200) {
    // The tag varies with the token, and covers the page's body alone: a full last page keeps it as the list grows.
    const tag = createHash("sha256")
      .update(JSON.stringify([headers.authorization, reply.body]))
      .digest("hex");
    Object.assign(responseHeaders, { etag: `W/"${tag}"`, "cache-control": "private, max-age=60, s-maxage=60" });
    if (headers["if-none-match"]?.includes(`"${tag}"`)) {
      sent = new Reply(304, undefined, { etag: `"${tag}"` });
      delete responseHeaders.link;
    }
  }
  responseHeaders["x-github-enterprise-version"] = request.hub.version;
  if (caller?.scopes) responseHeaders["x-oauth-scopes"] = caller.scopes.join(", ");
  if (caller) Object.assign(responseHeaders, charge(request, sent.status));
  return sent;
}
