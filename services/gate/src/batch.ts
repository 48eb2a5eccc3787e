// Many items' events share one transaction, because its commit costs more than deciding them does.
import { explain } from "@forgehand/shared/fault";
import type { Context } from "@forgehand/queue";
import {
  isLockTrouble,
  itemLabel,
  jsonText,
  raiseProblem,
  reportStall,
  SET_ASIDE_PROBLEM,
  storable,
  type Tx,
} from "@forgehand/db";
import { type Advanced, advanceItem, itemOf } from "./advance-item.ts";
import { type Claimed, claimItems, type Wanted } from "./claim.ts";
import { DECIDING, dueEvents, dueAfterFailure } from "./inbox.ts";
import { openOutbox, type Outbox } from "./outbox.ts";
import { hasNewWords, indexItems } from "./search-index.ts";
import { memoryOf } from "./state/memory.ts";
import { StoredItem } from "./state/stored.ts";
import { summarize } from "./state/summary.ts";
import { sheetOf } from "./wording/sheet.ts";

const FAILURES_BEFORE_SETTING_ASIDE = 5;
const EVENTS_PER_ITEM = 10;
/** The rest of a batch is left for the next, so that a transaction stays far shorter than a lease. */
const DECIDING_MS = 250;

/** What a transaction had in hand when it failed. */
type InHand = { rows: Claimed[]; eventId?: bigint };

/** One statement for items, effects and events, so that Postgres needs nothing more while another batch is decided. */
async function storeItems(tx: Tx, outbox: Outbox, all: Advanced[]): Promise<void> {
  const changed = all.filter(({ handled }) => handled.length > 0);
  if (changed.length === 0) return;
  const rows = changed.map(({ row, item, stageSince }) => ({
    id: row.id,
    state: StoredItem.write(item),
    stageSince,
    memory: memoryOf(item),
    ...(item.kind !== "unstarted" && { view: summarize(item), sheet: sheetOf(item) }),
  }));
  await tx.$executeRaw`
    WITH effects AS (${outbox.takeInsert()}), handled AS (
      UPDATE "Event" SET "handledAt" = clock_timestamp()
      WHERE id = ANY(${changed.flatMap(({ handled }) => handled.map(({ id }) => String(id)))}::bigint[])
    )
    UPDATE "Item" AS i SET state = n.state, view = n.view, sheet = n.sheet, stage = (n.view->>'stage')::"ItemStage",
      "stageSince" = n."stageSince", memory = n.memory, "updatedAt" = clock_timestamp()
    FROM jsonb_to_recordset(${jsonText(rows)}::jsonb)
      AS n (id text, state jsonb, view jsonb, sheet jsonb, "stageSince" timestamptz, memory int)
    WHERE i.id = n.id AND i.id = ANY(${rows.map(({ id }) => id)}::text[])`;
}

async function decideBatch({ config }: Context, tx: Tx, wanted: Wanted, inHand: InHand) {
  inHand.rows = await claimItems(tx, config, wanted);
  wanted.onClaim?.(inHand.rows.length);
  const untroubled = inHand.rows.filter((row) => !row.troubled).map((row) => row.id);
  const due = await dueEvents(tx, config, untroubled, wanted.alone ? 1 : EVENTS_PER_ITEM);
  const outbox = openOutbox(tx);
  const all: Advanced[] = [];
  const reworded: string[] = [];
  const deadline = performance.now() + DECIDING_MS;
  for (const row of inHand.rows) {
    const read = () => itemOf(config, row);
    const events = row.troubled ? await dueAfterFailure(tx, config, row.id, read) : (due.get(row.id) ?? []);
    // A state that cannot be read counts against this event, which is how it comes to be reported.
    inHand.eventId = events[0]?.id;
    const item = read();
    if (!item) continue;
    const advanced = await advanceItem({ config, tx, outbox }, row, item, events);
    all.push(advanced);
    if (hasNewWords(item, advanced.item)) reworded.push(row.id);
    if (!row.troubled && performance.now() > deadline) break;
  }
  await storeItems(tx, outbox, all);
  await indexItems(tx, config, reworded);
  return { all, wakeUps: outbox.wakeUps() };
}

/** The sweeper brings a failed event round again, until it has failed often enough to be set aside. */
async function recordFailure({ db, log }: Context, row: Claimed, eventId: bigint, error: unknown): Promise<void> {
  const label = itemLabel(row);
  const data = { failures: { increment: 1 }, error: storable(explain(error)) };
  const { failures, type } = await db.event.update({ where: { id: eventId }, data });
  if (failures === 1) log.warn({ item: label, err: error }, `Could not handle ${type}`);
  if (failures < FAILURES_BEFORE_SETTING_ASIDE) return;

  const message = `${label} is held up: its event ${type} keeps failing and was set aside (${data.error}). Only stop, abandon and status get through. \`forgehand replay ${label}\` tries it again, and so does a restart.`;
  await db.$transaction(async (tx) => {
    await tx.event.update({ where: { id: eventId }, data: { setAsideAt: new Date() } });
    await raiseProblem(tx, log.child({ item: label }), SET_ASIDE_PROBLEM + eventId, message);
    const reason = `Forgehand met an error of its own. An administrator finds it under problems, and \`forgehand replay ${label}\` tries again.`;
    await reportStall(tx, row.id, DECIDING, reason);
  });
}

/** Postgres refused some write, so each item tries its next event alone, and the fault falls on the one that has it. */
async function handleOneByOne(context: Context, rows: Claimed[]): Promise<string[]> {
  const advanced: string[] = [];
  for (const { id } of rows) advanced.push(...(await handleBatch(context, { asked: [id], alone: true })));
  return advanced;
}

/** Handles events that are due, each item's in order. Gives the items that moved on, and may have more. */
export async function handleBatch(context: Context, wanted: Wanted): Promise<string[]> {
  const inHand: InHand = { rows: [] };
  let committed;
  try {
    committed = await context.db.$transaction((tx) => decideBatch(context, tx, wanted, inHand));
  } catch (error) {
    const [first] = inHand.rows;
    if (!first) throw error;
    if (!wanted.alone) return handleOneByOne(context, inHand.rows);
    if (inHand.eventId && !isLockTrouble(error)) await recordFailure(context, first, inHand.eventId, error);
    return [];
  }

  context.queues.wakeAll(committed.wakeUps);
  for (const { row, handled, failed } of committed.all) {
    for (const each of handled) {
      each.count?.();
      context.log[each.news ? "info" : "debug"]({ item: itemLabel(row), event: each.type }, each.news ?? "Handled");
    }
    if (failed) await recordFailure(context, row, failed.id, failed.error);
  }
  return committed.all.filter(({ handled, failed }) => handled.length > 0 && !failed).map(({ row }) => row.id);
}
