import { type Chat, Posted } from "@forgehand/chats";
import type { Db } from "@forgehand/db";

export type Lookups = Pick<Chat, "findPost" | "findInThread" | "isEdited">;

/**
 * For a message from a chat that has been removed, and so cannot be asked: the bot's posts as the publisher recorded
 * them. `writtenAt` is the message's time, by the same clock as theirs.
 */
export function recordedPosts(db: Db, writtenAt: string): Lookups {
  async function find(field: "id" | "thread", value: string): Promise<Posted[]> {
    const rows = await db.effect.findMany({
      where: { queue: "chat", result: { path: [field], equals: value } },
      select: { result: true },
      orderBy: { id: "asc" },
    });
    return rows.map(({ result }) => Posted.parse(result));
  }
  return {
    findPost: async (id) => (await find("id", id))[0] ?? null,
    isEdited: async () => false,
    async findInThread(thread, before) {
      const posts = await find("thread", thread);
      const end = posts.find(({ id }) => id === before)?.at ?? writtenAt;
      return posts.filter(({ at }) => at < end);
    },
  };
}
