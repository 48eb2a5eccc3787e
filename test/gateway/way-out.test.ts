import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hostProxyFor } from "@forgehand/system/proxy";
import { expect, onTestFinished, test, vi } from "vitest";
import { KEY, startProvider, startScene } from "../../services/gateway/src/testing/scene.ts";
import { startTlsProxy } from "../setup/tls-proxy.ts";

const at = (address) => () => ({ ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: address });

async function startPrivateProvider() {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-gateway-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return startTlsProxy(folder, (await startProvider()).url, "/models", "IP:127.0.0.1,DNS:model.test");
}

function setProxy(url) {
  for (const [name, value] of Object.entries({ https_proxy: url, http_proxy: url, no_proxy: "near.test" }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("a provider with a private CA is trusted only with caFile", async () => {
  const { url, caFile } = await startPrivateProvider();

  const untrusted = await (await startScene({ env: at(url) })).ask();
  const trusted = await (await startScene({ env: at(url), caFile })).ask();

  expect(untrusted).toMatchObject({ status: 502, text: expect.stringContaining("certificate") });
  expect(trusted.status).toBe(200);
});

test("a provider is reached through the host's proxy, unless NO_PROXY names it or it is on loopback", async () => {
  const { url, caFile, paths } = await startPrivateProvider();
  const proxy = await startProvider();
  const tunnels = [];
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    const onward = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => onward.destroy()).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  setProxy(proxy.url);
  const chosen = ["model.test", "near.test", "127.0.0.1"].map((host) => hostProxyFor(new URL(`https://${host}`)));
  expect(chosen.map((each) => each && each.url.origin)).toEqual([proxy.url, null, null]);

  const { status } = await (await startScene({ env: at("https://model.test/models"), caFile })).ask();

  expect([status, tunnels, paths]).toEqual([200, ["model.test:443"], ["/models/v1/messages"]]);
});

test("plain HTTP goes to the host's proxy as a request for the full URL", async () => {
  const proxy = await startProvider();
  setProxy(proxy.url);
  expect(hostProxyFor(new URL("http://model.test")).url.origin).toBe(proxy.url);

  await (await startScene({ env: at("http://model.test") })).ask();

  expect(proxy.seen).toMatchObject([{ url: "http://model.test/v1/messages", headers: { host: "model.test" } }]);
});
