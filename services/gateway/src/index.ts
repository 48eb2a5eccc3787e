import type { Server } from "node:http";
import { type Config, settingsOfRun } from "@forgehand/config";
import type { Context } from "@forgehand/queue";
import type { Grant } from "@forgehand/shared/domain";
import { createGateway, type RunParts } from "./gateway.ts";
import { storedGrants } from "./grants.ts";
import { createMeter } from "./meter/index.ts";
import { storedLedger } from "./meter/ledger.ts";
import { createProxy } from "./proxy/index.ts";
import { storedRefusals } from "./proxy/refusals.ts";
import { connectToAny, offerGateway } from "./replicas.ts";

export { createGateway } from "./gateway.ts";
export { grantInMemory } from "./grants.ts";
export { createProxy } from "./proxy/index.ts";

/** This process's gateway, with its grants and counts in Postgres. */
export function openGateway(context: Pick<Context, "config" | "db" | "log">) {
  const { db, log } = context;
  let latest = context.config;
  // A meter and a proxy remember things of their runs, so each configuration keeps its own while its settings are held.
  const made = new WeakMap<Config["agents"], RunParts>();
  function partsFor({ configDigest }: Grant): RunParts {
    const config = settingsOfRun(latest, configDigest);
    const parts = made.get(config.agents) ?? {
      config,
      meter: createMeter({ config, log, ledger: storedLedger(db, log) }),
      proxy: createProxy({ caFile: config.caFile, recordRefusal: storedRefusals(db) }),
    };
    made.set(config.agents, parts);
    return parts;
  }
  const gateway = createGateway({ log, grants: storedGrants(db), partsFor });
  return {
    connectToAny: connectToAny(context, gateway),
    offerOn: (server: Server) => offerGateway(context, gateway, server),
    /** No connection is cut, and a run under way keeps the settings that it began with. */
    follow: (config: Config) => void (latest = config),
    close: gateway.close,
  };
}
