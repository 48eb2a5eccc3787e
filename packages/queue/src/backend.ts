import { setTimeout as sleep } from "node:timers/promises";
import { createPostgresBackend, DEFAULT_SCHEMA, Queue, runMigrations, Worker } from "bullmq";
import { Redis } from "ioredis";
import { explain, Fault } from "@forgehand/shared/fault";
import { createPool } from "@forgehand/db";

/** A job says only "look at this group". In a burst it names `more`. The sweeper's job names none. */
export type JobData = { group?: string; more?: string[] };
export type BullQueue = Queue<JobData, void>;
export type BullWorker = Pick<Worker, "close" | "waitUntilReady"> & {
  on(event: "error", listener: (error: Error) => void): unknown;
};
type Processor = (job: { data: JobData }) => Promise<void>;

/** Where BullMQ keeps its jobs. */
export type Backend = {
  name: "Redis" | "Postgres";
  queue(name: string): BullQueue;
  worker(name: string, processor: Processor, concurrency: number): BullWorker;
  close(): Promise<void>;
};

const REDIS_CONNECT_TRIES = 20;

export async function redisBackend(url: string): Promise<Backend> {
  const retryStrategy = (tries: number) => Math.min(tries * 100, 1_000);
  // Wake-ups fail fast while Redis is away, since the sweeper repeats them. Workers wait for it.
  const producer = new Redis(url, { retryStrategy, enableOfflineQueue: false });
  const consumer = new Redis(url, { retryStrategy, maxRetriesPerRequest: null });
  let lastError: unknown = "no answer";
  for (const client of [producer, consumer]) client.on("error", (error) => (lastError = error));
  const close = async () => [producer, consumer].forEach((client) => client.disconnect());

  for (let tries = 0; producer.status !== "ready"; tries++) {
    if (tries === REDIS_CONNECT_TRIES) {
      await close();
      throw new Fault("no_answer", `Cannot connect to Redis: ${explain(lastError)}.`, {
        remedy: "Check REDIS_URL, or leave it unset to keep the queues in Postgres.",
      });
    }
    await sleep(Math.min(10 * 2 ** tries, 500));
  }
  const prefix = "forgehand";
  return {
    name: "Redis",
    queue: (name) => new Queue<JobData, void>(name, { connection: producer, prefix }),
    worker: (name, processor, concurrency) =>
      new Worker(name, processor, { connection: consumer, prefix, concurrency }),
    close,
  };
}

export async function postgresBackend(url: string): Promise<Backend> {
  // Each worker keeps one connection of this pool for LISTEN. A lost wake-up costs one sweep, so none waits for the disk.
  const pool = createPool(url, 12, { search_path: DEFAULT_SCHEMA, synchronous_commit: "off" });
  pool.setMaxListeners(0);
  const client = await pool.connect();
  await runMigrations(client).finally(() => client.release());
  return {
    name: "Postgres",
    // The backend is a type parameter of Queue, and Bull Board's types know only Redis. Nothing here depends on it.
    queue: (name) => new Queue(name, { connection: pool }, createPostgresBackend) as unknown as BullQueue,
    worker: (name, processor, concurrency) =>
      new Worker(name, processor, { connection: pool, concurrency }, createPostgresBackend),
    close: () => pool.end(),
  };
}
