import type { Context } from "@forgehand/queue";
import type { FastifyReply, FastifyRequest } from "fastify";
import { identify } from "./identify.ts";
import { claimedSession } from "./login/cookie.ts";
import { sendLoginPage } from "./login/page.ts";
import { admit, type Credential } from "./principal.ts";
import { isFromOwnPage, ownPage, type Site } from "./site.ts";

function credentialIn(context: Context, request: FastifyRequest, site: Site): Credential | null {
  const secret = /^Bearer +(\S.*)$/i.exec(request.headers.authorization ?? "")?.[1];
  if (secret) return { kind: "token", secret };
  const id = claimedSession(context, request);
  return id && isFromOwnPage(request, site) ? { kind: "session", id } : null;
}

export function requirePrincipal(context: Context, site: Site) {
  return async (request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply | undefined> => {
    reply.header("x-frame-options", "DENY").header("x-content-type-options", "nosniff");
    reply.header("cross-origin-resource-policy", "same-origin");
    const credential = credentialIn(context, request, site);
    const principal = credential && (await identify(context, credential));
    if (principal) {
      admit(request, { principal, credential });
      return undefined;
    }
    reply.code(401).header("www-authenticate", "Bearer");
    const isBrowser = request.headers.accept?.includes("text/html");
    if (isBrowser) return sendLoginPage(reply, context.config, ownPage(request.url));
    return reply.send({ error: "Send the header `Authorization: Bearer <token>`, with your own or server.token." });
  };
}
