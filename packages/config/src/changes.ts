// What a running process makes of a configuration that has changed.
import { dirname, join } from "node:path";
import { type Config, defaultPublicUrl, type RunSettings } from "./config.ts";
import { serverTokenFile } from "./server-token.ts";

const MAX_EARLIER = 100;

/** These are built into the process's port, folders and connections. */
const NEEDING_RESTART: Record<string, (config: Config) => unknown> = {
  "server.host": ({ server }) => server.host,
  "server.port": ({ server }) => server.port,
  dataDir: ({ dataDir }) => dataDir,
  lease: ({ leaseMs }) => leaseMs,
  DATABASE_URL: ({ databaseUrl }) => databaseUrl,
  REDIS_URL: ({ redisUrl }) => redisUrl,
};

export function keysNeedingRestart(inForce: Config, saved: Config): string[] {
  return Object.entries(NEEDING_RESTART).flatMap(([key, read]) => (read(inForce) === read(saved) ? [] : key));
}

/** `saved`, as far as it can apply without a restart. A secret that was replaced may still be valid, so it stays masked. */
export function successorOf(inForce: Config, saved: Config): Config {
  const { dataDir, leaseMs, databaseUrl, redisUrl, agents, projects, caFile } = inForce;
  const { host, port } = inForce.server;
  const isDefaultUrl = saved.server.publicUrl === defaultPublicUrl(saved.server);
  const publicUrl = isDefaultUrl ? defaultPublicUrl(inForce.server) : saved.server.publicUrl;
  const earlier = [...(inForce.earlier ?? [])].filter(([digest]) => digest !== inForce.digest);
  earlier.push([inForce.digest, { agents, projects, caFile }]);
  return {
    ...saved,
    dataDir,
    leaseMs,
    databaseUrl,
    redisUrl,
    server: { ...saved.server, host, port, publicUrl },
    secrets: [...new Set([...inForce.secrets, ...saved.secrets])],
    earlier: new Map(earlier.slice(-MAX_EARLIER)),
  };
}

/** The settings that a run began with, if this process has had them. Otherwise today's. */
export function settingsOfRun(config: Config, digest: string | null | undefined): RunSettings {
  const { agents, projects, caFile } = config.earlier?.get(digest ?? "") ?? config;
  return { agents, projects, caFile };
}

/** The files that the configuration was read from. */
export function filesOf({ file, dataDir, server, caFile, forges, projects, instructionsFiles }: Config): string[] {
  const named = [
    server.token === null ? serverTokenFile(dataDir) : [],
    caFile ?? [],
    [...forges.values()].flatMap(({ app }) => app?.keyFile ?? []),
    [...projects.values()].flatMap(({ commits }) => commits.signingKeyFile?.path ?? []),
    [...instructionsFiles.keys()],
  ];
  return [...new Set([file, join(dirname(file), ".env"), ...named.flat()])];
}
