import { buffer } from "node:stream/consumers";
import type { Violation } from "@forgehand/shared/domain";
import { distinctPointers, type LfsContent, type LfsFile, type LfsPointer, lfsKey } from "@forgehand/git";
import type { FindSecrets } from "@forgehand/shared/text";

export type LfsObjects = {
  /** Those that the item's runs made. */
  stored(pointers: LfsPointer[]): Promise<LfsContent[]>;
  /** The keys of those that the repository has already, as after a revert. */
  onForge(pointers: LfsPointer[]): Promise<Set<string>>;
};

/** A new pointer may go only with its object, and that only without a secret. */
export async function checkLfs(files: LfsFile[], objects: LfsObjects, findSecrets: FindSecrets): Promise<Violation[]> {
  if (files.length === 0) return [];
  const pointers = distinctPointers(files.map(({ pointer }) => pointer));
  const holdsSecret = new Map<string, boolean>();
  for (const object of await objects.stored(pointers))
    holdsSecret.set(lfsKey(object), findSecrets(await buffer(object.read())).length > 0);
  const onForge = await objects.onForge(pointers.filter((pointer) => !holdsSecret.has(lfsKey(pointer))));

  return files.flatMap(({ path, pointer }) => {
    const key = pointer === "unreadable" ? pointer : lfsKey(pointer);
    if (onForge.has(key) || holdsSecret.get(key) === false) return [];
    const why = holdsSecret.has(key) ? "holds a secret" : "is a Git LFS pointer without its content";
    return [{ path, why, allowable: false }];
  });
}
