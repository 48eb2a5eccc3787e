import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { Prisma, PrismaClient } from "./generated/client.ts";
import { createPresence, type Presence } from "./presence.ts";
import { statementNames } from "./statement-names.ts";

export type Db = PrismaClient & { presence: Presence };
/** A transaction, or the database itself for a statement that needs none. */
export type Tx = Prisma.TransactionClient;

const TRANSACTION_TIMEOUT_MS = 60_000;

export function createPool(url: string, max: number, settings: Record<string, string | number>): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    keepAlive: true,
    // A new connection costs a process, a password check and all its plans.
    idleTimeoutMillis: 60_000,
    connectionTimeoutMillis: 15_000,
    options: Object.entries(settings)
      .map(([name, value]) => `-c ${name}=${value}`)
      .join(" "),
  });
  // A connection that dies between queries reports it here. With no listener that would end the process; the next query
  // fails or reconnects either way.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  return pool;
}

export function connect(url: string, leaseMs: number): Db {
  const pool = createPool(url, 10, {
    // Prisma's adapter misreads timestamps in any other zone.
    TimeZone: "UTC",
    // With a few thousand events waiting, the planner prices the gate's claim high enough to compile it for each batch.
    jit: "off",
    // A process frozen inside a transaction must not keep its row locks for longer than it would keep a lease.
    idle_in_transaction_session_timeout: Math.ceil(Math.max(leaseMs, 2_000)),
  });
  const client = new PrismaClient({
    adapter: new PrismaPg(pool, { disposeExternalPool: true, statementNameGenerator: statementNames() }),
    // At its timeout Prisma rolls back and lets the callback run on, so a callback must write only through its `tx`.
    transactionOptions: { timeout: TRANSACTION_TIMEOUT_MS, maxWait: TRANSACTION_TIMEOUT_MS },
  });
  const presence = createPresence(url);
  const disconnect = client.$disconnect.bind(client);
  return Object.assign(client, { presence, $disconnect: () => presence.close().then(disconnect) });
}

/** The database's clock, which is the one that all replicas share. */
export async function databaseTime(tx: Tx): Promise<Date> {
  const [row] = await tx.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`;
  return row.now;
}

/** A lock timeout or a deadlock, which says nothing against the work itself. */
export function isLockTrouble(error: unknown): boolean {
  // Prisma wraps the driver's error for some queries, and passes it on for others.
  const wrapped = error instanceof Prisma.PrismaClientKnownRequestError ? error.meta?.driverAdapterError : error;
  const cause = wrapped instanceof Error ? wrapped.cause : null;
  const code = typeof cause === "object" && cause && "originalCode" in cause ? cause.originalCode : null;
  return code === "55P03" || code === "40P01";
}
