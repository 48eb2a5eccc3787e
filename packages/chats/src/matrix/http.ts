import { request } from "undici";
import { z } from "zod";
import { explain, Fault, networkFailure } from "@forgehand/shared/fault";
import { cut, parseJson } from "@forgehand/shared/text";
import { openDispatcher } from "@forgehand/system/http";
import type { MatrixConfig } from "./config.ts";

type Request = {
  method?: "GET" | "POST" | "PUT";
  /** From `/_matrix/client`. */
  path: string;
  query?: Record<string, string | undefined>;
  json?: object;
  signal?: AbortSignal;
};
export type Http = <T>(request: Request, schema: z.ZodType<T>) => Promise<T>;

/** The server understood a request and said no. Callers that expect a certain no tell it by these fields. */
export class Refusal extends Fault {
  readonly status: number;
  readonly errcode: string;

  constructor(message: string, remedy: string, status: number, errcode: string) {
    super("chat_refused", message, { remedy });
    this.status = status;
    this.errcode = errcode;
  }
}

/** For `catch`: a refusal with one of these codes gives null. */
export function nullIfRefused(...errcodes: string[]) {
  return (error: unknown) => {
    if (error instanceof Refusal && errcodes.includes(error.errcode)) return null;
    throw error;
  };
}

const READ_DEADLINE_MS = 60_000;
const MIN_WRITE_DEADLINE_MS = 10_000;
const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

const ErrorBody = z
  .object({ errcode: z.string().catch(""), error: z.string().catch(""), retry_after_ms: z.number().catch(0) })
  .catch({ errcode: "", error: "", retry_after_ms: 0 });

function headerWaitMs(header = ""): number {
  return /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
}

/** Requests to one homeserver. Anything but a 200 of the expected shape throws. Redirects are never followed. */
export function matrixHttp(config: MatrixConfig, caFile: string | null): Http {
  const dispatcher = openDispatcher(caFile, { maxResponseSize: MAX_RESPONSE_BYTES });
  const name = `The chat "${config.name}" at ${config.url}`;
  const checkUrl = `Check that chats.${config.name}.url is the homeserver's own address, under which /_matrix/client/versions answers.`;

  async function send({ method = "GET", path, query = {}, json, signal }: Request) {
    const deadlineMs = method === "GET" ? READ_DEADLINE_MS : Math.max(config.settleMs, MIN_WRITE_DEADLINE_MS);
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries(query)) if (value !== undefined) search.set(key, value);

    // Not `AbortSignal.any`, which on Node 20 leaks on a long-lived signal and can lose a timeout to the collector.
    const ending = new AbortController();
    const end = () => ending.abort();
    const timer = setTimeout(() => ending.abort(new Error(`${deadlineMs / 1000} s passed`)), deadlineMs);
    signal?.addEventListener("abort", end);
    try {
      signal?.throwIfAborted();
      const response = await request(
        `${config.url}/_matrix/client${path}${search.size > 0 ? `?${search.toString()}` : ""}`,
        {
          dispatcher,
          method,
          headers: {
            authorization: `Bearer ${config.token}`,
            "user-agent": "forgehand",
            ...(json && { "content-type": "application/json" }),
          },
          body: json && JSON.stringify(json),
          signal: ending.signal,
        },
      );
      const retryAfter = response.headers["retry-after"]?.toString();
      return { status: response.statusCode, retryAfter, body: parseJson(await response.body.text()) };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }

  function remedyFor(status: number, errcode: string): string {
    if (status === 401) return `Make a new token for the bot's account, and set it as chats.${config.name}.token.`;
    if (status === 413) return "Let the proxy in front of the homeserver pass requests of 64 KB.";
    if (errcode === "" || errcode === "M_UNRECOGNIZED") return checkUrl;
    return `Check that the bot is a member of ${config.room}, and that its power level lets it post and react.`;
  }

  return async (outgoing, schema) => {
    // Only these put anything in the room. The join and the requests about keys are safe to repeat.
    const isPost = outgoing.method === "PUT" && outgoing.path.startsWith("/v3/rooms/");
    const unknownOutcome = isPost ? "chat_uncertain" : "chat_unavailable";
    const { status, retryAfter, body } = await send(outgoing).catch((error: unknown) => {
      const { isUntrusted, wasNeverSent } = networkFailure(error);
      const message = `${name} did not answer (${explain(error)}).`;
      if (isUntrusted) {
        throw new Fault("chat_refused", message, { remedy: "Mend its certificate, or set caFile to your CA's." });
      }
      throw new Fault(wasNeverSent ? "chat_unavailable" : unknownOutcome, message, { transient: true });
    });

    if (status === 200) {
      const parsed = schema.safeParse(body);
      if (parsed.success) return parsed.data;
      const message = `${name} does not answer as a Matrix homeserver does.`;
      throw new Fault(unknownOutcome, message, { transient: true, remedy: checkUrl });
    }
    const { errcode, error, retry_after_ms } = ErrorBody.parse(body);
    const words = `${errcode} ${error}`
      .replaceAll(config.token, "***")
      .replace(/\p{Cc}/gu, " ")
      .trim();
    const message = `${name} answered ${status}${words && ` (${cut(words, 300)})`}.`;
    if (status === 429 || status === 408 || status >= 500) {
      const retryAfterMs = [retry_after_ms, headerWaitMs(retryAfter)].find((ms) => ms > 0);
      throw new Fault(status === 429 ? "chat_unavailable" : unknownOutcome, message, { transient: true, retryAfterMs });
    }
    throw new Refusal(message, remedyFor(status, errcode), status, errcode);
  };
}
