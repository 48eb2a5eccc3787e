// In whose name a request is recorded. `named` is its `operator` field.
import type { Config, ProjectConfig } from "@forgehand/config";
import { type Actor, ADMINISTRATOR } from "@forgehand/shared/domain";
import type { FastifyRequest } from "fastify";
import { principalOf } from "./principal.ts";
import { refusal } from "./refusal.ts";

/** An operator acts only as themselves. The administrator may name one, or else stands for `usual`. */
export function actorOf({ operators }: Config, request: FastifyRequest, named?: string, usual?: string): Actor {
  const principal = principalOf(request);
  if (principal.kind === "operator") {
    if (named === undefined || named === principal.name) return { operator: principal.name };
    throw refusal(403, `You are ${principal.name}, and cannot act as "${named}". Leave out \`operator\`, or --as.`);
  }
  const operator = named ?? usual;
  if (operator === undefined) return { operator: ADMINISTRATOR };
  if (operators.has(operator)) return { operator, byAdministrator: true };
  throw refusal(400, `There is no operator "${operator}". The operators are: ${[...operators.keys()].join(", ")}.`);
}

export function speaker(config: Config, request: FastifyRequest, named?: string): Actor {
  const [first, ...others] = config.operators.keys();
  return actorOf(config, request, named, others.length === 0 ? first : undefined);
}

export function ownerOfNewWork(config: Config, request: FastifyRequest, project: ProjectConfig, named?: string): Actor {
  const first = [...config.operators.values()].find(({ accounts }) => accounts.has(project.forge));
  const owner = actorOf(config, request, named, first?.name);
  if (config.operators.has(owner.operator)) return owner;
  throw refusal(400, `No operator has an account on the forge "${project.forge}". Name one as the owner.`);
}
