// A gateway that runs apart from the executors registers in Postgres, and they open a link to it for each connection.
// A link is an upgrade of its own, so that a run's bytes never reach the other routes of that HTTP port.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { request as httpRequest, type Server } from "node:http";
import { networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import type { ConnectToGateway, Context } from "@forgehand/queue";
import type { Gateway } from "./gateway.ts";
import { Refusal, refuseOn } from "./refusal.ts";
import { acceptUpgrade, upgradeRequest, upgradeToken } from "./upgrade.ts";

const PROTOCOL = "forgehand-link";
const RENEW_EVERY_MS = 5_000;
const LIFETIME_MS = 20_000;
const LIST_EVERY_MS = 1_000;
/** A busy machine may stand still for seconds, at either end. A killed gateway refuses at once, and costs no wait. */
const LINK_TIMEOUT_MS = 10_000;
const SKIP_FOR_MS = 10_000;
const KEEP_ALIVE_MS = 15_000;

type Replica = { secret: string; host: string; port: number };
type Needs = Pick<Context, "db" | "log">;

/** A server that listens on every address is reached by the machine's first. */
function addressOf(server: Server): Omit<Replica, "secret"> {
  const bound = server.address();
  if (!bound || typeof bound === "string") throw new Error("The gateway's server is not listening on a port.");
  if (bound.address !== "0.0.0.0" && bound.address !== "::") return { host: bound.address, port: bound.port };
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const first = own.find(({ internal, family }) => !internal && family === "IPv4");
  return { host: first?.address ?? "127.0.0.1", port: bound.port };
}

/** Takes links on a listening server. Returns what withdraws the offer. */
export async function offerGateway({ db, log }: Needs, gateway: Gateway, server: Server): Promise<() => Promise<void>> {
  const secret = randomBytes(24).toString("hex");
  const { host, port } = addressOf(server);
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    const given = Buffer.from(upgradeToken(request, PROTOCOL) ?? "");
    if (given.length !== secret.length || !timingSafeEqual(given, Buffer.from(secret)))
      return refuseOn(socket, new Refusal(403, "Only Forgehand's executors may connect."));
    request.socket.setKeepAlive(true, KEEP_ALIVE_MS);
    acceptUpgrade(socket, PROTOCOL, head);
    gateway.accept(socket);
  });

  async function renew(): Promise<void> {
    await db.$executeRaw`
      INSERT INTO "Gateway" (secret, host, port, "expiresAt")
      VALUES (${secret}, ${host}, ${port}, now() + ${LIFETIME_MS}::float8 * interval '1 millisecond')
      ON CONFLICT (secret) DO UPDATE SET "expiresAt" = EXCLUDED."expiresAt"`;
    await db.$executeRaw`DELETE FROM "Gateway" WHERE "expiresAt" < now()`;
  }
  let renewing = renew();
  await renewing;
  const timer = setInterval(() => {
    renewing = renew().catch((err: unknown) => log.warn({ err }, "The gateway could not renew its registration"));
  }, RENEW_EVERY_MS).unref();
  return async () => {
    clearInterval(timer);
    await renewing;
    await db.gateway.deleteMany({ where: { secret } });
  };
}

function openLink({ host, port, secret }: Replica): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const request = httpRequest({ host, port, agent: false, ...upgradeRequest(PROTOCOL, secret) });
    const timer = setTimeout(() => request.destroy(new Error("It did not answer in time.")), LINK_TIMEOUT_MS);
    request
      .on("upgrade", (_response, socket) => resolve(socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS)))
      .on("response", ({ statusCode }) => request.destroy(new Error(`It answered ${statusCode}.`)))
      .on("error", reject)
      .on("close", () => clearTimeout(timer))
      .end();
  });
}

/** Takes the registered gateways in turn, and `own` when none answers. */
export function connectToAny({ db, log }: Needs, own: Gateway): ConnectToGateway {
  let listed = { at: -Infinity, replicas: Promise.resolve<Replica[]>([]) };
  const skippedUntil = new Map<string, number>();
  let turn = 0;

  async function candidates(): Promise<Replica[]> {
    const now = performance.now();
    if (now - listed.at > LIST_EVERY_MS) {
      const query = db.$queryRaw<
        Replica[]
      >`SELECT secret, host, port FROM "Gateway" WHERE "expiresAt" > now() ORDER BY 1`;
      listed = { at: now, replicas: query.catch(() => []) };
    }
    for (const [secret, until] of skippedUntil) if (until < now) skippedUntil.delete(secret);
    const replicas = (await listed.replicas).filter(({ secret }) => !skippedUntil.has(secret));
    const first = turn++ % (replicas.length || 1);
    return [...replicas.slice(first), ...replicas.slice(0, first)];
  }

  return async () => {
    for (const replica of await candidates()) {
      try {
        return await openLink(replica);
      } catch (err) {
        skippedUntil.set(replica.secret, performance.now() + SKIP_FOR_MS);
        log.warn({ err, host: replica.host, port: replica.port }, "A gateway did not answer. Another is used.");
      }
    }
    return own.connect();
  };
}
