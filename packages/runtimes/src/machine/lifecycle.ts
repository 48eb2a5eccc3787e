import { posix } from "node:path";
import type { RunMessage } from "@forgehand/shared/domain";
import { git, isObjectId, type LfsPointer, packOf, type Submodule } from "@forgehand/git";
import { lfsMadeIn, type LfsSupply, supplyLfs } from "./lfs.ts";
import { callScript, type Machine, type ScriptLimits } from "./machine.ts";
import { followScript } from "./shell.ts";
import { type HaltReason, parseSnapshot, type RunSnapshot } from "./snapshot.ts";
import { submoduleFiles, submoduleHistories } from "./submodules.ts";

const SLOW = { deadlineMs: 15 * 60_000 };

/** Contents by path within the box. */
export type BoxFiles = Record<string, string | Uint8Array>;

/** `content` is empty when a file that was wanted whole is over the limit. */
type LeftFile = { size: number; writtenAt: Date; content: Buffer };

/** The history of `base`, to copy from `gitDir` on this host to the project's `cache` on the machine. */
type History = { gitDir: string; base: string; cache: string };

/** The workspace begins at `start`, with `branch` at `base`. `cacheInside` is the cache as the stages see it. */
type Checkout = History & {
  branch: string;
  start: string;
  cacheInside: string;
  submodules?: Submodule[];
  lfs?: LfsSupply;
};

/** The lifecycle of one run, which is the same on every runtime. `assets/vm/lib.sh` describes the run's folder. */
export type RunHandle = {
  /** The folder that the started draft becomes. */
  box: string;
  /** Each try at preparing has a draft of its own, so a half-made or late one spoils no other. */
  prepare(draft: string, files: BoxFiles, checkout?: Checkout): Promise<void>;
  /** Gives a draft the bundle in an ended run's folder, without it leaving the machine. False if that is gone. */
  inheritBundle(draft: string, fromRunId: string): Promise<boolean>;
  /** Does nothing if another start, or a stop, came first. */
  start(draft: string): Promise<void>;
  follow(logFrom: number, logBytes: number): Promise<RunSnapshot>;
  /** Adds the messages that the box, or a draft, lacks, unless the work is over. Gives how many of them it has then. */
  send(messages: RunMessage[], draft?: string): Promise<number>;
  /** Ends the work. Its commits are still bundled, and teardown still runs. */
  stop(reason: HaltReason): Promise<void>;
  /** Null unless the run left a plain file of that name. */
  collect(name: string, maxBytes: number, part?: "whole" | "end"): Promise<LeftFile | null>;
  /** Those of the pointers whose LFS object the run has left, as the file `lfs-OID`. */
  lfsMade(pointers: LfsPointer[]): Promise<LfsPointer[]>;
  /** The plain files and folders in its state folder, as one archive. Null if they pass a limit. */
  packState(maxEntries: number, maxBytes: number): Promise<Buffer | null>;
  /** Ends whatever still runs, and deletes the run's folder. */
  discard(): Promise<void>;

  discardDraft(draft: string): Promise<void>;
  /** Ends every process at once, and bundles nothing. It works on a disk that cannot be written. */
  kill(): Promise<void>;
  /** Checks the project's cache, and restores what damage has taken from it. */
  repairCache(history: History): Promise<void>;
  /** Ends what a dead supervisor left running, then bundles and tears down in its place. */
  salvage(): Promise<void>;
  /** The name of its repository's cache. Empty if the folder does not say. */
  owner(): Promise<string>;
};

export function openRun(machine: Machine, runId: string): RunHandle {
  const folder = `${machine.runsFolder}/${runId}`;
  async function perform(name: string, args: (string | number)[], limits?: ScriptLimits): Promise<void> {
    await callScript(machine, name, [folder, ...args], limits);
  }

  /** Sends only what the machine lacks. */
  async function fillCache(draft: string, { gitDir, base, cache }: History, check: "trust" | "doubt"): Promise<void> {
    const listed = (await callScript(machine, "cache-tips", [cache, check], SLOW)).toString().split("\n");
    const tips = listed.filter(isObjectId);
    if (tips.includes(base)) return;
    const input = packOf(gitDir, base, await presentIn(gitDir, tips));
    await perform("cache-fill", [draft, cache, base], { ...SLOW, input });
  }

  return {
    box: `${folder}/box`,
    async prepare(draft, files, checkout) {
      const submodules = checkout?.submodules ?? [];
      const all = { ...files, ...submoduleFiles(submodules) };
      const entries = Object.entries(all).map(([path, content]) => ({ path, bytes: toBytes(content) }));
      const sizes = entries.flatMap(({ path, bytes }) => [path, bytes.length]);
      await perform("put", [draft, ...sizes], { ...SLOW, input: entries.map(({ bytes }) => bytes) });
      if (!checkout) return;
      await fillCache(draft, checkout, "trust");
      for (const history of submoduleHistories(submodules, checkout.cache)) await fillCache(draft, history, "trust");
      if (checkout.lfs) await supplyLfs(machine, checkout.lfs, checkout.cache, `${folder}/${draft}`);
      // An item's own commits go to its workspace alone, so no other item sees them.
      const { gitDir, branch, base, start, cache, cacheInside } = checkout;
      const input = start === base ? [] : packOf(gitDir, start, [base]);
      await perform("check-out", [draft, branch, base, start, cache, `${cacheInside}/objects`], { ...SLOW, input });
    },
    inheritBundle: async (draft, fromRunId) =>
      (await callScript(machine, "inherit-bundle", [folder, draft, fromRunId], SLOW)).length > 0,
    start: (draft) => perform("launch", [draft]),
    async follow(logFrom, logBytes) {
      const look = { script: followScript("look"), outputBytes: logBytes };
      return parseSnapshot(await callScript(machine, "look", [folder, logFrom, logBytes], look));
    },
    async send(messages, draft = "box") {
      const input = messages.map(({ id, from, text }) => Buffer.from(`${JSON.stringify({ id, from, text })}\n`));
      return Number((await callScript(machine, "send", [folder, draft], { input })).toString()) || 0;
    },
    stop: (reason) => perform("halt", [reason]),
    async collect(name, maxBytes, part = "whole") {
      const limits = { ...SLOW, outputBytes: maxBytes };
      const output = await callScript(machine, "read", [folder, name, maxBytes, part], limits);
      const lineEnd = output.indexOf("\n");
      if (lineEnd < 0) return null;
      const [size = 0, seconds = 0] = output.toString("latin1", 0, lineEnd).trim().split(" ").map(Number.parseFloat);
      return { size, writtenAt: new Date(seconds * 1000), content: output.subarray(lineEnd + 1) };
    },
    lfsMade: (pointers) => lfsMadeIn(machine, folder, pointers),
    async packState(maxEntries, maxBytes) {
      const limits = { ...SLOW, outputBytes: maxBytes };
      const output = await callScript(machine, "pack-state", [folder, maxEntries, maxBytes], limits);
      return output.length > 0 ? output.subarray(output.indexOf("\n") + 1) : null;
    },
    discard: () => perform("remove", [], SLOW),

    discardDraft: (draft) => perform("discard", [draft], SLOW),
    kill: () => perform("kill", []),
    repairCache: (history) => fillCache("box", history, "doubt"),
    salvage: () => perform("launch", []),
    owner: async () => (await callScript(machine, "owner", [folder])).toString(),
  };
}

/** The ids of the runs that have a folder on the machine. */
export async function listRuns(machine: Machine): Promise<string[]> {
  const names = (await callScript(machine, "list", [machine.runsFolder])).toString().split("\n");
  return names.filter((name) => /^[0-9a-f-]{36}$/.test(name));
}

/** No run may be using them. */
export async function removeCaches(machine: Machine, names: string[]): Promise<void> {
  if (names.length > 0) await callScript(machine, "cache-remove", [machine.cachesFolder, ...names], SLOW);
}

/** For a folder in which nothing runs any more. */
export async function removeFolder(machine: Machine, folder: string): Promise<void> {
  await callScript(machine, "cache-remove", [posix.dirname(folder), posix.basename(folder)], SLOW);
}

export async function removeSharedPackages(machine: Machine): Promise<void> {
  await callScript(machine, "cache-remove-packages", [machine.cachesFolder, machine.runsFolder], SLOW);
}

/** The machine may have commits that this executor has never fetched. */
async function presentIn(gitDir: string, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const input = Buffer.from(`${commits.join("\n")}\n`);
  const found = await git(gitDir, ["cat-file", "--batch-check"], { input });
  return commits.filter((commit) => found.includes(`${commit} commit `));
}

function toBytes(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? Buffer.from(content) : content;
}
