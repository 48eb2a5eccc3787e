import { randomUUID } from "node:crypto";
import type { MessageBody, MessageResult } from "@forgehand/shared/api";
import { type ItemView, Message, type SeenAsk, SpokenEffect } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { addEvents, happened, storable, type Tx, requireItem } from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { waitFor } from "./wait-for.ts";
import { speaker } from "./operators.ts";
import { keyTaken, refusal } from "./refusal.ts";
import { serve } from "./serve.ts";

async function seenAsk(tx: Tx, item: ItemView, { rev, seen }: MessageBody): Promise<SeenAsk | null> {
  if (rev === undefined) {
    if (!item.ask || seen === 0) return null;
    if (seen !== undefined && seen < item.ask.rev) return { rev: seen, intact: true };
    return { rev: item.ask.rev, intact: true, assumed: true };
  }
  if (await tx.ask.count({ where: { itemId: item.id, rev } })) return { rev, intact: true };
  const open = item.ask ? `The open ask is rev-${item.ask.rev}.` : "No ask is open.";
  throw refusal(409, `This item has no rev-${rev}. ${open}`);
}

/** A retry is the message that was stored first, bound to the ask that was open then. */
async function storeMessage(tx: Tx, itemId: string, key: string, message: Message): Promise<void> {
  if (await addEvents(tx, itemId, [happened(key, message)])) return;
  const { payload } = await tx.event.findUniqueOrThrow({ where: { itemId_key: { itemId, key } } });
  const gist = ({ text, operator, about, restricted }: Message) =>
    JSON.stringify([storable(text), operator, about, restricted]);
  if (gist(Message.parse(payload)) !== gist(message)) throw keyTaken();
}

async function gateAnswer(tx: Tx, itemId: string, key: string): Promise<Omit<MessageResult, "item"> | null> {
  if (!(await tx.event.count({ where: { itemId, key, handledAt: { not: null } } }))) return null;
  const rows = await tx.effect.findMany({
    where: { itemId, queue: "direct", key: { startsWith: `${key}#` } },
    orderBy: { id: "asc" },
  });
  // The query is a LIKE, in which a key's `_` matches any character.
  const said = rows.filter((row) => row.key.startsWith(`${key}#`)).map(({ payload }) => SpokenEffect.parse(payload));
  const posts = said.filter((each) => each.type === "comment.post");
  const replies = posts.map(({ text }) => text);
  if (posts.some((post) => post.refusal)) return { outcome: "refused", replies };
  const acknowledged = said.find((each) => each.type === "message.acknowledge")?.as;
  return { outcome: acknowledged ?? (replies.length > 0 ? "answered" : "ignored"), replies };
}

/** The board only adds the event. What the words mean, and whether they may, is for the gate to say. */
export function serveMessages(app: FastifyInstance, { config, db, queues }: Context): void {
  serve(app, "say", async (request, reply) => {
    const { params, body } = request;
    const actor = speaker(config, request, body.operator);
    const item = await requireItem({ db, config }, params.id);
    const key = `direct/${body.key ?? randomUUID()}`;
    await storeMessage(db, item.id, key, {
      type: "message",
      ...actor,
      text: body.text,
      source: { channel: body.channel },
      saw: await seenAsk(db, item, body),
      about: body.rev,
      ...(body.restricted && { restricted: true }),
    });
    queues.wake("gate", item.id, `${item.project}#${item.issue}: a message`);

    const answer = await waitFor(() => gateAnswer(db, item.id, key));
    const now = await requireItem({ db, config }, item.id);
    if (answer) return reply.code(200).send({ ...answer, item: now });
    return reply.code(202).send({ outcome: "stored", replies: [], item: now });
  });
}
