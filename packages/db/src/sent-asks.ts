import type { Tx } from "./connect.ts";

/** An ask as the publisher sent it. `comment` is null until its posting has been recorded. */
export type SentAsk = { rev: number; digest: string | null; comment: { id: string; order: string } | null };

/** Read this after the forge or the chat: an ask that shows there was marked as sent, with its digest, before it left. */
export async function sentAsks(tx: Tx, itemId: string, queue: "publisher" | "chat" = "publisher"): Promise<SentAsk[]> {
  return tx.$queryRaw<SentAsk[]>`
    SELECT (payload->>'rev')::int AS rev, digest, result AS comment
    FROM "Effect" WHERE "itemId" = ${itemId} AND type = 'ask.post' AND queue = ${queue} AND "sentAt" IS NOT NULL`;
}

/** Whether any post of this ask is known to have been edited, on the issue or in chat. */
export async function wasAskEdited(tx: Tx, itemId: string, rev: number): Promise<boolean> {
  return (await tx.event.count({ where: { itemId, type: "ask.edited", payload: { path: ["rev"], equals: rev } } })) > 0;
}
