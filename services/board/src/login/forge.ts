import { operatorByLogin, signInCallback } from "@forgehand/config";
import type { Attempt } from "@forgehand/forges/sign-in";
import type { Context } from "@forgehand/queue";
import { explain, isFault } from "@forgehand/shared/fault";
import { createRedactor } from "@forgehand/shared/text";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { ownPage, type Site } from "../site.ts";
import { cookieOptions, logIn } from "./cookie.ts";
import { limitTries } from "./limit.ts";
import { sendLoginPage } from "./page.ts";

/** It holds the attempt, so any replica can finish a sign-in, and a stranger's start stores nothing. */
const COOKIE = "forgehand_sign_in";
const ATTEMPT_SECONDS = 600;
const STARTS_A_MINUTE = 60;
const FAILURES_A_MINUTE = 10;

type Query = { Querystring: Record<string, unknown> };

function attemptIn({ cookies }: FastifyRequest): Attempt & { next: string } {
  const [state = "", verifier = "", next] = (cookies[COOKIE] ?? "").split("~");
  return { state, verifier, next: ownPage(next) };
}

export function serveForgeSignIn(app: FastifyInstance, context: Context, site: Site): void {
  const { config, log } = context;
  const redact = createRedactor(config.secrets);
  const starts = limitTries(app, context, STARTS_A_MINUTE);
  const returns = limitTries(app, context, FAILURES_A_MINUTE);
  // Any page can make a browser send these, so they must not use up the tries of real returns.
  const strays = limitTries(app, context, FAILURES_A_MINUTE);

  for (const forge of config.forges.values()) {
    const { name, oauth } = forge;
    if (!oauth) continue;
    const cookie = { ...cookieOptions(site), path: `${site.path}/login/${name}` };
    const open = async () => {
      const { openSignIn } = await import("@forgehand/forges/sign-in");
      return openSignIn({ ...forge, oauth }, config.caFile, signInCallback(config.server, name));
    };

    app.get<Query>(`/login/${name}`, async ({ query }, reply) => {
      const next = ownPage(query.next);
      if (!(await starts.take(reply, next))) return reply;
      const { url, attempt } = await (await open()).begin();
      const kept = [attempt.state, attempt.verifier, next].join("~");
      reply.setCookie(COOKIE, kept, { ...cookie, maxAge: ATTEMPT_SECONDS });
      return reply.header("cache-control", "no-store").redirect(url, 303);
    });

    app.get<Query>(`/login/${name}/callback`, { exposeHeadRoute: false }, async (request, reply) => {
      const { next, ...attempt } = attemptIn(request);
      const refuse = (status: number, why: string) => sendLoginPage(reply.code(status), config, next, why);
      const { code, state } = request.query;
      if (!attempt.state || state !== attempt.state) {
        if (!(await strays.take(reply, next))) return reply;
        return refuse(400, "That sign-in has expired, or began in another browser or tab. Sign in again.");
      }
      if (!(await returns.take(reply, next))) return reply;
      reply.clearCookie(COOKIE, cookie);
      if (typeof code !== "string")
        return refuse(401, "The forge did not grant the sign-in. Try again, and authorize it.");

      const login = await (await open()).finish(attempt, { code, state: attempt.state }).catch((error: unknown) => {
        if (isFault(error)) return error;
        throw error;
      });
      if (isFault(login)) {
        log.warn({ forge: name, reason: explain(login) }, "A sign-in failed");
        return refuse(502, `${redact(login.message)} Try again. If this lasts, run forgehand doctor.`);
      }
      const operator = operatorByLogin(config, name, login)?.name;
      if (operator === undefined) {
        log.warn({ forge: name, login }, "Refused the sign-in of an account that is no operator's");
        return refuse(
          403,
          `${login} is not an operator. Ask to be added, or switch accounts on the forge and sign in again.`,
        );
      }
      log.info({ forge: name, login, operator }, "An operator signed in");
      await returns.giveBack(reply);
      return logIn(context, reply, { operator, forge: name, forgeUrl: forge.url, login }, next);
    });
  }
}
