import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "@forgehand/config";
import { isFault } from "@forgehand/shared/fault";
import type { Logger } from "@forgehand/observability/log";
import { type Context, openQueues, startSavingCounts, sweepAfterDeaths } from "@forgehand/queue";
import { connect, groupNames, migrate } from "@forgehand/db";
import pRetry from "p-retry";
import { openDatabase } from "./database.ts";
import { hostServices } from "./host.ts";
import type { ServiceName } from "./services.ts";

/** How long each part gets to finish the step in hand. Work that is cut short is picked up at the next start. */
export const GRACE_MS = 8_000;

/** At boot, Postgres may come up a moment after Forgehand. */
function migrateWhenReachable(url: string, log: Logger): Promise<string[]> {
  return pRetry(() => migrate(url), {
    retries: 9,
    minTimeout: 1_000,
    factor: 1,
    onFailedAttempt({ error, attemptNumber }) {
      if (!isFault(error, "database_unreachable")) throw error;
      if (attemptNumber === 1) log.warn(`${error.message} Trying again for a few seconds.`);
    },
  });
}

type Running = Pick<Context, "db" | "queues"> & {
  url: string;
  /** Has the services go on with another configuration. One call must end before the next. */
  apply(config: Config): Promise<void>;
  stop(): Promise<void>;
};

/** Wires the named services to the database, the queues and one HTTP server, and starts them. */
export async function startServices(
  config: Config,
  names: readonly ServiceName[],
  log: Logger,
  port = config.server.port,
): Promise<Running> {
  const closers: (() => Promise<unknown>)[] = [];
  async function finish(close: () => Promise<unknown>): Promise<void> {
    const closed = close().catch((error: unknown) => log.warn({ err: error }, "A part did not shut down cleanly"));
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
  }
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await finish(close);
  }

  try {
    const database = await openDatabase(config, (notice) => log.info(notice));
    closers.push(() => database.release());
    const db = connect(database.url, config.leaseMs);
    closers.push(() => db.$disconnect());
    // `$connect` only loads Prisma's query compiler, and sends nothing.
    const [applied] = await Promise.all([migrateWhenReachable(database.url, log), db.$connect()]);
    if (applied.length > 0) log.info({ applied }, "Migrated the database");

    closers.push(startSavingCounts(db));
    const urls = { database: database.url, redis: config.redisUrl };
    const queues = await openQueues(urls, log, config.leaseMs, groupNames(db));
    closers.push(() => queues.close());
    // The port opens after the services have started, and closes after they have stopped.
    let closeFront = async () => {};
    closers.push(() => closeFront());

    const ofGateway = { config, db, log: log.child({ service: "gateway" }) };
    const needsGateway = names.includes("gateway") || names.includes("executor");
    const gateway = needsGateway ? (await import("@forgehand/gateway")).openGateway(ofGateway) : null;
    if (gateway) closers.push(gateway.close);
    const connectToGateway = gateway?.connectToAny ?? (() => Promise.reject(new Error("This process has no gateway.")));

    const services = hostServices(names, { db, queues, log, connectToGateway, finish });
    closers.push(services.stop);
    const routes = await services.start(config);
    const stopSweeping = sweepAfterDeaths({ db, queues });
    closers.push(async () => stopSweeping());

    // Queued work is under way by now, and has not had to wait for the HTTP server's code.
    const { createFront, listen } = await import("./http-server.ts");
    const front = createFront();
    closeFront = () => front.close();
    await front.serve({ config, db, queues, log }, routes);
    const url = await listen(front.port, config.server.host, port);
    if (gateway && !names.includes("executor")) closers.push(await gateway.offerOn(front.port.server));
    log.info({ services: names.join(" "), queues: queues.backend }, `Ready at ${url}`);
    async function apply(next: Config): Promise<void> {
      gateway?.follow(next);
      await front.serve({ config: next, db, queues, log }, await services.start(next));
    }
    return { url, db, queues, apply, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
