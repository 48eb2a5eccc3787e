import type { Config } from "@forgehand/config";
import { Event, Origin } from "@forgehand/shared/domain";
import { countRun, countStageTime } from "@forgehand/observability/metrics";
import { itemLabel, projectOf, reportStall, type Tx } from "@forgehand/db";
import { address } from "./addressing.ts";
import type { Claimed } from "./claim.ts";
import { nudge } from "./nudges.ts";
import { DECIDING, type PendingEvent } from "./inbox.ts";
import type { Outbox } from "./outbox.ts";
import { policyOf } from "./policy.ts";
import { decide, newItem } from "./rules/decide.ts";
import type { Item } from "./state/item.ts";
import { StoredItem } from "./state/stored.ts";
import { stageOf, summarize } from "./state/summary.ts";

/** `news` is a line for the log, and `count` adds to the metrics. Both wait for the commit. */
type Handled = { id: bigint; type: string; news: string | null; count?(): void };

/** An item after some of its events. `failed` is the one that the rules threw on. */
export type Advanced = {
  row: Claimed;
  item: Item;
  stageSince: Date | null;
  handled: Handled[];
  failed?: { id: bigint; error: unknown };
};

/** An item whose project has left the configuration keeps its last policy, so that it can still be ended. */
export function itemOf(config: Config, row: Claimed): Item | null {
  const project = projectOf(config, row.repository);
  const stored = row.state === null ? null : StoredItem.read(row.state);
  const policy = project && policyOf(config, project, row.allGates);
  return policy ? { ...(stored ?? newItem(policy)), policy, origin: Origin.parse(row.origin) } : stored;
}

const stageOrNull = (item: Item) => (item.kind === "unstarted" ? null : stageOf(item));

function stateLine(item: Item): string | null {
  if (item.kind === "unstarted") return null;
  const { stage, waitingFor, ask, pr } = summarize(item);
  const about = ask ? ` (rev-${ask.rev})` : pr && waitingFor ? ` (${pr.url})` : "";
  return `Now ${stage}${waitingFor ? `, waiting for ${waitingFor}` : ""}${about}`;
}

/** Decides an item's events in order, and puts their effects in the outbox. The caller stores the item. */
export async function advanceItem(
  { config, tx, outbox }: { config: Config; tx: Tx; outbox: Outbox },
  row: Claimed,
  start: Item,
  events: PendingEvent[],
): Promise<Advanced> {
  // The item's thread is in the chat where it was asked for, or else in its project's.
  const ownChat = row.chat !== null && config.chats.has(row.chat) ? row.chat : null;
  const chat = ownChat ?? config.projects.get(row.repository.project)?.chat ?? null;
  const audience = { label: itemLabel(row), chat };
  const advanced: Advanced = { row, item: start, stageSince: row.stageSince, handled: [] };
  let lineBefore = stateLine(start);

  for (const { id, key, payload } of events) {
    const { data: event, error } = Event.safeParse(payload);
    if (!event) return { ...advanced, failed: { id, error } };
    const { item: before, stageSince } = advanced;
    const cause = { itemId: row.id, label: audience.label, key, at: event.at, hasStatus: before.shown.status !== null };
    if (event.type === "replay" || event.type === "redeliver") {
      await outbox.flush();
      for (const wakeUp of await nudge(tx, row, audience.chat, event)) outbox.wake(cause, wakeUp);
      if (event.type === "replay") await reportStall(tx, row.id, DECIDING, null);
      advanced.handled.push({ id, type: event.type, news: null });
      continue;
    }

    let decision, addressed;
    try {
      decision = decide(before, event);
      addressed = address(before, decision, event, audience);
    } catch (error) {
      return { ...advanced, failed: { id, error } };
    }
    await outbox.add(cause, addressed);

    const { item } = decision;
    const line = stateLine(item);
    const left = stageOrNull(before);
    const movedAt = left === stageOrNull(item) ? null : new Date();
    advanced.item = item;
    advanced.stageSince = movedAt ?? stageSince;
    advanced.handled.push({
      id,
      type: event.type,
      news: line === lineBefore ? null : line,
      count() {
        if (event.type === "run.ended") countRun(row.repository.project, event);
        if (movedAt && left && stageSince) countStageTime(left, (+movedAt - +stageSince) / 1000);
      },
    });
    lineBefore = line;
  }
  return advanced;
}
