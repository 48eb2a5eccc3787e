import { expect } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { test } from "../support/world.ts";
import { shows, useChromium } from "./browser.ts";

suiteNeeding("chromium")("search", () => {
  const openTab = useChromium();

  test("a search is kept in the address with its filters, and stays live", { tags: "long" }, async ({ world }) => {
    await world.up();
    const start = (text) => world.api("/api/items", { project: "demo", text });
    await start("Mend the form\n\nIt drops the Straße.");
    await start("Add a greeting");
    const { page, region, button, logIn, mishaps } = await openTab(`http://127.0.0.1:${world.port}/`);
    await logIn();
    const box = page.getByRole("searchbox", { name: "Search" });
    await box.waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("strasse");
    await shows(region("Results"), "1 match");
    await shows(region("Results"), "Mend the form");
    await start("Rename STRASSE");
    await shows(region("Results"), "2 matches");

    await page.getByRole("search").getByLabel("Stage").selectOption("done");
    await shows(region("Results"), "No item matches");
    expect(new URL(page.url()).search).toBe("?q=strasse&stage=done");
    await page.reload();
    await shows(region("Results"), "No item matches");
    await page.goBack();
    await shows(region("Results"), "2 matches");
    expect(await box.inputValue()).toBe("strasse");

    await button("Back to all work").click();
    await shows(region("All work"), "Add a greeting");
    expect([await box.inputValue(), new URL(page.url()).search, mishaps]).toEqual(["", "", []]);
  });
});
