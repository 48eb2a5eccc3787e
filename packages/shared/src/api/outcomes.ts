import { z } from "zod";
import { name, optional } from "./parts.ts";

const counts = {
  opened: z.int(),
  merged: z.int(),
  closed: z.int().describe("Closed without a merge, and not reopened"),
  usd: z.number().describe("What the runs that ended in the period cost, whether or not their work was merged"),
};

const figures = z.object({
  ...counts,
  mergedUnedited: z.int().describe("Of `merged`, those with no commit by a person"),
  mergedUnknown: z.int().describe("Of `merged`, those whose commits have not been read from the forge"),
  reverted: z.int().describe("Of `merged`, those that have been reverted since"),
  medianHoursToMerge: z.number().nullable().describe("From the handover, or from the item's previous merge"),
  medianHoursWaiting: z.number().nullable().describe("The part of that time spent waiting for people"),
  waitingShare: z.number().nullable().describe("All such waiting over all time to merge, from 0 to 1"),
  usdPerMerged: z.number().nullable().describe("`usd` over `merged`. Null without a merge, or if no cost is known"),
  unpriced: z.boolean().describe("Some tokens have no known price, and the dollars leave them out"),
  failures: z
    .array(z.object({ cause: z.string(), count: z.int() }))
    .describe("The five commonest causes, the commonest first"),
});

const outcomesSchema = z
  .object({
    rows: z.array(z.object({ name: z.string(), ...figures.shape })).describe("By name"),
    total: figures,
    days: z
      .array(z.object({ day: z.iso.date(), ...counts }))
      .describe("The UTC days on which something happened, oldest first"),
  })
  .meta({ id: "Outcomes" });

export const outcomeRoutes = {
  readOutcomes: {
    method: "GET",
    url: "/outcomes",
    summary: "What became of the pull requests, how long they took and what they cost",
    querystring: z.object({
      since: optional(z.union([z.iso.date(), z.iso.datetime({ offset: true })], "write it as YYYY-MM-DD")).describe(
        "The first UTC day, or a time; 30 days if left out",
      ),
      by: optional(z.enum(["project", "agent"])).describe("`project` if left out"),
      project: optional(name),
    }),
    response: { 200: outcomesSchema },
  },
};

export type Outcomes = z.infer<typeof outcomesSchema>;
export type OutcomeFigures = z.infer<typeof figures>;
