// An agent that times a model, through the gateway and directly. The issue's title says which measure it takes.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";

const { FORGEHAND_TASK, FORGEHAND_RESULT, ANTHROPIC_BASE_URL: gateway, ANTHROPIC_API_KEY } = process.env;
const [direct] = process.argv.slice(2);
const { issue } = JSON.parse(readFileSync(FORGEHAND_TASK, "utf8"));
const { measure, count, ...pace } = JSON.parse(issue.title);
const messages = [{ role: "user", content: "A line of the conversation.\n".repeat(1_750) }];

async function ask(url) {
  const body = JSON.stringify({ model: "bench", stream: true, max_tokens: 32_000, metadata: pace, messages });
  const began = performance.now();
  const sent = request(`${url}/v1/messages`, { method: "POST", headers: { "x-api-key": ANTHROPIC_API_KEY } });
  const [response] = await once(sent.end(body), "response");
  let firstByteMs;
  let bytes = 0;
  for await (const chunk of response) {
    firstByteMs ??= performance.now() - began;
    bytes += chunk.length;
  }
  return { status: response.statusCode, firstByteMs, totalMs: performance.now() - began, bytes };
}

const samples = [];
if (measure === "together") samples.push(...(await Promise.all(Array.from({ length: count }, () => ask(gateway)))));
else while (samples.length < count) samples.push({ direct: await ask(direct), gateway: await ask(gateway) });

console.log(`Samples: ${JSON.stringify(samples)}`);
const milestones = [{ title: "Add the greeting", description: "One new file." }];
writeFileSync(FORGEHAND_RESULT, JSON.stringify({ status: "plan", milestones, summary: "Add a greeting." }));
