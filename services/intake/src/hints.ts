import type { Change } from "@forgehand/forges";
import type { Context } from "@forgehand/queue";
import { type Hint, type Repository, syncGroup, type Tx } from "@forgehand/db";

/** The issues that these changes concern: those with an item, those that one waits for, those that `mayBeWork`, and people's pull requests. */
export async function hintsFor(
  tx: Tx,
  repositoryId: number,
  changes: Change[],
  mayBeWork: (issue: Change) => boolean,
): Promise<Hint[]> {
  if (changes.length === 0) return [];
  const numbers = changes.map(({ number }) => number);
  const handedOver = changes.filter((change) => !change.isPull && mayBeWork(change)).map(({ number }) => number);
  const pulls = changes.filter(({ isPull }) => isPull).map(({ number }) => number);
  const rows = await tx.$queryRaw<Pick<Hint, "issue" | "pull">[]>`
    SELECT unnest(${handedOver}::int[]) AS issue, NULL::int AS pull
    UNION SELECT n, NULL FROM unnest(${pulls}::int[]) AS n WHERE NOT EXISTS (
      SELECT 1 FROM "PullRequest" AS p JOIN "Item" AS i ON i.id = p."itemId"
      WHERE i."repositoryId" = ${repositoryId} AND p.number = n)
    UNION SELECT issue, NULL FROM "Watch"
      WHERE "repositoryId" = ${repositoryId} AND (issue = ANY(${numbers}::int[]) OR blockers && ${numbers}::int[])
    UNION SELECT i.issue, p.number FROM "PullRequest" AS p JOIN "Item" AS i ON i.id = p."itemId"
      WHERE i."repositoryId" = ${repositoryId} AND p.number = ANY(${numbers}::int[])
    ORDER BY issue`;
  return rows.map((row) => ({ repositoryId, ...row }));
}

export function wakeSyncs({ queues }: Context, repository: Repository, hints: Hint[], reason: string): void {
  for (const hint of hints) queues.wake("sync", syncGroup(hint), `${repository.project}#${hint.issue}: ${reason}`);
}
