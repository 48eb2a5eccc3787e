import { actorName, DIRECT_CHANNELS } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import {
  type NewWorkRequest,
  type WorkRequest,
  addWorkRequest,
  dismissRequests,
  findRequest,
  listRequests,
  Prisma,
} from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { actorOf } from "./operators.ts";
import { refusal } from "./refusal.ts";
import { serve } from "./serve.ts";

function sourceOf({ channel, chat, messageId, schedule }: WorkRequest): NewWorkRequest["source"] {
  if (schedule !== null) return { channel: "schedule", name: schedule };
  if (chat !== null) return { channel: "chat", chat, messageId };
  return { channel: DIRECT_CHANNELS.find((each) => each === channel) ?? "API" };
}

/** New work that has no item yet. */
export function serveRequests(app: FastifyInstance, { config, db, queues, log }: Context): void {
  const list = async () => ({ requests: await listRequests(db) });

  async function requireRequest(id: string) {
    const request = await findRequest(db, id);
    if (request) return request;
    throw refusal(404, "There is no such request. `forgehand requests` and GET /api/requests list them.");
  }

  serve(app, "listRequests", list);

  serve(app, "retryRequest", async (call) => {
    const retriedBy = actorName(actorOf(config, call, call.body?.operator));
    const request = await requireRequest(call.params.id);
    const { id, project, text, operator, byAdministrator, allGates, isQuestion } = request;
    if (!request.isRefused) throw refusal(409, "That request was not refused, so it needs no retry.");
    if (!config.projects.has(project)) {
      throw refusal(409, `There is no project "${project}" any more. Start new work with this text in another.`);
    }
    const askedAgain = { project, text, createdAt: { gt: request.createdAt } };
    if (request.isDismissed && (await db.workRequest.count({ where: askedAgain }))) return list();
    const who = { operator, byAdministrator, retriedBy };
    const again = { key: `retry/${id}`, project, text, ...who, allGates, isQuestion, source: sourceOf(request) };
    queues.wakeAll([(await db.$transaction((tx) => addWorkRequest(tx, again))).wakeUp]);
    return list();
  });

  serve(app, "dismissRequest", async (call) => {
    const by = actorName(actorOf(config, call, call.body?.operator));
    const { id, issue, refusal: reason } = await requireRequest(call.params.id);
    if (issue === null && reason === null) {
      throw refusal(409, "Its issue may be opened at any moment. Abandon the item once it is there.");
    }
    await db.$transaction((tx) => dismissRequests(tx, Prisma.sql`c.id = ${id}`, by));
    log.info({ request: id, by }, "The request was dismissed");
    return list();
  });
}
