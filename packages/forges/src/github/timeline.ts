import { z } from "zod";
import { expectShape, rowId, time } from "../answers.ts";
import type { Entry } from "../forge.ts";
import * as shapes from "../shapes.ts";
import { byOrder } from "../sort-key.ts";
import { filesIn } from "./files.ts";
import type { Routes } from "./routes.ts";
import { comment, sortKeyOf, toComment } from "./shapes.ts";

const event = z.object({ id: rowId, actor: shapes.author, created_at: time });
const assignment = event.extend({ assignee: shapes.user.nullish(), assigner: shapes.user.nullish() });
const reviewRequest = event.extend({
  requested_reviewer: shapes.user.nullish(),
  review_requester: shapes.user.nullish(),
});
const labelling = event.extend({ label: z.object({ name: z.string() }) });
const dismissal = event.extend({ dismissed_review: z.object({ review_id: rowId }) });
const review = z.object({ id: rowId, user: shapes.author, submitted_at: time.nullish() });
const anyRow = z.looseObject({ event: z.string().optional() });

const common = (row: z.infer<typeof event>, kind: "handover" | "stateChange") => ({
  id: `event/${row.id}`,
  order: sortKeyOf(kind, row.created_at, row.id),
  at: row.created_at.toISOString(),
  actor: row.actor,
});

/** Null for a comment, and for the many kinds that mean nothing to Forgehand. One that it knows and cannot read throws. */
function toEntry(row: z.infer<typeof anyRow>): Entry | null {
  switch (row.event) {
    case "assigned":
    case "unassigned": {
      // Where there is an `assigner`, `actor` is the assignee.
      const { assignee, assigner, ...rest } = expectShape(row, assignment);
      const entry = common({ ...rest, actor: assigner?.login ?? rest.actor }, "handover");
      return { ...entry, kind: row.event, assignee: assignee?.login ?? "" };
    }
    case "review_requested":
    case "review_request_removed": {
      // A team's request names no reviewer.
      const { requested_reviewer: reviewer, review_requester: by, ...rest } = expectShape(row, reviewRequest);
      const entry = common({ ...rest, actor: by?.login ?? rest.actor }, "handover");
      const kind = row.event === "review_requested" ? row.event : "review_unrequested";
      return reviewer ? { ...entry, kind, reviewer: reviewer.login } : null;
    }
    case "labeled":
    case "unlabeled": {
      const given = expectShape(row, labelling);
      const kind = row.event === "labeled" ? "labelled" : "unlabelled";
      return { ...common(given, "handover"), kind, label: given.label.name };
    }
    case "closed":
    case "reopened":
    case "merged":
      return { ...common(expectShape(row, event), "stateChange"), kind: row.event };
    case "reviewed": {
      const { id, user, submitted_at: at } = expectShape(row, review);
      if (!at) return null;
      const entry = { id: `reviewed/${id}`, order: sortKeyOf("review", at, id), at: at.toISOString() };
      return { ...entry, actor: user, kind: "reviewed", reviewId: String(id) };
    }
    case "review_dismissed": {
      const given = expectShape(row, dismissal);
      return { ...common(given, "stateChange"), kind: "dismissed", reviewId: String(given.dismissed_review.review_id) };
    }
    default:
      return null;
  }
}

async function commentsAmong(routes: Routes, rows: z.infer<typeof anyRow>[]): Promise<Entry[]> {
  const given = rows.filter((row) => row.event === "commented").map((row) => expectShape(row, comment));
  return (await routes.withEditors(given)).map((row) => {
    const { author, ...rest } = toComment(row, row.editor !== "nobody");
    const files = filesIn(row.body, routes.client.config.url, `comments/${row.id}`);
    return { ...rest, kind: "comment", at: row.created_at.toISOString(), actor: author, files };
  });
}

/** A merge is recorded as a closing too, which can show first. Taken at its word, it would drop the milestone. */
async function withoutClosingByMerge(routes: Routes, number: number, entries: Entry[]): Promise<Entry[]> {
  const last = entries.findLast(({ kind }) => kind === "closed" || kind === "reopened");
  if (last?.kind !== "closed") return entries;
  if (entries.some(({ kind }) => kind === "merged")) return entries.filter((entry) => entry !== last);
  const { pull_request: pull } = await routes.get(`/issues/${number}`, shapes.change);
  return pull?.merged_at ? entries.map((entry) => (entry === last ? { ...last, kind: "merged" } : entry)) : entries;
}

export async function findTimeline(routes: Routes, number: number): Promise<Entry[] | null> {
  const rows = await routes.findBy(() => routes.pages(`/issues/${number}/timeline`, {}, z.array(anyRow)));
  if (!rows) return null;
  const entries = [...rows.flatMap((row) => toEntry(row) ?? []), ...(await commentsAmong(routes, rows))];
  return withoutClosingByMerge(routes, number, entries.sort(byOrder));
}
