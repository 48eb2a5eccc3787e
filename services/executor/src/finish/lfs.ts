import { isContentOf, lfsKey, type LfsPointer, openCache, pointersAddedBy, storedLfs, usesLfs } from "@forgehand/git";
import type { Work } from "@forgehand/shared/domain";
import type { Job } from "../job/job.ts";

/** An object costs a request to the VM and a row, however small it is. */
const MIN_COUNTED_BYTES = 16 * 1024;

/** Where the VM's filter keeps it. The name has no folder, since the agent could make that a link. */
const fileOf = ({ oid }: LfsPointer) => `lfs-${oid}`;

/**
 * Stores the LFS objects that a run made for its commits, and gives their size. If that is over `room`, none is stored.
 * One that is missing or does not match its pointer is left out, and the publisher refuses the pointer.
 */
export async function keepLfsObjects(job: Job, { base, head }: Work, room: number): Promise<number> {
  const { db, handle, run } = job;
  const cache = await openCache(job.config.dataDir, job.repository);
  if (!(await usesLfs(cache, [head]))) return 0;
  const pointers = await pointersAddedBy(cache, { head, not: [base] });
  const stored = new Set((await storedLfs(db, run.itemId, pointers)).map(lfsKey));

  const made = await handle.lfsMade(pointers.filter((pointer) => !stored.has(lfsKey(pointer))));
  const total = made.reduce((sum, { size }) => sum + Math.max(size, MIN_COUNTED_BYTES), 0);
  if (total > room) return total;

  for (const pointer of made) {
    const content = (await handle.collect(fileOf(pointer), pointer.size))?.content;
    if (!content || !isContentOf(pointer, content)) continue;
    const data = { itemId: run.itemId, ...pointer, content: new Uint8Array(content) };
    await db.lfsObject.createMany({ data, skipDuplicates: true });
  }
  return total;
}
