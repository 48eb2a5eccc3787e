import type { Tx } from "./connect.ts";

/** The numbers of the runs that tried the checks without the change, where a failure is good news. */
export async function evidenceRuns(tx: Tx, itemId: string): Promise<Set<number>> {
  const rows = await tx.run.findMany({
    where: { itemId, role: "checks", spec: { path: ["isSideRun"], equals: true } },
    select: { number: true },
  });
  return new Set(rows.map(({ number }) => number));
}
