import { once } from "node:events";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

export const PROXY_PASSWORD = "pr0xy/p@ss";
const LOGIN = `Basic ${btoa(`staff:${PROXY_PASSWORD}`)}`;

/**
 * A proxy that wants a login. `routes` gives the port on 127.0.0.1 for each `host:port`, and it refuses all others.
 * `seen` lists what it let through.
 */
export async function startCompanyProxy(routes, tls = null) {
  const [seen, sockets] = [[], new Set()];
  const refusalOf = ({ headers }, target) => (headers["proxy-authorization"] !== LOGIN ? 407 : !routes[target] && 403);
  const server = tls ? createTlsServer(tls) : createServer();
  server.on("connection", (socket) => sockets.add(socket));
  server.on("request", (asked, response) => {
    const { hostname, port, pathname, search } = new URL(asked.url);
    const target = `${hostname}:${port || 80}`;
    const refusal = refusalOf(asked, target);
    if (refusal) return void response.writeHead(refusal, { "proxy-authenticate": "Basic" }).end();
    seen.push(target);
    const { method, headers } = asked;
    const onward = request(`http://127.0.0.1:${routes[target]}${pathname}${search}`, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    asked.pipe(onward).on("error", () => response.destroy());
  });
  server.on("connect", (asked, socket) => {
    socket.on("error", () => socket.destroy());
    const refusal = refusalOf(asked, asked.url);
    if (refusal) return void socket.end(`HTTP/1.1 ${refusal} No\r\nproxy-authenticate: Basic\r\n\r\n`);
    seen.push(asked.url);
    const onward = connect(routes[asked.url], "127.0.0.1").on("error", () => socket.destroy());
    socket.on("close", () => onward.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const [scheme, address] = [tls ? "https" : "http", `127.0.0.1:${server.address().port}`];
  return {
    url: `${scheme}://staff:${encodeURIComponent(PROXY_PASSWORD)}@${address}`,
    withoutLogin: `${scheme}://${address}`,
    seen,
  };
}

export const portOf = (url) => Number(new URL(url).port);
