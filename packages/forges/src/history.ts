// Reading commits, on a forge whose REST API is laid out as GitHub's.
import { z } from "zod";
import { commitId, name, shortened } from "./answers.ts";
import type { HistoryApi } from "./forge.ts";
import type { Query, routesByAddress } from "./routes.ts";
import { commitIfAny } from "./shapes.ts";

const commit = z
  .object({
    sha: commitId,
    parents: z.array(z.object({ sha: commitId })),
    commit: z.object({ message: shortened(20_000) }),
  })
  .transform((row) => ({ id: row.sha, parents: row.parents.map(({ sha }) => sha), message: row.commit.message }));

const merged = z.object({ title: shortened(1_000), merge_commit_sha: commitIfAny, base: z.object({ ref: name }) });

/** `query` goes with every request for commits. */
export function commonHistory(
  { find, list }: Pick<ReturnType<typeof routesByAddress>, "find" | "list">,
  query: Query = {},
): Omit<HistoryApi, "findTip"> {
  return {
    listCommits: (tip, enough) => list("/commits", { ...query, sha: tip }, commit, enough),

    async findMerge(number) {
      const row = await find(`/pulls/${number}`, merged);
      if (!row) return null;
      const commits = await list(`/pulls/${number}/commits`, query, commit);
      return { title: row.title, baseBranch: row.base.ref, commit: row.merge_commit_sha || null, commits };
    },
  };
}
