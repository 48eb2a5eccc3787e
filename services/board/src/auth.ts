import formBody from "@fastify/formbody";
import type { Context } from "@forgehand/queue";
import type { FastifyPluginAsync, FastifyReply, FastifyRequest } from "fastify";
import { administratorToken, holderOfToken, identify } from "./identify.ts";
import { sendLoginPage } from "./login-page.ts";
import { admit, type Credential } from "./principal.ts";
import { endSession, isInForce, LOGIN_SECONDS, sessionId, startSession } from "./sessions.ts";

/** `origin` and `path` make up the public URL. */
export type Site = { origin: string; path: string };

const COOKIE = "forgehand_login";

function claimedSession({ config }: Context, { cookies }: FastifyRequest): string | null {
  const secret = cookies[COOKIE];
  return secret ? sessionId(administratorToken(config), secret) : null;
}

/** A browser sends its cookie along from other sites' pages too, other ports of this host among them. */
function isFromOwnPage({ headers, method, host }: FastifyRequest, site: Site): boolean {
  if (method === "GET" && headers["sec-fetch-dest"] === "document") return true;
  const from = headers["sec-fetch-site"];
  if (from) return from === "same-origin" || from === "none";
  if (!headers.origin) return method === "GET";
  return headers.origin === site.origin || headers.origin === `http://${host}`;
}

function credentialIn(context: Context, request: FastifyRequest, site: Site): Credential | null {
  const secret = /^Bearer +(\S.*)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (secret) return { kind: "token", secret };
  const id = claimedSession(context, request);
  return id && isFromOwnPage(request, site) ? { kind: "session", id } : null;
}

/** Where a login may lead: the board or Bull Board, and never another site. */
function ownPage(path: unknown): string {
  return typeof path === "string" && /^\/(queues[\w/-]*)?(\?[\w%=&.*+-]{0,500})?$/.test(path) ? path : "/";
}

export function requireToken(context: Context, site: Site) {
  return async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply | undefined> => {
    reply.header("x-frame-options", "DENY").header("x-content-type-options", "nosniff");
    reply.header("cross-origin-resource-policy", "same-origin");
    const credential = credentialIn(context, request, site);
    const principal = credential && (await identify(context, credential));
    if (principal) return void admit(request, { principal, credential });
    reply.code(401).header("www-authenticate", "Bearer");
    if (request.headers.accept?.includes("text/html")) return sendLoginPage(reply, site.path, ownPage(request.url));
    return reply.send({ error: "Send the header `Authorization: Bearer <server.token>`." });
  };
}

export function loginRoutes(context: Context, site: Site): FastifyPluginAsync {
  const { db } = context;
  const secure = site.origin.startsWith("https:");
  const cookie = { path: site.path || "/", httpOnly: true, sameSite: "lax", secure } as const;

  return async (app) => {
    app.removeAllContentTypeParsers();
    await app.register(formBody);

    app.get<{ Querystring: { next?: unknown } }>("/login", async ({ query }, reply) =>
      sendLoginPage(reply, site.path, ownPage(query.next)),
    );

    app.post<{ Body?: Record<string, unknown> }>("/login", { bodyLimit: 10_000 }, async (request, reply) => {
      const { token, next: wanted } = request.body ?? {};
      const next = ownPage(wanted);
      const holder = typeof token === "string" ? await holderOfToken(context, token.trim()) : null;
      if (!holder || !isInForce(context.config, holder)) {
        return sendLoginPage(reply.code(401), site.path, next, "That is not the token.");
      }
      await endSession(db, claimedSession(context, request));
      reply.setCookie(COOKIE, await startSession(db, administratorToken(context.config), holder), {
        ...cookie,
        maxAge: LOGIN_SECONDS,
      });
      return reply.redirect(`${site.path}${next}`, 303);
    });

    app.post("/logout", { bodyLimit: 10_000 }, async (request, reply) => {
      const fromBrowser = request.headers.origin ?? request.headers["sec-fetch-site"];
      if (fromBrowser && !isFromOwnPage(request, site)) {
        return reply.code(403).send({ error: "Log out from the board's own page." });
      }
      await endSession(db, claimedSession(context, request));
      return reply.setCookie(COOKIE, "", { ...cookie, maxAge: 0 }).redirect(`${site.path}/login`, 303);
    });
  };
}
