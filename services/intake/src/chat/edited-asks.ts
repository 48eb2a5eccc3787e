// Nobody but the bot's account can edit its posts in a chat, and Forgehand never edits an ask. Somebody with its token can.
import type { Chat } from "@forgehand/chats";
import { addEvents, type Db, happened, Prisma, threadGroup } from "@forgehand/db";

type Editable = Pick<Chat, "isEdited"> & { name: string };
type AskPost = { itemId: string; rev: number; id: string; thread: string | null };

const MAX_COPIES = 20;

/** The posts of open asks in this chat, newest first. */
function postsOfOpenAsks(db: Db, chat: string, condition: Prisma.Sql): Promise<AskPost[]> {
  return db.$queryRaw<AskPost[]>`
    SELECT a."itemId", a.rev, e.result->>'id' AS id, e.result->>'thread' AS thread
    FROM "Ask" AS a JOIN "Effect" AS e ON e."itemId" = a."itemId" AND e.type = 'ask.post'
      AND e."groupName" = ${threadGroup(chat, "")} || a."itemId" AND (e.payload->>'rev')::int = a.rev
    WHERE a.state = 'open' AND e.result->>'id' IS NOT NULL AND ${condition} ORDER BY e.id DESC LIMIT ${MAX_COPIES}`;
}

async function recordEdits(db: Db, chat: Editable, posts: AskPost[]): Promise<void> {
  for (const { itemId, rev, id, thread } of posts) {
    if (await chat.isEdited(id, thread))
      await addEvents(db, itemId, [happened(`chat/ask/${rev}/edited`, { type: "ask.edited", rev })]);
  }
}

/** Looks whether the item's open ask has been edited in the chat, and records that if so. */
export async function checkAskOf(db: Db, chat: Editable, itemId: string): Promise<void> {
  await recordEdits(db, chat, await postsOfOpenAsks(db, chat.name, Prisma.sql`a."itemId" = ${itemId}`));
}

/** The same for an answer at the top level, which counts only while one item has an open ask. */
export async function checkOnlyAsk(db: Db, chat: Editable): Promise<void> {
  const posts = await postsOfOpenAsks(db, chat.name, Prisma.sql`true`);
  if (new Set(posts.map(({ itemId }) => itemId)).size === 1) await recordEdits(db, chat, posts);
}
