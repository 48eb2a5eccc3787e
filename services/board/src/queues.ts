import { createRequire } from "node:module";
import { dirname } from "node:path";
import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { FastifyAdapter } from "@bull-board/fastify";
import type { Queues } from "@forgehand/queue";
import type { FastifyPluginAsync } from "fastify";
import { z } from "zod";

const position = z.coerce.number().int().min(1).max(10_000).optional();
const paging = z.object({ page: position, jobsPerPage: position });

/** Bull Board looks for its page from where its code is. In the bundle, that need not lead to the package. */
function uiFolder(): string {
  const adapter = createRequire(import.meta.url).resolve("@bull-board/fastify");
  return dirname(createRequire(adapter).resolve("@bull-board/ui/package.json"));
}

/** Bull Board has no authentication of its own: register this behind the token. */
export function queueRoutes(queues: Queues, publicPath: string): FastifyPluginAsync {
  const serverAdapter = new FastifyAdapter().setBasePath(`${publicPath}/queues`);
  createBullBoard({
    queues: queues.all.map((queue) => new BullMQAdapter(queue)),
    serverAdapter,
    options: {
      uiBasePath: uiFolder(),
      uiConfig: { boardTitle: "Forgehand queues", miscLinks: [{ text: "Back to the board", url: `${publicPath}/` }] },
    },
  });
  return async (app) => {
    // Bull Board passes these to the queues' database as they come.
    app.addHook("onRequest", async ({ query }, reply) => {
      if (paging.safeParse(query).success) return undefined;
      return reply.code(400).send({ error: "Give page and jobsPerPage as whole numbers from 1 to 10,000." });
    });
    await app.register(serverAdapter.registerPlugin());
  };
}
