import { explain, type FaultCode, isFault } from "@forgehand/shared/fault";
import type { FastifyReply, FastifyRequest } from "fastify";

/** The server answers an error that has a status below 500 with `{ error: message }`. */
export function refusal(statusCode: 400 | 403 | 404 | 409 | 422 | 429, message: string): Error {
  return Object.assign(new Error(message), { statusCode });
}

/** For `catch`: a fault with this code is the caller's mistake. */
export const refuseOn = (code: FaultCode, statusCode: 400 | 409) => (error: unknown) => {
  throw isFault(error, code) ? refusal(statusCode, explain(error)) : error;
};

/** Postgres refuses a NUL, and any part of an address may end up in a query. */
export async function refuseNul({ url }: FastifyRequest, reply: FastifyReply): Promise<FastifyReply | undefined> {
  if (!url.includes("%00")) return undefined;
  return reply.code(400).send({ error: "No name has a NUL character. Take the %00 out of the address." });
}

export const keyTaken = () => refusal(409, "That key was used for another request. Send a new key with each.");
