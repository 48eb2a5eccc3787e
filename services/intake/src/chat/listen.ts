import { setTimeout as sleep } from "node:timers/promises";
import type { OpenChat } from "@forgehand/chats";
import { explain, isFault } from "@forgehand/shared/fault";
import { createRedactor } from "@forgehand/shared/text";
import { acquireLease, type Context, isLasting, type Lease } from "@forgehand/queue";
import { clearProblem, raiseProblem } from "@forgehand/db";
import { storageFor } from "./storage.ts";

const MAX_PAUSE_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
/** Once a connection has lasted this long, earlier failures are forgotten. */
const STEADY_MS = 3_000;
/** How often a replica asks whether the listener has died. */
const STANDBY_MS = 500;

/** Reads the room whenever this process holds its lease, so that replicas have one reader between them. */
export async function keepListening(context: Context, chat: OpenChat, stopping: AbortSignal): Promise<void> {
  const { db, config } = context;
  const { name } = chat.config;
  const log = context.log.child({ chat: name });
  const problem = `listen/${name}`;
  let failures = 0;

  async function listen(lease: Lease): Promise<void> {
    let steady: NodeJS.Timeout | undefined;
    const recovered = () => {
      failures = 0;
      clearProblem(db, problem).catch(() => {});
    };
    try {
      await chat.listen({
        ...(await storageFor(context, chat.config, lease)),
        signal: AbortSignal.any([stopping, lease.signal]),
        async connected({ encrypted }) {
          if (!steady) log.info({ encrypted }, `Listening in the chat ${name}`);
          steady ??= setTimeout(recovered, STEADY_MS);
        },
      });
    } finally {
      clearTimeout(steady);
    }
  }

  async function pauseAfter(error: unknown): Promise<number> {
    failures++;
    if (isLasting(error, failures)) {
      const message = createRedactor(config.secrets)(`I cannot read the chat ${name}. ${explain(error)}`);
      await raiseProblem(db, log, problem, message).catch(() => {});
    } else if (failures === 1) log.warn({ err: error }, "Could not read the chat, and will try again");
    const askedMs = Math.min((isFault(error) && error.retryAfterMs) || 0, MAX_RETRY_AFTER_MS);
    return Math.max(Math.min(250 * 2 ** failures, MAX_PAUSE_MS), askedMs);
  }

  const pause = (ms: number) => sleep(ms, undefined, { signal: stopping }).catch(() => {});
  while (!stopping.aborted) {
    const lease = await acquireLease(db, "listen", name, config.leaseMs).catch(() => null);
    // The pause after a failure is spent holding the lease, so that another replica does not cut it short.
    if (lease) await listen(lease).catch(async (error: unknown) => stopping.aborted || pause(await pauseAfter(error)));
    else await pause(Math.min(config.leaseMs / 4, STANDBY_MS));
    await lease?.release({ againInMs: null, failures: 0 }).catch(() => {});
  }
}
