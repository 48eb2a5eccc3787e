import { statSync } from "node:fs";
import { type Config, filesOf, keysNeedingRestart, successorOf } from "@forgehand/config";
import type { Logger } from "@forgehand/observability/log";
import { explain } from "@forgehand/shared/fault";
import { createRedactor } from "@forgehand/shared/text";

/** The cause of a failure may lie outside the files, as a database that is away does. */
const LOOKS_BETWEEN_TRIES = 20;
const MAX_LOOKS_BETWEEN_TRIES = 1_200;

type Needs = {
  log: Logger;
  load: () => Config;
  /** Puts a configuration in force. If it throws, the services may be left with any part of it. */
  apply: (config: Config) => Promise<void>;
};

export type Reloader = {
  /** Reads the files if they have changed and then stayed the same since the last look, or if `isAsked`. */
  look(isAsked: boolean): Promise<void>;
  state(): { digest: string; troubles: string[] };
};

/** Looks through links, so an editor's rename and a mounted ConfigMap both show. A pipe cannot be read twice. */
function stampOf(path: string): string | null {
  try {
    const stats = statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : null;
  } catch {
    return "unreadable";
  }
}

/** Keeps a process in line with its configuration's files. */
export function createReloader(first: Config, { log, load, apply }: Needs): Reloader {
  let inForce = first;
  let isWhole = true;
  let troubles: string[] = [];
  let looksUntilTry = Infinity;
  let refusals = 0;
  // The first looks read the files once more, since they may have been saved while the process started.
  let [seen, read] = ["", ""];

  async function putInForce(next: Config): Promise<void> {
    isWhole = false;
    await apply(next);
    [inForce, isWhole] = [next, true];
  }

  async function goBack(secrets: string[]): Promise<void> {
    try {
      await putInForce({ ...inForce, secrets });
      // Each try starts the services again.
      looksUntilTry = Math.min(LOOKS_BETWEEN_TRIES * 2 ** refusals++, MAX_LOOKS_BETWEEN_TRIES);
    } catch (err) {
      log.warn({ err }, "The services could not go back to the configuration in force. They will try again.");
    }
  }

  const stampsNow = () => filesOf(inForce).map(stampOf).join();

  async function reload(isAsked: boolean): Promise<void> {
    let { secrets } = inForce;
    try {
      const saved = load();
      // A save that began after the look may have been read in part. It is read again once it is at rest.
      if (stampsNow() !== read) return;
      const next = successorOf(inForce, saved);
      const waiting = keysNeedingRestart(inForce, saved);
      secrets = next.secrets;
      // A generated token is not in the digest, since replicas need not share it.
      const hasNewSecret = saved.secrets.some((secret) => !inForce.secrets.includes(secret));
      if (next.digest !== inForce.digest || hasNewSecret || !isWhole) {
        await putInForce(next);
        log.info({ version: next.digest.slice(0, 8) }, "Applied the changed configuration");
      } else if (isAsked) log.info("Read the configuration again, and found nothing to apply");
      const message = `A change of ${waiting.join(", ")} needs a restart. Restart Forgehand, or undo that change. The rest of the configuration is in force.`;
      troubles = waiting.length > 0 ? [message] : [];
      looksUntilTry = Infinity;
    } catch (error) {
      const reason = createRedactor(secrets)(explain(error));
      troubles = [`The saved configuration cannot be applied, so the one before it stays in force.\n${reason}`];
      looksUntilTry = LOOKS_BETWEEN_TRIES;
      if (isWhole) return;
      await goBack(secrets);
    }
  }

  return {
    async look(isAsked) {
      if (stampOf(inForce.file) === null) return;
      const stamps = stampsNow();
      const isAtRest = stamps === seen;
      seen = stamps;
      looksUntilTry--;
      if (!isAsked && !(isAtRest && (stamps !== read || looksUntilTry <= 0))) return;
      if (stamps !== read) refusals = 0;
      read = stamps;
      await reload(isAsked);
    },
    state: () => ({ digest: inForce.digest, troubles }),
  };
}
