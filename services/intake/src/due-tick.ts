import { lastTick } from "@forgehand/config";
import type { Schedule } from "@forgehand/db";

/**
 * The tick that a due schedule fires for, and the key of its request. The latest of the missed ticks stands for them
 * all. After a restore it is the one whose issue may exist already.
 */
export function dueTick(schedule: Pick<Schedule, "project" | "name" | "cron" | "timezone" | "nextAt">, now: Date) {
  const at = new Date(Math.max(schedule.nextAt.getTime(), lastTick(schedule, now).getTime())).toISOString();
  return { at, key: `schedule/${schedule.project}/${schedule.name}/${at}` };
}
