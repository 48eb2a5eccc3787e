import { z } from "zod";

export const time = z.string().meta({ format: "date-time" });

export const name = z.string().max(200, { error: "use at most 200 characters" });

export const operator = name
  .optional()
  .describe(
    "With `server.token`: a configured operator, in whose name this is recorded. Others may name only themselves",
  );

/** The body of an action that needs nothing else. */
export const actorSchema = z.object({ operator }).nullish();

/** An empty parameter, as in `?project=&stage=`, is one that was left out. */
export const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === "" ? undefined : value), schema.optional()).optional();

export const errorSchema = z.object({ error: z.string() }).meta({ id: "Error" });
