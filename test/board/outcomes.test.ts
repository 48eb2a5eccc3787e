import { expect, test } from "vitest";
import { startBoard, TOKEN } from "../board-api/bench.ts";
import { seedOutcomes } from "../board-api/outcomes-seed.ts";
import { suiteNeeding } from "../support/programs.ts";
import { shows, useChromium } from "./browser.ts";

suiteNeeding("chromium")("outcomes", () => {
  const openTab = useChromium();

  test("the page charts them, and keeps its choices in the address", { tags: "long" }, async () => {
    const board = await startBoard(100, { guarded: true });
    await seedOutcomes(board);
    const { page, region, logIn, mishaps } = await openTab(board.url);
    await logIn(TOKEN);
    await page.getByRole("link", { name: "Outcomes" }).click();
    await shows(region("Outcomes"), "5 opened, 1 closed, 1 reverted");
    await shows(region("Commonest causes of failure"), "A run failed: <b>No</b>");
    await page.getByRole("img", { name: "5 opened, 3 merged" }).locator(".recharts-rectangle").first().waitFor();

    await region("By project").getByText("Agent", { exact: true }).click();
    await page.reload();
    await shows(region("By agent"), "rival");
    await page.getByText("7 days", { exact: true }).click();
    await shows(region("Outcomes"), "2 opened, 0 closed, 0 reverted");
    expect(mishaps).toEqual([]);
  });
});
