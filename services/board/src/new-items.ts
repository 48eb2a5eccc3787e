import { randomUUID } from "node:crypto";
import type { Config } from "@forgehand/config";
import type { ItemView } from "@forgehand/shared/domain";
import type { Context } from "@forgehand/queue";
import { addWorkRequest, findItem, findRequest, storable, type Tx, type NewWorkRequest } from "@forgehand/db";
import type { FastifyInstance } from "fastify";
import { waitFor } from "./wait-for.ts";
import { ownerOfNewWork } from "./operators.ts";
import { keyTaken, refusal } from "./refusal.ts";
import { serve } from "./serve.ts";

async function storeRequest(tx: Tx, request: NewWorkRequest) {
  const placed = await addWorkRequest(tx, request);
  const { project, operator, allGates, isQuestion } = request;
  const same = { id: placed.id, project, operator, allGates, isQuestion, text: storable(request.text) };
  if (!(await tx.workRequest.count({ where: same }))) throw keyTaken();
  return placed;
}

async function startedItem(tx: Tx, config: Config, id: string): Promise<ItemView | null> {
  const request = await findRequest(tx, id);
  if (request?.isRefused) throw refusal(422, `${request.refusal} The text is kept, as the request ${id}.`);
  return findItem(tx, config, id);
}

/** The board only stores the request. The publisher opens its record issue, and intake makes the item from that. */
export function serveNewItems(app: FastifyInstance, { config, db, queues }: Context): void {
  serve(app, "startItem", async (request, reply) => {
    const { body } = request;
    const project = config.projects.get(body.project);
    if (!project) {
      const known = [...config.projects.keys()].join(", ");
      throw refusal(400, `There is no project "${body.project}". The projects are: ${known}.`);
    }
    if (body.isQuestion && body.allGates) throw refusal(400, "A question has no gates. Leave out allGates.");
    const wanted = {
      key: `direct/${body.key ?? randomUUID()}`,
      project: project.name,
      text: body.text,
      ...ownerOfNewWork(config, request, project, body.operator),
      allGates: body.allGates,
      isQuestion: body.isQuestion,
      source: { channel: body.channel },
    };
    const { id, wakeUp } = await db.$transaction((tx) => storeRequest(tx, wanted));
    queues.wakeAll([wakeUp]);

    const item = await waitFor(() => startedItem(db, config, id));
    return item ? reply.code(201).send(item) : reply.code(202).send({ id });
  });
}
