import { type Draft, identities, type OpenChat, Posted } from "@forgehand/chats";
import { type EffectOf, ItemSummary, RoomEffect, SpokenEffect } from "@forgehand/shared/domain";
import { isFault } from "@forgehand/shared/fault";
import { createRedactor } from "@forgehand/shared/text";
import { itemLabel, resolveChat, roomKey, type Tx } from "@forgehand/db";
import { postOrLink, unlessRefused } from "./chat-refusals.ts";
import { cleanMarkdown } from "./clean.ts";
import { ensure, removeAll, send } from "./ensure.ts";
import type { Delivery, Done, Sending } from "./job.ts";
import { redirectFromRemovedChat } from "./removed-chat.ts";

type ChatJob = Sending & { chat: OpenChat };
type ThreadItem = { id: string; label: string; url: string };

/**
 * Has the item's open ask posted in a thread that has just been begun, unless it is on its way there. The copy's key
 * begins as the ask's own does, so closing the ask withdraws it.
 */
async function repeatOpenAsk(tx: Tx, itemId: string, group: string, threadId: string): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO "Effect" ("itemId", key, type, queue, "groupName", payload)
    SELECT e."itemId", e.key || '/thread/' || ${threadId}, e.type, 'chat', ${group}, e.payload
    FROM "Ask" AS a JOIN "Effect" AS e ON e."itemId" = a."itemId" AND e.key = 'ask/' || a.rev
    WHERE a."itemId" = ${itemId} AND a.state = 'open' AND NOT EXISTS (
      SELECT 1 FROM "Effect" WHERE "itemId" = ${itemId} AND queue = 'chat' AND "groupName" = ${group}
        AND type = e.type AND payload->'rev' = e.payload->'rev' AND "doneAt" IS NULL)
    FOR SHARE OF a ON CONFLICT DO NOTHING`;
}

function draftOf({ context }: ChatJob, item: ThreadItem | null, text: string, identity: string): Draft {
  const { secrets, server, forges } = context.config;
  const markdown = cleanMarkdown(createRedactor(secrets)(text), ...[...forges.values()].map(({ url }) => url));
  const moreUrl = item?.url ?? server.publicUrl;
  return { identity, thread: null, markdown, moreUrl, mention: null, approvableRev: null };
}

/** Oldest first. */
async function findCopies({ chat, row }: ChatJob, { thread, identity }: Pick<Draft, "thread" | "identity">) {
  const posts = await (thread ? chat.findInThread(thread) : chat.findAtTop(row.createdAt));
  return posts.filter((post) => post.identity === identity);
}

function ensurePost(job: ChatJob, wanted: Draft, linkThread = wanted.thread): Promise<Posted | null> {
  return postOrLink(job, wanted, linkThread, (draft) =>
    ensure(job, { find: () => findCopies(job, draft), create: () => job.chat.post(draft) }),
  );
}

const posted = (post: Posted | null): Done => (post ? { result: post } : {});

/** The message that starts the item's thread. `post` is set if it is this effect's own. */
async function ensureThread(
  job: ChatJob,
  item: ThreadItem,
  text: string,
): Promise<{ id: string; post?: Posted } | null> {
  const key = { itemId: item.id, room: roomKey(job.chat.config) };
  const known = await job.context.db.thread.findUnique({ where: { itemId_room: key } });
  if (known) return { id: known.rootId };
  const post = await ensurePost(job, draftOf(job, item, text, identities.thread(item.id, job.row.key)));
  if (!post) return null;
  await job.lease.commit(async (tx) => {
    await tx.thread.createMany({ data: { ...key, rootId: post.id }, skipDuplicates: true });
    await repeatOpenAsk(tx, item.id, job.row.groupName, post.id);
  });
  return { id: post.id, post };
}

/** The status is the thread's first message, edited in place. Of several that wait, only the last is worth a request. */
async function showStatus(job: ChatJob, item: ThreadItem, { text }: EffectOf<"status.show">): Promise<Done> {
  const { id, queue, groupName, type, key } = job.row;
  const thread = await ensureThread(job, item, text);
  if (!thread || thread.post) return posted(thread?.post ?? null);
  const where = { queue, groupName, type, doneAt: null, id: { gt: id } };
  if (await job.context.db.effect.findFirst({ where, select: { id: true } })) return {};
  const draft = draftOf(job, item, text, identities.thread(item.id, key));
  await unlessRefused(job, thread.id, () => send(job, () => job.chat.edit(thread.id, draft)));
  return {};
}

async function postInThread(job: ChatJob, item: ThreadItem, effect: EffectOf<"comment.post" | "ask.post">) {
  const thread = await ensureThread(job, item, `**${item.label}** ${item.url}`);
  if (!thread) return {};
  const isAsk = effect.type === "ask.post";
  const identity = isAsk ? identities.ask(item.id, effect.rev, effect.copy) : identities.inThread(item.id, job.row.key);
  const owner = job.context.config.operators.get(effect.mention ?? "");
  const draft: Draft = {
    ...draftOf(job, item, effect.text, identity),
    thread: thread.id,
    mention: owner?.accounts.get(job.chat.config.name) ?? null,
    approvableRev:
      isAsk && !effect.approvedBy && (effect.kind === "plan" || effect.kind === "architecture") ? effect.rev : null,
  };
  const post = await ensurePost(job, draft);
  // An ask with a result counts as seen, which a link in its place must not.
  return posted(post?.identity === identity ? post : null);
}

async function postForItem(
  job: ChatJob,
  id: string,
  effect: EffectOf<"status.show" | "comment.post" | "ask.post">,
): Promise<Done> {
  const { db } = job.context;
  const row = await db.item.findUniqueOrThrow({ where: { id }, select: { issue: true, view: true, repository: true } });
  const item = { id, label: itemLabel(row), url: ItemSummary.pick({ url: true }).parse(row.view).url };
  const deliver = () =>
    effect.type === "status.show" ? showStatus(job, item, effect) : postInThread(job, item, effect);
  return deliver().catch(async (error: unknown) => {
    if (!isFault(error, "chat_gone")) throw error;
    // Somebody deleted the thread, so the item gets a new one.
    await job.lease.commit((tx) => tx.thread.deleteMany({ where: { itemId: id, room: roomKey(job.chat.config) } }));
    return deliver();
  });
}

async function carryOut(job: ChatJob, effect: SpokenEffect | RoomEffect): Promise<Done> {
  const { chat, row } = job;
  try {
    if (effect.type === "room.post") {
      const draft = draftOf(job, null, effect.text, identities.inRoom(row.key));
      return posted(await ensurePost(job, { ...draft, thread: effect.thread }, null));
    }
    if (effect.type !== "message.acknowledge") return row.itemId ? await postForItem(job, row.itemId, effect) : {};
    const id = effect.source.channel === "chat" && effect.source.messageId;
    if (id) await unlessRefused(job, id, () => chat.react(id, effect.as));
    return {};
  } catch (error) {
    // What it would have answered has been deleted.
    if (isFault(error, "chat_gone")) return {};
    throw error;
  }
}

async function removeDuplicates(job: ChatJob): Promise<Done> {
  const kept = Posted.nullable().parse(job.row.result);
  const extras = kept ? (await findCopies(job, kept)).filter(({ id }) => id !== kept.id) : [];
  return removeAll(extras, ({ id }) => unlessRefused(job, id, () => job.chat.remove(id)));
}

export async function toChat(sending: Sending, chats: Map<string, OpenChat>): Promise<Delivery> {
  const { context, row } = sending;
  const [name = ""] = row.groupName.split("/");
  const chat = chats.get((await resolveChat(context.db, context.config, name)).name ?? "");
  const named = { ...sending, log: context.log.child({ chat: name }) };
  const effect = () => SpokenEffect.or(RoomEffect).parse(row.payload);
  if (!chat) return { sending: named, carryOut: async () => redirectFromRemovedChat(named, effect()) };
  const job = { ...named, chat, settleMs: chat.config.settleMs };
  return { sending: job, carryOut: () => carryOut(job, effect()), recheck: () => removeDuplicates(job) };
}
