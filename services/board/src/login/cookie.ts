import type { Context } from "@forgehand/queue";
import type { FastifyReply, FastifyRequest } from "fastify";
import { administratorToken } from "../identify.ts";
import { endSession, type Holder, LOGIN_SECONDS, sessionId, startSession } from "../sessions.ts";
import { type Site, siteOf } from "../site.ts";

const COOKIE = "forgehand_login";

export const cookieOptions = ({ origin, path }: Site) =>
  ({ path: path || "/", httpOnly: true, sameSite: "lax", secure: origin.startsWith("https:") }) as const;

export function claimedSession({ config }: Context, { cookies }: FastifyRequest): string | null {
  const secret = cookies[COOKIE];
  return secret ? sessionId(administratorToken(config), secret) : null;
}

/** Replaces the browser's session, and sends it on to `next`. */
export async function logIn(context: Context, reply: FastifyReply, holder: Holder, next: string): Promise<void> {
  const { config, db } = context;
  const site = siteOf(config);
  await endSession(db, claimedSession(context, reply.request));
  const secret = await startSession(db, administratorToken(config), holder);
  await reply
    .setCookie(COOKIE, secret, { ...cookieOptions(site), maxAge: LOGIN_SECONDS })
    .redirect(site.path + next, 303);
}

export async function logOut(context: Context, reply: FastifyReply): Promise<void> {
  const site = siteOf(context.config);
  await endSession(context.db, claimedSession(context, reply.request));
  await reply.setCookie(COOKIE, "", { ...cookieOptions(site), maxAge: 0 }).redirect(`${site.path}/login`, 303);
}
