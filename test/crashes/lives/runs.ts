import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect } from "vitest";
import { until } from "../../support/until.ts";
import { onGitea } from "../forges.ts";

const linesOf = (file) => readFileSync(file, "utf8").split("\n").slice(0, -1);

/** A run is sent a note and stopped, and the next goes on from its work. That one has its VM rebuilt. */
export async function steered(project) {
  const { name, world, agent, eventually, settled } = project;
  const forge = await onGitea(project);
  const copy = join(world.folder, "messages");
  const shell = `while cp "$FORGEHAND_MESSAGES" ${copy}.new && mv ${copy}.new ${copy}; do sleep 0.2; done`;
  const broken = { result: { status: "reimage", reason: "The disk is failing." } };
  agent.script({ implement: [{ write: { "half.txt": "Half.\n" }, shell }, broken] });
  const [rebuilds, announced] = ["rebuilds", "announced"].map((file) => join(world.folder, file));
  world.config.vms[name].reimage = [`echo begun >>${rebuilds}; until [ -e ${announced} ]; do sleep 0.2; done`];

  return async () => {
    await forge.assignIssue();
    await forge.hears(1, "### Plan (rev-1)");
    await forge.say(1, "approve");
    await eventually("the agent", () => agent.runs("implement")[0]);
    await forge.say(1, "Use tabs.");
    await eventually("the note to be sent", async () => {
      const logged = await world.sql(`SELECT 1 FROM "RunLog" WHERE text LIKE '%Use tabs.%'`);
      return logged.length > 0 && linesOf(copy).length > 0;
    });
    await forge.say(1, "stop");
    await forge.hears(1, "(rev-2)");
    await forge.say(1, "continue");
    await forge.hears(1, "is being rebuilt");
    writeFileSync(announced, "");
    await forge.hears(1, "is ready for review");
    await settled();

    expect(linesOf(copy).map((line) => JSON.parse(line).text)).toEqual(["Use tabs."]);
    expect(agent.runs().map(({ role }) => role)).toEqual(["plan", "implement", "implement", "implement"]);
    expect(linesOf(rebuilds)).toEqual(["begun"]);
    expect(await forge.file("half.txt", "forgehand/issue-1/m1-1")).toBe("Half.\n");
    const said = ["### Plan (rev-1)", "Stopped", "is being rebuilt", `\`${name}\` is ready.`, "is ready for review"];
    await forge.expectSaid(1, { status: "Waiting for review" }, ...said);
  };
}

const [INPUT, OUTPUT] = [1_000, 100];
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
/** As long as the gateway takes `INPUT` tokens to be, so that its estimate is what the provider bills. */
const REQUEST = JSON.stringify({ model: "m", text: "x".repeat(4 * INPUT - '{"model":"m","text":""}'.length) });
const NEWEST_CHARGE = `SELECT estimated FROM "Charge" ORDER BY "createdAt" DESC LIMIT 1`;

/** It ends an answer only once the first figures are stored, so that the final ones are a commit of their own. */
async function startProvider({ world, whenFinished }) {
  const served = { requests: 0 };
  async function answer(response) {
    served.requests++;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(event({ type: "message_start", message: { usage: { input_tokens: INPUT, output_tokens: 0 } } }));
    const isCounted = async () => (await world.sql(NEWEST_CHARGE))[0]?.estimated === false;
    await until("the first figures", async () => response.destroyed || isCounted());
    response.end(event({ type: "message_delta", usage: { output_tokens: OUTPUT } }));
  }
  const server = createServer((request, response) => request.resume().on("end", () => void answer(response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  whenFinished(() => server.close().closeAllConnections());
  return { served, url: `http://127.0.0.1:${server.address().port}` };
}

/** An agent asks its model until it has had one whole answer. */
export async function charged(project) {
  const { world, agent, name, settings, settled } = project;
  const forge = await onGitea(project);
  const { served, url } = await startProvider(project);
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "a-made-up-key" };
  Object.assign(world.config.agents[name], { env, prices: { input: 1, output: 1 } });
  settings.limits = { itemTokens: 1_000_000 };
  const ask = `curl -fsSN "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" --json '${REQUEST}'`;
  agent.script({ plan: [{ shell: `for try in $(seq 20); do ${ask} | grep message_delta && break; done` }] });

  return async () => {
    await forge.assignIssue();
    await forge.hears(1, "### Plan (rev-1)");
    await settled();

    // Of the six requests that were killed, the two at the opening of their charge never reached the provider.
    expect(served.requests).toBe(5);
    // One of those is counted all the same. Output is counted for the whole answer, and the one killed after its closing.
    const [{ spent }] = (await world.api("/api/items")).items;
    expect(spent).toMatchObject({ runs: 1, tokens: (served.requests + 1) * INPUT + 2 * OUTPUT });
    expect(agent.runs()).toHaveLength(1);
  };
}
