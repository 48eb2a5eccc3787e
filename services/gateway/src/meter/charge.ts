import { randomUUID } from "node:crypto";
import type { Charge } from "@forgehand/db";
import type { Logger } from "@forgehand/observability/log";

const RENEW_EVERY_MS = 3_000;
const OPEN_FOR_MS = 8_000;
/** An hour's worth of tries at the final figures. */
const MAX_RETRIES = 1_200;

type Figures = Pick<Charge, "tokens" | "usd" | "estimated">;

export type OpenCharge = {
  /** Whether the first figures, which are an estimate, have been stored. */
  opened: Promise<boolean>;
  /** Stores the figures as they stand. False if that failed, and it is then tried again. */
  store(): Promise<boolean>;
  /** The same, for the last time. */
  close(): Promise<boolean>;
  /** Resolves when the final figures are stored, or given up on. */
  done: Promise<void>;
};

/** Keeps one request's row up to date from its start, so that a gateway that is killed leaves what it knew. */
export function openCharge(
  { write, log }: { write: (charge: Charge) => Promise<void>; log: Logger },
  runId: string,
  figures: () => Figures,
): OpenCharge {
  const id = randomUUID();
  let isClosed = false;
  let retries = 0;
  let written = "";
  let last = Promise.resolve(true);
  let waiting: Promise<boolean> | null = null;
  let finish = () => {};
  const done = new Promise<void>((resolve) => (finish = resolve));
  const timer = setInterval(() => void store(), RENEW_EVERY_MS).unref();
  void done.then(() => clearInterval(timer));

  async function writeNow(): Promise<boolean> {
    waiting = null;
    try {
      const charge = { runId, id, ...figures(), openForMs: isClosed ? null : OPEN_FOR_MS };
      const text = JSON.stringify(charge);
      if (!isClosed || text !== written) await write(charge);
      written = text;
      if (charge.openForMs === null) finish();
      return true;
    } catch (err) {
      if (isClosed && retries++ === 0) log.warn({ err, run: runId }, "A request's spend is not stored yet");
      if (retries > MAX_RETRIES) finish();
      return false;
    }
  }

  /** One write at a time, so that an older figure never lands on a newer one. */
  const store = () => (last = waiting ??= last.then(writeNow));

  return {
    opened: store(),
    store,
    close() {
      isClosed = true;
      return store();
    },
    done,
  };
}
