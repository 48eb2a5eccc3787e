import { cutWithNotice } from "@forgehand/shared/text";
import type { CiFailure } from "@forgehand/shared/domain";
import { type CommitStatus, digestOf, type ForgeRepository } from "@forgehand/forges";
import { happened, type KeyedEvent, type PullRequest, type Tx, toJson } from "@forgehand/db";

/** A repair has enough to do with these, and its commit is read afresh. */
const MAX_FAILURES = 50;
const MAX_LOGS = 10;
const MAX_LABEL_LENGTH = 1_000;
const MAX_LOG_BYTES = 16_000;
/** How long after a change CI may take to show up at all, and how long once it has said that it is running. */
const EXPECT_START_MS = 10 * 60_000;
const EXPECT_END_MS = 6 * 60 * 60_000;

/** Intake's columns of a `PullRequest` row. */
export type KnownPull = Omit<PullRequest, "itemId" | "branch" | "openedAt" | "logs"> & {
  logs: Record<string, string | null>;
};

const NOT_OPEN = { head: null, baseBranch: null, digest: null, logs: {}, expectUntil: null };
export const NEVER_READ = { ...NOT_OPEN, readings: 0 };

function toFailure({ name, description, url }: CommitStatus, log: string | null): CiFailure {
  return {
    name,
    description: cutWithNotice(description, MAX_LABEL_LENGTH),
    url: url && url.length <= MAX_LABEL_LENGTH ? url : null,
    log,
  };
}

function expectation(known: KnownPull, head: string, statuses: CommitStatus[]): Date | null {
  if (statuses.some(({ state }) => state === "pending")) return new Date(Date.now() + EXPECT_END_MS);
  const startsBy = Date.now() + EXPECT_START_MS;
  if (head !== known.head) return new Date(startsBy);
  // One job's end does not mean that all have begun.
  return known.expectUntil && new Date(Math.min(known.expectUntil.getTime(), startsBy));
}

/** Null unless the pull request is open. */
async function lookAt(remote: ForgeRepository, number: number) {
  const tips = await remote.findPullTips(number);
  if (tips?.state !== "open") return null;
  const { head, base, baseBranch, mergeable } = tips;
  const statuses = await remote.listStatuses(head);
  const digest = digestOf(JSON.stringify([head, base, baseBranch, mergeable, statuses.map(({ id }) => id)]));
  return { ...tips, statuses, digest };
}

export async function hasChanged(remote: ForgeRepository, known: Pick<KnownPull, "number" | "digest">) {
  return (await lookAt(remote, known.number))?.digest !== known.digest;
}

/** The pull request as it is now, with a `pull.read` if that differs from the last. One that is not open costs nothing. */
export async function readPull(
  remote: ForgeRepository,
  known: KnownPull,
  open: boolean,
): Promise<{ pull: KnownPull; events: KeyedEvent[] }> {
  const seen = open ? await lookAt(remote, known.number) : null;
  if (!seen) return { pull: { ...known, ...NOT_OPEN }, events: [] };

  const { number, head, base, baseBranch, mergeable, statuses, digest } = seen;
  if (digest === known.digest) return { pull: known, events: [] };

  const keptLogs = head === known.head ? known.logs : {};
  const logs: KnownPull["logs"] = {};
  const failures: CiFailure[] = [];
  for (const status of statuses.filter(({ state }) => state === "failed").slice(0, MAX_FAILURES)) {
    let log = failures.length >= MAX_LOGS ? null : keptLogs[status.id];
    if (log === undefined) log = await remote.readLogEnd(head, status, MAX_LOG_BYTES);
    logs[status.id] = log;
    failures.push(toFailure(status, log));
  }

  // Counted, since a state can come back and is news again when it does.
  const readings = known.readings + 1;
  const reading = { number, head, base, mergeable, failures };
  return {
    pull: { number, head, baseBranch, readings, digest, logs, expectUntil: expectation(known, head, statuses) },
    events: [happened(`pull/${number}/read/${readings}`, { type: "pull.read", reading })],
  };
}

/** `issue` is the item's own number. If that is a pull request, it is followed beside the newest of the bot's. */
export async function storePull(tx: Tx, itemId: string, issue: number, pull: KnownPull): Promise<void> {
  const { number, head, baseBranch, readings, digest, logs, expectUntil } = pull;
  await tx.pullRequest.updateMany({
    where: { itemId, number },
    data: { head, baseBranch, readings, digest, logs: toJson(logs), expectUntil },
  });
  await tx.pullRequest.updateMany({
    where: { itemId, number: { lt: number, not: issue }, head: { not: null } },
    data: NOT_OPEN,
  });
}
