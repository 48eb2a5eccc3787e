import { type IncomingHttpHeaders, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { type HostProxy, proxyLogin, refusedBy } from "@forgehand/system/proxy";
import { Unreachable } from "./upstream.ts";

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;

/** Sends one request over `socket`, which leads to the URL's host or else to `proxy`, and streams the answer back. */
export async function forward(
  asked: IncomingMessage,
  response: ServerResponse,
  { url, socket, proxy }: { url: URL; socket: Socket; proxy: HostProxy | null },
): Promise<void> {
  const path = `${proxy ? url.origin : ""}${url.pathname}${url.search}`;
  // The run's own Host header could name another site at the same address.
  const headers = { ...endToEnd(asked.headers), host: url.host, ...(proxy && proxyLogin(proxy)) };
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request({ method: asked.method, path, headers, createConnection: () => socket }, resolve);
    asked.pipe(sent.on("error", reject).on("close", () => reject(new Unreachable("it gave no answer"))));
  });
  if (proxy && answer.statusCode === 407) throw refusedBy(proxy, url.host, 407);
  const { "transfer-encoding": _, ...kept } = endToEnd(answer.headers);
  response.writeHead(answer.statusCode ?? 502, kept).flushHeaders();
  await pipeline(answer, response);
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
