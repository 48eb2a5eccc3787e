// `replay` and `redeliver` change no item. They work on its inbox and outbox, so the rules play no part in them.
import { type Actor, type Nudge, SpokenEffect } from "@forgehand/shared/domain";
import { endPauses, type WakeUp } from "@forgehand/queue";
import { addHints, retryEffectsNow, SET_ASIDE_PROBLEM, syncGroup, threadGroup, toJson, type Tx } from "@forgehand/db";
import { askKey, postsOfAsk } from "./outbox.ts";
import { postedAgain } from "./wording/notices.ts";

type Subject = { id: string; repositoryId: number; issue: number };
type Group = Omit<WakeUp, "reason">;

async function replay(tx: Tx, { id: itemId, repositoryId, issue }: Subject): Promise<Group[]> {
  const where = { itemId, handledAt: null, setAsideAt: { not: null } };
  const events = await tx.event.findMany({ where, select: { id: true } });
  await tx.event.updateMany({ where, data: { setAsideAt: null, failures: 0 } });
  await tx.problem.deleteMany({ where: { key: { in: events.map(({ id }) => SET_ASIDE_PROBLEM + id) } } });

  const pull = await tx.pullRequest.findFirst({
    where: { itemId },
    orderBy: { number: "desc" },
    select: { number: true },
  });
  await addHints(tx, [{ repositoryId, issue, pull: pull?.number ?? null }]);

  await retryEffectsNow(tx, { itemId });
  const groups = await tx.$queryRaw<Group[]>`
    SELECT queue, "groupName" AS "group" FROM "Effect"
    WHERE "itemId" = ${itemId} AND ("doneAt" IS NULL OR "recheckAt" IS NOT NULL)
    UNION SELECT 'executor', id FROM "Run" WHERE "itemId" = ${itemId} AND state IN ('admitted', 'running')
    UNION SELECT 'sync', ${syncGroup({ repositoryId, issue })}`;
  await endPauses(tx, groups);
  return groups;
}

async function redeliver(tx: Tx, itemId: string, chat: string | null, rev: number, by: Actor): Promise<Group[]> {
  if (!(await tx.ask.count({ where: { itemId, rev, state: "open" } }))) return [];
  const posts = await tx.effect.findMany({ where: postsOfAsk(itemId, rev), orderBy: { id: "asc" } });
  const asks = posts.map(({ payload }) => SpokenEffect.parse(payload)).filter((effect) => effect.type === "ask.post");
  const [first] = asks;
  if (!first) return [];
  const copy = Math.max(...asks.map((ask) => ask.copy ?? 1)) + 1;
  const payload = toJson({ ...first, copy, text: postedAgain(first.text, copy, by) });

  const groups: Group[] = [{ queue: "publisher", group: itemId }];
  if (chat) groups.push({ queue: "chat", group: threadGroup(chat, itemId) });
  for (const { queue, group: groupName } of groups) {
    // One that is still on its way will do.
    if (posts.some((post) => post.groupName === groupName && post.doneAt === null)) continue;
    const key = `${askKey(rev)}/${queue}/${copy}`;
    await tx.effect.createMany({ data: { itemId, key, type: first.type, queue, groupName, payload } });
  }
  return groups;
}

/** Acts in the transaction that marks the event handled, and says which groups to wake after the commit. */
export async function nudge(tx: Tx, item: Subject, chat: string | null, order: Nudge): Promise<WakeUp[]> {
  const groups = await (order.type === "replay" ? replay(tx, item) : redeliver(tx, item.id, chat, order.rev, order));
  return groups.map((group) => ({ ...group, reason: order.type }));
}
