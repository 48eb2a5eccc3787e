import type { Config } from "@forgehand/config";
import type { FastifyRequest } from "fastify";

/** `origin` and `path` make up the public URL. */
export type Site = { origin: string; path: string };

export function siteOf({ server }: Config): Site {
  const { origin, pathname } = new URL(server.publicUrl);
  return { origin, path: pathname.replace(/\/$/, "") };
}

/** A browser sends its cookie along from other sites' pages too, other ports of this host among them. */
export function isFromOwnPage({ headers, method, host }: FastifyRequest, site: Site): boolean {
  if (method === "GET" && headers["sec-fetch-dest"] === "document") return true;
  const from = headers["sec-fetch-site"];
  if (from) return from === "same-origin" || from === "none";
  if (!headers.origin) return method === "GET";
  return headers.origin === site.origin || headers.origin === `http://${host}`;
}

/** For a form that needs no cookie, which a program may send too. Over plain HTTP a browser gives only its `Origin`. */
export function isFromOtherPage(request: FastifyRequest, site: Site): boolean {
  return Boolean(request.headers.origin ?? request.headers["sec-fetch-site"]) && !isFromOwnPage(request, site);
}

/** Where a login may lead: the board or Bull Board, and never another site. It must fit in a cookie, encoded. */
export function ownPage(path: unknown): string {
  return typeof path === "string" && /^\/(queues[\w/-]*)?(\?[\w%=&.*+-]{0,1200})?$/.test(path) ? path : "/";
}
