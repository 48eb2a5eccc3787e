import type { ScheduleView } from "@forgehand/shared/api";
import type { Tx } from "./connect.ts";
import type { Schedule } from "./generated/client.ts";

const MAX_ROWS = 1_000;

type Row = Omit<Schedule, "plannedAt"> & { id: string | null; at: Date | null; issue: number | null };

/** Soonest first. */
export async function listSchedules(tx: Tx): Promise<ScheduleView[]> {
  const rows = await tx.$queryRaw<Row[]>`
    SELECT s.project, s.name, s.cron, s.timezone, s.text, s.owner, s."nextAt", s."skippedAt", last.*
    FROM "Schedule" s LEFT JOIN LATERAL (
      SELECT id, "createdAt" AS at, issue FROM "WorkRequest"
      WHERE project = s.project AND schedule = s.name ORDER BY id DESC LIMIT 1) last ON true
    ORDER BY s."nextAt", s.project, s.name LIMIT ${MAX_ROWS}`;
  return rows.map(({ id, at, issue, nextAt, skippedAt, ...settings }) => ({
    ...settings,
    nextAt: nextAt.toISOString(),
    skippedAt: skippedAt?.toISOString() ?? null,
    last: id && at ? { id, at: at.toISOString(), issue } : null,
  }));
}
