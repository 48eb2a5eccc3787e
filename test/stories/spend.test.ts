import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { codexShell, shell, startScriptedModel, TOKENS_PER_REPLY } from "../support/scripted-model.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

/** A reply of 1,000 tokens in and 100 out then costs a dollar. */
const PRICES = { input: 500, output: 5_000 };
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const START = event({ type: "message_start", message: { usage: { input_tokens: 1_000, output_tokens: 0 } } });
const END = event({ type: "message_delta", usage: { output_tokens: 100 } });

/** Gives the scripted agent a model, which holds its first answer after the first event until the test ends it. */
async function giveModel(world, settings) {
  const answers = [];
  const server = createServer((request, response) => {
    request.resume();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(START);
    if (answers.push(response) > 1) response.end(END);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const env = { ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`, ANTHROPIC_API_KEY: "a-made-up-key" };
  Object.assign(world.config.agents.script, { env, ...settings });
  return answers;
}

const ASK = `curl -fsSN "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" --json '{"model":"home-made","stream":true}'`;

test("a run is counted through a crash, stopped at its item's limit, and goes on after `budget`", {
  tags: "long",
}, async ({ world }) => {
  world.config.projects.demo.limits = { itemUsd: 2 };
  const answers = await giveModel(world, { prices: PRICES });
  world.agent.script({
    implement: [
      { write: { "half.txt": "Half." }, shell: `${ASK}; while ${ASK}; do :; done`, waitFor: "never" },
      { read: ["half.txt"], shell: ASK },
    ],
  });
  const forgehand = await world.up();
  const issue = await world.approvedIssue();
  await until("the live spend", async () => (await issue.item()).spent.usd === 0.5);
  await forgehand.crash();
  await world.up();

  expect(await issue.waitsFor("budget")).toMatchObject({ spent: { tokens: 3_200, usd: 2.5 } });
  expect(answers).toHaveLength(3);
  await issue.say("budget 10 usd");
  expect(await issue.waitsFor("merge")).toMatchObject({ spent: { runs: 3, tokens: 4_300, usd: 3.5 } });
  expect(world.agent.runs("implement")[1].seen).toEqual({ "half.txt": "Half." });
});

test("a run is stopped at the daily limit, and goes on from its work the next day", { tags: "long" }, async ({
  world,
}) => {
  world.config.projects.demo.limits = { dailyUsd: 2 };
  const answers = await giveModel(world, { prices: PRICES });
  world.agent.script({
    implement: [
      { write: { "half.txt": "Half." }, shell: `while ${ASK}; do :; done`, waitFor: "never" },
      { read: ["half.txt"], shell: ASK },
    ],
  });
  await world.up();
  const issue = await world.approvedIssue();
  (await until("the first request", () => answers[0])).end(END);

  await issue.hears("daily limit of 2.00 USD");
  expect(await issue.waitsFor("budget")).toMatchObject({ spent: { tokens: 2_200, usd: 2 } });
  expect(answers).toHaveLength(2);
  await world.sql(`UPDATE "Run" SET "endedAt" = "endedAt" - interval '1 day'`);
  expect(await issue.waitsFor("merge")).toMatchObject({ spent: { usd: 3 } });
  expect(world.agent.runs("implement")[1].seen).toEqual({ "half.txt": "Half." });
});

test("an agent that hangs up on an answer is counted for all of it", { tags: "long" }, async ({ world }) => {
  const answers = await giveModel(world, {});
  const heard = join(world.folder, "heard");
  const hangUp = `${ASK} >${heard} & while [ ! -s ${heard} ] && kill -0 $!; do sleep 0.1; done; kill $!; wait`;
  world.agent.script({ plan: [{ shell: hangUp, waitFor: "go" }] });
  await world.up();
  const issue = await world.assignedIssue();
  await until("the hang-up", async () => (await world.sql(`SELECT 1 FROM "RunLog" WHERE text LIKE '%tick%'`))[0]);
  answers[0].end(END);
  world.agent.release("go");
  expect((await issue.waitsFor("approval")).spent).toEqual({ runs: 1, tokens: 1_100, usd: 0, unpriced: true });
  expect((await world.run("usage")).stdout).toMatch(/^demo +1 +1,100 +unknown$/m);
});

test("under a limit in dollars, a model with no price gets no request", { tags: "long" }, async ({ world }) => {
  world.config.projects.demo.limits = { dailyUsd: 2 };
  const answers = await giveModel(world, {});
  world.agent.script({ plan: [{ shell: ASK }] });
  await world.up();
  const issue = await world.assignedIssue();
  await issue.hears("agents.script.prices");
  expect(answers).toEqual([]);
});

test.for([
  ["Claude Code", "agent", shell],
  ["Codex", "codex", codexShell],
])(
  "%s is stopped at a limit, having spent what the model counted",
  { tags: "long" },
  async ([, entry, run], { world }) => {
    const model = await startScriptedModel({ plan: Array.from({ length: 9 }, () => run("ls")) });
    onTestFinished(model.stop);
    world.config.agents.script = { ...model[entry], prices: PRICES };
    world.config.projects.demo.limits = { itemUsd: 2 };
    await world.up();
    const issue = await world.assignedIssue();
    expect((await issue.waitsFor("budget")).spent).toEqual({ runs: 1, tokens: 2 * TOKENS_PER_REPLY, usd: 2 });
    expect(model.requests).toHaveLength(2);
    expect(await world.sql(`SELECT scope FROM "Pause"`)).toEqual([]);
  },
);
