import cookie from "@fastify/cookie";
import type { Service } from "@forgehand/queue";
import { apiRoutes } from "./api.ts";
import { requirePrincipal } from "./auth.ts";
import { administratorToken } from "./identify.ts";
import { loginRoutes } from "./login/routes.ts";
import { metricRoutes } from "./metrics/index.ts";
import { queueRoutes } from "./queues.ts";
import { refuseNul } from "./refusal.ts";
import { endLapsedSessions } from "./sessions.ts";
import { siteOf } from "./site.ts";
import { webRoutes } from "./web.ts";

/** The HTTP API and Bull Board. */
export const board: Service = async (context) => {
  // Commands read a generated token from its file, so it must be there before the first request.
  administratorToken(context.config);
  await endLapsedSessions(context.db, context.config).catch((err: unknown) =>
    context.log.warn({ err }, "The sessions of former operators could not be deleted. They are refused all the same."),
  );
  const site = siteOf(context.config);
  return {
    async routes(app) {
      await app.register(cookie);
      await app.register(loginRoutes(context, site));
      await app.register(async (guarded) => {
        guarded.addHook("onRequest", requirePrincipal(context, site));
        guarded.addHook("onRequest", refuseNul);
        await guarded.register(webRoutes(site.path));
        await guarded.register(apiRoutes(context), { prefix: "/api" });
        await guarded.register(metricRoutes(context));
        await guarded.register(queueRoutes(context.queues, site.path), { prefix: "/queues" });
      });
    },
  };
};
