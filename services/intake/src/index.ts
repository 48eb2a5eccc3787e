import { openForges } from "@forgehand/forges";
import type { Service } from "@forgehand/queue";
import { serveChats } from "./chat/index.ts";
import { serveMerges } from "./merges.ts";
import { servePolls } from "./poll.ts";
import { serveSchedules } from "./schedules.ts";
import { serveSyncs } from "./sync.ts";
import { webhookRoutes } from "./webhooks.ts";

/** Turns what happened on the forge and in chat into events. Webhooks and polls only say which issue to sync. */
export const intake: Service = async (context) => {
  const forges = await openForges(context);
  await serveSyncs(context, forges);
  await serveMerges(context, forges);
  await servePolls(context, forges);
  const stopChats = await serveChats(context);
  const stopSchedules = await serveSchedules(context);
  async function stop() {
    await Promise.all([stopChats?.(), stopSchedules()]);
  }
  return { routes: webhookRoutes(context, forges), stop };
};
