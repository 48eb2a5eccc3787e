import type { Db } from "@forgehand/db";
import { type LfsContent, type LfsPointer, lfsKey } from "./pointers.ts";

/** Those of the objects that the item's runs have made. A content is read only when it is asked for. */
export async function storedLfs(db: Db, itemId: string, pointers: LfsPointer[]): Promise<LfsContent[]> {
  if (pointers.length === 0) return [];
  const wanted = new Set(pointers.map(lfsKey));
  const rows = await db.lfsObject.findMany({ where: { itemId }, select: { oid: true, size: true } });
  return rows
    .filter((row) => wanted.has(lfsKey(row)))
    .map(({ oid, size }) => ({
      oid,
      size,
      async *read() {
        yield (await db.lfsObject.findUniqueOrThrow({ where: { itemId_oid: { itemId, oid } } })).content;
      },
    }));
}
