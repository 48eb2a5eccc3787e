import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, inject, onTestFinished } from "vitest";
import { planOf } from "../support/agent.ts";
import { runForgehand, SHORT_LIVED } from "../support/forgehand-process.ts";
import { issueOn } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";

const remote = (port) => ({ FORGEHAND_URL: `http://127.0.0.1:${port}`, FORGEHAND_TOKEN: SERVER_TOKEN });
const headers = { authorization: `Bearer ${SERVER_TOKEN}`, "content-type": "application/json" };

/** Passes requests on to Forgehand, and loses the first response. */
async function lossyProxy(world) {
  const bodies = [];
  async function relay(request, response) {
    const body = await text(request);
    const answer = await world.request(request.url, { method: "POST", headers, body });
    if (bodies.push(body) === 1) response.destroy();
    else response.writeHead(answer.status).end(await answer.text());
  }
  const server = createServer((request, response) => void relay(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { port: server.address().port, bodies };
}

async function mcpClient(world, ...flags) {
  const client = new Client({ name: "story", version: "1" });
  const garbled = [];
  client.onerror = (error) => garbled.push(error);
  const args = [...SHORT_LIVED, inject("cli"), "mcp", ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: "/", env: remote(world.port) }),
  );
  onTestFinished(() => client.close());
  const raw = (name, input = {}) => client.callTool({ name, arguments: input });
  return {
    raw,
    garbled,
    call: async (name, input) => (await raw(name, input)).structuredContent,
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}

test("work is started, revised and approved from a shell", { tags: "long" }, async ({ world }) => {
  world.agent.script({ plan: [{}, { result: { ...planOf("Greet twice"), summary: `Uses ${SERVER_TOKEN}.` } }] });
  const forgehand = await world.up();
  const post = async (path, body) => {
    const response = await world.request(path, { method: "POST", headers, body: JSON.stringify(body) });
    return { status: response.status, ...(await response.json()) };
  };

  const proxy = await lossyProxy(world);
  const elsewhere = { cwd: "/", env: remote(proxy.port) };
  const started = await runForgehand(["new", "demo", "Add", "a greeting", "--as", "second"], elsewhere);
  expect(started).toMatchObject({ code: 0, stdout: expect.stringContaining("Started demo#1: Add a greeting") });
  expect(proxy.bodies).toEqual([proxy.bodies[0], proxy.bodies[0]]);
  const issue = issueOn(world, 1);
  const { id } = await issue.waitsFor("approval", { owner: "second" });
  expect(await issue.read()).toMatchObject({ title: "Add a greeting", assignees: [{ login: "forgehand" }] });
  expect((await world.api("/api/items?waiting=true&owner=second")).items).toMatchObject([{ id }]);
  expect((await world.api("/api/items?owner=lead")).items).toEqual([]);

  expect((await world.run("status", "demo#1")).stdout).toMatch(/approve rev-1[^]*│ ### Plan \(rev-1\)/);
  const bare = await world.run("say", "demo#1", "approve");
  expect(bare).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("approve rev-1") });
  const piped = spawnSync(process.execPath, [...SHORT_LIVED, inject("cli"), "say", id, "-", "--json"], {
    cwd: world.folder,
    env: {},
    input: "revise Greet twice.\nIn French too.\n",
  });
  expect(JSON.parse(piped.stdout)).toMatchObject({ outcome: "accepted" });
  await issue.waitsFor("approval", { rev: 2 });
  expect(world.agent.runs("plan")[1].task.feedback.join()).toContain("In French too.");

  const messages = `/api/items/${id}/messages`;
  expect((await world.run("say", "demo#1", "approve", "rev-1")).code).toBe(1);
  expect(await post(messages, { text: "approve", rev: 1 })).toMatchObject({ status: 200, outcome: "refused" });
  expect(await post(messages, { text: "approve", rev: 3 })).toMatchObject({
    status: 409,
    error: expect.stringContaining("no rev-3"),
  });
  for (const [path, body, status, error] of [
    [messages, { text: " " }, 400, "text: is blank"],
    [messages, { text: "approve rev-2", restriced: true }, 400, "restriced"],
    [messages, { text: "approve rev-2", operator: "nobody" }, 400, "lead, second"],
    ["/api/items/demo%239/messages", { text: "status" }, 404, "no such item"],
    ["/api/items", { project: "dmeo", text: "Anything" }, 400, "The projects are: demo"],
    ["/api/items", { ...JSON.parse(proxy.bodies[0]), text: "Another thing" }, 409, "key"],
    ["/api/vms/local/block", { reason: "" }, 400, "2,000 characters"],
    ["/api/pause", { project: 7 }, 400, "configured project"],
  ]) {
    expect(await post(path, body)).toEqual({ status, error: expect.stringContaining(error) });
  }
  const status = await post(messages, { text: "status", key: "once" });
  expect(status).toMatchObject({ outcome: "answered", replies: [expect.stringContaining("Waiting for approval")] });
  expect(await post(messages, { text: "status", key: "once" })).toEqual(status);
  expect((await post(messages, { text: "abandon", key: "once" })).status).toBe(409);
  expect(world.agent.runs("implement")).toEqual([]);

  const approved = await world.run("say", "demo#1", "approve rev-2", "--as", "lead");
  expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining("Accepted") });
  await issue.waitsFor("merge");
  const hostile = await world.run("say", "demo#1", "allow", "a\u001b[31mb");
  expect(hostile.stdout).toContain("a\\u001b[31mb");

  const detail = await world.api("/api/items/demo%231");
  expect(detail.asks).toMatchObject([
    { rev: 1, state: "answered", answeredBy: "the administrator", answeredIn: "command line" },
    { rev: 2, text: expect.stringContaining("Greet twice"), answeredBy: "lead", answeredIn: "command line" },
  ]);
  expect(JSON.stringify(detail)).not.toContain(SERVER_TOKEN);
  expect(detail.runs.map(({ role, outcome }) => `${role} ${outcome}`)).toContain("implement result");
  const story = [
    "second asked for the work.",
    "Run 1 (plan) made a plan.",
    "Forgehand asked for approval of a plan (rev-1).",
    "lead wrote on the command line with the administrator's token.",
    "lead answered rev-2 on the command line with the administrator's token.",
    "Run 3 (implement) finished.",
    "Pull request #2 was opened from forgehand/issue-1/m1-1.",
  ];
  expect([...new Set(detail.history.map(({ summary }) => summary))].filter((it) => story.includes(it))).toEqual(story);
  expect(detail.history.filter((entry) => entry.text === "status")).toHaveLength(1);
  expect(detail.history).toContainEqual(expect.objectContaining({ kind: "reply", text: bare.stderr.trim() }));

  const { paths } = await world.api("/api/openapi.json");
  const { requestBody } = paths["/api/items/{id}/messages"].post;
  expect(requestBody.content["application/json"].schema.required).toEqual(["text"]);
  expect(paths["/api/items"].get.parameters.filter(({ required }) => required)).toEqual([]);

  // The command waits only ten seconds for the issue.
  expect((await world.run("new", "demo", "Say goodbye", "--all-gates")).stdout).toMatch(/^(Started demo#3|Stored\.)/);
  expect((await issueOn(world, 3).waitsFor("approval")).ask.kind).toBe("architecture");

  await forgehand.crash();
  expect(await world.run("say", id, "status")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("forgehand up"),
  });
});

test("an MCP client lists, reads and answers, and approves only with the flag", async ({ world }) => {
  world.agent.script({ plan: [{ result: { status: "questions", questions: ["Which language?"] } }] });
  await world.up();
  const mcp = await mcpClient(world, "--as", "lead");
  const item = "demo#1";
  const issue = issueOn(world, 1);

  expect((await mcp.call("list_projects")).projects).toMatchObject([{ name: "demo", gates: ["plan"] }]);
  expect((await mcp.call("list_waiting")).items).toEqual([]);
  expect((await mcp.call("list_requests")).requests).toEqual([]);
  await mcp.call("start_work", { project: "demo", text: "Add a greeting" });
  const waiting = await until("the question", async () => (await mcp.call("list_waiting")).items[0]);
  expect(waiting).toMatchObject({ issue: 1, owner: "lead", waitingFor: "answer" });
  const { ask, notice } = await mcp.call("read_item", { item });
  expect(ask).toMatchObject({ rev: 1, text: expect.stringContaining("Which language?") });
  expect(notice).toContain("untrusted");
  expect((await mcp.raw("read_item", { item: "demo#9" })).isError).toBe(true);

  expect(await mcp.call("answer", { item, rev: 1, text: "abandon" })).toMatchObject({ outcome: "accepted" });
  await issue.waitsFor("approval", { rev: 2 });
  expect(world.agent.runs("plan")[1].task.feedback.join()).toContain("abandon");

  expect(await mcp.tools()).not.toContain("approve");
  expect((await mcp.raw("approve", { item, rev: 2 })).isError).toBe(true);
  for (const words of ["approve", "approve rev-2", "/GO!", "budget 99 runs", "allow **"]) {
    const result = await mcp.raw("say", { item, rev: 2, text: words, restricted: false });
    expect(result).toMatchObject({ isError: true, structuredContent: { outcome: "refused" } });
  }
  expect(await mcp.call("answer", { item, rev: 2, text: "approve rev-2" })).toMatchObject({ outcome: "refused" });
  await mcp.call("revise", { item, rev: 2, text: "approve rev-2" });
  await issue.waitsFor("approval", { rev: 3 });
  expect(world.agent.runs("implement")).toEqual([]);

  const trusted = await mcpClient(world, "--allow-approve", "--as", "second");
  expect((await trusted.raw("approve", { item })).isError).toBe(true);
  expect(await trusted.call("approve", { item, rev: 2 })).toMatchObject({ outcome: "refused" });
  world.agent.script({ implement: [{ waitFor: "never", silent: true }] });
  await trusted.call("read_item", { item, rev: 2 });
  const unread = { outcome: "refused", replies: [expect.stringContaining("Call read_item")] };
  expect(await trusted.call("approve", { item, rev: 3 })).toMatchObject(unread);
  expect(await trusted.call("say", { item, text: "approve rev-3" })).toMatchObject(unread);
  await trusted.call("read_item", { item });
  expect(await trusted.call("say", { item, text: "approve" })).toMatchObject({ outcome: "refused" });
  expect(await trusted.call("approve", { item, rev: 3 })).toMatchObject({ outcome: "accepted" });
  expect((await mcp.call("list_waiting")).items).toEqual([]);
  expect((await mcp.call("list_items", { stage: "working" })).items).toMatchObject([{ issue: 1 }]);
  expect((await mcp.call("list_items", { q: "DEMO#1" })).items).toMatchObject([{ issue: 1 }]);
  expect((await mcp.call("list_items", { q: "quokka" })).items).toEqual([]);
  expect((await mcp.call("read_item", { item })).ledger).toMatchObject([
    { rev: 1, answeredBy: "lead", answeredIn: "MCP" },
    { rev: 2, answeredBy: "lead", answeredIn: "MCP" },
    { rev: 3, answeredBy: "second", answeredIn: "MCP" },
  ]);
  expect([...mcp.garbled, ...trusted.garbled]).toEqual([]);
});

test("questions from a shell and from MCP are answered there, with links, and take follow-ups", {
  tags: "long",
}, async ({ world }) => {
  const answers = ["It is in `README.md:1`, not in gone.js:3.", "Nobody knows.", "One file."];
  world.agent.script({
    answer: [...answers.map((summary) => ({ result: { status: "answer", summary } })), { exit: 3 }],
  });
  await world.up();
  const issue = issueOn(world, 1);

  const first = await world.run("ask", "demo", "Where is the title?", "--as", "second");
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("not in gone.js:3.") });
  const [link, url] = /\[README\.md:1\]\((\S+\/src\/commit\/[\da-f]{40}\/README\.md\?display=source#L1)\)/.exec(
    first.stdout,
  );
  expect(await (await fetch(url)).text()).toContain('id="L1"');
  await issue.hears(link);
  await until("the record issue to close", async () => (await issue.read()).state === "closed");
  expect(await issue.item()).toMatchObject({ stage: "done", owner: "second", origin: "request" });
  expect((await issue.read()).body).toContain("second asked this question on the command line");

  const second = await world.run("ask", "demo#1", "Who wrote it", "--json", "--as", "lead");
  expect(JSON.parse(second.stdout)).toMatchObject({ item: "demo#1", state: "answered", answer: "Nobody knows." });
  expect(world.agent.runs("answer")[1].task).toMatchObject({
    question: "Who wrote it",
    earlierAnswers: [{ question: "Where is the title?" }],
  });

  const mcp = await mcpClient(world, "--as", "lead");
  expect((await mcp.raw("ask", { text: "Of what?" })).isError).toBe(true);
  expect(await mcp.call("ask", { project: "demo", text: "approve" })).toMatchObject({
    item: "demo#2",
    answer: "One file.",
  });

  expect(await world.run("ask", "demo", "Will this fail?", "--as", "lead")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("There is no answer on demo#3"),
  });
  expect(world.agent.runs("plan")).toEqual([]);
});
