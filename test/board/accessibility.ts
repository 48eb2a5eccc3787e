import { mkdirSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect } from "vitest";

const SCREENS = { desktop: { width: 1440, height: 900 }, phone: { width: 375, height: 740 } };

/** The two schemes differ only in their colours, so the other rules need not be checked in both. */
const RULES = {
  dark: { runOnly: { type: "rule", values: ["color-contrast", "link-in-text-block"] } },
  light: { rules: { "target-size": { enabled: true } } },
};

/** Runs in the page. */
async function findFaults(rules) {
  await document.fonts.ready;
  const ending = document.getAnimations().filter(({ effect }) => effect.getComputedTiming().endTime < Infinity);
  await Promise.allSettled(ending.map(({ finished }) => finished));
  const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false, ...rules });
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
  return document.documentElement.scrollWidth > innerWidth ? [...faults, "The page scrolls sideways."] : faults;
}

/**
 * Has axe check what is on screen, at a desktop's and a phone's size, in light and in dark. With TEST_SCREENSHOTS, it
 * also saves a picture of each in that folder.
 */
export async function expectAccessible(page, name) {
  const folder = process.env.TEST_SCREENSHOTS;
  if (folder) mkdirSync(folder, { recursive: true });
  const before = page.viewportSize();
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const drawnIn = () => page.evaluate(() => document.documentElement.dataset.mantineColorScheme);
    await expect.poll(async () => (await drawnIn()) ?? colorScheme, { timeout: 60_000 }).toBe(colorScheme);
    for (const [screen, size] of Object.entries(SCREENS)) {
      await page.setViewportSize(size);
      // Charts and menus follow a new size a frame later.
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      const view = `${name}-${screen}-${colorScheme}`;
      expect.soft(await page.evaluate(findFaults, RULES[colorScheme]), view).toEqual([]);
      if (!folder) continue;
      const fullPage = (await page.locator("[role=dialog], [role=menu]").count()) === 0;
      await page.screenshot({ path: join(folder, `${view}.png`), fullPage });
    }
  }
  await page.setViewportSize(before);
}
