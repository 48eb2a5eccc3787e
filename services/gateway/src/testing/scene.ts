// A gateway between a client that does what the bridge does, and a provider on loopback.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { createLogger } from "@forgehand/observability/log";
import { onTestFinished } from "vitest";
import { createGateway } from "../gateway.ts";
import { upgradeRequest } from "../upgrade.ts";

export const TOKEN = "forgehand-run-stand-in";
export const KEY = "test-only-real-key-0123456789";
export const log = createLogger({ secrets: [], env: { FORGEHAND_LOG_LEVEL: "silent" } });

export async function startProvider(answer = (response) => response.end("{}")) {
  const seen = [];
  async function take(incoming, response) {
    seen.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming), response });
    answer(response, seen.at(-1));
  }
  const server = createServer((incoming, response) => void take(incoming, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, seen, url: `http://127.0.0.1:${server.address().port}` };
}

/** Gives the status, and the connection if that is 101. */
export function shakeHands(connection, token = TOKEN) {
  return new Promise((resolve, reject) => {
    request({ createConnection: () => connection, ...upgradeRequest("forgehand-run", token) })
      .on("upgrade", (_response, socket) => resolve({ status: 101, socket: socket.on("error", () => {}) }))
      .on("response", (response) => resolve({ status: response.resume().statusCode }))
      .on("error", reject)
      .end();
  });
}

/** Gives the response as soon as its head has come. */
export function send(socket, { path = "/v1/messages", method = "POST", headers = { "x-api-key": TOKEN }, body } = {}) {
  return new Promise((resolve, reject) => {
    request(
      { createConnection: () => socket, path, method, headers: { connection: "keep-alive", ...headers } },
      resolve,
    )
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify(body ?? { model: "m" }));
  });
}

/** `env` is given the provider's address. `readings` is what a meter was told of each call. */
export async function startScene({ answer, env, projectEnv = {}, agent = "coder", caFile = null } = {}) {
  const provider = await startProvider(answer);
  const { url } = provider;
  const both = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1` };
  const agents = new Map([["coder", { env: env?.(url) ?? both }]]);
  const grant = { runId: "run", project: "demo", agent, hosts: [], sources: [] };
  let isLive = true;
  const readings = [];
  const gateway = createGateway({
    config: { agents, projects: new Map([["demo", { env: projectEnv }]]), caFile },
    log,
    grants: {
      find: async (token) => (isLive && token === TOKEN ? grant : null),
      live: async (ids) => (isLive ? ids : []),
    },
    async meter({ api, chars }) {
      const told = { api, chars, text: "", how: null };
      readings.push(told);
      return { answered() {}, read: (chunk) => void (told.text += chunk), end: async (how) => void (told.how = how) };
    },
  });
  onTestFinished(gateway.close);

  const connect = async () => (await shakeHands(gateway.connect())).socket;
  const open = async (options) => send(await connect(), options);
  async function ask(options) {
    const response = await open(options);
    const answered = { status: response.statusCode, headers: response.headers, text: await text(response) };
    response.req.socket?.destroy();
    return answered;
  }
  return { ...provider, gateway, readings, connect, open, ask, endRun: () => (isLive = false) };
}
