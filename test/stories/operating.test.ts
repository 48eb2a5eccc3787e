import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { startForgehand } from "../support/forgehand-process.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";

test("a configuration as people really write it works", { tags: "long" }, async ({ world }) => {
  const { cloneUrl } = await world.createRepository();
  const { config, folder } = world;
  writeFileSync(join(folder, ".env"), `FORGE_TOKEN=${config.forges.main.token}\r\n`);
  Object.assign(config.forges.main, { url: `${config.forges.main.url}/`, token: "${FORGE_TOKEN}" });
  config.projects.demo.repo = cloneUrl;
  config.operators.lead.main = "@OPERATOR";
  writeFileSync(join(folder, "windows.yaml"), `\uFEFF${stringify(config).replaceAll("\n", "\r\n")}`);

  world.processes.push(
    await startForgehand(["up", "--config", join(folder, "windows.yaml")], {
      cwd: "/",
      env: world.env,
      port: world.port,
    }),
  );
  expect(await (await world.assignedIssue()).waitsFor("approval")).toMatchObject({ owner: "lead" });
});

test("mistakes in the configuration or the command exit with 2 and say what to do", async ({ world }) => {
  expect(await world.run("up")).toMatchObject({ code: 2, stderr: expect.stringContaining("forgehand.yaml") });
  world.config.projects.demo.repo = "operator/any";
  writeFileSync(
    join(world.folder, "forgehand.yaml"),
    `# Settings\n${stringify(world.config).replace("lease:", "leese:")}`,
  );
  expect(await world.run("up")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/forgehand\.yaml:2: .*leese.*lease/),
  });
  expect(await world.run("serve", "nothing")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("intake, gate"),
  });
  expect(await world.run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("migrate") });
  expect((await world.run("help", "init")).stdout).toContain('"forgejo"');
  expect((await world.run("demo", "--help")).stdout).toContain('"codex"');
});

test("migrate sets up the database, and status explains itself before and after", async ({ world }) => {
  delete world.env.DATABASE_URL;
  world.config.projects.demo.repo = "operator/any";
  writeFileSync(join(world.folder, "forgehand.yaml"), stringify(world.config));
  expect(await world.run("status")).toMatchObject({ code: 1, stderr: expect.stringContaining("forgehand migrate") });
  expect(JSON.parse((await world.run("migrate", "--json")).stdout).applied).toContain("0001_initial");
  expect(await world.run("status")).toMatchObject({ code: 0, stdout: expect.stringContaining("No items yet") });
});

test("the API, its events, the metrics and Bull Board are behind the token, and status agrees with the API", async ({
  world,
}) => {
  await world.up();
  const issue = await world.assignedIssue({ title: "Plain \u001b[31mred" });
  await issue.waitsFor("approval");
  const status = async (path, headers, method) => (await world.request(path, { headers, method })).status;

  for (const path of ["/", "/api/items", "/api/problems", "/api/events", "/metrics", "/queues", "/queues/api/queues"]) {
    expect(await status(path)).toBe(401);
    expect(await status(path, { authorization: "Bearer wrong" })).toBe(401);
  }
  expect((await world.api("/queues/api/queues")).queues.map(({ name }) => name)).toContain("publisher");

  const logIn = (token) => world.request("/login", { method: "POST", body: new URLSearchParams({ token }) });
  expect((await logIn("wrong")).status).toBe(401);
  const cookie = (await logIn(SERVER_TOKEN)).headers.get("set-cookie").split(";")[0];
  expect(await (await world.request("/queues", { headers: { cookie } })).text()).toContain("Back to the board");
  expect(await status("/queues", { cookie: cookie.replace("=", "=x") })).toBe(401);
  expect(await status("/queues/api/queues/gate/pause", { cookie, origin: "http://127.0.0.1:1" }, "PUT")).toBe(401);

  await world.settled();
  const item = await issue.item();
  expect(await world.api("/api/items?project=demo&stage=planning&cursor=")).toEqual({ items: [item], next: null });
  expect((await world.api("/api/items?stage=done")).items).toEqual([]);
  expect(await status("/api/items?stage=nonsense", { cookie })).toBe(400);
  expect(JSON.parse((await world.run("status", "demo#1", "--json")).stdout)).toEqual(item);
  expect((await world.run("status")).stdout).toMatch(/approval \(rev-1\) +lead +- +- +Plain \\u001b\[31mred\n/);
  expect((await world.run("status", "demo#9")).code).toBe(1);
  expect(await world.run("up")).toMatchObject({ code: 1, stderr: expect.stringContaining("Cannot listen") });
});

test("an event that keeps failing is set aside and shown, holds only its own item, and can be replayed", {
  tags: "long",
}, async ({ world }) => {
  await world.up();
  const [held, other] = [await world.assignedIssue(), await world.assignedIssue()];
  const { id } = await held.waitsFor("approval");
  await world.sql(
    `INSERT INTO "Event" ("itemId", key, type, payload) VALUES ('${id}', 'broken', 'issue.read', '{"type":"issue.read"}')`,
  );
  expect((await world.problem("was set aside")).message).toContain("`forgehand replay demo#1`");
  expect((await world.api("/api/set-aside")).rows).toMatchObject([
    { item: { id }, what: "Handling the event issue.read" },
  ]);

  await held.say("approve");
  await held.say("status");
  await held.hears("Waiting for approval");
  await other.approve();
  await other.waitsFor("merge");
  await held.say("abandon");
  await held.reaches({ stage: "abandoned" });
  await held.statusSays("Abandoned");
  expect(world.agent.runs("implement")).toHaveLength(1);

  await world.sql(
    `UPDATE "Event" SET payload = '{"type":"run.started","run":1,"at":"2026-01-01T00:00:00Z"}' WHERE key = 'broken'`,
  );
  expect(await held.item()).toMatchObject({ setAside: true });
  expect(await world.run("replay", "demo#1")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("another try"),
  });
  await world.settled();
  const { setAside, history } = await world.api(`/api/items/${id}`);
  expect([setAside, (await world.api("/api/problems")).problems]).toEqual([false, []]);
  expect(history.map(({ summary }) => summary)).toContain("the administrator asked for a replay on the command line.");
});

test("replay reads what no hint has told of, and a step that keeps failing shows as set aside until it works", {
  tags: "long",
}, async ({ world }) => {
  world.onlyPolling("1h");
  const issue = await world.assignedIssue();
  await world.up();
  const { id } = await issue.waitsFor("approval");
  await world.settled();
  const mended = world.proxy.intercept("list pull requests", (request) =>
    request.answer({ status: 200, body: "<html>" }),
  );
  await issue.say("approve");
  await world.api(`/api/items/${id}/replay`, {});
  await issue.reaches({ setAside: true });
  expect((await world.api("/api/set-aside")).rows).toMatchObject([{ what: "Writing to the forge (pull.publish)" }]);

  mended();
  await world.api(`/api/items/${id}/replay`, {});
  await issue.reaches({ waitingFor: "merge", setAside: false });
});
