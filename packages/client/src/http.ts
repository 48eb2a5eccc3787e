import { errorSchema, type ResponseOf, ROUTES, type Routes } from "@forgehand/shared/api";
import { explain, Fault, networkFailure } from "@forgehand/shared/fault";
import { oneLine, parseJson } from "@forgehand/shared/text";
import { openDispatcher } from "@forgehand/system/http";
import pRetry from "p-retry";
import { request } from "undici";
import { z } from "zod";
import type { Connection } from "./connection.ts";

const DEADLINE_MS = 30_000;
const RETRIES = { retries: 3, minTimeout: 250, factor: 4, maxTimeout: 3_000 };
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const NO_ROUTE = /^(EHOSTUNREACH|ENETUNREACH)$/;

/** `id` fills the route's `:id`. With a body it is a POST, which must carry a key, since it may be sent again. */
type Input = { id?: string; query?: Record<string, string | number | undefined>; body?: { key: string } };
type Answer = { status: number; json: unknown };

/** A failure of the connection itself, before a request can have left. */
function neverSent(url: string, error: unknown): Fault | null {
  const { code, isUntrusted, isProxyFailure, wasNeverSent } = networkFailure(error);
  if (isProxyFailure) {
    return new Fault("no_answer", `Nothing was sent to ${url}: ${explain(error)}.`, {
      remedy: "Correct the proxy's variables. If Forgehand needs no proxy, list its host in NO_PROXY.",
    });
  }
  if (wasNeverSent || NO_ROUTE.test(code)) {
    return new Fault("no_answer", `Forgehand does not answer at ${url} (${code}), so nothing was sent.`, {
      remedy: "Start it with `forgehand up`, or give its address with --url or FORGEHAND_URL.",
    });
  }
  if (!isUntrusted) return null;
  return new Fault("no_answer", `The certificate of ${url} is not trusted (${explain(error)}).`, {
    remedy: "Name its CA's certificate as caFile, or in NODE_EXTRA_CA_CERTS.",
  });
}

function read<T>(url: string, { status, json }: Answer, schema: z.ZodType<T>): T {
  if (status === 401) {
    throw new Fault("api_refused", `Forgehand at ${url} refuses the token.`, {
      remedy:
        "Use its server.token, or else the file server-token in its data folder. " +
        "An operator's token ends when it is revoked or its operator is removed: `forgehand token create` makes another.",
    });
  }
  const parsed = schema.safeParse(json);
  if (status < 300 && parsed.success) return parsed.data;
  // Fastify's own answer for a route that it lacks has more fields.
  const refusal = errorSchema.strict().safeParse(json).data?.error;
  const code = status === 400 ? "bad_usage" : status === 404 ? "not_found" : "api_refused";
  if (refusal) throw new Fault(code, oneLine(refusal));
  throw new Fault("api_refused", `${url} answered ${status}, and not as Forgehand's API does.`, {
    remedy: "Check the address, that the board service runs there, and that both sides are the same version.",
  });
}

/** Redirects are not followed, so the token goes nowhere else. */
export function apiCalls({ url, token, caFile }: Connection) {
  const dispatcher = openDispatcher(caFile, { maxResponseSize: MAX_RESPONSE_BYTES });

  async function send(path: string, { query, body }: Input): Promise<Answer> {
    const response = await request(`${url}/api${path}`, {
      dispatcher,
      query: query && Object.fromEntries(Object.entries(query).filter(([, value]) => value)),
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    const [status, text] = [response.statusCode, await response.body.text()];
    if (status >= 500) throw new Error(`status ${status}`);
    return { status, json: parseJson(text) };
  }

  function sendUntilAnswered(path: string, input: Input): Promise<Answer> {
    return pRetry(() => send(path, input), {
      ...RETRIES,
      onFailedAttempt({ error: cause, attemptNumber, retriesLeft }) {
        const fault = attemptNumber === 1 && neverSent(url, cause);
        if (fault) throw fault;
        if (retriesLeft > 0 && !(cause instanceof TypeError)) return;
        const doubt = input.body ? " The request may have arrived: look at the items before you send it again." : "";
        throw new Fault("no_answer", `Forgehand at ${url} gave no answer (${explain(cause)}).`, {
          remedy: `See whether it runs, and what its log says.${doubt}`,
        });
      },
    });
  }

  return async <Id extends keyof Routes>(operationId: Id, input: Input = {}) => {
    const route = ROUTES[operationId];
    const path = route.url.replace(":id", encodeURIComponent(input.id?.toWellFormed() ?? ""));
    return read(url, await sendUntilAnswered(path, input), z.union(Object.values(route.response))) as ResponseOf<Id>;
  };
}
