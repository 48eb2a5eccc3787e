import { type Effect, type EffectOf, WITHDRAWS } from "@forgehand/shared/domain";
import type { QueueName, WakeUp } from "@forgehand/queue";
import {
  addEvents,
  jsonText,
  VM_COMMANDS_GROUP,
  Prisma,
  addVmCommand,
  storable,
  threadGroup,
  type Tx,
} from "@forgehand/db";
import type { Addressed } from "./addressing.ts";

/**
 * The event that was decided on. Its key makes each effect's key the same on every replay. `hasStatus`: the item had a
 * status comment before it.
 */
type Cause = { itemId: string; label: string; key: string; at: string; hasStatus: boolean };

/** A `direct` row is done at once: the request that brought the message is waiting to read it. */
type Row = { itemId: string; key: string; queue: QueueName | "direct"; groupName: string; payload: Effect };

export type Outbox = ReturnType<typeof openOutbox>;

export const askKey = (rev: number) => `ask/${rev}`;

/** The effects that post an ask: on the issue, in chat, and any later copies. */
export function postsOfAsk(itemId: string, rev: number): Prisma.EffectWhereInput {
  return { itemId, type: "ask.post", OR: [{ key: askKey(rev) }, { key: { startsWith: `${askKey(rev)}/` } }] };
}

async function closeAsk(tx: Tx, { itemId, at }: Cause, effect: EffectOf<"ask.close">): Promise<void> {
  const { rev, state } = effect;
  const answer = state === "answered" && { answer: effect.answer, answeredBy: effect.by, answeredIn: effect.channel };
  await tx.ask.updateMany({ where: { itemId, rev }, data: { state, closedAt: at, ...answer } });
  await tx.effect.updateMany({
    where: { ...postsOfAsk(itemId, rev), doneAt: null },
    data: { withdrawnAt: new Date() },
  });
  const timers = { itemId, key: { startsWith: `${askKey(rev)}/` }, dueAt: { not: null }, handledAt: null };
  await tx.event.updateMany({ where: timers, data: { handledAt: new Date() } });
}

/** One transaction's effects. Rows are gathered, and written together. `wakeUps` are for after the commit. */
export function openOutbox(tx: Tx) {
  const rows = new Set<Row>();
  const statusEdits = new Map<string, Row>();
  const wakeUps = new Map<string, WakeUp>();

  function wake({ label }: Cause, { queue, group, reason }: WakeUp): void {
    const name = `${queue} ${group}`;
    if (!wakeUps.has(name)) wakeUps.set(name, { queue, group, reason: `${label}: ${reason}` });
  }

  /** Of the edits that wait together, the publisher would send only the newest. */
  function replaceStatusEdit(row: Row): void {
    const older = statusEdits.get(row.itemId);
    if (older) rows.delete(older);
    statusEdits.set(row.itemId, row);
  }

  function enqueue(cause: Cause, queue: Row["queue"], groupName: string, key: string, payload: Effect): void {
    const row = { itemId: cause.itemId, key, queue, groupName, payload };
    rows.add(row);
    if (queue === "publisher" && payload.type === "status.show" && cause.hasStatus) replaceStatusEdit(row);
    if (queue !== "direct") wake(cause, { queue, group: groupName, reason: payload.type });
  }

  /** The statement that writes the rows gathered so far. The caller must run it. */
  function takeInsert(): Prisma.Sql {
    const given = jsonText([...rows]);
    rows.clear();
    // Ids are given in this order, which is each group's.
    return Prisma.sql`
      INSERT INTO "Effect" ("itemId", key, type, queue, "groupName", payload, "doneAt")
      SELECT "itemId", key, payload->>'type', queue, "groupName", payload, CASE WHEN queue = 'direct' THEN now() END
      FROM ROWS FROM (
        jsonb_to_recordset(${given}::jsonb) AS ("itemId" text, key text, queue text, "groupName" text, payload jsonb)
      ) WITH ORDINALITY ORDER BY ordinality`;
  }

  async function flush(): Promise<void> {
    if (rows.size > 0) await tx.$executeRaw(takeInsert());
  }

  async function store(cause: Cause, key: string, effect: Effect): Promise<void> {
    const { itemId } = cause;
    switch (effect.type) {
      case "run.start":
      case "run.send":
      case "run.stop":
        return enqueue(cause, "vm", effect.vm, key, effect);
      case "ask.post": {
        const { rev, kind, text, approvedBy } = effect;
        const opened = { itemId, rev, kind, text: storable(text), openedAt: cause.at };
        const answered = { ...opened, state: "answered", closedAt: cause.at, answeredBy: approvedBy } as const;
        await tx.ask.createMany({ data: approvedBy ? answered : opened });
        return enqueue(cause, "publisher", itemId, askKey(rev), effect);
      }
      case "ask.close":
        await flush();
        return closeAsk(tx, cause, effect);
      case "timer.set": {
        const { fact, dueAt } = effect;
        const again = "extended" in fact ? `/${dueAt}` : "";
        const timer = "rev" in fact ? `${askKey(fact.rev)}/${fact.type}${again}` : key;
        await addEvents(tx, itemId, [{ key: timer, event: { ...fact, at: dueAt }, dueAt: new Date(dueAt) }]);
        return;
      }
      case "pull.withdraw":
      case "upkeep.withdraw": {
        await flush();
        const where = { itemId, doneAt: null, type: { in: WITHDRAWS[effect.type] } };
        await tx.effect.updateMany({ where, data: { withdrawnAt: new Date() } });
        return;
      }
      case "vm.command":
        await addVmCommand(tx, effect.order, effect.by, itemId);
        return wake(cause, { queue: "vm", group: VM_COMMANDS_GROUP, reason: effect.order.type });
      default:
        return enqueue(cause, "publisher", itemId, key, effect);
    }
  }

  async function add(cause: Cause, effects: Addressed[]): Promise<void> {
    for (const [index, addressed] of effects.entries()) {
      const { effect } = addressed;
      const key = `${cause.key}#${index}`;
      if (addressed.to === "usual") await store(cause, key, effect);
      else if (addressed.to === "direct") enqueue(cause, "direct", cause.itemId, key, effect);
      else {
        const own = effect.type === "ask.post" ? `${askKey(effect.rev)}/chat` : key;
        enqueue(cause, "chat", threadGroup(addressed.chat, cause.itemId), own, effect);
      }
    }
  }

  return { add, wake, flush, takeInsert, wakeUps: () => [...wakeUps.values()] };
}
