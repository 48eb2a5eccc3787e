import type { Logger } from "@forgehand/observability/log";
import { QUEUE_NAMES, type QueueName, type WakeUp } from "@forgehand/db";
import {
  type Backend,
  type BullQueue,
  type BullWorker,
  type JobData,
  postgresBackend,
  redisBackend,
} from "./backend.ts";

const MAX_SWEEP_GAP_MS = 2_000;
const MIN_SWEEP_GAP_MS = 250;
/** The most groups that one sweep wakes. */
export const SWEEP_LIMIT = 1_000;
const SCHEDULER_RENEWAL_MS = 5_000;
const TROUBLE_QUIET_MS = 30_000;
/** One transaction's wake-ups for the publisher share at most this many jobs, which is more than it has workers. */
const JOBS_PER_BURST = 20;

type Consumer = {
  concurrency: number;
  /** The groups that have work according to Postgres, which the sweeper wakes again. */
  due(): Promise<string[]>;
  /** Looks at a group. Several calls may overlap, so it must take the group's row lock or lease. */
  look(group: string): Promise<void>;
};

export type Queues = {
  backend: Backend["name"];
  all: BullQueue[];
  /** True once `close` has been called: finish the step in hand and start no other. */
  readonly closing: boolean;
  /**
   * Call after the commit. It cannot fail, because the sweeper repeats a wake-up that is lost. The job is named
   * `demo#12: reason`: a reason that is not in that form gets the group's name put before it.
   */
  wake(queue: QueueName, group: string, reason: string, delayMs?: number): void;
  /** For one transaction's. In a burst a publisher's job takes several groups in turn. The sweeper wakes any that a slow one delays. */
  wakeAll(wakeUps: WakeUp[]): void;
  /** Sweeps this process's queues without waiting for the sweeper, and puts back a sweeper that a death has lost. */
  sweepNow(): void;
  /** Drops the wake-ups that wait. The caller then does all that they asked for, or leaves it to the sweeper. */
  discardWaiting(queue: QueueName): Promise<void>;
  /** A later call for the same queue replaces the consumer, for the jobs that begin from then on. */
  consume(queue: QueueName, consumer: Consumer): Promise<void>;
  close(): Promise<void>;
};

export async function openQueues(
  urls: { database: string; redis: string | null },
  log: Logger,
  leaseMs = 2_000,
  nameOf = async (_queue: QueueName, group: string) => group,
): Promise<Queues> {
  // The sweeper is what finds a dead worker's group, so it must come round well within a lease.
  const sweepGapMs = Math.min(Math.max(Math.round(leaseMs / 2), MIN_SWEEP_GAP_MS), MAX_SWEEP_GAP_MS);
  const backend = await (urls.redis ? redisBackend(urls.redis) : postgresBackend(urls.database));
  const workers: BullWorker[] = [];
  const consumers = new Map<QueueName, Consumer>();
  const timers: NodeJS.Timeout[] = [];
  const sweepers: (() => Promise<unknown>)[] = [];
  let closing = false;
  let quietUntil = 0;

  // An outage makes every queue and worker complain many times a second.
  function trouble(error: unknown): void {
    if (closing || Date.now() < quietUntil) return;
    quietUntil = Date.now() + TROUBLE_QUIET_MS;
    log.warn({ err: error }, "The queues or the database are not answering. Work goes on when they do.");
  }

  const queues = new Map(QUEUE_NAMES.map((name) => [name, backend.queue(name).on("error", trouble)]));

  // The wake-ups of one transaction reach the backend in one request.
  const waiting = new Map<QueueName, Parameters<BullQueue["addBulk"]>[0]>();
  function sendWaiting(): void {
    for (const [name, jobs] of waiting) queues.get(name)?.addBulk(jobs).catch(trouble);
    waiting.clear();
  }

  // No job id and no deduplication: both lose a wake-up that arrives while the group's job is active.
  function addJob({ queue: name, group, reason }: WakeUp, delayMs: number, more?: string[]): void {
    const opts = { delay: Math.ceil(delayMs), removeOnComplete: 100, removeOnFail: 100 };
    function add(title: string): void {
      if (waiting.size === 0) queueMicrotask(sendWaiting);
      const jobs = waiting.get(name) ?? [];
      jobs.push({ name: title, data: { group, more }, opts });
      waiting.set(name, jobs);
    }
    if (reason.includes(": ")) add(reason);
    else nameOf(name, group).then((who) => add(`${who}: ${reason}`), trouble);
  }

  const wake: Queues["wake"] = (queue, group, reason, delayMs = 0) => addJob({ queue, group, reason }, delayMs);

  function wakeAll(wakeUps: WakeUp[]): void {
    const shared = wakeUps.filter(({ queue }) => queue === "publisher");
    for (const wakeUp of wakeUps) if (wakeUp.queue !== "publisher") addJob(wakeUp, 0);
    for (const [job, first] of shared.slice(0, JOBS_PER_BURST).entries()) {
      const more = shared.filter((_, index) => index > job && index % JOBS_PER_BURST === job).map(({ group }) => group);
      if (more.length === 0) addJob(first, 0);
      else addJob({ ...first, reason: `${first.reason}, and ${more.length} more` }, 0, more);
    }
  }

  async function consume(name: QueueName, consumer: Consumer): Promise<void> {
    const hasWorker = consumers.has(name);
    consumers.set(name, consumer);
    if (hasWorker) return;
    const latest = () => consumers.get(name) ?? consumer;
    const sweep = async () => (await latest().due()).forEach((group) => wake(name, group, "found by the sweeper"));
    async function work({ group, more = [] }: JobData): Promise<void> {
      if (group === undefined) return sweep();
      const errors: unknown[] = [];
      for (const each of [group, ...more])
        await latest()
          .look(each)
          .catch((error: unknown) => errors.push(error));
      if (errors.length > 0) throw errors[0];
    }
    const worker = backend.worker(
      name,
      ({ data }) =>
        work(data).catch((error: unknown) => {
          trouble(error);
          throw error;
        }),
      consumer.concurrency,
    );
    worker.on("error", trouble);
    workers.push(worker);

    const template = { name: "sweep", data: {}, opts: { removeOnComplete: true, removeOnFail: 10 } };
    const schedule = async () => queues.get(name)?.upsertJobScheduler("sweep", { every: sweepGapMs }, template);
    await worker.waitUntilReady();
    await schedule().catch(trouble);
    sweepers.push(sweep, schedule);
    // The scheduler lives in the backend, so it has to be put back after Redis is flushed.
    timers.push(setInterval(() => void schedule().catch(trouble), SCHEDULER_RENEWAL_MS));
  }

  return {
    backend: backend.name,
    all: [...queues.values()],
    get closing() {
      return closing;
    },
    wake,
    sweepNow: () => sweepers.forEach((sweeper) => void sweeper().catch(trouble)),
    wakeAll,
    discardWaiting: async (name) => queues.get(name)?.drain().catch(trouble),
    consume,
    async close() {
      closing = true;
      timers.forEach(clearInterval);
      await Promise.allSettled(workers.map((worker) => worker.close()));
      await Promise.allSettled([...queues.values()].map((queue) => queue.close()));
      await backend.close();
    },
  };
}
