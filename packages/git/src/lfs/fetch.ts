// The forge's LFS objects are kept in the repository's cache, and go when that does.
import { createHash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { explain, isFault } from "@forgehand/shared/fault";
import type { GitRemote } from "../remote.ts";
import { inBatches, type LfsClient, lfsFailure, lfsRefusal, type Offer, withLfsClient } from "./client.ts";
import { type LfsContent, type LfsPointer, lfsKey } from "./pointers.ts";

const MAX_TOTAL_GIB = 20;
const AT_ONCE = 8;
const KEEP_UNUSED_MS = 14 * 24 * 3_600_000;

/** `missing` says why, by `lfsKey`. */
type FetchedLfs = { found: LfsContent[]; missing: Map<string, string> };

type Source = {
  /** Called only if the cache lacks something. */
  remote(): Promise<GitRemote>;
  /** Whether a failure that may pass is thrown, for another try. Otherwise its objects count as missing. */
  willRetry: boolean;
  /** The bytes that the run has from other repositories, which count toward its limit. */
  taken?: number;
  signal?: AbortSignal;
};

/** Brings objects into the cache, checked against their ids. Past the limit on their sum, the largest are left out. */
export async function fetchLfs(cache: string, pointers: LfsPointer[], source: Source): Promise<FetchedLfs> {
  const folder = join(cache, "lfs");
  const missing = new Map<string, string>();
  const absent: LfsPointer[] = [];
  let total = source.taken ?? 0;
  for (const pointer of pointers.toSorted((one, other) => one.size - other.size)) {
    total += pointer.size;
    if (total > MAX_TOTAL_GIB * 1024 ** 3) missing.set(lfsKey(pointer), `a run gets at most ${MAX_TOTAL_GIB} GiB`);
    else if (!(await touch(join(folder, pointer.oid), pointer.size))) absent.push(pointer);
  }

  function giveUp(some: LfsPointer[], error: unknown): void {
    if (!isFault(error, "lfs_refused") && (source.willRetry || !isFault(error, "git_failed"))) throw error;
    for (const pointer of some) missing.set(lfsKey(pointer), error.message.replace(/\.$/, ""));
  }

  if (absent.length > 0) {
    await mkdir(folder, { recursive: true });
    await removeUnused(folder);
    const left = new Set(absent);
    const downloadAll = async (client: LfsClient) => {
      for (const batch of inBatches(absent)) {
        const offers = await client.batch("download", batch);
        const queue = batch.values();
        let failure: { error: unknown } | undefined;
        const work = async () => {
          for (const pointer of queue) {
            if (failure) return;
            try {
              await download(client, offers.get(lfsKey(pointer)), pointer, folder);
              left.delete(pointer);
            } catch (error) {
              if (!isFault(error, "lfs_refused")) failure ??= { error };
              else if (left.delete(pointer)) giveUp([pointer], error);
            }
          }
        };
        await Promise.all(Array.from({ length: AT_ONCE }, work));
        if (failure) throw failure.error;
      }
    };
    await source
      .remote()
      .then((remote) => withLfsClient(remote, source.signal, downloadAll))
      .catch((error: unknown) => giveUp([...left], error));
  }
  const found = pointers.filter((pointer) => !missing.has(lfsKey(pointer)));
  return { found: found.map((each) => ({ ...each, read: () => createReadStream(join(folder, each.oid)) })), missing };
}

/** Marks a whole object as in use. False if there is none. */
async function touch(file: string, size: number): Promise<boolean> {
  if ((await stat(file).catch(() => null))?.size !== size) return false;
  await utimes(file, new Date(), new Date());
  return true;
}

async function removeUnused(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const usedAt = (await stat(join(folder, name)).catch(() => null))?.mtimeMs ?? Date.now();
    if (Date.now() - usedAt > KEEP_UNUSED_MS) await rm(join(folder, name), { force: true });
  }
}

async function download(client: LfsClient, offer: Offer | undefined, { oid, size }: LfsPointer, folder: string) {
  const link = offer?.actions?.download;
  if (offer?.error && offer.error.code >= 500) throw lfsFailure(`the forge answered ${offer.error.code} for an object`);
  if (!link) throw lfsRefusal("the forge does not have it");

  async function* checked(body: AsyncIterable<Buffer>) {
    const hash = createHash("sha256");
    let received = 0;
    try {
      for await (const piece of body) {
        received += piece.length;
        if (received > size) break;
        hash.update(piece);
        yield piece;
      }
    } catch (error) {
      throw lfsFailure(`a download broke off (${explain(error)})`, error);
    }
    if (received !== size || hash.digest("hex") !== oid) throw lfsRefusal("the forge's copy is damaged");
  }
  const draft = join(folder, `draft-${randomUUID()}`);
  try {
    await writeFile(draft, checked(await client.download(link)), { flush: true });
    await rename(draft, join(folder, oid));
  } finally {
    await rm(draft, { force: true });
  }
}
