// The parts of Gitea's own JSON that Forgehand reads, and what they mean.
import { z } from "zod";
import { name, rowId, shortened } from "../answers.ts";
import type { Comment, Entry, RemoteFile } from "../forge.ts";
import * as common from "../shapes.ts";
import { sortKeyOfId } from "../sort-key.ts";

export const repository = common.repository.extend({
  empty: z.boolean(),
  mirror: z.boolean(),
  internal_tracker: z.object({ enable_issue_dependencies: z.boolean() }).nullish(),
});

export const attachment = z
  .object({ uuid: name, name: shortened(255) })
  .transform(({ uuid, name }) => ({ id: uuid, name }));

export const issue = common.issue.extend({
  assets: z.array(attachment).nullish(),
  repository: z.object({ id: z.number(), full_name: name }),
});

export const label = z.object({ id: rowId, name: z.string() });

export const timelineEntry = common.comment.extend({
  type: z.string(),
  assignee: common.user.nullish(),
  removed_assignee: z.boolean().optional(),
  label: label.nullish(),
  review_id: rowId.optional(),
});

function ownObstacleOf(row: z.infer<typeof repository>): string | null {
  if (row.mirror) return "The repository is a mirror, which takes no pushes. Use the repository that it mirrors.";
  // A lack of access is told first.
  if (row.empty && row.permissions?.push)
    return "The repository has no commits, so a pull request has nothing to build on. Push a first commit.";
  return null;
}

export const obstacleOf = (row: z.infer<typeof repository>) => common.obstacleOf(row, ownObstacleOf(row));

// Gitea keeps whole seconds, so an edit within the comment's first second does not show.
const wasEdited = (row: z.infer<typeof common.comment>) => row.updated_at > row.created_at;

export function toComment(row: z.infer<typeof common.comment>, issueUrl: string): Comment {
  const url = `${issueUrl}#issuecomment-${row.id}`;
  return { ...common.toPost(row), order: sortKeyOfId(row.id), url, edited: wasEdited(row) };
}

const PLAIN_KINDS = new Map<string, "closed" | "reopened" | "merged" | "dependency">([
  ["close", "closed"],
  ["reopen", "reopened"],
  ["merge_pull", "merged"],
  ["add_dependency", "dependency"],
]);

/** The timeline leaves a comment's attachments out, but the editor links each file that is pasted or dropped in. */
export function filesIn(body: string): RemoteFile[] {
  const links = /(?:\[([^[\]]{1,200})\]\(|alt="([^"]{1,200})" src=")\/?attachments\/([0-9a-f-]{36})/g;
  return [...body.matchAll(links)].map(([, text, alt, id = ""]) => ({ id, name: text ?? alt ?? id }));
}

export function toEntries(row: z.infer<typeof timelineEntry>): Entry[] {
  // One sequence numbers the entries of all issues and pull requests.
  const entry = { id: String(row.id), order: sortKeyOfId(row.id), at: row.created_at.toISOString(), actor: row.user };
  if (row.type === "comment")
    return [{ ...entry, kind: "comment", body: row.body, edited: wasEdited(row), files: filesIn(row.body) }];
  if (row.type === "assignees" && row.assignee) {
    return [{ ...entry, kind: row.removed_assignee ? "unassigned" : "assigned", assignee: row.assignee.login }];
  }
  if (row.type === "review_request" && row.assignee) {
    const kind = row.removed_assignee ? "review_unrequested" : "review_requested";
    return [{ ...entry, kind, reviewer: row.assignee.login }];
  }
  if (row.type === "label" && row.label) {
    const kind = row.body === "1" ? "labelled" : "unlabelled";
    return [{ ...entry, kind, label: row.label.name, labelId: String(row.label.id) }];
  }
  if (row.review_id && (row.type === "review" || row.type === "dismiss_review")) {
    const reviewId = String(row.review_id);
    if (row.type === "dismiss_review") return [{ ...entry, kind: "dismissed", reviewId }];
    return [{ ...entry, kind: "reviewed", reviewId, ...(wasEdited(row) && { editedTo: row.body }) }];
  }
  const kind = PLAIN_KINDS.get(row.type);
  return kind ? [{ ...entry, kind }] : [];
}
