import { buffer } from "node:stream/consumers";
import { Fault, isFault } from "@forgehand/shared/fault";
import { cut } from "@forgehand/shared/text";
import type { GitRemote } from "../remote.ts";
import { inBatches, lfsFailure, lfsRefusal, withLfsClient } from "./client.ts";
import { type LfsContent, type LfsPointer, lfsKey } from "./pointers.ts";

/** The `lfsKey` of each object that the repository has on the forge. Nothing is downloaded. */
export async function findLfsOnForge(remote: GitRemote, pointers: LfsPointer[], signal?: AbortSignal) {
  const found = new Set<string>();
  if (pointers.length === 0) return found;
  await withLfsClient(remote, signal, async (client) => {
    for (const batch of inBatches(pointers))
      for (const [key, offer] of await client.batch("download", batch)) if (offer.actions?.download) found.add(key);
  }).catch((error: unknown) => {
    if (!isFault(error, "lfs_refused")) throw error;
  });
  return found;
}

/** Returns only when the forge has them all. It is safe to repeat. Throws `push_refused`. */
export async function uploadLfs(remote: GitRemote, objects: LfsContent[], signal?: AbortSignal): Promise<void> {
  if (objects.length === 0) return;
  await withLfsClient(remote, signal, async (client) => {
    for (const batch of inBatches(objects)) {
      const offers = await client.batch("upload", batch);
      for (const object of batch) {
        const offer = offers.get(lfsKey(object));
        if (!offer) throw lfsRefusal("its answer left an object out");
        const { error } = offer;
        if (error) throw (error.code === 500 ? lfsFailure : lfsRefusal)(`${error.code} ${cut(error.message, 200)}`);
        if (offer.actions?.upload) await client.upload(offer, await buffer(object.read()));
      }
    }
  }).catch((error: unknown) => {
    if (!isFault(error, "lfs_refused")) throw error;
    throw new Fault("push_refused", `The forge did not take the Git LFS objects (${error.message}).`, {
      remedy: "Check that LFS is on for the repository, and that the files are within its limits and quota.",
    });
  });
}
