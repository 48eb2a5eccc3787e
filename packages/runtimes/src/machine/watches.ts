import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Machine } from "./machine.ts";
import { followScript } from "./shell.ts";

/** `watch.pl` ends after 30 s without one. */
const BEAT_MS = 5_000;
const MAX_UNANSWERED_BEATS = 4;
const MAX_UNUSED_BEATS = 12;
/** Where no watcher can be kept, runs are in effect polled at this pace. */
const RETRY_MS = 500;
const OUTPUT_KEPT = 500;

/** What a look at a live run showed. Only the run's end is told before `pauseMs` is over. */
type Seen = { logSize: number; waits: number; hasExit: boolean; pauseMs: number };

/** One process's watchers, one on each machine where it has runs to watch. */
export type Watches = {
  /** Calls `notify` once, when the run differs from `seen` or the watcher is lost. It replaces the run's earlier watch. */
  watch(machine: Machine, runId: string, seen: Seen, notify: () => void): void;
  forget(runId: string): void;
  /** The runs that are watched now, with their machines. */
  list(): Map<string, Machine>;
  close(): void;
};

type Watcher = { send(order: string): void; close(): void };
type Watch = { machine: Machine; watcher: Watcher; notify: () => void };

export function openWatches(onLoss: (why: string) => void, beatMs = BEAT_MS): Watches {
  const watchers = new Map<string, Watcher>();
  const watches = new Map<string, Watch>();
  let isClosed = false;

  function open(key: string, machine: Machine): Watcher {
    const ownRuns = () => [...watches].flatMap(([id, watch]) => (watch.watcher === watcher ? id : []));
    function tell(id: string): void {
      const watch = watches.get(id);
      if (watch?.watcher !== watcher) return;
      watches.delete(id);
      watch.notify();
    }
    const watcher = startWatcher(machine, beatMs, {
      tell,
      isUsed: () => ownRuns().length > 0,
      ended(why) {
        if (ownRuns().length > 0) onLoss(why);
        setTimeout(() => {
          watchers.delete(key);
          ownRuns().forEach(tell);
        }, RETRY_MS).unref();
      },
    });
    watchers.set(key, watcher);
    return watcher;
  }

  function forget(runId: string): void {
    watches.get(runId)?.watcher.send(`forget ${runId}`);
    watches.delete(runId);
  }

  return {
    watch(machine, runId, { logSize, waits, hasExit, pauseMs }, notify) {
      if (isClosed) return;
      forget(runId);
      const key = `${machine.id} ${machine.runsFolder}`;
      const watcher = watchers.get(key) ?? open(key, machine);
      watches.set(runId, { machine, watcher, notify });
      watcher.send(`watch ${runId} ${logSize} ${waits} ${Number(hasExit)} ${Math.round(pauseMs)}`);
    },
    forget,
    list: () => new Map([...watches].map(([id, { machine }]) => [id, machine])),
    close() {
      isClosed = true;
      watches.clear();
      for (const watcher of watchers.values()) watcher.close();
    },
  };
}

type Owner = { tell: (runId: string) => void; isUsed: () => boolean; ended: (why: string) => void };

/** The machine is not trusted, so a line from it can only bring forward the turn of a run that is watched there. */
function startWatcher(machine: Machine, beatMs: number, { tell, isUsed, ended }: Owner): Watcher {
  let [unanswered, unused, partLine, stderr, isOver] = [0, 0, "", "", false];

  function listen(child: ChildProcessWithoutNullStreams): ChildProcessWithoutNullStreams {
    child.on("error", (error) => end(error.message)).on("exit", () => end(stderr.trim() || "It has ended."));
    child.stdin.on("error", () => {});
    child.stderr.on("data", (piece: Buffer) => (stderr = (stderr + piece.toString()).slice(-OUTPUT_KEPT)));
    child.stdout.on("data", (piece: Buffer) => {
      const lines = (partLine + piece.toString("latin1")).split("\n");
      partLine = lines.pop()?.slice(-OUTPUT_KEPT) ?? "";
      if (lines.includes("beat")) unanswered = 0;
      lines.forEach((line) => tell(line));
    });
    return child;
  }

  const started = machine
    .spawn({ name: "watch", script: followScript("watch"), args: [machine.runsFolder] })
    .then(listen)
    .catch((error: unknown) => end(String(error)));
  const send = (order: string) => void started.then((child) => isOver || child?.stdin.write(`${order}\n`));

  const beat = setInterval(() => {
    unused = isUsed() ? 0 : unused + 1;
    if (unanswered++ >= MAX_UNANSWERED_BEATS) end("It does not answer.");
    else if (unused > MAX_UNUSED_BEATS) end("It is not needed.");
    else send("beat");
  }, beatMs).unref();

  function end(why: string): undefined {
    if (isOver) return;
    isOver = true;
    clearInterval(beat);
    void started.then((child) => {
      child?.kill("SIGKILL");
      // A shared SSH connection holds these open by itself.
      for (const stream of child?.stdio ?? []) stream?.destroy();
    });
    ended(why);
  }

  return { send, close: () => end("Forgehand is stopping.") };
}
