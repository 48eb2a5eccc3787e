import { openChats } from "@forgehand/chats";
import { openForges } from "@forgehand/forges";
import { removeRetiredCaches } from "@forgehand/git";
import { type Context, serveLeasedGroups, type Service } from "@forgehand/queue";
import { hasHadChats, Prisma, retryEffectsNow } from "@forgehand/db";
import type { Delivery, Sending } from "./job.ts";
import { toRecordIssue } from "./record-issue.ts";
import { toChat } from "./to-chat.ts";
import { toForge } from "./to-forge.ts";
import { takeTurn } from "./turn.ts";

type DeliveryOf = (sending: Sending) => Promise<Delivery>;

async function serve(context: Context, queue: "publisher" | "chat", deliveryOf: DeliveryOf): Promise<void> {
  // A service starts again with each mended configuration.
  await retryEffectsNow(context.db, { queue });
  return serveLeasedGroups(context, {
    queue,
    concurrency: 6,
    due: Prisma.sql`
      SELECT "groupName" AS name FROM "Effect" WHERE queue = ${queue} AND "doneAt" IS NULL
      UNION SELECT "groupName" FROM "Effect" WHERE queue = ${queue} AND "recheckAt" IS NOT NULL`,
    work: (groupName, lease) => takeTurn(context, { queue, groupName }, lease, deliveryOf),
  });
}

/** Makes every outward write. An item has one group for the forge and one for its chat, each held by a lease. */
export const publisher: Service = async (context) => {
  await removeRetiredCaches(context);
  const forges = await openForges(context);
  await serve(context, "publisher", (sending) => (sending.row.itemId ? toForge : toRecordIssue)(sending, forges));

  const chats = await openChats(context);
  if (chats.size === 0 && !(await hasHadChats(context.db))) return {};
  await serve(context, "chat", (sending) => toChat(sending, chats));
  return {};
};
