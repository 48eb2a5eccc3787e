// How Forgehand's own requests leave: through the host's proxy where it has one, and trusting its private CA.
import { once } from "node:events";
import type { Socket } from "node:net";
import { networkFailure } from "@forgehand/shared/fault";
import { Agent, buildConnector, type Dispatcher, Pool } from "undici";
import {
  askForTunnel,
  connectToProxy,
  type HostProxy,
  hostProxyFor,
  ProxyFailure,
  proxyLogin,
  refusedBy,
} from "../proxy/index.ts";
import { trusting } from "../tls/index.ts";

/** The same as undici allows a direct connection. */
const PROXY_DEADLINE_MS = 10_000;

type Limits = Pick<Agent.Options, "maxResponseSize" | "headersTimeout" | "bodyTimeout">;

/**
 * A dispatcher for any host. Undici's own ProxyAgent waits five minutes for a silent proxy, and its errors do not
 * say that the proxy is at fault, or that nothing was sent.
 */
export function openDispatcher(caFile: string | null, limits: Limits = {}): Agent {
  const direct = buildConnector(trusting(caFile));
  return new Agent({
    factory(origin) {
      const target = new URL(origin);
      const proxy = hostProxyFor(target);
      if (!proxy) return new Pool(origin, { ...limits, connect: direct });
      // Most proxies open tunnels only for TLS.
      const tunnelTo = target.protocol === "https:" ? `${target.hostname}:${target.port || 443}` : null;
      const connect: buildConnector.connector = (options, done) =>
        void reach(proxy, caFile, tunnelTo).then(
          (socket) => (tunnelTo ? direct({ ...options, httpSocket: socket }, done) : done(null, socket)),
          (error: ProxyFailure) => done(error, null),
        );
      const pool = new Pool(origin, { ...limits, connect });
      return tunnelTo ? pool : pool.compose(askingProxy(proxy, target));
    },
  });
}

async function reach(proxy: HostProxy, caFile: string | null, tunnelTo: string | null): Promise<Socket> {
  const name = `the proxy in ${proxy.variable}`;
  const socket = connectToProxy(proxy, caFile);
  const giveUp = () => socket.destroy(new ProxyFailure(`${name} gave no answer in ${PROXY_DEADLINE_MS / 1_000} s`));
  const timer = setTimeout(giveUp, PROXY_DEADLINE_MS);
  socket.on("error", () => socket.destroy());
  try {
    await once(socket, proxy.url.protocol === "https:" ? "secureConnect" : "connect");
    if (tunnelTo) await askForTunnel(socket, proxy, tunnelTo);
    return socket;
  } catch (error) {
    socket.destroy();
    if (error instanceof ProxyFailure) throw error;
    const { code, isUntrusted } = networkFailure(error);
    const remedy = isUntrusted ? "set caFile to the CA that signed its certificate" : "check its scheme, host and port";
    throw new ProxyFailure(`${name} cannot be used, with ${code || "no answer"}: ${remedy}`);
  } finally {
    clearTimeout(timer);
  }
}

/** Turns a plain HTTP request into one for the whole URL. Its headers must be a plain object. */
function askingProxy(proxy: HostProxy, target: URL): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const headers = Object.assign(proxyLogin(proxy), options.headers);
    return dispatch(
      { ...options, path: target.origin + options.path, headers },
      {
        onRequestStart: (...args) => handler.onRequestStart?.(...args),
        onRequestUpgrade: (...args) => handler.onRequestUpgrade?.(...args),
        onResponseStart(controller, status, ...rest) {
          if (status === 407) controller.abort(refusedBy(proxy, target.host, status));
          else handler.onResponseStart?.(controller, status, ...rest);
        },
        onResponseData: (...args) => handler.onResponseData?.(...args),
        onResponseEnd: (...args) => handler.onResponseEnd?.(...args),
        onResponseError: (...args) => handler.onResponseError?.(...args),
      },
    );
  };
}
