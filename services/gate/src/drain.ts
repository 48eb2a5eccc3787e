import type { Context } from "@forgehand/queue";
import { handleBatch } from "./batch.ts";

const BATCHES_PER_DRAIN = 20;
/** A batch of this many items means a backlog, which has a wake-up waiting for each of its events. */
const BACKLOG_ITEMS = 50;

/** Gives the function that looks at an item. Looks that overlap in one process share their batches. */
export function sharedDrain(context: Context): (itemId: string) => Promise<void> {
  const { queues, log } = context;
  const asked = new Set<string>();
  let draining: Promise<void> | null = null;

  /** A second series of batches, so that one is decided while Postgres writes another. Row locks keep the two apart. */
  async function helpWithBacklog(): Promise<void> {
    // The batches that follow take all that is due, so those jobs would each find nothing.
    await queues.discardWaiting("gate");
    for (let batches = 0; batches < BATCHES_PER_DRAIN && !queues.closing; batches++) {
      const moved = await handleBatch(context, { asked: [], alone: false });
      for (const itemId of moved) asked.add(itemId);
      if (moved.length < BACKLOG_ITEMS) return;
    }
  }

  async function drain(): Promise<void> {
    let helping: Promise<void> | undefined;
    function onClaim(items: number): void {
      if (items < BACKLOG_ITEMS) return;
      helping ??= helpWithBacklog().catch((error: unknown) => log.warn({ err: error }, "Could not handle a batch"));
    }
    try {
      for (let batches = 0; asked.size > 0 && batches < BATCHES_PER_DRAIN && !queues.closing; batches++) {
        const wanted = { asked: [...asked], alone: false, onClaim };
        asked.clear();
        for (const itemId of await handleBatch(context, wanted)) asked.add(itemId);
        if (asked.size === 0) await helping;
      }
    } finally {
      await helping;
      draining = null;
    }
    const [left] = asked;
    if (left) queues.wake("gate", left, "more events");
  }

  return (itemId) => {
    asked.add(itemId);
    // It starts after this returns, so that it cannot end before it is known to have begun.
    draining ??= Promise.resolve().then(drain);
    return draining;
  };
}
