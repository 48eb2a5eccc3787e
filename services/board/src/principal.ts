import type { FastifyRequest } from "fastify";

/** Who a request comes from. The administrator is whoever has `server.token`, or logged in with it. */
export type Principal = { kind: "operator"; name: string } | { kind: "administrator" };

/** What a request shows to prove who it comes from. */
export type Credential = { kind: "token"; secret: string } | { kind: "session"; id: string };

type Admission = { principal: Principal; credential: Credential };

const admissions = new WeakMap<FastifyRequest, Admission>();

export function admit(request: FastifyRequest, admission: Admission): void {
  admissions.set(request, admission);
}

function admissionOf(request: FastifyRequest): Admission {
  const admission = admissions.get(request);
  if (!admission) throw new Error(`The route ${request.routeOptions.url} is not behind the guard.`);
  return admission;
}

export const principalOf = (request: FastifyRequest) => admissionOf(request).principal;

export const credentialOf = (request: FastifyRequest) => admissionOf(request).credential;
