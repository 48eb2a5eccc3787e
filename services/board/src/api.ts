import swagger from "@fastify/swagger";
import { packageVersion } from "@forgehand/system/assets";
import type { Context } from "@forgehand/queue";
import type { FastifyInstance } from "fastify";
import {
  createSerializerCompiler,
  type FastifyPluginAsyncZod,
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  validatorCompiler,
} from "fastify-type-provider-zod";
import { createRedactor } from "@forgehand/shared/text";
import { serveItems } from "./items.ts";
import { serveEvents } from "./live/routes.ts";
import { serveNudges } from "./nudges.ts";
import { serveMe } from "./me.ts";
import { serveMessages } from "./messages.ts";
import { serveNewItems } from "./new-items.ts";
import { serveOverview } from "./overview.ts";
import { serveRequests } from "./requests.ts";
import { serveVms } from "./vms.ts";

function speakJson(app: FastifyInstance, replacer: (key: string, value: unknown) => unknown): void {
  // Clients send this content type with no body at all, which Fastify's own parser refuses.
  const parseJson = app.getDefaultJsonParser("error", "error");
  app.removeContentTypeParser("application/json");
  app.addContentTypeParser<string>("application/json", { parseAs: "string" }, (request, body, done) =>
    parseJson(request, body || "{}", done),
  );
  app.setValidatorCompiler(validatorCompiler);
  app.setSchemaErrorFormatter((mistakes, part) => {
    const named = mistakes.map(({ instancePath, message }) => `${instancePath.slice(1) || part}: ${message}`);
    return new Error(named.join("; "));
  });
  app.setSerializerCompiler(createSerializerCompiler({ replacer }));
}

/** Everything under /api. Each route's schemas check its request and its response, and describe it in OpenAPI. */
export function apiRoutes(context: Context): FastifyPluginAsyncZod {
  const { config } = context;
  const redact = createRedactor(config.secrets);
  // Any text may quote an agent, so secrets are masked here, for every route.
  const mask = (_key: string, value: unknown) => (typeof value === "string" ? redact(value) : value);

  return async (app) => {
    speakJson(app, mask);
    await app.register(swagger, {
      openapi: {
        openapi: "3.1.0",
        info: { title: "Forgehand", version: packageVersion() },
        servers: [{ url: config.server.publicUrl }],
        components: { securitySchemes: { token: { type: "http", scheme: "bearer", description: "server.token" } } },
        security: [{ token: [] }],
      },
      stripBasePath: false,
      transform: jsonSchemaTransform,
      transformObject: jsonSchemaTransformObject,
    });
    app.get("/openapi.json", { schema: { hide: true } }, async () => app.swagger());

    serveMe(app);
    serveItems(app, context, redact);
    serveMessages(app, context);
    serveNewItems(app, context);
    serveRequests(app, context);
    serveNudges(app, context);
    serveVms(app, context);
    serveOverview(app, context);
    serveEvents(app, context, mask);
  };
}
