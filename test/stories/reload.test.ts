import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { joinRoom } from "../chat/chat-world.ts";
import { startRoom } from "../chat/matrix/room.ts";
import { startRoom as startSlackRoom } from "../chat/slack/room.ts";
import { suiteNeeding } from "../support/programs.ts";
import { startSshd } from "../support/sshd.ts";
import { freePort, until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";

const ASK = `curl -fsSN "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" --json '{"model":"m","stream":true}'`;

const RUNNING = `SELECT id FROM "Run" WHERE state = 'running'`;

const timesApplied = (world) => world.log().split("Applied the changed configuration").length - 1;
async function applying(world, change) {
  const before = timesApplied(world);
  change();
  await until("the change to apply", () => timesApplied(world) > before);
}
const noProblems = (world) =>
  until("the problems to end", async () => (await world.api("/api/problems")).problems.length === 0);

/** A model that leaves its first answer open. */
async function startModel() {
  const calls = [];
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(": thinking\n\n");
    if (calls.push({ key: request.headers["x-api-key"], response }) > 1) response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { calls, url: `http://127.0.0.1:${server.address().port}` };
}

test("a saved file applies to the running process, and a bad one or a new port shows as a problem", {
  tags: "long",
}, async ({ world }) => {
  const forgehand = await world.up();
  const events = await world.request("/api/events", { headers: { authorization: `Bearer ${SERVER_TOKEN}` } });
  const streamEnded = events.text().catch(() => "");

  const repository = await world.createRepository();
  world.config.projects.other = { ...world.config.projects.demo, repo: repository.fullName };
  await applying(world, () => world.saveConfig());
  await streamEnded;
  const issue = await world.assignedIssue({}, "operator", { project: "other", repository });
  await issue.waitsFor("approval");

  const good = stringify(world.config);
  world.saveConfig(`${good}lese: 5s\n`);
  const { message } = await world.problem("stays in force");
  expect(message).toContain(`forgehand.yaml:${good.split("\n").length}: `);
  expect((await world.api("/api/projects")).projects).toHaveLength(2);

  world.config.server = { port: await freePort(), token: "another-server-token" };
  await applying(world, () => world.saveConfig());
  expect((await world.request("/api/items", { headers: { authorization: `Bearer ${SERVER_TOKEN}` } })).status).toBe(
    401,
  );
  world.config.server.token = SERVER_TOKEN;
  await applying(world, () => world.saveConfig());
  await world.problem("server.port needs a restart");
  world.saveConfig(good);
  await noProblems(world);

  process.kill(forgehand.pid, "SIGHUP");
  await until("the answer to SIGHUP", () => world.log().includes("Read the configuration again"));
  expect((await world.request("/api/items/%E0")).status).toBe(400);
  expect(await forgehand.stop()).toBe(0);
  expect(await world.sql(`SELECT * FROM "Replica"`)).toEqual([]);
});

test("a run under way keeps its connection, key and limits when .env changes, and the next run has the new key", {
  tags: "long",
}, async ({ world }) => {
  const model = await startModel();
  const saveKey = (key) => writeFileSync(join(world.folder, ".env"), `MODEL_KEY=${key}\n`);
  saveKey("the-first-made-up-key");
  world.config.agents.script.env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: "${MODEL_KEY}" };
  world.agent.script({
    plan: [{ shell: `${ASK} && ${ASK}` }],
    implement: [{ shell: ASK, write: { "hello.txt": "Hello." } }],
  });
  await world.up();
  const issue = await world.assignedIssue();
  await until("the first request", () => model.calls[0]);

  await applying(world, () => saveKey("the-second-made-up-key"));
  // The gateway would refuse a model without a price under this limit.
  world.config.projects.demo.limits = { itemUsd: 5 };
  await applying(world, () => world.saveConfig());
  model.calls[0].response.end();
  await issue.waitsFor("approval");

  delete world.config.projects.demo.limits;
  await applying(world, () => world.saveConfig());
  await issue.approve();
  await until("the next run's request", () => model.calls[2]);
  expect(model.calls.map(({ key }) => key.split("-")[1])).toEqual(["first", "first", "second"]);
});

suiteNeeding("sshd")("over SSH", () => {
  test("a run ends on the VM that it began on, and the next goes to the one that was added", {
    tags: "long",
  }, async ({ world }) => {
    const [first, second] = [await startSshd(), await startSshd()];
    onTestFinished(() => [first, second].forEach((sshd) => sshd.stop()));
    world.config.vms = { first: { ...first.vm, sandbox: false } };
    world.config.projects.demo.vm = "first";
    world.agent.script({ plan: [{ waitFor: "moved" }], implement: [{ shell: "pwd >place.txt" }] });
    await world.up();
    const issue = await world.assignedIssue();
    await world.agent.started("plan");

    world.config.vms.second = { ...second.vm, sandbox: false };
    world.config.projects.demo.vm = "second";
    await applying(world, () => world.saveConfig());
    world.agent.release("moved");
    await issue.approve();
    await issue.waitsFor("merge");

    expect(world.agent.runs("plan")).toHaveLength(1);
    expect(await world.file("place.txt", "forgehand/issue-1/m1-1")).toContain(second.workDir);
  });
});

test.for([
  ["Matrix", startRoom],
  ["Slack", startSlackRoom],
])(
  "a chat on %s that is added is heard, and is still heard once after another change",
  { tags: "long" },
  async ([, start], { world }) => {
    await world.up();
    const room = await joinRoom(world, start);
    await applying(world, () => world.saveConfig());
    await room.isHeard();
    await room.catchesUp();

    world.config.logRetention = "7d";
    await applying(world, () => world.saveConfig());
    await room.catchesUp();
    expect(await room.topLevel()).toHaveLength(2);
  },
);

test("replicas with different files show as a problem until they agree", { tags: "long" }, async ({ world }) => {
  await world.serve(["board"]);
  const file = join(world.folder, "replica", "forgehand.yaml");
  mkdirSync(join(world.folder, "replica"));
  writeFileSync(file, stringify({ ...world.config, logRetention: "7d" }));
  const port = await freePort();
  const other = await world.start(["--config", file, "serve", "gate", "--port", String(port)], port);
  expect((await world.problem("replicas disagree")).message).toContain(other.url);

  writeFileSync(file, `# The same, in another folder.\n${stringify({ ...world.config, dataDir: "own" })}`);
  await world.problem("dataDir needs a restart");
  expect((await world.api("/api/problems")).problems).toHaveLength(1);
  await other.stop();
  await noProblems(world);
});

test("the refusal of a key that has since been replaced does not pause the agent", { tags: "long" }, async ({
  world,
}) => {
  world.config.agents.script.env = { MODEL_KEY: "the-first-made-up-key" };
  world.agent.script({ plan: [{ waitFor: "replaced" }] });
  await world.up();
  const issue = await world.assignedIssue();
  await world.agent.started("plan");
  world.config.agents.script.env = { MODEL_KEY: "the-second-made-up-key" };
  await applying(world, () => world.saveConfig());

  // Only the providers' own CLIs can end so, and the executor tells of it with this report.
  await until("the run's start to be recorded", async () => (await world.sql(RUNNING)).length > 0);
  const end = { run: 1, role: "plan", outcome: { kind: "login_expired", reason: "401" }, usage: null, work: null };
  await world.sql(`
    INSERT INTO "ExecutorReport" (vm, "runId", payload)
    SELECT 'local', id, '${JSON.stringify({ type: "ended", end })}' FROM (${RUNNING}) AS run`);
  await issue.waitsFor("approval");
  expect(world.log()).not.toContain("was refused, so its runs wait");
});
