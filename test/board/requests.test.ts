import { expect } from "vitest";
import { apiOf, issueOn } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";
import { shows, useChromium } from "./browser.ts";

const TEXT = "Add a greeting\n\nIt should say <b>hello</b>.";

const requests = async (world) => (await world.api("/api/requests")).requests;
const problems = async (world) => (await world.api("/api/problems")).problems;
const archive = (world, archived) => apiOf("operator").patch(`/repos/${world.repository.fullName}`, { archived });

suiteNeeding("chromium")("new work", () => {
  const openTab = useChromium();

  test("can be a question, whose answer shows with its links", { tags: "long" }, async ({ world }) => {
    delete world.config.operators.second;
    world.agent.script({ answer: [{ result: { status: "answer", summary: "See README.md:1 for that." } }] });
    await world.up();
    const { page, button, logIn } = await openTab(`http://127.0.0.1:${world.port}/`);
    await logIn();

    await page.keyboard.press("n");
    await page.getByText("Ask", { exact: true }).click();
    await page.getByLabel("What would you like to know?").fill("What is this?");
    await button("Ask the question").click();

    const answer = page.getByRole("article", { name: "Answer", exact: true });
    await shows(answer, "See README.md:1 for that.");
    expect(await answer.getByRole("link").getAttribute("href")).toMatch(/\/src\/commit\/.*#L1$/);
  });

  test("shows while the forge is away, is kept when the forge refuses it, and can be tried again", {
    tags: "long",
  }, async ({ world }) => {
    delete world.config.operators.second;
    await world.up();
    const { page, region, card, button, logIn, mishaps } = await openTab(`http://127.0.0.1:${world.port}/`);
    await logIn();

    // A dropped request may have made the issue, which must not keep the later refusal from being final.
    const restore = world.proxy.intercept("create issue", (request) => request.drop());
    await page.keyboard.press("n");
    await page.getByLabel("What should be done?").fill(TEXT);
    await button("Start planning").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await shows(region("Not started"), "Waiting for the forge");
    expect((await world.run("status")).stdout).toMatch(/^Not started \(1.*\n.*\ndemo +waiting +lead +Add a greeting/m);
    const [{ id }] = await requests(world);
    await expect(world.api(`/api/requests/${id}/retry`, {})).rejects.toThrow("409");
    await expect(world.api(`/api/requests/${id}/dismiss`, {})).rejects.toThrow("409");

    await archive(world, true);
    restore();
    await shows(page.getByRole("alert").filter({ hasText: "refused" }), "New work for demo was refused");
    await shows(region("Not started"), "is not archived");
    expect(await region("Not started").locator("pre").textContent()).toBe(TEXT);
    const { message } = await world.problem(`forgehand requests retry ${id}`);
    expect(message).toContain("The work that lead asked for in demo has not begun.");
    expect(world.log()).toContain(`forgehand requests retry ${id}`);

    await archive(world, false);
    await button("Try again").click();
    await shows(card("Waiting for you", { number: 1 }), "Add a greeting");
    await region("Not started").waitFor({ state: "detached" });
    expect(await world.api(`/api/requests/${id}/retry`, {})).toEqual({ requests: [] });
    await until("the problems to end", async () => (await problems(world)).length === 0);
    expect(mishaps).toEqual([]);
  });
});

test("refused work is a problem until it is dismissed, or its issue is handed to the bot", async ({ world }) => {
  await world.up();
  const restore = world.proxy.fail("create issue", 422);
  expect(await world.run("new", "demo", TEXT)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("The text is kept"),
  });
  const [{ id, ...refused }] = await requests(world);
  expect(refused).toMatchObject({ state: "refused", text: TEXT, operator: "lead", channel: "command line" });
  await world.problem(id);
  expect((await world.run("requests")).stdout).toContain("│ It should say <b>hello</b>.");
  expect((await world.run("requests", "dismiss", id)).stdout).toContain("none was refused");
  expect(await problems(world)).toEqual([]);
  await world.api(`/api/requests/${id}/retry`, {});
  await until("the second refusal", async () => (await requests(world))[0].state === "refused");
  restore();

  // A forge drops the assignee of an author who may not write.
  const permission = (level) =>
    apiOf("operator").put(`/repos/${world.repository.fullName}/collaborators/forgehand`, { permission: level });
  await permission("read");
  await expect(world.api("/api/items", { project: "demo", text: TEXT })).rejects.toThrow("422");
  await world.problem("could not be assigned to #1");
  await permission("write");
  await apiOf("operator").patch(`/repos/${world.repository.fullName}/issues/1`, { assignees: ["forgehand"] });
  await issueOn(world, 1).waitsFor("approval");
  expect(await requests(world)).toEqual([]);
  await until("the problems to end", async () => (await problems(world)).length === 0);
});
