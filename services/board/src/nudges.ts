import { randomUUID } from "node:crypto";
import { Nudge } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { addEvents, happened, identifyItem, storable, noSuchItem } from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { waitFor } from "./wait-for.ts";
import { speaker } from "./operators.ts";
import { refusal } from "./refusal.ts";
import { serve } from "./serve.ts";

const STORED = "Stored, and not handled yet. If this lasts, check that the gate runs and that nothing is set aside.";

function report(label: string, nudge: Nudge): string {
  return nudge.type === "replay"
    ? `${label} is being read from the forge again, and whatever was set aside or failing gets another try.`
    : `rev-${nudge.rev} of ${label} is being posted again, unless it has been answered meanwhile. Its deadline stands.`;
}

/** The board only adds the event, which is the record. The gate acts on it. */
export function serveNudges(app: FastifyInstance, { config, db, queues }: Context): void {
  async function openRev({ id, label }: { id: string; label: string }): Promise<number> {
    const ask = await db.ask.findFirst({ where: { itemId: id, state: "open" }, select: { rev: true } });
    if (ask) return ask.rev;
    throw refusal(409, `${label} has no open ask to post again. If it seems stuck, replay it.`);
  }

  for (const type of ["replay", "redeliver"] as const) {
    serve(app, type, async (request, reply) => {
      const { params, body } = request;
      const item = await identifyItem(db, storable(params.id));
      if (!item) throw noSuchItem();
      const key = `${type}/${body?.key ?? randomUUID()}`;
      const stored = () => db.event.findUnique({ where: { itemId_key: { itemId: item.id, key } } });
      const who = { ...speaker(config, request, body?.operator), channel: body?.channel ?? "API" };
      if (!(await stored())) {
        const nudge: Nudge = type === "replay" ? { type, ...who } : { type, ...who, rev: await openRev(item) };
        await addEvents(db, item.id, [happened(key, nudge)]);
      }
      queues.wake("gate", item.id, `${item.label}: ${type}`);

      const handled = await waitFor(() => stored().then((event) => (event?.handledAt ? event : null)));
      if (!handled) return reply.code(202).send({ message: STORED });
      return reply.code(200).send({ message: report(item.label, Nudge.parse(handled.payload)) });
    });
  }
}
