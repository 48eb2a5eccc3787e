import { expect } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { test } from "../support/world.ts";
import { shows, useChromium } from "./browser.ts";

suiteNeeding("chromium")("schedules", () => {
  const openTab = useChromium();

  test("the board shows the next time, and follows it", { tags: "long" }, async ({ world }) => {
    world.config.projects.demo.schedules = { leap: { cron: "0 12 29 2 *", text: "Check <b>dates</b>." } };
    await world.up();
    const { region, logIn, mishaps } = await openTab(`http://127.0.0.1:${world.port}/`);
    await logIn();
    await shows(region("Schedules"), "Check <b>dates</b>.");
    const [{ nextAt }] = (await world.api("/api/schedules")).schedules;
    expect(nextAt).toContain("-02-29T12:00");
    expect(await region("Schedules").locator("time").getAttribute("datetime")).toBe(nextAt);

    await world.sql(`UPDATE "Schedule" SET "nextAt" = '2099-06-15T12:00Z'`);
    await shows(region("Schedules"), "2099");
    expect(mishaps).toEqual([]);
  });
});
