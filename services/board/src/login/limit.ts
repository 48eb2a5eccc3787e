import type { Config } from "@forgehand/config";
import type { FastifyInstance, FastifyReply } from "fastify";
import { sendLoginPage } from "./page.ts";

/** Allows each address `max` tries a minute. A try counts as it starts, so those that are sent together count too. */
export function limitTries(app: FastifyInstance, config: Config, max: number) {
  const limit = app.createRateLimit({ max, timeWindow: 60_000 });
  return {
    /** False if there have been too many, and then it has answered. */
    async take(reply: FastifyReply, next: string): Promise<boolean> {
      const tries = await limit(reply.request);
      if (tries.isAllowed || !tries.isExceeded) return true;
      reply.code(429).header("retry-after", tries.ttlInSeconds);
      await sendLoginPage(
        reply,
        config,
        next,
        `Too many attempts from your address. Try again in ${tries.ttlInSeconds} s.`,
      );
      return false;
    },
    /** For a try that succeeded: a whole team may share one address. */
    async giveBack(reply: FastifyReply): Promise<void> {
      await limit(reply.request, { refund: true });
    },
  };
}
