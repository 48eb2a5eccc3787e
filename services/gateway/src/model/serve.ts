import type { IncomingMessage, ServerResponse } from "node:http";
import type { Config } from "@forgehand/config";
import type { Logger } from "@forgehand/observability/log";
import { count } from "@forgehand/observability/metrics";
import type { Dispatcher } from "undici";
import type { OpenRun } from "../open-runs.ts";
import type { Caller, Meter } from "../parts.ts";
import { Refusal } from "../refusal.ts";
import { readBody, writeBody } from "./body.ts";
import { headersToSend } from "./headers.ts";
import { refuseHosted } from "./hosted.ts";
import { isGone, relay } from "./relay.ts";
import { findRoute } from "./route.ts";

const MAX_MODEL_LENGTH = 256;

export type ModelCaller = Caller & { token: string; run: OpenRun };

type Needs = {
  config: Pick<Config, "agents" | "projects">;
  log: Logger;
  meter: Meter | undefined;
  wayOut: Dispatcher;
  requireLive: (caller: ModelCaller) => Promise<void>;
};

/** Serves one request to a run's model, or throws a `Refusal`. */
export async function serveModel(
  { config, log, meter, wayOut, requireLive }: Needs,
  caller: ModelCaller,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { grant, token, run, ended } = caller;
  const countAs = (status: number) => count("model_requests", { agent: grant.agent ?? "", status: String(status) });
  try {
    const route = findRoute(config, grant, request);
    const headers = headersToSend(route, token, request.headers);
    // The body is read only in its turn, so that waiting requests take no memory.
    await run.inTurn(async () => {
      // The database is asked while the body arrives, to save a wait before the first byte.
      const live = requireLive(caller);
      live.catch(() => {});
      const body = await readBody(request);
      const { model = "" } = body;
      if (typeof model !== "string" || model.length > MAX_MODEL_LENGTH)
        throw new Refusal(400, "The request's model must be a model's name.");
      refuseHosted(route.api, model, body);
      const text = writeBody(body);
      await live;
      if (isGone(response)) throw new Refusal(400, "The client hung up.");
      const call = { grant, api: route.api, model, body, chars: text.length, url: route.url };
      const reading = route.isFree ? undefined : await meter?.(call);
      await relay(wayOut, { route, headers, text, reading, ended }, response);
    });
    countAs(response.statusCode);
  } catch (error) {
    countAs(error instanceof Refusal ? error.status : 503);
    if (error instanceof Refusal) log.debug({ run: grant.runId, status: error.status }, error.message);
    throw error;
  }
}
