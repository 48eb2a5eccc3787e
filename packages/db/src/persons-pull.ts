import { PersonsPull } from "@forgehand/shared/domain";
import type { Tx } from "./connect.ts";

/** The person's pull request that an item is about, as intake last read it. Null for an item of any other origin. */
export async function findPersonsPull(tx: Tx, itemId: string): Promise<PersonsPull | null> {
  const [row] = await tx.$queryRaw<{ pull: unknown }[]>`
    SELECT w.snapshot->'pull' AS pull FROM "Item" AS i
    JOIN "Watch" AS w ON w."repositoryId" = i."repositoryId" AND w.issue = i.issue WHERE i.id = ${itemId}`;
  return row?.pull ? PersonsPull.parse(row.pull) : null;
}
