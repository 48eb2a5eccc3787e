import type { Context } from "@forgehand/queue";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { sendLoginPage } from "./page.ts";

const SHARED = "Everyone behind the reverse proxy counts as one address, until server.trustedProxies lists it.";

const isFromUnlistedProxy = ({ headers, ip, socket }: FastifyRequest) =>
  headers["x-forwarded-for"] !== undefined && ip === socket.remoteAddress;

/** Allows each address `max` tries a minute. A try counts as it starts, so those that are sent together count too. */
export function limitTries(app: FastifyInstance, { config, log }: Context, max: number) {
  const limit = app.createRateLimit({ max, timeWindow: 60_000 });
  let hasWarned = false;
  return {
    /** False if there have been too many, and then it has answered. */
    async take(reply: FastifyReply, next: string): Promise<boolean> {
      const tries = await limit(reply.request);
      if (tries.isAllowed || !tries.isExceeded) return true;
      reply.code(429).header("retry-after", tries.ttlInSeconds);
      const isShared = isFromUnlistedProxy(reply.request);
      if (isShared && !hasWarned) log.warn({ proxy: reply.request.ip }, `Sign-ins are held up. ${SHARED}`);
      hasWarned ||= isShared;
      const wait = `Too many attempts from your address. Try again in ${tries.ttlInSeconds} s.`;
      await sendLoginPage(reply, config, next, isShared ? `${wait} ${SHARED}` : wait);
      return false;
    },
    /** For a try that succeeded: a whole team may share one address. */
    async giveBack(reply: FastifyReply): Promise<void> {
      await limit(reply.request, { refund: true });
    },
  };
}
