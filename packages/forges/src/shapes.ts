// The parts of the JSON that Gitea took over from GitHub, and what they mean.
import { z } from "zod";
import type { Pull } from "@forgehand/shared/domain";
import { mentionsIn } from "@forgehand/shared/text";
import { clockOf, commitId, name, parse, rowId, serial, shortened, time } from "./answers.ts";
import type { Change, MergedPull, RepositoryFacts } from "./forge.ts";
import type { Response } from "./http.ts";

export const user = z.object({ login: name });
/** The login, which is empty for a deleted account. */
export const author = user.nullable().transform((found) => found?.login ?? "");
export const text = z
  .string()
  .nullish()
  .transform((given) => given ?? "");

export const repository = z.object({
  id: rowId,
  full_name: name,
  default_branch: name,
  clone_url: z.string().nullish(),
  ssh_url: z.string().nullish(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  has_pull_requests: z.boolean().optional(),
  permissions: z.object({ push: z.boolean() }).optional(),
});
type RepositoryRow = z.infer<typeof repository>;

export const change = z.object({
  id: rowId,
  number: serial,
  body: text,
  assignees: z.array(user.nullable()).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string().optional() })])).nullish(),
  pull_request: z.object({ merged_at: z.string().nullish() }).nullish(),
});

const state = z.enum(["open", "closed"]);
export const issue = change.extend({ user: author, title: shortened(1_000), state, created_at: time });
export const pull = z.object({ id: rowId, number: serial, state, created_at: time });
/** A pull request that was not merged may have anything, or nothing, in place of a commit. */
export const commitIfAny = commitId.nullable().catch(null);
export const closedPull = {
  title: shortened(1_000),
  body: text,
  merged_at: z.string().nullish(),
  merge_commit_sha: commitIfAny,
};
export const pullBase = z.object({ ref: name, sha: commitId, repo: z.object({ default_branch: name }).nullish() });
export const post = z.object({ id: rowId, user: author, body: text });
export const comment = post.extend({ created_at: time, updated_at: time });

export const byId = (one: { id: number }, other: { id: number }) => one.id - other.id;
export const byNumber = (one: { number: number }, other: { number: number }) => one.number - other.number;

/** `ownObstacle` is one that only this kind of forge has. */
export function obstacleOf(row: RepositoryRow, ownObstacle: string | null, canPush = row.permissions?.push) {
  if (row.archived) return "The repository is archived. Unarchive it in its settings.";
  if (ownObstacle) return ownObstacle;
  if (!canPush) return "My account cannot push to the repository. Give it write access.";
  if (row.has_pull_requests === false)
    return "Pull requests are switched off for the repository. Switch them on in its settings.";
  return null;
}

export function toFacts<Row extends RepositoryRow>(
  response: Response,
  schema: z.ZodType<Row>,
  obstacleIn: (row: Row) => string | null,
): RepositoryFacts {
  const row = parse(response, schema);
  return {
    remoteId: String(row.id),
    fullName: row.full_name,
    defaultBranch: row.default_branch,
    hasCommits: "empty" in row && row.empty === false,
    cloneUrls: [row.clone_url, row.ssh_url].flatMap((url) => url || []),
    obstacle: obstacleIn(row),
    readAt: clockOf(response),
  };
}

/** `comment` is the text of the one that a webhook is about. */
export function toChange(row: z.infer<typeof change>, comment = ""): Change {
  const mentions = mentionsIn(`${row.body}\n${comment}`);
  return {
    ...(mentions.length > 0 && { mentions }),
    number: row.number,
    isPull: Boolean(row.pull_request),
    assignees: row.assignees?.flatMap((assignee) => assignee?.login ?? []) ?? [],
    labels: row.labels?.flatMap((label) => (typeof label === "string" ? label : (label.name ?? []))) ?? [],
  };
}

/** `web` is the repository's page. */
export const toIssue = (row: z.infer<typeof issue>, web: string) => ({
  ...toChange(row),
  author: row.user,
  title: row.title,
  body: row.body,
  url: `${web}/issues/${row.number}`,
  open: row.state === "open",
  openedAt: row.created_at.toISOString(),
});

/** A pull request may come from the default branch, as for a release. Only people put commits there. */
export const toSource = (branch: string, isFork: boolean, base: z.infer<typeof pullBase>) => ({
  branch,
  isFork,
  canPush: !isFork && branch !== base.repo?.default_branch,
});

/** What comments, reviews and their notes all have. */
export const toPost = (row: z.infer<typeof post>) => ({ id: String(row.id), author: row.user, body: row.body });

/** Gitea leaves `issue_url` empty for a comment on a pull request. */
export const recentComment = comment.extend({ issue_url: text, pull_request_url: text });

export function toRecentComments(rows: z.infer<typeof recentComment>[]) {
  return rows.flatMap(({ issue_url, pull_request_url, user: author, body }) => {
    const number = /\/(\d{1,9})$/.exec(issue_url || pull_request_url)?.[1];
    return number ? { number: Number(number), author, body } : [];
  });
}

/** True from the `count`th row on, which ends a paged list. */
export function afterRows(count: number): () => boolean {
  let seen = 0;
  return () => ++seen >= count;
}

/** Of closed pull requests, those that were merged, the latest first. */
export function toMergedPulls<Row extends z.infer<z.ZodObject<typeof closedPull>>>(
  rows: Row[],
  toPull: (row: Row) => Pull,
  beforeOf: (row: Row) => string | null,
): MergedPull[] {
  const mergedAt = (row: Row) => Date.parse(row.merged_at ?? "") || 0;
  return rows
    .toSorted((one, other) => mergedAt(other) - mergedAt(one) || toPull(other).number - toPull(one).number)
    .flatMap((row) => {
      const [pulled, before, { title, body, merge_commit_sha: commit }] = [toPull(row), beforeOf(row), row];
      return pulled.state === "merged" && commit && before ? { ...pulled, title, body, commit, before } : [];
    });
}
