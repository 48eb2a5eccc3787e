import type { Context } from "@forgehand/queue";
import {
  findRunDiff,
  listAsks,
  listHistory,
  listItems,
  listRuns,
  readRunLog,
  readSheet,
  requireItem,
  storable,
} from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { refusal } from "./refusal.ts";
import { serve } from "./serve.ts";

export function serveItems(app: FastifyInstance, { config, db }: Context, redact: (text: string) => string): void {
  serve(app, "listItems", ({ query: { project, owner, waiting, ...query } }) =>
    listItems(db, config, {
      ...query,
      project: project && storable(project),
      owner: owner && storable(owner),
      standing: waiting === "true" ? "waiting" : undefined,
    }),
  );

  // One snapshot, so that the open ask of the item is the open one of the ledger.
  serve(app, "readItem", ({ params }) =>
    db.$transaction(
      async (tx) => {
        const item = await requireItem({ db: tx, config }, params.id);
        return {
          ...item,
          ...(await readSheet(tx, item.id)),
          asks: await listAsks(tx, item.id),
          runs: await listRuns(tx, item.id),
          history: await listHistory(tx, item.id, redact),
        };
      },
      { isolationLevel: "RepeatableRead" },
    ),
  );

  serve(app, "readLog", async ({ params: { id, number }, query: { after, tail } }) => {
    const item = await requireItem({ db, config }, id);
    const piece = await readRunLog(db, { itemId: item.id, number }, { after, tail: tail === "true" });
    if (piece) return piece;
    throw refusal(404, `This item has no run ${number}. GET /api/items/<id> lists its runs.`);
  });

  serve(app, "readDiff", async ({ params: { id, number } }) => {
    const item = await requireItem({ db, config }, id);
    const diff = await findRunDiff(db, { itemId: item.id, number });
    if (diff) return diff;
    throw refusal(404, `No diff is kept for run ${number}. In GET /api/items/<id>, runs with one have \`hasDiff\`.`);
  });
}
