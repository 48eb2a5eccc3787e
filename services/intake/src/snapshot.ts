import { isDeepStrictEqual } from "node:util";
import type { IssueSnapshot } from "@forgehand/shared/domain";
import { digestOf, handoverIn, type Issue, mentionNameOf, type RemoteFile } from "@forgehand/forges";
import { type KeyedEvent, toJson } from "@forgehand/db";
import { gatherBrief, gatherPullBrief, gatherUnassignedBrief, type StoredFile } from "./brief.ts";
import { knownLabels, labelsByOperators } from "./labels.ts";
import { inspectRepository, type OwnIssue } from "./own-issue.ts";
import { describePull } from "./persons-pull.ts";
import type { StoredIssue, Version } from "./stored-issue.ts";
import type { SyncTarget } from "./target.ts";
import { commentsByOthers, readThread } from "./thread.ts";
import { authorOf } from "./timeline.ts";

type Reading = OwnIssue & { issue: Issue; stored: StoredIssue | null; events: KeyedEvent[] };

/** The files that came with these comments, other than those that a text links to. */
async function attachedTo({ remote, issue }: SyncTarget, commentIds: Set<string>, linked: RemoteFile[]) {
  const all = commentIds.size > 0 ? await remote.listCommentFiles?.(issue) : null;
  return (all ?? [])
    .flatMap(({ commentId, files }) => (commentIds.has(commentId) ? files : []))
    .filter((file) => !linked.some(({ id }) => id === file.id));
}

/** The issue and its surroundings. `version` is null when they are as they were. A quiet issue costs no request here. */
export async function takeSnapshot(
  target: SyncTarget,
  { issue, timeline, people, stored, events, baseState: fresh }: Reading,
): Promise<{ version: Version | null; files: StoredFile[]; blockers: number[] }> {
  const last = stored?.version;
  const baseState =
    fresh ?? (!last || last.snapshot.obstacle || events.length > 0 ? await inspectRepository(target) : last.snapshot);
  const blockers =
    (issue.hasDependencies ?? timeline.some((entry) => entry.kind === "dependency"))
      ? await target.remote.listOpenBlockers(issue.number)
      : [];

  // Only an operator's assignment allows downloads. Each assignment gathers afresh.
  const assignment = timeline.findLast(
    (entry) => handoverIn(entry, people) === "given" && people.operatorOf(entry.actor),
  );
  const pasted = timeline.flatMap((entry) =>
    entry.kind === "comment" && !entry.edited && authorOf(entry, people) ? entry.files : [],
  );
  const [lastBriefDigest, lastThreadDigest, lastAttachedDigest = ""] = last?.sources.split("/") ?? [];

  // Write access can be given or taken at any time, so it is looked up again before an event can start a planner.
  const comments = commentsByOthers(timeline, people);
  const threadDigest = digestOf(JSON.stringify(comments.map(({ id, actor, body }) => [id, actor, body])));
  const known = lastThreadDigest === threadDigest && events.length === 0 && last?.snapshot.brief.thread;
  const thread = known || (await readThread(target.remote, comments));
  const kept = new Set(thread.comments.map(({ id }) => id));

  const files = [...issue.files, ...pasted, ...comments.flatMap((entry) => (kept.has(entry.id) ? entry.files : []))];
  const briefDigest = digestOf(JSON.stringify([issue.title, issue.body, files, assignment?.id]));
  const isKnown = known && lastBriefDigest === briefDigest;
  const attached = isKnown ? null : await attachedTo(target, kept, files);
  const attachedDigest = attached ? attached.length > 0 && digestOf(JSON.stringify(attached)) : lastAttachedDigest;
  const sources = [briefDigest, threadDigest, attachedDigest].filter(Boolean).join("/");
  const whole = { ...issue, files: [...files, ...(attached ?? [])] };
  const gathered =
    last && lastBriefDigest === briefDigest && lastAttachedDigest === (attachedDigest || "")
      ? { brief: last.snapshot.brief, files: [] }
      : issue.isPull
        ? await gatherPullBrief(target, whole, people)
        : assignment
          ? await gatherBrief(target, whole)
          : await gatherUnassignedBrief(target, whole, people);

  const described = issue.isPull ? await describePull(target, issue, last?.snapshot.pull) : null;
  const operatorLabels = labelsByOperators(issue.labels, timeline, people, knownLabels(target.repository.labels));
  const snapshot: IssueSnapshot = {
    brief: { ...gathered.brief, thread },
    url: issue.url,
    open: issue.open,
    base: baseState.base,
    bot: mentionNameOf(people.bot),
    blockers: blockers.map(({ ref, url }) => ({ ref, url })),
    obstacle: baseState.obstacle,
    ...(described && { ...described, base: described.pull.baseBranch }),
    ...(operatorLabels.length > 0 && { operatorLabels }),
  };
  const same = last?.sources === sources && isDeepStrictEqual(toJson(snapshot), last.snapshot);
  return {
    version: same ? null : { number: (last?.number ?? 0) + 1, snapshot, sources },
    files: gathered.files,
    blockers: blockers.filter((blocker) => blocker.sameRepository).map((blocker) => blocker.number),
  };
}
