import { orAbsent } from "../answers.ts";
import type { HistoryApi, ListedCommit } from "../forge.ts";
import { commonHistory } from "../history.ts";
import type { Routes } from "./routes.ts";

/**
 * The commits that were merged on top of the `listed` ones, newest first. `history` leads to `merge`. A squash or a
 * rebase builds on none of them, and so shows nothing.
 */
function mergedAbove(listed: ListedCommit[], merge: string, history: ListedCommit[]): ListedCommit[] {
  const known = new Set(listed.map(({ id }) => id));
  const byId = new Map(history.map((commit) => [commit.id, commit]));
  function downToListed(id = ""): ListedCommit[] | null {
    const line: ListedCommit[] = [];
    while (!known.has(id)) {
      const commit = byId.get(id);
      if (!commit || line.includes(commit)) return null;
      line.push(commit);
      id = commit.parents[0] ?? "";
    }
    return line;
  }
  // What merged is the second parent, or after a fast-forward the commit itself.
  return downToListed(byId.get(merge)?.parents[1]) ?? downToListed(merge) ?? [];
}

export function giteaHistory(routes: Pick<Routes, "find" | "list">): Omit<HistoryApi, "findTip"> {
  // Without these, Gitea works out each commit's diff and checks its signature.
  const common = commonHistory(routes, { stat: "false", files: "false", verification: "false" });
  return {
    ...common,

    // Gitea merges the branch, but lists the commits of a ref that moves some time after a push, and never after the merge.
    async findMerge(number) {
      const found = await common.findMerge(number);
      if (!found?.commit) return found;
      const firstPage = (await orAbsent(common.listCommits(found.commit, () => true))) ?? [];
      return { ...found, commits: [...mergedAbove(found.commits, found.commit, firstPage), ...found.commits] };
    },
  };
}
