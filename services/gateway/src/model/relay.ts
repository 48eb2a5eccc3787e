// Sends a request to the provider, and passes its answer on as it comes.
import type { ServerResponse } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { explain, networkFailure } from "@forgehand/shared/fault";
import type { Dispatcher } from "undici";
import type { Reading } from "../parts.ts";
import { Refusal } from "../refusal.ts";
import { writeBody } from "./body.ts";
import { headersToReturn, secretsOf } from "./headers.ts";
import { createMask, maskable } from "./mask.ts";
import type { Route } from "./route.ts";

/** An answer that is nearly whole when its run ends still gives its exact count. */
const GRACE_MS = 2_000;
/** Failures that can come after the provider has had the request. */
const MAY_HAVE_ARRIVED: unknown[] = ["UND_ERR_SOCKET", "UND_ERR_HEADERS_TIMEOUT", "UND_ERR_DESTROYED", "ECONNRESET"];
const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

export type Exchange = {
  route: Route;
  headers: Record<string, string>;
  /** The body that was checked, written out. */
  text: string;
  reading: Reading | undefined;
  ended: AbortSignal;
};

export async function relay(wayOut: Dispatcher, exchange: Exchange, response: ServerResponse): Promise<void> {
  const { route, headers, reading, ended } = exchange;
  const { origin, pathname, search } = route.url;
  const cutting = new AbortController();
  const cutSoon = () => setTimeout(() => cutting.abort(), GRACE_MS).unref();
  ended.addEventListener("abort", cutSoon);
  let how: Parameters<Reading["end"]>[0] = "unsent";
  try {
    if (ended.aborted) throw new Refusal(403, "The run has ended.");
    const body = reading?.body ? writeBody(reading.body) : exchange.text;
    const answer = await wayOut
      .request({ origin, path: pathname + search, method: "POST", headers, body, signal: cutting.signal })
      .catch((error: unknown) => {
        const code = error instanceof Error && "code" in error ? error.code : null;
        if (cutting.signal.aborted || MAY_HAVE_ARRIVED.includes(code)) how = "cut";
        const remedy = networkFailure(error).isUntrusted ? " If a private CA signed its certificate, set caFile." : "";
        throw new Refusal(502, `The model's provider at ${origin} cannot be reached: ${explain(error)}.${remedy}`);
      });
    how = "cut";
    reading?.answered(answer.statusCode, String(answer.headers["content-type"] ?? ""));
    await passOn(answer, exchange, response).finally(() => answer.body.on("error", () => {}).destroy());
    how = "complete";
  } finally {
    ended.removeEventListener("abort", cutSoon);
    await reading?.end(how);
  }
  response.end();
}

async function passOn(answer: Dispatcher.ResponseData, exchange: Exchange, response: ServerResponse): Promise<void> {
  const { route, reading, ended } = exchange;
  const { statusCode } = answer;
  if (statusCode >= 300 && statusCode < 400) {
    const remedy = `Set ${route.provider.address} to the address that it redirects to`;
    throw new Refusal(502, `The model's provider answered ${statusCode}, and the key follows no redirect. ${remedy}.`);
  }
  const source = decoded(answer) as AsyncIterable<Buffer>;
  const secrets = maskable(secretsOf(route), statusCode >= 400);
  const mask = createMask(secrets);
  response.writeHead(statusCode, headersToReturn(answer.headers, secrets)).flushHeaders();
  try {
    for await (const chunk of source) {
      await reading?.read(chunk);
      // Once the client has gone, the rest is read for its count alone.
      if (!isGone(response) && !ended.aborted && !response.write(mask.next(chunk))) await drained(response);
    }
  } catch (error) {
    throw new Refusal(502, `The answer of the model's provider broke off: ${explain(error)}.`);
  }
  if (!isGone(response)) response.write(mask.rest());
}

/** Some servers compress although they were asked not to. */
function decoded({ headers, body }: Dispatcher.ResponseData): Readable {
  const encoding = String(headers["content-encoding"] ?? "identity").toLowerCase();
  if (encoding === "identity") return body;
  const decoder = DECODERS.get(encoding);
  if (!decoder) throw new Refusal(502, "The model's provider compressed its answer in a way that cannot be read.");
  return pipeline(body, decoder(), () => {});
}

/** Asks the connection, since a response that is queued behind another is not told of a hang-up. */
export function isGone({ req }: ServerResponse): boolean {
  return req.socket.destroyed || req.socket.writableEnded;
}

function drained(response: ServerResponse): Promise<void> {
  const { socket } = response.req;
  return new Promise((resolve) => {
    function done(): void {
      response.off("drain", done);
      socket.off("close", done).off("end", done);
      resolve();
    }
    response.on("drain", done);
    socket.on("close", done).on("end", done);
  });
}
