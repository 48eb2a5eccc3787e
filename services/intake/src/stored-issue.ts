import { z } from "zod";
import { IssueSnapshot } from "@forgehand/shared/domain";
import type { SortKey } from "@forgehand/forges";
import type { Tx } from "@forgehand/db";
import type { KnownPull } from "./pull-reading.ts";

/** All that a sync needs of an earlier event: its text, to notice an edit. */
const KnownEvent = z.object({ type: z.string(), text: z.string().optional() });
export type KnownEvents = ReadonlyMap<string, z.infer<typeof KnownEvent>>;

const JobLogs = z.record(z.string(), z.string().nullable());

/** `sources` has digests between slashes: of what the brief was gathered from, of its thread, and of any files attached there. */
export type Version = { number: number; snapshot: IssueSnapshot; sources: string };

/** What Postgres already knows of an issue that has an item. */
export type StoredIssue = {
  itemId: string;
  startsAt: SortKey;
  version: Version | null;
  /** The events that came from the forge, by key. */
  events: KnownEvents;
  /** The item's current pull request. */
  pull: KnownPull | null;
  /** The person's pull request that the item is about. */
  personsPull: KnownPull | null;
};

export async function loadStoredIssue(tx: Tx, repositoryId: number, issue: number): Promise<StoredIssue | null> {
  const where = { repositoryId_issue: { repositoryId, issue } };
  const watch = await tx.watch.findUnique({ where });
  if (!watch) return null;
  const item = await tx.item.findUniqueOrThrow({
    where,
    select: {
      id: true,
      events: { where: { key: { startsWith: "forge/" } }, select: { key: true, payload: true } },
      pulls: { orderBy: { number: "desc" } },
    },
  });
  const pulls = item.pulls.map((pull) => ({ ...pull, logs: JobLogs.parse(pull.logs ?? {}) }));
  const { versions, snapshot, sources } = watch;
  return {
    itemId: item.id,
    startsAt: watch.startsAt,
    version: snapshot && sources ? { number: versions, snapshot: IssueSnapshot.parse(snapshot), sources } : null,
    events: new Map(item.events.map(({ key, payload }) => [key, KnownEvent.parse(payload)])),
    pull: pulls.find(({ number }) => number !== issue) ?? null,
    personsPull: pulls.find(({ number }) => number === issue) ?? null,
  };
}
