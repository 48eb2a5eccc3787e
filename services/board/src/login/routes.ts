import formBody from "@fastify/formbody";
import rateLimit from "@fastify/rate-limit";
import type { Context } from "@forgehand/queue";
import type { FastifyPluginAsync } from "fastify";
import { holderOfToken } from "../identify.ts";
import { isInForce } from "../sessions.ts";
import { isFromOtherPage, ownPage, type Site } from "../site.ts";
import { logIn, logOut } from "./cookie.ts";
import { serveForgeSignIn } from "./forge.ts";
import { limitTries } from "./limit.ts";
import { sendLoginPage } from "./page.ts";

const WRONG_TOKENS_A_MINUTE = 10;

export function loginRoutes(context: Context, site: Site): FastifyPluginAsync {
  const { config } = context;

  return async (app) => {
    app.removeAllContentTypeParsers();
    await app.register(formBody);
    await app.register(rateLimit, { global: false });
    const tries = limitTries(app, context, WRONG_TOKENS_A_MINUTE);

    app.get<{ Querystring: { next?: unknown } }>("/login", async ({ query }, reply) =>
      sendLoginPage(reply, config, ownPage(query.next)),
    );

    app.post<{ Body?: Record<string, unknown> }>("/login", { bodyLimit: 10_000 }, async (request, reply) => {
      const { token, next: wanted } = request.body ?? {};
      const next = ownPage(wanted);
      // Another site could otherwise log a browser in under a name of its choosing.
      if (isFromOtherPage(request, site)) {
        return sendLoginPage(reply.code(403), config, next, "That came from another site. Log in here.");
      }
      if (!(await tries.take(reply, next))) return reply;
      const holder = typeof token === "string" ? await holderOfToken(context, token.trim()) : null;
      if (!holder || !isInForce(config, holder)) {
        return sendLoginPage(reply.code(401), config, next, "That is not the token.");
      }
      await tries.giveBack(reply);
      return logIn(context, reply, holder, next);
    });

    app.post("/logout", { bodyLimit: 10_000 }, async (request, reply) => {
      if (isFromOtherPage(request, site)) {
        return reply.code(403).send({ error: "Log out from the board's own page." });
      }
      return logOut(context, reply);
    });

    serveForgeSignIn(app, context, site);
  };
}
