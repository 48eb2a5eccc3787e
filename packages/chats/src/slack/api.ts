import { SocketModeClient } from "@slack/socket-mode";
import { type Logger, LogLevel, WebClient, type WebClientOptions } from "@slack/web-api";
import { fetch } from "undici";
import { z } from "zod";
import { openDispatcher } from "@forgehand/system/http";
import type { SlackConfig } from "./config.ts";
import { errorNameOf, refused, toFault, unanswered } from "./faults.ts";

export type Self = { userId: string; botId: string };
export type Api = {
  config: SlackConfig;
  /** Null when Slack answers with one of the `harmless` errors. */
  attempt<T>(method: string, args: Arguments, answer: z.ZodType<T>, harmless: string[]): Promise<T | null>;
  call<T>(method: string, args: Arguments, answer: z.ZodType<T>): Promise<T>;
  self(): Promise<Self>;
  /** Milliseconds by Slack's clock, to within about a second. */
  now(): number;
  /** The SDK does not say why a socket could not connect, so `onUnreachable` does. */
  newSocket(onUnreachable: (error: Error) => void): SocketModeClient;
  /** The same, with requests that end when `signal` aborts. */
  until(signal: AbortSignal): Api;
};
type Arguments = Record<string, unknown>;

const DEADLINE_MS = 20_000;
const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;
const PONG_DEADLINE_MS = 15_000;
/** The position never moves back, so one absurd date would have all history up to it skipped. */
const MAX_CLOCK_ERROR_MS = 86_400_000;

const ignore = () => {};
const SILENT: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

const Identity = z.object({ user_id: z.string(), bot_id: z.string().optional() });

/** Slack's SDK with its retries, queueing, reconnecting and logging off, and its errors as faults. */
export function slackApi(config: SlackConfig, caFile: string | null): Api {
  const dispatcher = openDispatcher(caFile, { maxResponseSize: MAX_RESPONSE_BYTES });
  let self: Self | null = null;
  let clockErrorMs = 0;

  /** The header has whole seconds, so our own clock stands wherever it agrees with that. */
  function setClock(header: string | null): void {
    const [theirs, ours] = [Date.parse(header ?? ""), Date.now()];
    if (Math.abs(theirs - ours) < MAX_CLOCK_ERROR_MS)
      clockErrorMs = Math.min(Math.max(ours, theirs), theirs + 999) - ours;
  }

  function apiUntil(stop: AbortSignal | null): Api {
    const options = (): WebClientOptions => ({
      slackApiUrl: config.url,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      allowAbsoluteUrls: false,
      async fetch(url, { method, headers, body } = {}) {
        stop?.throwIfAborted();
        const request = new AbortController();
        const abort = () => request.abort(new Error("it took too long"));
        // It outlives the headers, to cover the body too.
        setTimeout(abort, DEADLINE_MS).unref();
        stop?.addEventListener("abort", abort);
        const response = await fetch(url, {
          method,
          headers,
          body: typeof body === "string" ? body : undefined,
          dispatcher,
          redirect: "manual",
          signal: request.signal,
        }).finally(() => stop?.removeEventListener("abort", abort));
        setClock(response.headers.get("date"));
        return response;
      },
    });
    const web = new WebClient(config.botToken, { ...options(), logger: SILENT });

    function parsed<T>(method: string, answer: z.ZodType<T>, result: unknown): T {
      const { success, data } = answer.safeParse(result);
      if (!success) throw unanswered(config, method, "it has an unknown shape");
      return data;
    }

    const api: Api = {
      config,
      async attempt(method, args, answer, harmless) {
        const result = await web.apiCall(method, args).catch((error: unknown) => {
          if (harmless.includes(errorNameOf(error) ?? "")) return null;
          throw toFault(config, method, error);
        });
        return result && parsed(method, answer, result);
      },
      async call(method, args, answer) {
        return parsed(method, answer, await api.attempt(method, args, z.unknown(), []));
      },
      async self() {
        if (self) return self;
        const { user_id, bot_id } = await api.call("auth.test", {}, Identity);
        const remedy = `Set chats.${config.name}.botToken to the Bot User OAuth Token (xoxb-…).`;
        if (!bot_id) throw refused(config, "has a person's token where the bot's belongs", remedy);
        self = { userId: user_id, botId: bot_id };
        return self;
      },
      now: () => Date.now() + clockErrorMs,
      newSocket: (onUnreachable) =>
        new SocketModeClient({
          appToken: config.appToken,
          autoReconnectEnabled: false,
          clientPingTimeout: PONG_DEADLINE_MS,
          logger: SILENT,
          dispatcher: openDispatcher(caFile).on("connectionError", (_origin, _targets, error) => onUnreachable(error)),
          clientOptions: options(),
        }),
      until: apiUntil,
    };
    return api;
  }

  return apiUntil(null);
}
