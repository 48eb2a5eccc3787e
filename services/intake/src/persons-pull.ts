// An item whose own number is a pull request that a person opened.
import { type BotIdentity, type Entry, type Issue, sameLogin } from "@forgehand/forges";
import type { KeyedEvent } from "@forgehand/db";
import { notYet } from "@forgehand/queue";
import type { PersonsPull } from "@forgehand/shared/domain";
import { type KnownPull, NEVER_READ, readPull } from "./pull-reading.ts";
import type { StoredIssue } from "./stored-issue.ts";
import type { SyncTarget } from "./target.ts";
import { isOpen } from "./timeline.ts";

/** The bot's own pull requests stay with their issue's item. */
export const isByPerson = (issue: Issue | null, { bot }: BotIdentity) =>
  issue?.isPull === true && !sameLogin(issue.author, bot);

/** A request for the bot's review that has been neither withdrawn nor met. */
export function standingReviewRequest(timeline: Entry[], { bot }: BotIdentity): Entry | undefined {
  const last = timeline.findLast((entry) =>
    "reviewer" in entry ? sameLogin(entry.reviewer, bot) : entry.kind === "reviewed" && sameLogin(entry.actor, bot),
  );
  return last?.kind === "review_requested" ? last : undefined;
}

/** Its part of the snapshot. */
export async function describePull(
  { remote, project }: SyncTarget,
  { number, author }: Issue,
  last: PersonsPull | undefined,
): Promise<{ url: string; pull: PersonsPull }> {
  const tips = await remote.findPullTips(number);
  // It was there a moment ago, and the next try finds out whether it has been deleted.
  if (!tips) throw notYet("The forge does not show the pull request.", 1_000);
  const { url, branch, head, baseBranch } = tips;
  // One whose branch has been deleted can look like a fork's.
  const isFork = last && tips.state !== "open" ? last.isFork : tips.isFork;
  const canPush = tips.canPush && branch !== project.base;
  return { url, pull: { author, branch, head, baseBranch, isFork, canPush } };
}

const mayStartWork = ({ event }: KeyedEvent) => event.type === "issue.assigned" || event.type === "message";

/** The gate keeps no reading while it has no work on the pull request, so whatever may start some brings a new one. */
export async function readPersonsPull(
  { remote, issue: number }: SyncTarget,
  stored: StoredIssue | null,
  { timeline, events, isQuiet }: { timeline: Entry[]; events: KeyedEvent[]; isQuiet: boolean },
): Promise<{ pull: KnownPull; events: KeyedEvent[] } | null> {
  const known = stored?.personsPull ?? { ...NEVER_READ, number };
  if (isQuiet && stored?.personsPull) return null;
  return readPull(remote, events.some(mayStartWork) ? { ...known, digest: null } : known, isOpen(timeline));
}
