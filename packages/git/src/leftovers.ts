// What a kill or a full disk leaves half done. Processes share these folders, so only its age shows that it has no owner.
import { lstat, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GIT_DEADLINE_MS } from "./spawn-git.ts";

/** A scratch folder serves several commands in a row. */
const SCRATCH_LIFE_MS = 24 * 3_600_000;
const LOCK = /\.(?:lock|new)$/;
const IN_CACHE = {
  "": LOCK,
  objects: LOCK,
  "objects/info": LOCK,
  "objects/pack": /^tmp_/,
  "refs/fetched": LOCK,
  "refs/fetching": /./,
};

async function removeOld(folder: string, pattern: RegExp, ageMs: number, owner?: number): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  for (const path of names.filter((name) => pattern.test(name)).map((name) => join(folder, name))) {
    const stats = await lstat(path).catch(() => null);
    if (!stats || (owner !== undefined && stats.uid !== owner)) continue;
    if (Date.now() - stats.mtimeMs > ageMs) await rm(path, { recursive: true, force: true });
  }
}

/** A lock would stop refs from moving and packs from being merged, for good and in silence. The rest takes up room. */
export async function removeLeftoversIn(cache: string): Promise<void> {
  await Promise.all(
    Object.entries(IN_CACHE).map(([folder, pattern]) => removeOld(join(cache, folder), pattern, GIT_DEADLINE_MS)),
  );
}

/** Caches that were never finished, and this user's scratch folders. */
export async function removeDrafts(cachesFolder: string): Promise<void> {
  await removeOld(cachesFolder, /^new-/, GIT_DEADLINE_MS);
  await removeOld(tmpdir(), /^forgehand-(?:index|merge)-/, SCRATCH_LIFE_MS, process.getuid?.());
}
