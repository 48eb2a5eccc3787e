import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { parse } from "yaml";
import { freePort } from "../../support/until.ts";
import { botMethods, refusal, SCOPES } from "./methods.ts";
import { socketMode } from "./sockets.ts";
import { BOT, CHANNEL, slackWorkspace } from "./workspace.ts";

export const MANIFEST = parse(
  readFileSync(new URL("../../../deploy/slack-app-manifest.yaml", import.meta.url), "utf8"),
);
export const TOKENS = { botToken: "xoxb-local-bot-token", appToken: "xapp-local-app-token" };

/** A stand-in for Slack, written from its documentation, in which the app is installed from the shipped manifest. */
export async function startSlack({ tls, socketHost } = {}) {
  const server = tls ? createTlsServer(tls) : createServer();
  const sockets = socketMode(server);
  const port = await freePort();
  const state = {
    scopes: [...MANIFEST.oauth_config.scopes.bot],
    isMember: true,
    isArchived: false,
    dropsEvents: false,
    /** Each is { method, args, at }. */
    calls: [],
    /** Each upsets one call: { method, when?, retryAfterMs | status | error | loseResponse }. */
    upsets: [],
    sent: new Map(),
    triggers: new Map(),
  };

  function emit(event) {
    if (state.dropsEvents || !MANIFEST.settings.event_subscriptions.bot_events.includes("message.channels")) return;
    const ids = { team_id: "T0TEAM", api_app_id: BOT.app_id, event_id: `Ev${randomUUID()}` };
    sockets.deliver("events_api", { type: "event_callback", ...ids, event });
  }
  const workspace = slackWorkspace(emit);
  const methods = botMethods(workspace, state);

  function answer(method, args, token) {
    if (!token) return refusal("not_authed");
    if (!Object.values(TOKENS).includes(token)) return refusal("invalid_auth");
    const opensSocket = method === "apps.connections.open";
    if (opensSocket !== (token === TOKENS.appToken)) return refusal("not_allowed_token_type");
    const host = socketHost ?? `127.0.0.1:${port}`;
    if (opensSocket) return { url: `${tls ? "wss" : "ws"}://${host}/link/?ticket=${sockets.newTicket()}` };
    if (!methods[method]) return refusal("unknown_method");
    const needed = SCOPES[method];
    if (needed) {
      if (!state.scopes.includes(needed)) return refusal("missing_scope", { needed, provided: state.scopes.join() });
      if (args.channel !== CHANNEL) return refusal("channel_not_found");
      if (!state.isMember) return refusal("not_in_channel");
      if (state.isArchived && needed.endsWith(":write")) return refusal("is_archived");
    }
    return methods[method](args);
  }

  async function serve(request, response) {
    const method = request.url.replace("/api/", "");
    const args = Object.fromEntries(new URLSearchParams(await text(request)));
    state.calls.push({ method, args, at: Date.now() });
    const index = state.upsets.findIndex((it) => it.method === method && (it.when?.(args) ?? true));
    const [upset = {}] = index < 0 ? [] : state.upsets.splice(index, 1);
    const reply = (status, body, headers = {}) => {
      const date = new Date(workspace.now()).toUTCString();
      response.writeHead(status, { "content-type": "application/json; charset=utf-8", date, ...headers });
      response.end(JSON.stringify(body));
    };

    if (upset.retryAfterMs) {
      return reply(429, refusal("ratelimited"), { "retry-after": Math.ceil(upset.retryAfterMs / 1000) });
    }
    if (upset.status || upset.error) return reply(upset.status ?? 200, refusal(upset.error));
    const result = answer(method, args, request.headers.authorization?.replace("Bearer ", ""));
    return upset.loseResponse ? request.socket.destroy() : reply(200, { ok: true, ...result });
  }
  server.on("request", (request, response) => void serve(request, response).catch(() => request.socket.destroy()));

  async function up() {
    if (!server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
  }
  function down() {
    server.close();
    server.closeAllConnections();
    sockets.drop();
  }
  await up();

  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}/api`;
  return { url, state, workspace, sockets, emit, up, down };
}
