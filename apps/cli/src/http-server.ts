import { explain, Fault, isFault } from "@forgehand/shared/fault";
import type { Context } from "@forgehand/queue";
import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyPluginAsync,
  type FastifyReply,
  type FastifyRequest,
} from "fastify";

/** Holds the routes of one configuration, and answers /healthz whatever services the process runs. */
export function createServer({ config, db, log, queues }: Context): FastifyInstance {
  // A proxy in front may or may not take the public URL's path off.
  const prefix = new URL(config.server.publicUrl).pathname.replace(/\/$/, "");
  const app = Fastify({
    trustProxy: config.server.trustedProxies.length > 0 && config.server.trustedProxies,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 200 },
    frameworkErrors(_error, _request, reply: FastifyReply) {
      void reply
        .code(400)
        .send({ error: "Write each part of the path in at most 200 characters, as percent-encoded UTF-8." });
    },
    rewriteUrl: ({ url = "/" }) =>
      prefix && (url === prefix || url.startsWith(`${prefix}/`)) ? url.slice(prefix.length) || "/" : url,
  });

  app.setErrorHandler<FastifyError>((error, request, reply) => {
    if (isFault(error, "not_found")) return reply.code(404).send({ error: explain(error) });
    if (error.statusCode && error.statusCode < 500) return reply.code(error.statusCode).send({ error: error.message });
    log.error({ err: error, route: request.routeOptions.url }, "A request failed");
    return reply.code(500).send({ error: "Forgehand could not answer. Its log says why." });
  });

  app.get("/healthz", async (_request, reply) => {
    const database = await db.$queryRaw`SELECT 1`.then(Boolean, () => false);
    const ok = database && !queues.closing;
    return reply.code(ok ? 200 : 503).send({ ok });
  });
  return app;
}

type Front = {
  port: FastifyInstance;
  serve(context: Context, routes: FastifyPluginAsync[]): Promise<void>;
  close(): Promise<void>;
};

/** The process's one port. It outlasts a change of the configuration, and passes each request to the latest routes. */
export function createFront(): Front {
  let latest: FastifyInstance | null = null;
  const pass = (request: FastifyRequest, reply: FastifyReply) => latest?.routing(request.raw, reply.hijack().raw);
  const port = Fastify({
    frameworkErrors: (_error, request, reply) => pass(request, reply),
  });
  port.addHook("onRequest", (request, reply, _done) => pass(request, reply));
  return {
    port,
    async serve(context, routes) {
      const app = createServer(context);
      for (const plugin of routes) await app.register(plugin);
      await app.ready();
      const former = latest;
      latest = app;
      await former?.close();
    },
    async close() {
      await port.close();
      await latest?.close();
    },
  };
}

export async function listen(app: FastifyInstance, host: string, port: number): Promise<string> {
  await app.ready();
  return app.listen({ host, port }).catch((cause: unknown) => {
    throw new Fault("cannot_listen", `Cannot listen on ${host}:${port} (${explain(cause)}).`, {
      remedy: "Stop what is using that port, or choose another with server.port or `serve --port`.",
      cause,
    });
  });
}
