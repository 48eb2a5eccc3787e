import { createServer } from "node:http";

const MAX_BODY_BYTES = 100 * 1024 * 1024;

/** An answer other than a plain 200. A route returns one, or throws it to refuse. */
export class Reply {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

export const created = (body) => new Reply(201, body);
export const noContent = () => new Reply(204);

export function refuse(status, message, { errors, headers } = {}) {
  const documentation_url = "https://docs.github.com/rest";
  throw new Reply(status, { message, errors, documentation_url, status: String(status) }, headers);
}

export const found = (value) => value || refuse(404, "Not Found");

export function invalid(resource, error) {
  refuse(422, "Validation Failed", { errors: [{ resource, code: "custom", ...error }] });
}

export function limitLength(resource, field, text, max = 65_536) {
  if (Array.from(text ?? "").length <= max) return;
  invalid(resource, { field, message: `${field} is too long (maximum is ${max} characters)` });
}

/** One page of a list. It sets the Link header, which names a repository by its id. */
export function paged({ hub, repo, query, url, responseHeaders }, items, { tellsLast = true } = {}) {
  const size = Math.min(Math.max(Number(query.per_page ?? 30), 1), hub.maxPerPage);
  const page = Math.max(Number(query.page ?? 1), 1);
  const last = Math.ceil(items.length / size);
  const links = [
    page > 1 && ["prev", page - 1],
    page < last && ["next", page + 1],
    page < last && tellsLast && ["last", last],
    page > 1 && ["first", 1],
  ].filter(Boolean);
  const toLink = ([relation, number]) => {
    const target = new URL(url);
    if (repo) target.pathname = target.pathname.replace(/\/repos\/[^/]+\/[^/]+/, `/repositories/${repo.id}`);
    target.searchParams.set("page", number);
    return `<${target}>; rel="${relation}"`;
  };
  if (links.length > 0) responseHeaders.link = links.map(toLink).join(", ");
  return items.slice((page - 1) * size, page * size);
}

/** Filters and orders by the `since`, `sort` and `direction` that several lists share. */
export function ordered(items, { since, sort = "created", direction }, usualDirection) {
  const time = (item) => Date.parse(sort.startsWith("updated") ? item.updatedAt : item.createdAt);
  const kept = items.filter((item) => !since || Date.parse(item.updatedAt) >= Date.parse(since));
  kept.sort((a, b) => time(a) - time(b) || a.id - b.id);
  return (direction ?? usualDirection) === "desc" ? kept.reverse() : kept;
}

export async function caught(answer) {
  try {
    return await answer();
  } catch (error) {
    if (error instanceof Reply) return error;
    throw error;
  }
}

async function readBody(incoming) {
  const chunks = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) refuse(413, "Payload Too Large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Serves `answer` on a loopback port, and logs each request. A crash of the server itself counts as a violation. */
export async function listen(hub, answer) {
  async function serve(incoming, outgoing) {
    const { method, headers } = incoming;
    const request = { hub, method, headers, url: new URL(origin + incoming.url), responseHeaders: {} };
    const reply = await caught(async () => answer(Object.assign(request, { raw: await readBody(incoming) }))).catch(
      (error) => {
        if (incoming.complete) hub.violations.push(`${method} ${incoming.url}: the server crashed: ${error.stack}`);
        return new Reply(500, { message: "Server Error" });
      },
    );
    const { operation } = request;
    const { pathname, search } = request.url;
    const path = pathname.replace(/^\/api\/v3/, "");
    hub.requests.push({ method, path, search, status: reply.status, login: request.caller?.user?.login, operation });
    const isJson = typeof reply.body === "object" && !Buffer.isBuffer(reply.body);
    const type = isJson ? { "content-type": "application/json; charset=utf-8" } : {};
    outgoing.writeHead(reply.status, { ...type, ...request.responseHeaders, ...reply.headers });
    outgoing.end(isJson ? JSON.stringify(reply.body) : reply.body);
  }
  // A busy test must not meet a connection that is just being closed for idling.
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, outgoing) => void serve(incoming, outgoing));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { url: origin, close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()) };
}
