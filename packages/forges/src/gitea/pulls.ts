import { z } from "zod";
import type { Pull } from "@forgehand/shared/domain";
import { commitId } from "../answers.ts";
import { type PullApi, type PullTips, sameLogin } from "../forge.ts";
import * as shapes from "../shapes.ts";
import { reviewRows } from "./reviews.ts";
import type { Routes } from "./routes.ts";

// Gitea has no draft flag to set. A draft is a pull request whose title begins with one of these.
const DRAFT_PREFIX = "WIP: ";
const DRAFT_PREFIXES = /^(?:(?:WIP:|\[WIP\])\s*)+/i;

const pull = shapes.pull.extend({
  merged: z.boolean(),
  // `ref` turns into refs/pull/N/head once the branch is deleted. `label` keeps the name.
  head: z.object({ label: z.string(), repo_id: z.number() }),
  // Forgejo's 1 is AGit: the head is on no branch, and its label is what the author chose.
  flow: z.number().optional(),
});

const details = pull.extend({
  title: z.string(),
  mergeable: z.boolean(),
  head: pull.shape.head.extend({ sha: commitId, ref: z.string().optional() }),
  base: shapes.pullBase,
  requested_reviewers: z.array(shapes.user.nullable()).nullish(),
});

// `base.sha` follows the branch, but `merge_base` stays as it was at the merge.
const closed = pull.extend({ ...shapes.closedPull, merge_base: shapes.commitIfAny });

export function giteaPulls(routes: Routes): PullApi {
  const { web, remoteId, get, find, list, create, write } = routes;

  const toPull = ({ number, merged, state }: z.infer<typeof pull>): Pull => ({
    number,
    url: `${web}/pulls/${number}`,
    state: merged ? "merged" : state,
  });

  /** Anybody who can read the repository can open an AGit pull request. In Gitea, only its `ref` shows that. */
  const isFork = ({ head, flow }: z.infer<typeof details>) =>
    String(head.repo_id) !== remoteId || Boolean(flow) || head.ref?.startsWith("refs/pull/") === true;

  const toTips = (row: z.infer<typeof details>): PullTips => ({
    ...toPull(row),
    ...shapes.toSource(row.head.label, isFork(row), row.base),
    head: row.head.sha,
    base: row.base.sha,
    baseBranch: row.base.ref,
    mergeable: row.mergeable,
  });

  /** `requested_reviewers` also holds whoever has reviewed. A request stands only while it is the person's last row. */
  async function stillRequested(row: z.infer<typeof details>): Promise<string[]> {
    const listed = row.requested_reviewers?.flatMap((user) => user?.login ?? []) ?? [];
    if (listed.length === 0) return [];
    const reviews = (await reviewRows(routes, row.number)).filter(({ state }) => state !== "PENDING");
    return listed.filter((login) => reviews.findLast(({ user }) => sameLogin(user, login))?.state === "REQUEST_REVIEW");
  }

  return {
    async findPull(number) {
      const row = await find(`/pulls/${number}`, details);
      return row && { ...toTips(row), requestedReviewers: await stillRequested(row) };
    },

    async findPullTips(number) {
      const row = await find(`/pulls/${number}`, details);
      return row && toTips(row);
    },

    // `?head=` is ignored, and /pulls/{base}/{head} gives only the oldest and misses a retargeted one. So: newest first.
    async findPulls(branch, since) {
      const rows = await list("/pulls", { state: "all" }, pull, (row) => row.created_at < since);
      return rows
        .filter((row) => row.created_at >= since)
        .filter((row) => row.head.label === branch && String(row.head.repo_id) === remoteId && !row.flow)
        .sort(shapes.byNumber)
        .map(toPull);
    },

    async listMergedPulls(count) {
      const rows = await list("/pulls", { state: "closed", sort: "recentupdate" }, closed, shapes.afterRows(count));
      return shapes.toMergedPulls(rows.slice(0, count), toPull, (row) => row.merge_base);
    },

    async createPull({ branch, base, title, body, draft }) {
      const wanted = { head: branch, base, title: draft ? DRAFT_PREFIX + title : title, body };
      return toPull(await create("/pulls", wanted, pull));
    },

    async endDraft(number) {
      const { title } = await get(`/pulls/${number}`, details);
      if (!DRAFT_PREFIXES.test(title)) return;
      // An empty title would be taken for no change.
      await write("PATCH", `/pulls/${number}`, { title: title.replace(DRAFT_PREFIXES, "") || "Untitled" });
    },
  };
}
