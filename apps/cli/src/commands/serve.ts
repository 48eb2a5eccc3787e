import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, serverToken } from "@forgehand/config";
import { createLogger } from "@forgehand/observability/log";
import { type CommonOptions, loadConfig } from "../config.ts";
import { createReloader } from "../reload/reloader.ts";
import { watchConfig } from "../reload/watch.ts";
import { SERVICE_NAMES, type ServiceName } from "../services.ts";
import { shutdownSignal, watchHangUps } from "../signals.ts";
import { GRACE_MS, startServices } from "../start.ts";

export const up = (options: CommonOptions) => serve(SERVICE_NAMES, options);

export async function serve(names: readonly ServiceName[], options: CommonOptions & { port?: number }): Promise<void> {
  const shutdown = shutdownSignal();
  const wasHungUp = watchHangUps();
  function load(dataDir?: string): Config {
    const loaded = loadConfig(options.config, process.env);
    const token = serverToken({ server: loaded.server, dataDir: dataDir ?? loaded.dataDir });
    return { ...loaded, secrets: [...loaded.secrets, token] };
  }
  const config = load();
  let { secrets } = config;
  const log = createLogger({ secrets: () => secrets, env: process.env });
  // Node would print the error itself, past the log's masking of secrets.
  process.on("uncaughtException", (error) => {
    log.fatal({ err: error }, "Stopping on an unexpected error");
    process.exit(1);
  });

  const running = await startServices(config, names, log, options.port);
  function apply(next: Config): Promise<void> {
    secrets = [...new Set([...secrets, ...next.secrets])];
    return running.apply(next);
  }
  const reloader = createReloader(config, { log, load: () => load(config.dataDir), apply });
  const name = `${hostname()} (${running.url})`;
  const watching = watchConfig(reloader, { db: running.db, log, name, wasHungUp }, shutdown);

  if (!shutdown.aborted) await once(shutdown, "abort");
  log.info("Stopping. Runs go on, and are picked up at the next start.");
  await Promise.race([watching, sleep(GRACE_MS, undefined, { ref: false })]);
  await running.stop();
  log.info("Stopped");
}
