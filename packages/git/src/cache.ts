import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Context } from "@forgehand/queue";
import { retiredRepositories } from "@forgehand/db";
import { removeCache, watchForDamage } from "./damage.ts";
import { removeDrafts } from "./leftovers.ts";
import { git } from "./run-git.ts";

export const shortDigest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

type Cached = { forgeUrl: string; remoteId: string };

/** What a repository's cache is called, here and on a VM. */
export const cacheName = ({ forgeUrl, remoteId }: Cached) => shortDigest(`${forgeUrl} ${remoteId}`);

const cachesFolder = (dataDir: string) => join(dataDir, "repositories");
const cachePath = (dataDir: string, repository: Cached) => join(cachesFolder(dataDir), `${cacheName(repository)}.git`);

/** The path of a bare copy of the repository. It is only a cache: processes may share it, and it may be deleted. */
export const openCache = (dataDir: string, repository: Cached) => openCacheAt(cachePath(dataDir, repository));

export async function openCacheAt(cache: string): Promise<string> {
  watchForDamage(cache);
  if (existsSync(cache)) return cache;

  const folder = dirname(cache);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const fresh = join(folder, `new-${randomUUID()}`);
  try {
    await git(fresh, ["init", "--quiet", "--bare", "--template="]);
    await rename(fresh, cache);
  } catch (error) {
    await rm(fresh, { recursive: true, force: true });
    if (!existsSync(cache)) throw error;
  }
  return cache;
}

/** For the start of a service that keeps caches, since that is when a changed configuration arrives. */
export async function removeRetiredCaches({ db, config, log }: Context): Promise<void> {
  await removeDrafts(cachesFolder(config.dataDir)).catch((err: unknown) => log.warn({ err }, "Old drafts were left"));
  for (const repository of await retiredRepositories(db, config)) {
    await removeCache(cachePath(config.dataDir, repository)).catch((err: unknown) =>
      log.warn({ err }, `The cache of ${repository.fullName} was left`),
    );
  }
}
