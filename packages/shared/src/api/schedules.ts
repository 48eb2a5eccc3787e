import { z } from "zod";
import { time } from "./parts.ts";

const scheduleSchema = z
  .object({
    project: z.string(),
    name: z.string(),
    cron: z.string(),
    timezone: z.string(),
    text: z.string(),
    owner: z.string(),
    nextAt: time,
    skippedAt: time.nullable().describe("Its latest time, if that was skipped because earlier work was live"),
    last: z
      .object({ id: z.string().describe("Of the request, and of its item"), at: time, issue: z.int().nullable() })
      .nullable()
      .describe("The work that it started last"),
  })
  .meta({ id: "Schedule" });

export const scheduleRoutes = {
  listSchedules: {
    method: "GET",
    url: "/schedules",
    summary: "Recurring work, and when each is next due",
    response: { 200: z.object({ schedules: z.array(scheduleSchema).describe("The 1,000 that are due first") }) },
  },
};

export type ScheduleView = z.infer<typeof scheduleSchema>;
