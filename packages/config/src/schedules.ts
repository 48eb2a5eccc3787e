import { MAX_TEXT_LENGTH } from "@forgehand/shared/api";
import { defaulted, optional, required } from "./keys.ts";
import { nextTick, type Rule } from "./ticks.ts";
import { named, SAFE_NAME, scalar, section, text } from "./values.ts";

function hasTicks(rule: Rule): boolean {
  try {
    nextTick(rule, new Date());
    return true;
  } catch {
    return false;
  }
}

function isTimeZone(timeZone: string): boolean {
  try {
    // It throws for a zone that it does not know.
    Intl.DateTimeFormat("en", { timeZone });
    return hasTicks({ cron: "0 0 * * *", timezone: timeZone });
  } catch {
    return false;
  }
}

const cron = scalar(
  'must be a cron expression for a time that comes, such as "0 6 * * 1": minute, hour, day, month and weekday, or six fields with seconds first. Put it in quotes.',
  (value) => {
    const fields = value.split(/\s+/);
    const rule = { cron: fields.join(" "), timezone: "UTC" };
    return [5, 6].includes(fields.length) && hasTicks(rule) ? rule.cron : undefined;
  },
);
const timezone = scalar("must be a time zone, such as UTC or Europe/Berlin.", (value) =>
  isTimeZone(value) ? value : undefined,
);
const work = scalar(`must say what is to be done, in at most ${MAX_TEXT_LENGTH} characters.`, (value) =>
  value && value.length <= MAX_TEXT_LENGTH ? value : undefined,
);

export const schedule = section({
  cron: required(
    cron,
    "Minute, hour, day, month and weekday, or six fields with seconds first.",
    'Add one, such as cron: "0 6 * * 1" for Mondays at 06:00.',
  ),
  timezone: defaulted(timezone, "UTC", "The zone in which `cron` is read, such as `Europe/Berlin`."),
  text: required(work, "What is to be done. Its first line is the issue's title.", "Add what is to be done."),
  owner: optional(
    text("must be the name of an entry under operators."),
    "The operator who owns its items.",
    "The first operator with an account on the forge",
  ),
});

/** A project turns off one of `defaults` with null. */
export const schedules = named(SAFE_NAME, schedule.nullable()).transform((entries) => Object.fromEntries(entries));
