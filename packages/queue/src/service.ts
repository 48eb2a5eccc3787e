import type { Duplex } from "node:stream";
import type { FastifyPluginAsync } from "fastify";
import type { Config } from "@forgehand/config";
import type { Logger } from "@forgehand/observability/log";
import type { Queues } from "./queues.ts";
import type { Db } from "@forgehand/db";

/** What every service is given. */
export type Context = { config: Config; db: Db; queues: Queues; log: Logger };

/**
 * A service starts workers, answers HTTP, or both. When the configuration changes it is stopped and started again with
 * a new context, whose workers and routes take the place of the old. Turns and requests in hand finish as they began.
 */
export type Service<Extra = object> = (context: Context & Extra) => Promise<Started>;

export type Started = {
  routes?: FastifyPluginAsync;
  /** Ends all that it started, other than its workers and routes. */
  stop?: () => Promise<void>;
  /** For a service that holds something open for runs: takes a new context, in place of a stop and a start. */
  follow?: (context: Context) => Promise<void>;
};

/** Gives a connection to a gateway, which expects a run's handshake. */
export type ConnectToGateway = () => Promise<Duplex>;
/** What the executor is given besides. */
export type GatewayAccess = { connectToGateway: ConnectToGateway };
