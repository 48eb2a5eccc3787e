import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { issueOn } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";
import { expectAccessible } from "./accessibility.ts";
import { shows, useChromium } from "./browser.ts";

const CHECK = "[ ! -f test/vat.sh ] || sh test/vat.sh";
const usage = { tokens: 48_000, usd: 0.42 };
const plan = (title) => ({ result: { ...planOf(title), summary: `${title}, with a test.`, usage } });
const build = (write) => ({ write, result: { status: "done", summary: "It is built.", usage } });

const SCRIPT = {
  plan: [
    plan("Round VAT per line"),
    plan("Retry failed card payments"),
    { result: { status: "finished" } },
    { say: "FATAL ERROR: JavaScript heap out of memory", exit: 3, result: null },
    plan("Export invoices as CSV"),
    { waitFor: "never", silent: true, shell: "echo Reading src/cart.js" },
  ],
  implement: [
    build({
      "README.md": `# Billing\n\nVAT is <b>rounded</b> per line.\r+\u001b[8m\n`,
      "src/vat.js":
        "export function vatOf(lines, rate) {\n  return lines.map(({ cents }) => Math.round(cents * rate));\n}\n",
      "test/vat.sh": "grep -q round src/vat.js 2>/dev/null || { echo 'expected 1999, got 2000'; exit 1; }\n",
    }),
    build({ "test/vat.sh": "echo 'expected 3 tries, got 1'; exit 1\n", "config.txt": `TOKEN=${SERVER_TOKEN}\n` }),
  ],
};

suiteNeeding("chromium")("every view of the board", () => {
  const openTab = useChromium();

  test("says what happened, works by keyboard alone, and passes the accessibility checker", {
    tags: "long",
    timeout: 600_000,
  }, async ({ world }) => {
    const { projects } = world.config;
    Object.assign(projects.demo, { checks: [CHECK], limits: { cycles: 1 } });
    projects.demo.schedules = { dependencies: { cron: "0 6 29 2 *", text: "Update the dependencies." } };
    await world.createRepository();
    projects.billing = { ...projects.demo, schedules: {}, repo: (await world.createRepository()).fullName };
    delete world.config.operators.second;
    world.agent.script(SCRIPT);
    await world.up();
    const { page, sheet, region, card, button, logIn, tabTo, mishaps } = await openTab(
      `http://127.0.0.1:${world.port}/`,
    );
    const { keyboard } = page;
    const check = (name) => expectAccessible(page, name);
    const hasFocus = (target) => until(`the focus on ${target}`, () => target.evaluate((it) => it.matches(":focus")));
    async function use(target, key = "Enter") {
      await tabTo(target);
      await keyboard.press(key);
    }
    const open = (column, issue) => use(card(column, issue).getByRole("link").first());
    async function turnTo(name) {
      await tabTo(sheet.getByRole("tab", { selected: true }));
      const shown = sheet.getByRole("tabpanel", { name });
      for (let presses = 0; presses < 4 && (await shown.count()) === 0; presses++) await keyboard.press("ArrowRight");
      return shown;
    }
    async function close() {
      await keyboard.press("Escape");
      await sheet.waitFor({ state: "detached" });
    }

    await check("login");
    await logIn();
    await shows(region("Waiting for you"), "No work yet");
    await use(button("Skip to the content"));
    await hasFocus(page.getByRole("main"));

    // New work keeps its choices with its text.
    const [project, allGates] = [sheet.getByLabel("Project"), sheet.getByRole("checkbox")];
    await keyboard.press("n");
    await tabTo(sheet.getByLabel("What should be done?"));
    await keyboard.type("Round VAT per line, not per invoice");
    await use(allGates, "Space");
    await use(project, "b");
    await close();
    await keyboard.press("n");
    expect([await project.inputValue(), await allGates.isChecked()]).toEqual(["billing", true]);
    await check("new-work");
    await use(allGates, "Space");
    await use(project, "ArrowUp");
    await use(button("Start planning"));

    const built = issueOn(world, 1);
    await until("Approve to be armed", () => button("Approve rev-1").isEnabled());
    await check("plan");
    await use(button("Approve rev-1"));
    await shows(region("Test evidence"), "expected 1999, got 2000");
    await check("overview");

    const diff = await turnTo("Diff");
    await shows(diff, "3 files changed");
    expect(await diff.locator("del").allInnerTexts()).toEqual(["-# Story"]);
    expect(await diff.locator("ins").allInnerTexts()).toContain("+VAT is <b>rounded</b> per line.␍+␛[8m");
    await expect(world.api("/api/items/demo%231/runs/1/diff")).rejects.toThrow("404");
    await check("diff");
    await use(diff.locator("summary").first());
    await diff.locator("del").waitFor({ state: "detached" });

    const runs = await turnTo("Runs");
    await shows(runs, "Checks passed");
    await shows(runs, "Failed without the change");
    expect(await runs.innerText()).not.toContain("Checks failed");
    const history = await turnTo("History");
    await shows(history, "lead answered rev-1 on the board");
    await shows(history, "had failing checks. It ran without the change");
    await built.hears("lead approved rev-1 on the board");
    expect((await history.innerText()).match(/lead (?:wrote|answered|approved)/g)).toEqual(["lead answered"]);
    await check("history");
    await close();
    await shows(card("PR open", built), "Requested");

    const failing = await world.approvedIssue({ title: "Retry failed card payments after three days" });
    await shows(card("Waiting for you", failing), "Checks failed");
    expect(JSON.stringify(await world.sql(`SELECT * FROM "RunDiff"`))).toContain("+TOKEN=[redacted]");
    await built.merge();
    const unreadable = await world.assignedIssue({ title: "Let guests keep a wish list" });
    await shows(card("Waiting for you", unreadable), "Unreadable result");
    const crashed = await world.assignedIssue({ title: "Upgrade the image pipeline to AVIF" });
    await shows(card("Waiting for you", crashed), "The run failed");
    await check("alarm");
    await button("Dismiss").evaluateAll((all) => all.forEach((each) => each.click()));
    await (await world.assignedIssue({ title: "Export invoices as CSV" })).waitsFor("approval");
    await world.assignedIssue({ title: "Cache cart totals between requests" });
    await world.agent.started("plan", 6);
    await shows(region("Planning"), "Cache cart totals");
    await check("board");

    await keyboard.press("/");
    await keyboard.type("retry");
    await shows(region("Results"), "1 match");
    await check("search");
    await use(button("Back to all work"));
    await use(page.getByRole("link", { name: "Outcomes" }));
    await shows(region("By project"), "demo");
    await check("outcomes");
    await use(page.getByRole("link", { name: "Board", exact: true }));

    await open("Working", failing);
    await shows(await turnTo("Runs"), `Failed: ${CHECK}`);
    await shows(sheet.getByRole("button", { name: /^Run 3/ }), "Checks failed");
    await check("runs");
    await close();
    await hasFocus(card("Working", failing).getByRole("link").first());

    await open("Planning", crashed);
    await shows(sheet.getByRole("log"), "out of memory");
    await use(button("More commands"));
    await hasFocus(sheet.getByRole("menuitem").first());
    await check("failure");
    await keyboard.press("Escape");
    await hasFocus(button("More commands"));
    await close();

    await use(button("More"));
    await hasFocus(page.getByRole("menuitem", { name: "Pause all projects" }));
    await check("menu");
    await keyboard.press("Enter");
    await shows(region("Problems"), "paused");
    await check("paused");
    expect(mishaps).toEqual([]);
  });
});
