import { resultsOf } from "@forgehand/shared/domain";
import { z } from "zod";
import type { Assignment } from "../adapter.ts";
import { resultSchemas, type Status } from "./limits.ts";

/**
 * The results that a model may give, as JSON Schema. Providers refuse a union at the top of a tool's schema, so this is
 * one object with every form's fields, and `readResult` checks that they suit the status.
 */
export function resultJsonSchema({ role, mayAsk }: Pick<Assignment, "role" | "mayAsk">): object {
  const statuses: Status[] = [...resultsOf(role), ...(mayAsk ? (["questions"] as const) : []), "reimage"];
  const fields = statuses.flatMap((status) => Object.entries<z.ZodType>(resultSchemas[status].shape));
  const shape = Object.fromEntries(fields.map(([name, field]) => [name, field.nullish()]));
  const { $schema: _, ...schema } = z.toJSONSchema(z.object({ ...shape, status: z.enum(statuses) }), { io: "input" });
  return schema;
}

const schemaNode = z.object({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  enum: z.array(z.string()).optional(),
  anyOf: z.array(z.unknown()).optional(),
  items: z.unknown().optional(),
  properties: z.record(z.string(), z.unknown()).optional(),
  required: z.array(z.string()).default([]),
});

/**
 * The same for OpenAI's strict mode, which wants every field required and every object closed, and refuses keywords
 * such as `default`. Null stands for a field that is left out.
 */
export function strictJsonSchema(assignment: Pick<Assignment, "role" | "mayAsk">): object {
  return toStrict(resultJsonSchema(assignment), false);
}

function toStrict(node: unknown, isOptional: boolean): object {
  const { anyOf, items, properties, required, ...plain } = schemaNode.parse(node);
  if (anyOf) return { anyOf: anyOf.map((option) => toStrict(option, false)) };
  if (isOptional && !plain.type?.includes("null")) return { anyOf: [toStrict(node, false), { type: "null" }] };
  if (items) return { ...plain, items: toStrict(items, false) };
  if (!properties) return plain;
  const fields = Object.entries(properties).map(([name, field]) => [name, toStrict(field, !required.includes(name))]);
  return {
    ...plain,
    properties: Object.fromEntries(fields),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
