import assert from "node:assert/strict";
import { join } from "node:path";
import { startPacedModel } from "../support/paced-model.mjs";
import { installProject } from "../support/project.mjs";
import { amount, compared } from "../support/report.mjs";
import { sizesUntil } from "../support/resident-size.mjs";
import { median, times, waitFor } from "../support/timing.mjs";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const WARM_UP = 50;
const FIRST_BYTES = 200;
const MAX_ADDED_MS = 5;
const RUNS = 5;
const STREAMS_EACH = 10;
const SAMPLES = `
  SELECT substring(text FROM '(?n)^Samples: (.*)') AS samples FROM "RunLog" JOIN "Run" ON "Run".id = "runId"
  WHERE text LIKE '%Samples: %' AND "itemId" IN (SELECT id FROM "Item" WHERE issue = $1)`;

export async function gateway(lab) {
  const model = await startPacedModel(lab.defer);
  const project = await installProject(lab, "Redis");
  project.config.vms.local.slots = RUNS;
  // The baseline asks the model with nothing in between, which a sealed run cannot.
  project.config.projects.demo.network = "open";
  project.config.agents.script = {
    kind: "command",
    command: [process.execPath, join(lab.root, "bench/streaming-agent.mjs"), model.url],
    env: { ANTHROPIC_API_KEY: "bench-only-model-key-0123", ANTHROPIC_BASE_URL: model.url },
    prices: { input: 1, output: 1 },
  };
  const { pid } = await project.up();

  async function samplesOf(task) {
    const issue = await project.open(JSON.stringify(task));
    await project.assign(issue);
    const { samples } = await waitFor("the agent's samples", async () => (await project.sql(SAMPLES, issue))[0], 200);
    return JSON.parse(samples);
  }

  async function inTurn(task, valueOf, warmUp = 0) {
    const samples = (await samplesOf({ measure: "in turn", ...task, count: warmUp + task.count })).slice(warmUp);
    for (const { direct, gateway } of samples) assert.deepEqual([gateway.status, gateway.bytes], [200, direct.bytes]);
    await project.settled();
    return ["gateway", "direct"].map((way) => median(samples.map((sample) => valueOf(sample[way]))));
  }

  // As from a real model, the usage comes later than the first byte. The gateway stores it before passing it on.
  const short = { count: FIRST_BYTES, events: 1, everyMs: 20 };
  const [firstByteMs, directMs] = await inTurn(short, (sample) => sample.firstByteMs, WARM_UP);
  const fast = { count: ROUNDS, events: 1_500, everyMs: 2 };
  const [rate, directRate] = await inTurn(fast, ({ totalMs }) => (fast.events * 1_000) / totalMs);

  const streams = RUNS * STREAMS_EACH;
  const long = { measure: "together", count: STREAMS_EACH, events: ROUNDS * 1_000, everyMs: 10, beside: streams - 1 };
  const [held, sizes] = await Promise.all([
    Promise.all(times(RUNS, () => samplesOf(long))),
    waitFor("all streams to be open", () => model.open === streams).then(() =>
      sizesUntil(pid, () => model.open < streams),
    ),
  ]);
  assert.equal(new Set(held.flat().map(({ status, bytes }) => `${status} ${bytes}`)).size, 1);
  await project.settled();
  const third = Math.ceil(sizes.length / 3);

  return {
    rows: [
      compared("Events a second of one stream through the gateway", {
        figure: rate,
        baseline: directRate,
        unit: "/s",
        against: "direct",
        atLeast: 0.95,
      }),
      {
        what: "Time that the gateway adds to the first byte",
        figure: amount(firstByteMs - directMs, " ms"),
        baseline: `${amount(directMs, " ms")} in all, direct`,
        target: `under ${MAX_ADDED_MS} ms`,
        isMet: firstByteMs - directMs < MAX_ADDED_MS,
      },
      compared(`Peak memory of \`up\` at the end of ${streams} streams`, {
        figure: Math.max(...sizes.slice(-third)),
        baseline: Math.max(...sizes.slice(0, third)),
        unit: " MB",
        against: "at their start",
        atMost: 1.1,
      }),
    ],
  };
}
