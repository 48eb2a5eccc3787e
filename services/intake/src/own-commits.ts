import type { ListedCommit } from "@forgehand/forges";
import type { Work } from "@forgehand/shared/domain";

/**
 * Whether a pull request has a commit that Forgehand did not push. Names and addresses would not tell: anybody can set
 * them, and an amended commit keeps its author. Null if either side is unknown.
 */
export function hasPersonsCommit(commits: ListedCommit[], pushed: Work[]): boolean | null {
  if (commits.length === 0 || pushed.length === 0) return null;
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  function leadingTo(head: string | undefined): Set<string> {
    const found = new Set(head ? [head] : []);
    for (const id of found) for (const parent of parentsOf.get(id) ?? []) found.add(parent);
    return found;
  }
  const own = new Set(
    pushed.flatMap(({ head, onto }) => {
      const before = leadingTo(onto);
      return [...leadingTo(head)].filter((id) => !before.has(id));
    }),
  );
  return commits.some(({ id }) => !own.has(id));
}
