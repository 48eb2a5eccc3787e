import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { withoutBrackets } from "@forgehand/shared/addresses";
import { tlsOptions } from "../tls/index.ts";
import { type HostProxy, ProxyFailure } from "./choose.ts";

export function connectToProxy({ url, port }: HostProxy, caFile: string | null): Socket {
  const host = withoutBrackets(url.hostname);
  if (url.protocol === "http:") return connect({ host, port, noDelay: true });
  return connectTls({ ...tlsOptions(host, caFile), port });
}

export function proxyLogin({ url: { username, password } }: HostProxy): Record<string, string> {
  if (!username && !password) return {};
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`);
  return { "proxy-authorization": `Basic ${login.toString("base64")}` };
}

export function refusedBy({ variable }: HostProxy, target: string, status = 0): ProxyFailure {
  const remedy =
    status === 407
      ? `put a valid login in ${variable}, as in http://user:password@host:port`
      : "have that host allowed there, or list it in NO_PROXY";
  return new ProxyFailure(`the proxy answered ${status} for ${target}: ${remedy}`);
}

/** Has the proxy, to which `socket` leads, join it to `target`, a host with its port. */
export async function askForTunnel(socket: Socket, proxy: HostProxy, target: string): Promise<void> {
  const headers = { host: target, ...proxyLogin(proxy) };
  const asked = request({ method: "CONNECT", path: target, headers, createConnection: () => socket }).end();
  const answered: unknown[] = await once(asked, "connect");
  const [{ statusCode }, , head] = answered as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) throw refusedBy(proxy, target, statusCode);
  if (head.length > 0) socket.unshift(head);
}
