// A connection begins with a handshake that names its run, and then carries that run's own HTTP.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type Duplex, duplexPair } from "node:stream";
import type { Config } from "@forgehand/config";
import type { Logger } from "@forgehand/observability/log";
import type { Grant } from "@forgehand/shared/domain";
import { openDispatcher } from "@forgehand/system/http";
import type { Dispatcher } from "undici";
import { type ModelCaller, serveModel } from "./model/serve.ts";
import { watchRuns } from "./open-runs.ts";
import type { Grants, Meter, RunProxy } from "./parts.ts";
import { Refusal, refuse, refuseOn } from "./refusal.ts";
import { acceptUpgrade, upgradeToken } from "./upgrade.ts";

/** A model can think for long before its first word, and a local one for longer. */
const SILENCE_MS = 30 * 60_000;
const PROTOCOL = "forgehand-run";
const HANDSHAKE_TIMEOUT_MS = 30_000;

const notLive = () => new Refusal(403, "The token is not that of a live run.");

/** What serves the runs that began under one configuration. */
export type RunParts = {
  config: Pick<Config, "agents" | "projects" | "caFile">;
  /** Without one, nothing is counted or limited. */
  meter?: Meter;
  /** Without one, runs reach only their model. */
  proxy?: RunProxy;
};

type GatewayParts = { log: Logger; grants: Grants } & (RunParts | { partsFor(grant: Grant): RunParts });

export type Gateway = {
  accept: (socket: Duplex) => void;
  /** A connection from within this process. */
  connect: () => Duplex;
  /** Cuts what is open, and waits until that has been counted. */
  close: () => Promise<void>;
};

export function createGateway(parts: GatewayParts): Gateway {
  const { log, grants } = parts;
  const partsFor = ({ grant }: ModelCaller) => ("partsFor" in parts ? parts.partsFor(grant) : parts);
  const runs = watchRuns(grants, log);
  const waysOut = new Map<RunParts["config"], Dispatcher>();
  const callers = new WeakMap<Duplex, ModelCaller>();
  const sockets = new Set<Duplex>();
  const underWay = new Set<Promise<void>>();
  let isClosed = false;

  function attempt(work: Promise<void>, answer: (refusal: Refusal) => void): void {
    const done = work
      .catch((err: unknown) => {
        if (err instanceof Refusal) return answer(err);
        if (!isClosed) log.warn({ err }, "The gateway could not serve a request");
        answer(new Refusal(503, "Forgehand's gateway could not serve the request. Its log says why."));
      })
      .finally(() => underWay.delete(done));
    underWay.add(done);
  }

  /** A connection outlasts its handshake, so each request looks again. */
  async function requireLive({ grant }: ModelCaller): Promise<void> {
    if ((await grants.live([grant.runId])).length === 0) throw notLive();
  }

  function callerOn(socket: Duplex): ModelCaller {
    const caller = callers.get(socket);
    if (!caller) throw notLive();
    return caller;
  }

  async function proxyFor(caller: ModelCaller): Promise<RunProxy> {
    const { proxy } = partsFor(caller);
    if (!proxy) throw new Refusal(403, "This run may reach only its model.");
    await requireLive(caller);
    return proxy;
  }

  async function serveRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const caller = callerOn(request.socket);
    if (!request.url?.startsWith("/")) return (await proxyFor(caller)).request(caller, request, response);
    const { config, meter } = partsFor(caller);
    const wayOut =
      waysOut.get(config) ?? openDispatcher(config.caFile, { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
    waysOut.set(config, wayOut);
    return serveModel({ config, log, meter, wayOut, requireLive }, caller, request, response);
  }

  async function serveTunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const caller = callerOn(socket);
    return (await proxyFor(caller)).tunnel(caller, request, socket, head);
  }

  const inner = createServer({ keepAliveTimeout: 0, requestTimeout: 0 })
    .on("request", (request, response) => attempt(serveRequest(request, response), (why) => refuse(response, why)))
    .on("connect", (request, socket, head) =>
      attempt(serveTunnel(request, socket, head), (why) => refuseOn(socket, why)),
    );

  async function shakeHands(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const token = upgradeToken(request, PROTOCOL);
    const grant = token && (await grants.find(token));
    if (!token || !grant) throw notLive();
    if (socket.destroyed) return;
    const run = runs.of(grant.runId);
    run.add(socket);
    callers.set(socket, { grant, token, run, ended: run.ended });
    acceptUpgrade(socket, PROTOCOL, head);
    inner.emit("connection", socket);
  }

  const door = createServer((_request, response) => refuse(response.setHeader("connection", "close"), notLive())).on(
    "upgrade",
    (request, socket, head) => attempt(shakeHands(request, socket, head), (why) => refuseOn(socket, why)),
  );

  function accept(socket: Duplex): void {
    socket.on("error", () => socket.destroy());
    if (isClosed) return void socket.destroy();
    const timer = setTimeout(() => callers.has(socket) || socket.destroy(), HANDSHAKE_TIMEOUT_MS).unref();
    sockets.add(socket);
    socket.once("close", () => {
      clearTimeout(timer);
      sockets.delete(socket);
    });
    door.emit("connection", socket);
  }

  return {
    accept,
    connect() {
      const [near, far] = duplexPair();
      near.once("close", () => far.destroy());
      far.once("close", () => near.destroy());
      accept(far);
      return near;
    },
    async close() {
      isClosed = true;
      runs.close();
      for (const socket of sockets) socket.destroy();
      await Promise.all([...waysOut.values()].map((wayOut) => wayOut.destroy()));
      await Promise.all(underWay);
    },
  };
}
