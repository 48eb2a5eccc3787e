/** @module-tag long */
import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { suiteNeeding } from "../support/programs.ts";
import { test } from "../support/world.ts";
import { shows, useChromium } from "./browser.ts";

suiteNeeding("chromium")("a message from the board", () => {
  const openTab = useChromium();

  async function openSheet(world) {
    const tab = await openTab(`http://127.0.0.1:${world.port}/?item=demo%231`);
    await tab.logIn();
    const box = tab.sheet.getByLabel("Message");
    async function send() {
      const answer = tab.page.waitForResponse("**/messages");
      await tab.button("Send").click();
      return (await (await answer).json()).outcome;
    }
    return { ...tab, box, send, turnTo: (name) => tab.sheet.getByRole("tab", { name }).click() };
  }

  test("carries the rev that was on screen when it was begun", async ({ world }) => {
    delete world.config.operators.second;
    world.agent.script({
      plan: [
        { result: planOf("Say hello") },
        { waitFor: "second", result: planOf("Say goodbye") },
        { result: planOf("Say farewell") },
      ],
      implement: [{ waitFor: "never", silent: true }],
    });
    await world.up();
    const issue = await world.assignedIssue();
    await issue.waitsFor("approval");
    const { page, sheet, region, button, box, send, turnTo, mishaps } = await openSheet(world);

    await box.fill("revise Say goodbye.");
    expect(await send()).toBe("accepted");
    await shows(sheet, "Accepted");
    await shows(region("Plan (rev-1)"), "Answered by lead");
    await box.fill("approve");
    await turnTo("History");
    world.agent.release("second");
    await shows(sheet, "(rev-2)");
    expect(await button("Send").isDisabled()).toBe(true);
    expect(await sheet.innerText()).not.toContain("Accepted");

    await button("Show rev-2").click();
    await shows(region("Plan (rev-2)"), "Say goodbye");
    expect(await send()).toBe("refused");
    await page.reload();
    await shows(sheet, "This draft was written before rev-2");
    expect(await send()).toBe("refused");
    await shows(sheet, "Refused");

    // From here on the tab hears no news.
    await page.route("**/api/events", (route) => route.abort());
    await page.reload();
    await button("Use it for rev-2").click();
    await issue.say("revise Be formal.");
    await issue.waitsFor("approval", { rev: 3 });
    expect(await send()).toBe("refused");
    await shows(region("Plan (rev-3)"), "Say farewell");
    expect(await send()).toBe("refused");
    expect(await issue.item()).toMatchObject({ stage: "planning", ask: { rev: 3 } });
    await shows(sheet, "Refused");
    expect(await button("Approve rev-3").count()).toBe(0);
    await button("Read rev-3").click();

    await button("Use it for rev-3").click();
    expect(await send()).toBe("accepted");
    await shows(region("Plan (rev-3)"), "Approved by lead");
    expect([await box.inputValue(), mishaps]).toEqual(["", []]);
  });

  test("answers no ask when it was begun before the first", { tags: "long" }, async ({ world }) => {
    delete world.config.operators.second;
    world.agent.script({ plan: [{ waitFor: "first" }] });
    await world.up();
    const issue = await world.assignedIssue();
    await issue.statusSays("Planning");
    const { region, box, send } = await openSheet(world);

    await box.fill("approve rev-1");
    world.agent.release("first");
    await region("Plan (rev-1)").waitFor();
    expect(await send()).toBe("refused");
    expect(await issue.item()).toMatchObject({ stage: "planning", ask: { rev: 1 } });
  });
});
