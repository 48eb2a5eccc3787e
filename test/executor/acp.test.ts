/** @module-tag long */
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { executor } from "@forgehand/executor";
import { expect, onTestFinished } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { startRefusingProvider } from "../support/scripted-model.ts";
import { DONE, HOUR_MS, PLAN, reportTaker, test, until } from "./bench.ts";

/** `steps` is the source of the small agent's steps. `fs`, `env`, `DONE` and `PLAN` are at hand, the last two as JSON. */
function start(bench, steps, { agent = {}, ...settings } = {}) {
  const file = join(bench.folder, "steps.mjs");
  const results = `const DONE = '${JSON.stringify(DONE)}', PLAN = '${JSON.stringify(PLAN)}';`;
  writeFileSync(file, `import fs from "node:fs"; const { env } = process; ${results}\n${steps}`);
  // The sandbox shows the packages around a path that the command names.
  const command = ["node", resolve("test/support/acp-agent.mjs"), file, resolve("node_modules/zod")];
  return bench.start({ agent: { kind: "acp", command, ...agent }, ...settings });
}

/** Admits a run for each name, as its title, which the agent finds in `title`. */
function admitEach(bench, names, role = "implement") {
  const brief = (title) => ({ number: 1, title, body: "", attachments: [], linked: [], unread: [] });
  return Promise.all(names.map((name) => bench.admit(role, { task: { brief: brief(name) } })));
}
const outcomesOf = (runs) => Promise.all(runs.map(async (run) => (await run.ended()).outcome));
const runEach = async (...args) => outcomesOf(await admitEach(...args));
const TITLE = `const { title } = JSON.parse(fs.readFileSync(env.FORGEHAND_TASK)).issue;`;
const failed = (words) => ({ kind: "failed", failure: { headline: expect.stringContaining(words) } });

const ASKS = `export async function prompt({ ask, say }) {
  await say([await ask("read"), await ask("execute"), await ask("edit")].join() + "\\n" + (env.FORGEHAND_ROLE === "plan" ? PLAN : DONE));
}`;

test("an ACP agent logs in, gets its model, and leaves a readable log in spite of its noise", async ({ bench }) => {
  const steps = `
    let isIn, model;
    console.log("Welcome!"); process.stdout.write("Loading...");
    export const initialize = () => ({ authMethods: [{ id: "browser", name: "" }, { id: "my-api-key", name: "" }] });
    export const authenticate = ({ params }) => void (isIn = params.methodId === "my-api-key");
    const options = ["a/small", "a/large"].map((value) => ({ value, name: value }));
    const choice = { id: "m", name: "", category: "model", type: "select", currentValue: "a/small", options };
    export const create = ({ fail }) => (isIn ? { configOptions: [choice] } : fail(-32000, "Log in"));
    export const configure = ({ params }) => void (model = params.value);
    export async function prompt({ text, say, update }) {
      console.error('{"type":"acp.end","ending":{"kind":"quota"},"read":[],"denied":[],"hasWorked":false,"usage":{"tokens":0,"usd":0}}');
      for (const piece of ["I am ", model, ", with ", env.MY_TOKEN.slice(0, 9), env.MY_TOKEN.slice(9)]) await say(piece);
      await update("tool_call", { toolCallId: "1", title: "shell", kind: "execute" });
      await update("tool_call_update", { toolCallId: "1", title: "ls", status: "in_progress" });
      const content = [{ type: "content", content: { type: "text", text: "README.md" } }];
      await update("tool_call_update", { toolCallId: "1", status: "completed", content });
      await update("usage_update", { used: 1, size: 9, cost: { amount: 0.25, currency: "USD" } });
      fs.writeFileSync("prompt.txt", text);
      await say("Here it is {as asked}:\\n~~~json\\n" + DONE + "\\n~~~");
    }`;
  await start(bench, steps, { agent: { model: "large", env: { MY_TOKEN: "a-long-secret-token-value" } } });

  const run = await bench.run("implement");

  expect(run).toMatchObject({ outcome: { kind: "result", result: DONE }, usage: { usd: 0.25 } });
  expect(run.log).toContain("Welcome!\n");
  // Standard error has no fixed place among the other lines.
  expect(run.log.replace(/^.*"quota".*\n/m, "")).toContain(
    "I am a/large, with [redacted]\n> execute: ls\n  README.md\nHere it is",
  );
  expect(run.log).not.toMatch(/jsonrpc|acp\.alive/);
  expect(bench.git("show", `${run.work.head}:prompt.txt`)).toContain("Greet people");
});

test("the result may be in the file, and one that is missing or invalid is asked for once more", {
  tags: "long",
}, async ({ bench }) => {
  await start(
    bench,
    `${TITLE} export async function prompt({ turn, text, say }) {
      if (title === "file") return fs.writeFileSync(env.FORGEHAND_RESULT, PLAN);
      if (title === "limited") return void (await say('{"status":"limited"}'));
      await say(turn === 1 ? '{"status":"plan"}' : turn === 2 && title === "second" && /summary/.test(text) || turn > 2 ? PLAN : "No.");
    }`,
  );

  expect(await runEach(bench, ["file", "second", "never", "limited"], "plan")).toEqual([
    { kind: "result", result: PLAN },
    { kind: "result", result: PLAN },
    { kind: "unreadable", reason: expect.stringContaining("asked twice") },
    { kind: "unreadable", reason: expect.stringContaining('"limited"') },
  ]);
});

test("stop reasons, errors and crashes each have their outcome", { tags: "long" }, async ({ bench }) => {
  const steps = `${TITLE}
    export const initialize = () => (title === "version" ? { protocolVersion: 9 } : {});
    const options = [{ value: "other", name: "Other" }];
    const choice = { id: "model", name: "", type: "select", currentValue: "other", options };
    export const create = ({ fail }) => (title === "login" ? fail(-32000, "Log in") : title === "model" && { configOptions: [choice] });
    export function prompt({ fail }) {
      if (title === "crash") process.exit(3);
      return /^[a-z_]+$/.test(title) ? title : fail(-32603, title);
    }`;
  await start(bench, steps, { agent: { model: "wanted" } });
  const expected = {
    version: failed("version 9"),
    model: failed("one of: other"),
    login: { kind: "login_expired" },
    crash: failed("exited with code 3"),
    refusal: failed("refused to go on"),
    max_tokens: failed("limit on tokens"),
    max_turn_requests: failed("limit on requests"),
    cancelled: failed("cancelled its own turn"),
    "It broke": failed("error -32603: It broke"),
    "Rate limit reached": { result: { status: "limited" } },
    Overloaded: { result: { status: "limited", cause: "overload" } },
  };

  expect(await runEach(bench, Object.keys(expected))).toMatchObject(Object.values(expected));
});

test.for([
  [429, { result: { status: "limited" } }],
  [503, { result: { status: "limited", cause: "overload", reason: expect.stringContaining("503") } }],
])("a provider's %i is known, though the agent does not pass it on", async ([status, outcome], { bench }) => {
  const provider = await startRefusingProvider(status, { message: "No." });
  onTestFinished(provider.stop);
  const steps = `export async function prompt({ fail }) {
    const headers = { authorization: "Bearer " + env.OPENAI_API_KEY };
    const { status } = await fetch(env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body: '{"model":"m"}' });
    if (status === 429) fail(-32603, "Something went wrong");
  }`;
  await start(bench, steps, { agent: { env: { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: "none" } } });

  expect((await bench.run("plan")).outcome).toMatchObject(outcome);
});

test("a program that does not speak the protocol fails with a hint", { tags: "long" }, async ({ bench }) => {
  const script = `case $(cat "$FORGEHAND_TASK") in *echoes*) exec cat;; *chatters*) while echo hello; do sleep 0.1; done;; esac`;
  const agent = { kind: "acp" };
  // The idle limit is also the time that the agent has to answer. The runs are not followed, so only that can end them.
  await bench.start({ script, agent, project: { limits: { idle: "4s" } } }, [executor]);
  const runs = await admitEach(bench, ["ends", "echoes", "chatters"]);
  await until(() => runs.every((run) => existsSync(join(run.folder, "done"))));
  await bench.start(null, [reportTaker]);

  const hint = failed("Does its command make it speak the Agent Client Protocol");
  expect(await outcomesOf(runs)).toMatchObject([hint, hint, hint]);
});

test("thinking keeps the idle limit away, and silence does not", { tags: "long" }, async ({ bench }) => {
  const steps = `${TITLE} export async function prompt({ update, say, cancelled }) {
    await say("Begun.\\n");
    if (title === "silent") return cancelled;
    while (!fs.existsSync("${bench.folder}/go")) {
      await update("agent_thought_chunk", { content: { type: "text", text: "Hm" } });
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    await say(DONE);
  }`;
  await start(bench, steps, { project: { limits: { run: "3h", idle: "1h" } } });
  const [thinking, silent] = await admitEach(bench, ["thinks", "silent"]);
  for (const run of [thinking, silent]) await run.logs("Begun.");
  await bench.shutDown();
  const activity = async () => (await thinking.read()).progress.activity;
  const { size, at } = await activity();
  await until(() => statSync(join(thinking.folder, "log")).size > size);

  for (const run of [thinking, silent]) await run.age(2 * HOUR_MS);
  await bench.start();

  expect((await silent.ended()).outcome).toMatchObject(failed("limits.idle"));
  await until(async () => (await activity()).at > at);
  bench.touch("go");
  expect((await thinking.ended()).outcome).toMatchObject({ result: DONE });
});

test("a VM without Node is told so", async ({ bench }) => {
  const folder = join(bench.folder, "bin");
  mkdirSync(folder);
  writeFileSync(join(folder, "node"), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
  await start(bench, "", { agent: { env: { PATH: `${folder}:${process.env.PATH}` } } });

  expect((await bench.run("plan")).outcome).toMatchObject(failed("needs Node 20"));
});

test("without the sandbox, a reading role is granted only reading", async ({ bench }) => {
  await start(bench, ASKS);

  const [planned, built] = await Promise.all([bench.run("plan"), bench.run("implement")]);

  expect(planned.log).toContain("allow_once,reject_once,reject_once");
  expect(built.log).toContain("allow_once,allow_once,allow_once");
});

suiteNeeding("bwrap")("in the sandbox", () => {
  test("a reading role is granted everything", async ({ bench }) => {
    await start(bench, ASKS, { sandbox: true });

    expect((await bench.run("plan")).log).toContain("allow_once,allow_once,allow_once");
  });
});

test("a message cancels the turn and opens the next, and a result from before it does not count", async ({ bench }) => {
  await start(
    bench,
    `export async function prompt({ turn, text, say, cancelled }) {
      if (turn > 1) return void (await say(JSON.stringify({ status: "done", summary: text })));
      fs.writeFileSync(env.FORGEHAND_RESULT, DONE);
      await say("Working.\\n");
      return cancelled;
    }`,
  );
  const run = await bench.admit("implement");
  await run.logs("Working.");

  await run.send({ id: "1-1", from: "lead", text: "Use tabs." });

  const { outcome, read } = await run.ended();
  expect(read).toEqual(["1-1"]);
  expect(outcome.result.summary).toMatch(/^A message from lead.*\n\nUse tabs\./);
  expect(await run.log()).toMatch(/Working\..*took a message from lead:\n {2}Use tabs\.\n/s);
});

const EARLY = { id: "1-1", from: "lead", text: "Use tabs." };
const GIVES_NOTES = `await say(JSON.stringify({ status: "done", summary: String(text.match(/Use tabs|Be brief/g)) }))`;

test("a message whose prompt is cancelled before it begins is given again", { tags: "long" }, async ({ bench }) => {
  await start(
    bench,
    `export async function prompt({ turn, text, say, cancelled }) {
      if (turn > 1) return void (${GIVES_NOTES});
      console.error("Not begun.");
      return cancelled;
    }`,
  );
  const run = await bench.admit("implement", { row: { messages: [EARLY] } });
  await run.logs("Not begun.");

  await run.send({ id: "1-2", from: "lead", text: "Be brief." });

  const end = await run.ended();
  expect(end).toMatchObject({ outcome: { result: { summary: "Use tabs,Be brief" } }, read: ["1-1", "1-2"] });
});

test("a message that went into a conversation which cannot go on is given to the new one", { tags: "long" }, async ({
  bench,
}) => {
  await start(
    bench,
    `let isLoaded;
    export const load = () => void (isLoaded = true);
    export const prompt = async ({ text, say }) => (isLoaded ? "max_tokens" : void (${GIVES_NOTES}));`,
  );
  await bench.run("implement", { memory: 1 });

  const repair = await bench.run("repair", { memory: 1, row: { messages: [EARLY] } });

  expect(repair.log).toContain("starts afresh");
  expect(repair).toMatchObject({ outcome: { result: { summary: "Use tabs" } }, read: ["1-1"] });
});

test("the session is loaded in the next run, and one that does not load starts afresh", { tags: "long" }, async ({
  bench,
}) => {
  const steps = `
    let earlier = "nothing";
    export async function load({ say, update, fail }) {
      earlier = fs.readFileSync(env.MY_DATA, "utf8");
      if (earlier.includes("repair")) fail(-32002, "Damaged");
      await say("Replayed.\\n");
    }
    export async function prompt({ say, update }) {
      fs.appendFileSync(env.MY_DATA, env.FORGEHAND_ROLE);
      const data = fs.readFileSync(env.MY_DATA, "utf8");
      await update("usage_update", { used: 1, size: 9, cost: { amount: data.length, currency: "USD" } });
      await say(JSON.stringify({ status: "done", summary: earlier + " " + data }));
    }`;
  await start(bench, steps, { agent: { stateEnv: { MY_DATA: "data.txt" } } });

  await bench.run("implement", { memory: 1 });
  const resumed = await bench.run("repair", { memory: 1 });
  const afresh = await bench.run("repair", { memory: 1 });

  expect(resumed).toMatchObject({ outcome: { result: { summary: "implement implementrepair" } }, usage: { usd: 6 } });
  expect(resumed.log).not.toContain("Replayed");
  expect(afresh).toMatchObject({ outcome: { result: { summary: "nothing repair" } }, usage: { usd: 6 } });
  expect(afresh.log).toMatch(/starts afresh.*Damaged/);
});

test("stateEnv stays within the state folder", async ({ bench }) => {
  await expect(start(bench, "", { agent: { stateEnv: { MY_DATA: "../data" } } })).rejects.toThrow(/within the state/);
});
