// The HTTP proxy of sealed runs. A redirect goes back to the run, whose next request is judged like any other.
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import { withoutBrackets } from "@forgehand/shared/addresses";
import { type Endpoint, endpointOfUrl, formatHost } from "@forgehand/shared/domain";
import { askForTunnel, connectToProxy, type HostProxy, hostProxyFor, ProxyFailure } from "@forgehand/system/proxy";
import { tlsOptions } from "@forgehand/system/tls";
import type { Caller, RunProxy } from "../parts.ts";
import { Refusal } from "../refusal.ts";
import { forward } from "./forward.ts";
import { inOrder } from "./in-order.ts";
import { decide, type Resolver } from "./policy.ts";
import { connectTo, Unreachable } from "./upstream.ts";
import { refusedEntries, whyRefused } from "./wording.ts";

const CONNECT_TIMEOUT_MS = 30_000;

export type ProxyParts = {
  caFile: string | null;
  /** Awaited before the run is answered, so that its end finds the host. */
  recordRefusal?: (caller: Caller, entry: string) => Promise<void>;
  resolve?: Resolver;
};

/** Where a request may go. `proxy` is the host's own. */
type Route = { endpoint: Endpoint; addresses: string[]; proxy: HostProxy | null };

async function systemResolver(name: string): Promise<string[]> {
  const found = await lookup(name, { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}

export function createProxy({ caFile, recordRefusal, resolve = systemResolver }: ProxyParts): RunProxy {
  async function routeTo(caller: Caller, url: string): Promise<Route> {
    const endpoint = endpointOfUrl(url);
    if (!endpoint) throw new Refusal(400, "The proxy takes an http or https URL, or CONNECT with a host and a port.");
    const decision = await decide(caller.grant, endpoint, resolve);
    if (decision.kind !== "allowed") {
      for (const entry of refusedEntries(decision, endpoint)) await recordRefusal?.(caller, entry);
      throw new Refusal(403, whyRefused(decision, endpoint));
    }
    const proxy = await reaching({ endpoint, proxy: null }, async () => hostProxyFor(new URL(url)));
    return { endpoint, addresses: decision.addresses, proxy };
  }

  /** The connection ends with `client`. Without `tunnelled`, one to the host's proxy is left for a plain request. */
  async function open({ endpoint, addresses, proxy }: Route, client: Duplex, tunnelled: boolean): Promise<Socket> {
    const socket = proxy ? connectToProxy(proxy, caFile) : connectTo(endpoint, addresses);
    const giveUp = () => socket.destroy(new Unreachable("it did not answer in time"));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    socket.on("error", () => socket.destroy());
    client.once("close", giveUp);
    socket.once("close", () => client.off("close", giveUp));
    try {
      await once(socket, "connect");
      if (proxy && tunnelled) await askForTunnel(socket, proxy, formatHost(endpoint));
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async function serveRequest(caller: Caller, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = await routeTo(caller, request.url ?? "");
    if (request.socket.destroyed) return;
    const url = new URL(request.url ?? "");
    // Some clients send an https URL to a proxy as they would any other, and leave TLS to it.
    const isTls = url.protocol === "https:";
    await reaching(route, async () => {
      const plain = await open(route, request.socket, isTls);
      const socket = isTls
        ? connectTls({ ...tlsOptions(withoutBrackets(url.hostname), caFile), socket: plain })
        : plain;
      await forward(request, response, { url, socket, proxy: isTls ? null : route.proxy }).finally(() =>
        socket.destroy(),
      );
    });
  }

  return {
    request: (caller, request, response) => inOrder(request.socket, () => serveRequest(caller, request, response)),

    async tunnel(caller, { url = "" }, client, head) {
      const route = await routeTo(caller, /^[^/?#@\\]+:\d+$/.test(url) ? `https://${url}` : "");
      if (client.destroyed) return;
      const socket = await reaching(route, () => open(route, client, true));
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      if (head.length > 0) socket.write(head);
      socket.on("error", () => client.destroy());
      client.pipe(socket).pipe(client);
    },
  };
}

/** Tells the run why, but never where the host's proxy is. */
async function reaching<T>({ endpoint, proxy }: Omit<Route, "addresses">, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "the connection failed";
    const isReadable = error instanceof Unreachable || error instanceof ProxyFailure;
    const why = isReadable ? error.message : `${code}${proxy ? ", through the host's proxy" : ""}`;
    throw new Refusal(502, `Forgehand could not reach ${formatHost(endpoint)}: ${why}.`);
  }
}
