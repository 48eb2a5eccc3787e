// A cache holds nothing that the forge or the store lacks, so a damaged one is thrown away and the step is tried again.
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { cut } from "@forgehand/shared/text";
import { Fault } from "@forgehand/shared/fault";
import { spawnGit } from "./spawn-git.ts";

const MAX_IDS_CHECKED = 20;
const COMPLAINT = /^(?:error|fatal): |^warning: .*(?:broken|corrupt|cannot be accessed)/;
/** These come in the ordinary course of things, and checking a large cache takes minutes. */
const ORDINARY = new RegExp(
  [
    "unable to access 'http|RPC failed|remote end hung up|could not read Username|Authentication failed",
    "repository '[^']*' not found|couldn't find remote ref|failed to push some refs|not our ref|mismatched algorithms",
    "^fatal: path '|\\.lock': File exists|but expected|[Oo]ut of memory",
  ].join("|"),
);
/** Old commits are often malformed in small ways, and would be so in a new copy too. */
const NO_DAMAGE = /^(?:$|notice: |Checking |(?:error|warning) in (?:blob|tree|commit|tag) )/;

const caches = new Set<string>();
const checksUnderWay = new Map<string, Promise<string | undefined>>();

/** Only a repository that was named here is ever thrown away. */
export function watchForDamage(cache: string): void {
  caches.add(cache);
}

/**
 * Throws `cache_damaged` if damage is behind what git said, which it may say while it succeeds with half an answer.
 * `asked` is what git was given.
 */
export async function checkForDamage(cache: string, stderr: string, asked: string[]): Promise<void> {
  if (!caches.has(cache) || !stderr.split("\n").some((line) => COMPLAINT.test(line) && !ORDINARY.test(line))) return;
  const check = checksUnderWay.get(cache) ?? findDamage(cache).finally(() => checksUnderWay.delete(cache));
  checksUnderWay.set(cache, check);
  const damage = (await check) ?? (await findGap(cache, asked));
  if (damage !== undefined) await discardDamaged(cache, damage);
}

async function findDamage(cache: string): Promise<string | undefined> {
  const { stdout, stderr } = await spawnGit(cache, ["fsck", "--no-dangling", "--no-progress"]);
  return `${stderr}\n${stdout}`.split("\n").find((line) => !NO_DAMAGE.test(line));
}

/** fsck misses what is lacking below a commit that no ref leads to, as after a fetch that was cut short. */
async function findGap(cache: string, asked: string[]): Promise<string | undefined> {
  const ids = (asked.join(" ").match(/\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b/g) ?? []).slice(0, MAX_IDS_CHECKED);
  if (ids.length === 0) return undefined;
  const { ok, stderr } = await spawnGit(cache, ["rev-list", "--quiet", "--objects", "--ignore-missing", ...ids]);
  return ok ? undefined : stderr;
}

/** Throws `cache_damaged`, unless the repository is no cache. */
export async function discardDamaged(cache: string, damage: string): Promise<void> {
  if (!caches.has(cache)) return;
  // It also fails when another process is removing it just now.
  const isGone = await removeCache(cache).then(
    () => true,
    () => !existsSync(cache),
  );
  throw new Fault("cache_damaged", "Forgehand's copy of the repository was damaged.", {
    remedy: isGone
      ? "It is fetched anew, and nothing is lost. If this keeps happening, check the disk."
      : `Let Forgehand's user delete ${cache}, or delete it yourself. Nothing is lost with it.`,
    transient: true,
    cause: new Error(cut(damage, 500)),
  });
}

/** It is moved aside first, so that nobody finds half a cache. */
export async function removeCache(cache: string): Promise<void> {
  const old = `${cache}.old`;
  const removeOld = () => rm(old, { recursive: true, force: true, maxRetries: 3 });
  await removeOld();
  if (existsSync(cache)) await rename(cache, old).then(removeOld);
}
