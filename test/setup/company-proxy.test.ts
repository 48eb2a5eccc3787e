// Every server is on loopback, and only the proxy knows the names that end in .test.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { git } from "@forgehand/git";
import { explain, networkFailure } from "@forgehand/shared/fault";
import { openDispatcher } from "@forgehand/system/http";
import { request } from "undici";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { matrixChat } from "../../packages/chats/src/matrix/index.ts";
import { slackApi } from "../../packages/chats/src/slack/api.ts";
import { openSocket } from "../../packages/chats/src/slack/socket.ts";
import { apiCalls } from "../../packages/client/src/http.ts";
import { tryTransfer } from "../../packages/git/src/transfer.ts";
import { startRoom as startMatrixRoom } from "../chat/matrix/room.ts";
import { startRoom as startSlackRoom } from "../chat/slack/room.ts";
import { portOf, startCompanyProxy } from "../support/company-proxy.ts";
import { freePort } from "../support/until.ts";
import { startTlsProxy } from "./tls-proxy.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

function setProxy(url) {
  for (const name of ["https_proxy", "http_proxy"]) vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), url);
  vi.stubEnv("no_proxy", "near.test");
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  return server.address().port;
}

/** `site.test` is `target`, or else a server that says what it was asked, with and without TLS. */
async function startCompany(target) {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-proxy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const echo = createServer((asked, response) => {
    void text(asked).then((body) => response.end(`${asked.headers.host}${asked.url} ${body}`));
  });
  const plain = await listen(echo);
  const site = await startTlsProxy(folder, target ?? `http://127.0.0.1:${plain}`, "", "IP:127.0.0.1,DNS:site.test");
  const routes = { "site.test:443": portOf(site.url), "site.test:80": plain };
  const proxy = await startCompanyProxy(routes);
  setProxy(proxy.url);
  return { ...site, folder, routes, proxy };
}

async function post(url, caFile = null) {
  const dispatcher = openDispatcher(caFile);
  const sent = request(url, { dispatcher, method: "POST", body: "hello", query: { a: 1 } });
  return sent.then(({ body }) => body.text(), whyNot).finally(() => dispatcher.destroy());
}

const whyNot = (error) => `${networkFailure(error).wasNeverSent ? "unsent" : "failed"}: ${explain(error)}`;

test("requests pass a proxy with a login, with and without TLS to it and to the site", async () => {
  const { routes, tls, caFile, proxy } = await startCompany();
  const secure = await startCompanyProxy(routes, tls);

  for (const { url, seen } of [proxy, secure]) {
    setProxy(url);
    expect(await post("https://site.test/x", caFile)).toBe("site.test/x?a=1 hello");
    expect(await post("http://site.test/x", caFile)).toBe("site.test/x?a=1 hello");
    expect(seen).toEqual(["site.test:443", "site.test:80"]);
  }
  expect(await post("https://site.test")).toMatch(/^unsent: the proxy in HTTPS_PROXY cannot be used.*caFile/);
});

test("setting caFile does not drop NODE_EXTRA_CA_CERTS", async () => {
  const [other, { caFile }] = [await startCompany(), await startCompany()];
  expect(await post("https://site.test", other.caFile)).toMatch(/certificate/);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", caFile);
  expect(await post("https://site.test", other.caFile)).toContain("hello");
});

test("each way that a proxy fails is named, as a request that was never sent", async () => {
  const { caFile, proxy } = await startCompany();
  expect(await post("https://other.test")).toMatch(/^unsent: the proxy answered 403 for other.test:443.*NO_PROXY/);

  setProxy(proxy.withoutLogin);
  expect(await post("https://site.test", caFile)).toMatch(/^unsent: .* 407 .* login in HTTPS_PROXY/);
  expect(await post("http://site.test")).toMatch(/^unsent: .* 407 .* login in HTTP_PROXY/);
  const call = apiCalls({ url: "https://site.test", token: "any", caFile });
  await expect(call("listItems")).rejects.toThrow(/Nothing was sent .* 407/);

  setProxy(`127.0.0.1:${await freePort()}`);
  expect(await post("https://site.test")).toMatch(/^unsent: the proxy in HTTPS_PROXY .* ECONNREFUSED/);
  setProxy(`127.0.0.1:${await listen(createTcpServer((socket) => socket.resume().end()))}`);
  expect(await post("https://site.test")).toMatch(/^unsent: the proxy in HTTPS_PROXY .* ECONNRESET/);
  setProxy("socks5://127.0.0.1");
  expect(await post("https://site.test")).toMatch(/^unsent: HTTPS_PROXY is not an HTTP proxy/);
});

test("a proxy that stays silent is given up on", async () => {
  const silent = createTcpServer((socket) => socket.resume().on("error", () => {}));
  setProxy(`127.0.0.1:${await listen(silent)}`);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });

  const answer = post("https://site.test");
  await once(silent, "connection");
  vi.advanceTimersByTime(10_000);

  expect(await answer).toBe("unsent: the proxy in HTTPS_PROXY gave no answer in 10 s");
});

test("git goes the same way, and a proxy's refusal is an outage that shows no password", async () => {
  const { folder, routes, tls, caFile, paths, proxy } = await startCompany();
  await git(folder, ["init", "--quiet", "--bare"]);
  const backoff = { failed: async () => 0 };
  const list = (url) =>
    tryTransfer(folder, { url, authorization: "token any", caFile, backoff }, { command: ["ls-remote"], refspec: "a" });

  for (const [name, { url }] of Object.entries({ plain: proxy, tls: await startCompanyProxy(routes, tls) })) {
    setProxy(url);
    await list(`https://site.test/${name}`).catch(() => {});
    expect(paths).toContain(`/${name}/info/refs?service=git-upload-pack`);
  }
  const outage = (status) => ({ code: "forge_unavailable", message: expect.stringMatching(`^(?!.*pr0xy).*${status}`) });
  await expect(list("https://other.test/a")).rejects.toMatchObject(outage(403));
  setProxy(proxy.withoutLogin);
  await expect(list("https://site.test/a")).rejects.toMatchObject(outage(407));
  await expect(list("http://site.test/a")).rejects.toMatchObject(outage(407));
});

test("Matrix is reached through the proxy", async () => {
  const room = await startMatrixRoom();
  onTestFinished(() => room.close());
  const { caFile, proxy } = await startCompany(room.config.url);
  const inspect = () => matrixChat({ ...room.config, url: "https://site.test" }, caFile).inspect();

  expect(await inspect()).toMatchObject({ bot: room.userId("bot") });
  setProxy(proxy.withoutLogin);
  await expect(inspect()).rejects.toMatchObject({ code: "chat_unavailable", message: expect.stringContaining("407") });
});

test("Slack's API and its socket are reached through the proxy, and a refused socket names its host", async () => {
  const { routes, tls, caFile, proxy } = await startCompany();
  const room = await startSlackRoom({ tls, socketHost: "site.test:8443" });
  onTestFinished(() => room.close());
  routes["site.test:443"] = portOf(room.config.url);
  const api = slackApi({ ...room.config, url: "https://site.test/api/" }, caFile);
  async function connect() {
    const onEnd = vi.fn();
    const socket = openSocket(api, { onEnvelope() {}, onEnd });
    await socket.ready;
    socket.close();
    return onEnd.mock.calls[0][0];
  }

  expect((await connect()).message).toContain("the proxy answered 403 for site.test:8443");
  routes["site.test:8443"] = routes["site.test:443"];
  expect(await connect()).toBeNull();
  expect(proxy.seen).toContain("site.test:8443");
});
