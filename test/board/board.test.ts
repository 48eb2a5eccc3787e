import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { suiteNeeding } from "../support/programs.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";
import { proxyTo, serve, shows, useChromium } from "./browser.ts";

const HTML = "<img src=x onerror=alert(1)><script>alert(2)</script>";
const STATUS = {
  type: "message",
  operator: "lead",
  text: "status",
  source: { channel: "API" },
  saw: null,
  at: "2026-01-01T00:00:00Z",
};
const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, colorScheme: "dark" };

/** What it gives counts the toasts for failed runs from now on, also those that have closed by themselves. */
async function watchAlarms(page) {
  const seen = await page.evaluateHandle(() => {
    const alarms = new Set();
    new MutationObserver(() => {
      for (const alert of document.querySelectorAll("[role=alert]"))
        if (alert.textContent.includes("A run of ")) alarms.add(alert);
    }).observe(document.body, { childList: true, subtree: true });
    return alarms;
  });
  return () => seen.evaluate((alarms) => alarms.size);
}

suiteNeeding("chromium")("the board", () => {
  const openTab = useChromium();

  test("by keyboard, only the plan on screen is approved; a failed run raises one alarm; foreign text is text", async ({
    world,
  }) => {
    const tricks = `${HTML} ![logo](http://127.0.0.1:1/a.png) [the docs](http://127.0.0.1:1/elsewhere) &#x202e;evil`;
    const shell = `printf '%s\\n' 'first line' '${HTML}'; printf '\\033]0;title\\007\\n'`;
    world.agent.script({
      plan: [
        { result: { ...planOf("Say hello"), summary: tricks } },
        {},
        { result: planOf("Say goodbye") },
        { result: planOf("Say farewell") },
      ],
      implement: [{ shell, waitFor: "fail", say: "Out of memory", exit: 3, result: null }],
    });
    await world.up();
    const url = `http://127.0.0.1:${world.port}/`;
    const { page, sheet, region, card, button, logIn, tabTo, mishaps } = await openTab(url);
    await logIn();
    await shows(region("Waiting for you"), "No work yet");

    const issue = await world.assignedIssue({ title: `Greet ${HTML} \u001b[31m` });
    await shows(card("Waiting for you", issue), `Greet ${HTML} ␛[31m`);
    const bystander = await world.assignedIssue({ title: "Stand by" });
    await shows(card("Planning", bystander), "Plan to approve");
    expect(await page.getByRole("button", { name: /Approve/ }).count()).toBe(0);

    await tabTo(page.getByLabel("You are"));
    await page.keyboard.press("End");
    await tabTo(card("Waiting for you", issue).getByRole("link", { name: "Read the plan" }));
    await page.keyboard.press("Enter");
    await shows(region("Plan (rev-1)"), HTML);
    await shows(sheet, "the docs (http://127.0.0.1:1/elsewhere) ⟨U+202E⟩evil");
    expect(await sheet.locator("img, script").count()).toBe(0);

    // This tab follows the same link, and never hears any news.
    const stale = await openTab(url, { storageState: await page.context().storageState(), ...PHONE });
    await stale.page.route("**/api/events", (route) => route.abort());
    await stale.page.goto(page.url());
    await shows(stale.sheet, "Forgehand cannot be reached");
    await stale.region("Plan (rev-1)").waitFor();

    await issue.say("revise Say goodbye.");
    await shows(sheet, "rev-2 has replaced rev-1");
    await shows(region("Plan (rev-1)"), "Say hello");
    expect(await button("Approve rev-1").isDisabled()).toBe(true);

    await stale.button("Approve rev-1").tap();
    await shows(stale.region("Plan (rev-2)"), "Say goodbye");
    await shows(stale.sheet, "Refused");
    expect(await issue.item()).toMatchObject({ stage: "planning", ask: { rev: 2 } });
    expect(await stale.page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
    await stale.page.close();

    await tabTo(button("Show rev-2"));
    await page.keyboard.press("Enter");
    await tabTo(sheet.getByLabel("Message"));
    await page.keyboard.type("revise Be formal.");
    await page.keyboard.press("Control+Enter");
    await button("Changes since rev-2").press("Enter");
    expect(await sheet.locator("del").allInnerTexts()).toContain("goodbye");
    expect(await sheet.locator("ins").allInnerTexts()).toContain("farewell");
    await until("Approve to be armed", () => button("Approve rev-3").isEnabled());
    await tabTo(button("Approve rev-3"));
    await page.keyboard.press("Enter");
    await shows(region("Plan (rev-3)"), "Approved by second");
    await shows(sheet.getByRole("log"), "tick 10");
    await page.keyboard.press("Escape");
    await sheet.waitFor({ state: "detached" });

    const countAlarms = await watchAlarms(page);
    world.agent.release("fail");
    await shows(page.getByRole("alert").filter({ hasText: "failed" }), "Out of memory");
    await shows(card("Working", issue), "Out of memory");
    await button("Continue", card("Waiting for you", issue)).waitFor();
    const alarmed = await page.locator("[data-alarm]").evaluateAll((all) => all.map((each) => each.ariaLabel));
    expect(new Set(alarmed)).toEqual(new Set([`demo#${issue.number}`]));
    expect(await card("Planning", bystander).innerText()).not.toContain("Out of memory");

    await card("Working", issue).click();
    const { failure } = await issue.item();
    expect(await region("Failure").locator("pre").textContent()).toBe(failure.excerpt);
    await shows(sheet.getByRole("log"), "Out of memory");
    const log = await sheet.getByRole("log").innerText();
    expect(log).toContain(`first line\n${HTML}\n`);
    expect(log).not.toContain("\u001b");
    await sheet.getByRole("tab", { name: "History" }).click();
    await shows(sheet, "second answered rev-3 on the board");
    await issue.say("status");
    await shows(sheet, "Forgehand wrote.");
    expect(await countAlarms()).toBe(1);

    await page.goBack();
    await button("Continue", card("Waiting for you", issue)).click();
    await card("Waiting for you", issue)
      .getByRole("link", { name: /^Review #/ })
      .waitFor();
    expect(await page.locator("[data-alarm]").count()).toBe(0);
    await issue.merge();
    await card("Done", issue).click();
    await shows(region("Milestones"), "1 of 1 merged");
    await shows(region("Spend"), "demo");
    expect([...mishaps, ...stale.mishaps]).toEqual([]);
  });

  test("behind a proxy with a path, it outlives a restart and 10,000 items, and serves no other origin", {
    tags: "long",
  }, async ({ world }) => {
    const proxy = await proxyTo(world.port);
    world.config.server.publicUrl = proxy.url;
    delete world.config.operators.second;
    const first = await world.up();
    const { page, sheet, region, card, button, is, logIn, mishaps } = await openTab(`${proxy.url}?project=demo`);
    await logIn("wrong");
    await shows(page.getByRole("alert"), "That is not the token.");
    await logIn();
    const elsewhere = new URLSearchParams({ token: SERVER_TOKEN, next: "//127.0.0.1:1/" });
    expect((await world.request("/login", { method: "POST", body: elsewhere })).headers.get("location")).toBe(
      "/forge/",
    );
    expect(await page.getByLabel("Project").inputValue()).toBe("demo");

    await page.keyboard.press("n");
    await page.getByLabel("What should be done?").fill("Add a greeting");
    await button("Start planning").click();
    await region("Plan (rev-1)").waitFor();
    await button("Close").click();
    const [{ id }] = (await world.api("/api/items")).items;

    // Another port of the same host is the same site, so the browser does send the cookie from there.
    const foreign = await page.context().newPage();
    await foreign.goto(await serve((_, response) => response.setHeader("content-type", "text/html").end("<p>Hi")));
    const reads = ["", "api/items", "api/events", "metrics", "queues", "queues/api/queues"];
    const attempts = [...reads.map((path) => ["GET", path]), ["POST", "api/pause"], ["POST", "logout"]];
    for (const [method, path] of attempts) {
      const ask = ([url, method]) => fetch(url, { method, mode: "no-cors", credentials: "include" }).catch(() => {});
      await foreign.evaluate(ask, [`${proxy.url}/${path}`, method]);
      const seen = proxy.answers.findLast(({ referer }) => referer === foreign.url());
      const status = path === "logout" ? 403 : 401;
      expect(seen).toMatchObject({ path: `/${path}`, status, cookie: expect.stringContaining("forgehand_login=") });
    }
    await foreign.close();
    for (const path of reads) expect((await fetch(`${proxy.url}/${path}`)).status).toBe(401);
    const own = (path) =>
      page.evaluate((path) => fetch(path).then(({ status, body }) => body.cancel().then(() => status)), path);
    for (const path of reads) expect(await own(path)).toBe(200);

    await button("Block…").click();
    await page.getByLabel("Reason").fill("Disk full");
    await page.keyboard.press("Enter");
    await shows(region("VMs"), "Disk full");
    await button("Mark ready").click();
    await button("More").click();
    await page.getByRole("menuitem", { name: "Pause demo" }).click();
    await shows(page.getByRole("main"), "demo is paused");
    await button("Unpause").click();
    await button("Unpause").waitFor({ state: "detached" });
    expect((await world.api("/api/vms")).vms[0].blocked).toBeNull();

    await world.sql(`INSERT INTO "Event" ("itemId", key, type, payload, error, "setAsideAt")
      VALUES ('${id}', 'held', 'message', '${JSON.stringify(STATUS)}', 'The disk was full', now())`);
    await shows(region("Problems"), "The disk was full");
    await button("Replay").click();
    await region("Problems").waitFor({ state: "detached" });

    await first.crash();
    await is("Offline");
    await until("the proxy to refuse the events", () =>
      proxy.answers.some(({ path, status }) => path === "/api/events" && status === 502),
    );
    await world.sql(`INSERT INTO "Item" (id, "repositoryId", issue, stage, view)
      SELECT gen_random_uuid(), "repositoryId", 100 + n, 'done', view || '{"stage":"done","waitingFor":null,"ask":null}'
      FROM "Item", generate_series(1, 10000) n`);
    await world.up();
    await is("Live");
    await shows(region("Done"), "10,000");
    await button("Show more", region("Done")).click();
    await expect.poll(() => region("Done").getByRole("article").count(), { timeout: 60_000 }).toBe(27);

    await world.sql(`INSERT INTO "RunLog" ("runId", position, text)
      SELECT id, 1000, repeat(repeat('x', 99) || chr(10), 3000) || 'last line' FROM "Run"`);
    await card("Planning", { number: 1 }).click();
    await sheet.getByRole("tab", { name: "Runs" }).click();
    await shows(sheet.getByRole("log"), "last line");
    await sheet.getByRole("button", { name: "Read from the start" }).click();
    await shows(sheet.getByRole("log"), "finished plan");
    await button("Read on").click();
    await shows(sheet.getByRole("log"), "last line");
    expect(await sheet.getByRole("log").textContent()).toHaveLength("finished plan\nlast line".length + 300_000);

    await sheet.getByLabel("Message").fill("Keep it short.");
    await page.context().clearCookies();
    await button("Send").click();
    await logIn();
    expect(await sheet.getByLabel("Message").inputValue()).toBe("Keep it short.");
    await button("More commands").click();
    await page.getByRole("menuitem", { name: "Abandon" }).click();
    await button("Abandon").click();
    await shows(sheet, "Abandoned by lead");
    await button("Close").click();
    await shows(region("Waiting for you"), "Nothing needs you");

    await button("More").click();
    await page.getByRole("menuitem", { name: "Log out" }).click();
    await page.getByLabel("Token").waitFor();
    expect(await page.context().cookies()).toEqual([]);
    expect(mishaps).toEqual([]);
  });
});

suiteNeeding(
  "chromium",
  "bwrap",
  "curl",
)("the board, for a sealed run", () => {
  const openTab = useChromium();

  test("a run's spend shows while it goes, and a refused host is allowed with a button", { tags: "long" }, async ({
    world,
  }) => {
    // The first build waits for this server's answer, is kept from the same server by another name, and fails.
    const held = [];
    const { host: own, port } = new URL(await serve((_, response) => held.push(response)));
    const host = `files.localhost:${port}`;
    const script = `
      if [ "$FORGEHAND_ROLE" = plan ]; then echo '${JSON.stringify(planOf("Greet"))}' >"$FORGEHAND_RESULT"; exit; fi
      if [ -f half.txt ]; then echo '{ "status": "done", "summary": "Done." }' >"$FORGEHAND_RESULT"; exit; fi
      echo half >half.txt
      curl -s http://${own}/
      curl -s --noproxy '' -x "$HTTP_PROXY" http://${host}/
      exit 3`;
    world.config.agents.script.command = ["sh", "-c", script];
    world.config.vms.local.sandbox = true;
    world.config.projects.demo.network = { allow: [own] };
    delete world.config.operators.second;
    await world.up();
    const { region, card, button, logIn, mishaps } = await openTab(`http://127.0.0.1:${world.port}/`);
    await logIn();
    const issue = await world.approvedIssue();
    await until("the build to start", () => held[0]);

    const [{ id }] = (await world.api("/api/items")).items;
    const spent = { type: "run.spent", run: 2, usage: { tokens: 4_000, usd: 1.5, unpriced: true }, at: STATUS.at };
    await world.sql(
      `INSERT INTO "Event" ("itemId", key, type, payload) VALUES ('${id}', 'spent', 'run.spent', '${JSON.stringify(spent)}')`,
    );
    await shows(card("Working", issue), "at least $1.5");
    expect((await world.run("status")).stdout).toContain("at least 1.5");

    held[0].end();
    await issue.waitsFor("operator");
    expect((await world.run("status", `demo#${issue.number}`)).stdout).toContain(`Refused hosts  ${host}`);
    await card("Working", issue).click();
    await button(`Allow host ${host}`, region("Hosts")).click();
    await issue.waitsFor("merge");
    await shows(region("Hosts"), "Allowed");
    expect(await world.api(`/api/items/${id}`)).toMatchObject({ refusedHosts: [], allowedHosts: [host] });
    expect(mishaps).toEqual([]);
  });
});
