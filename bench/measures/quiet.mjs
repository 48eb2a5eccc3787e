import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { installProject } from "../support/project.mjs";
import { amount, compared } from "../support/report.mjs";
import { median, now, waitFor } from "../support/timing.mjs";

const RUNS = 50;
const SETTLE_MS = 4_000;
const WINDOWS = 5;
/** A multiple of the sweeper's round, and of the watcher's. */
const WINDOW_MS = 6_000;
const MS_PER_TICK = 10;

const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
const ofThreads = (pid, file) => readdirSync(`/proc/${pid}/task`).map((id) => read(pid, `task/${id}/${file}`));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The processor time of a process, of the children that it has waited for, and of those that it has now. */
function processorMs(pid) {
  const waitedFor = read(pid, "stat").split(") ").at(-1).split(" ").slice(13, 15).map(Number);
  const own = ofThreads(pid, "schedstat").map((line) => Number.parseInt(line, 10) / 1e6);
  const children = ofThreads(pid, "children").join(" ").match(/\d+/g) ?? [];
  return sum([...own, sum(waitedFor) * MS_PER_TICK, ...children.map(processorMs)]);
}

export async function quiet(lab) {
  if (process.platform !== "linux") return { rows: [], notes: ["The benchmark `quiet` needs Linux."] };
  const project = await installProject(lab, "Redis");
  const starts = join(project.folder, "starts");
  writeFileSync(starts, "");
  project.env.NODE_OPTIONS = `--import=${pathToFileURL(join(lab.root, "bench/support/count-starts.mjs")).href}`;
  project.env.BENCH_STARTS = starts;
  project.config.agents.script.command = ["sh", "-c", "echo Waiting.; exec sleep 300"];
  project.config.vms.local.slots = RUNS;
  const { pid, stop } = await project.up();
  const countOf = async (rows) => (await project.sql(`SELECT 1 FROM ${rows}`)).length;

  async function startRuns(count) {
    const waiting = `"RunLog" JOIN "Run" ON "Run".id = "runId" WHERE state = 'running' AND text LIKE '%Waiting.%'`;
    for (let run = 0; run < count; run++) await project.assign(await project.open());
    await waitFor(`${count} quiet runs`, async () => (await countOf(waiting)) === count, 250);
  }
  async function stopRuns() {
    await project.sql(`UPDATE "Run" SET "stopRequestedAt" = now() WHERE state <> 'ended'`);
    await waitFor("the runs' end", async () => (await countOf(`"Run" WHERE state <> 'ended'`)) === 0, 250);
  }
  async function measure() {
    await waitFor("the last comment", async () => (await countOf(`"Effect" WHERE "doneAt" IS NULL`)) === 0, 250);
    await sleep(SETTLE_MS);
    const startedBefore = readFileSync(starts).length;
    const windows = [];
    while (windows.length < WINDOWS) {
      const [at, ms] = [now(), processorMs(pid)];
      await sleep(WINDOW_MS);
      windows.push(((processorMs(pid) - ms) * 1_000) / (now() - at));
    }
    // Some seconds after any busy spell, Node collects its garbage once. That is no cost of being quiet.
    return { ms: median(windows), windows, started: readFileSync(starts).length - startedBefore };
  }

  const first = await measure();
  let many;
  try {
    await startRuns(RUNS);
    many = await measure();
    assert.equal(await countOf(`"Run" WHERE state = 'running'`), RUNS);
    assert.ok(readFileSync(starts).length >= RUNS, "The processes that start the runs were not counted.");
  } finally {
    // They would outlive Forgehand.
    await stopRuns();
  }
  const last = await measure();
  await stop();

  const none = Math.min(first.ms, last.ms);
  const listed = ({ windows }) => windows.map((ms) => ms.toFixed(1)).join(", ");
  const time = { figure: many.ms, baseline: none, unit: " ms a second", against: "no run", atMost: 1.5 };
  return {
    rows: [
      compared(`Processor time of \`up\` with ${RUNS} quiet runs`, time),
      {
        what: `Processes that it starts in ${(WINDOWS * WINDOW_MS) / 1_000} s of that`,
        figure: amount(many.started, ""),
        target: "none",
        isMet: many.started === 0,
      },
    ],
    notes: [
      `Milliseconds a second in each window of \`quiet\`: ${listed(first)} before the runs, ${listed(many)} with them, and ${listed(last)} after them.`,
    ],
  };
}
