import { usageQuerySchema } from "@forgehand/shared/api";
import { durationMs } from "@forgehand/config";
import { Fault } from "@forgehand/shared/fault";
import { firstOfLastDays } from "@forgehand/db";

/** Days are whole UTC days. Any other duration counts back from now. */
export function periodStart(since: string | undefined): string {
  if (since === undefined) return firstOfLastDays();
  const days = /^([1-9]\d{0,3})d$/.exec(since)?.[1];
  const day = days ? firstOfLastDays(Number(days)) : usageQuerySchema.safeParse({ since }).data?.since;
  if (day) return day;
  const ms = durationMs(since);
  if (ms) return new Date(Date.now() - ms).toISOString();
  throw new Fault("bad_usage", `--since cannot be "${since}".`, {
    remedy: "Give a day as YYYY-MM-DD, or a duration such as 7d or 12h.",
  });
}
