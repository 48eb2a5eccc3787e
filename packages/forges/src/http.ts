import { request } from "undici";
import type { ForgeConfig } from "@forgehand/config";
import { explain, Fault, type FaultCode, networkFailure } from "@forgehand/shared/fault";
import { count } from "@forgehand/observability/metrics";
import { type Backoff, notYet } from "@forgehand/queue";
import { openDispatcher } from "@forgehand/system/http";

export type Request = {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  url: string;
  /** By lower-case name. */
  headers?: Record<string, string>;
  json?: object;
  maxBytes?: number;
  /** Of an answer that is larger than `maxBytes`, give the end instead of throwing. */
  keepEnd?: boolean;
  /** A 401 is the caller's to read, and does not mean that the configured credentials are bad. */
  allow401?: boolean;
  /** This request can fail on a healthy forge. Its failure throws `forge_error` and starts no back-off. */
  mayFail?: boolean;
};
export type Response = { status: number; header(name: string): string | null; body: Buffer };
export type Http = (request: Request) => Promise<Response>;

const READ_DEADLINE_MS = 60_000;
const MIN_WRITE_DEADLINE_MS = 10_000;
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const BAD_TOKEN_PAUSE_MS = 5_000;

export function retryAfterMs(header: string | null): number | null {
  if (header === null) return null;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? ms : null;
}

/** Gitea's JSON reader garbles a multi-byte character that straddles two of its reads. Escapes come through whole. */
function asciiJson(value: object): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uFFFF]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

async function readCapped(body: AsyncIterable<Buffer>, maxBytes: number, keepEnd = false): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > maxBytes && !keepEnd)
      throw new Fault("forge_too_large", `The forge's answer is larger than ${maxBytes} bytes.`);
    while (size - (chunks[0]?.length ?? size) >= maxBytes && chunks.length > 1) size -= chunks.shift()?.length ?? 0;
  }
  return Buffer.concat(chunks).subarray(-maxBytes);
}

/**
 * Requests to one forge, behind its shared back-off. Outages, rate limits and a bad token throw; any other status is
 * the caller's to read. Redirects are never followed, since that turns a POST into a GET.
 */
export function forgeHttp(
  forge: ForgeConfig,
  caFile: string | null,
  backoff: Backoff,
  /** For a forge that has more ways than a 429 to ask for a pause. */
  rateLimitMs: (response: Response) => number | null = () => null,
): Http {
  const dispatcher = openDispatcher(caFile);
  const name = `The forge "${forge.name}" at ${forge.url}`;
  const badCredentials = forge.app
    ? `${name} refuses the App. Check forges.${forge.name}.app against the App's id and private key, and this machine's clock.`
    : `${name} refuses the token. Make a new one for the bot's account, and set it as forges.${forge.name}.token.`;

  async function send({
    method,
    url,
    headers,
    json,
    maxBytes = MAX_RESPONSE_BYTES,
    keepEnd,
  }: Request): Promise<Response> {
    const deadlineMs = method === "GET" ? READ_DEADLINE_MS : Math.max(forge.settleMs, MIN_WRITE_DEADLINE_MS);
    const response = await request(url, {
      dispatcher,
      method,
      headers: { ...headers, "user-agent": "forgehand", ...(json && { "content-type": "application/json" }) },
      body: json && asciiJson(json),
      signal: AbortSignal.timeout(deadlineMs),
    });
    return {
      status: response.statusCode,
      header: (header) => response.headers[header]?.toString() ?? null,
      body: await readCapped(response.body, maxBytes, keepEnd),
    };
  }

  async function outage(code: FaultCode, what: string, askedMs: number | null, urgent = false): Promise<Fault> {
    const remedy = "Forgehand keeps trying, and nothing is lost. If this lasts, check the forge and its `url`.";
    const pauseMs = await backoff.failed(`${name} ${what}. ${remedy}`, { retryAfterMs: askedMs, urgent });
    return new Fault(code, `${name} ${what}.`, { transient: true, retryAfterMs: pauseMs });
  }

  const ownFailure = (what: string, cause?: unknown) =>
    new Fault("forge_error", `${name} ${what}.`, { transient: true, cause });

  return async (outgoing) => {
    const answered = await backoff.admit();
    const counted = (status: string) => count("forge_requests", { forge: forge.name, method: outgoing.method, status });
    const response = await send(outgoing).catch(async (error: unknown) => {
      counted("none");
      if (error instanceof Fault) throw error;
      if (outgoing.mayFail) throw ownFailure(`did not answer (${explain(error)})`, error);
      const { isUntrusted, wasNeverSent } = networkFailure(error);
      if (isUntrusted) {
        const what = `has a certificate that is not trusted (${explain(error)}). If a private CA signed it, set caFile`;
        throw await outage("forge_unavailable", what, null, true);
      }
      const code = wasNeverSent ? "forge_unavailable" : "forge_uncertain";
      throw await outage(code, `did not answer (${explain(error)})`, null);
    });

    const { status } = response;
    counted(String(status));
    if (status >= 500 && outgoing.mayFail && !response.header("retry-after")) throw ownFailure(`answered ${status}`);
    if (status === 401 && outgoing.headers?.authorization && !outgoing.allow401) {
      // A Gitea that is shutting down answers so to a good token, once it has closed its database.
      const options = { retryAfterMs: BAD_TOKEN_PAUSE_MS, urgent: true, mayPass: true };
      throw notYet(badCredentials, await backoff.failed(badCredentials, options));
    }
    const limitMs = rateLimitMs(response);
    if (limitMs !== null)
      throw await outage("forge_unavailable", "says that the bot has reached its rate limit", limitMs);
    if (status === 429 || status === 408 || status >= 500) {
      const code = status === 429 ? "forge_unavailable" : "forge_uncertain";
      throw await outage(code, `answered ${status}`, retryAfterMs(response.header("retry-after")));
    }
    // The answer in hand matters more than the record of the recovery, which the next request makes anyway.
    await answered().catch(() => {});
    return response;
  };
}
