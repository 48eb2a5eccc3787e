import { expect, test } from "vitest";
import { project, refusal, withProject } from "./sample.ts";

const tidy = (settings) => withProject(`schedules: { tidy: { ${settings} } }`);

test("a project has its own schedules and those of defaults, unless it turns one off", () => {
  const weekly = '{ cron: "0  6 * * 1", text: Tidy. }';
  const own = withProject('schedules: { off: null, own: { cron: "*/5 * * * * *", text: Go., owner: lead } }');
  expect(project(`${own}defaults: { schedules: { kept: ${weekly}, off: ${weekly} } }`).schedules).toEqual({
    kept: { cron: "0 6 * * 1", timezone: "UTC", text: "Tidy.", owner: null },
    off: null,
    own: { cron: "*/5 * * * * *", timezone: "UTC", text: "Go.", owner: "lead" },
  });
});

test.each([
  ['cron: "6 * * 1", text: Go.', "tidy.cron must be a cron expression"],
  ['cron: "61 6 * * 1", text: Go.', "tidy.cron must be a cron expression"],
  ['cron: "0 6 31 2 *", text: Go.', "tidy.cron must be a cron expression"],
  ['cron: "0 6 31 4,6 *", text: Go.', "tidy.cron must be a cron expression"],
  ['cron: "0 6 * * 1", text: Go., timezone: Mars/Olympus', "tidy.timezone must be a time zone"],
  ['cron: "0 6 * * 1", text: Go., owner: led', 'which is not under operators. Add it there, or use "lead".'],
  ['cron: "0 6 * * 1"', "tidy has no text."],
  ["text: Go.", "tidy has no cron."],
])("a schedule with %s is refused", (settings, message) => {
  expect(refusal(tidy(settings))).toContain(message);
});
