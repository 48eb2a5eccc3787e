import { GCProfiler, getHeapStatistics } from "node:v8";
import { PARSERS } from "../support/parser-shapes.mjs";
import { table } from "../support/report.mjs";
import { median, now } from "../support/timing.mjs";

const SCALE = 10;
/** Linear growth gives 10, with some more for caches and the collector. Quadratic growth gives 100. */
const AT_MOST = 15;
const SAMPLES = 5;
const SAMPLE_MS = 20;

/** One call's time, and the bytes that it allocates, which bound those that it holds. */
async function sample(parse) {
  const collections = new GCProfiler();
  collections.start();
  const [heap, began] = [getHeapStatistics().used_heap_size, now()];
  let calls = 0;
  for (; now() - began < SAMPLE_MS; calls++) await parse();
  const [ms, grown] = [now() - began, getHeapStatistics().used_heap_size - heap];
  const freed = collections
    .stop()
    .statistics.reduce(
      (sum, gc) => sum + gc.beforeGC.heapStatistics.usedHeapSize - gc.afterGC.heapStatistics.usedHeapSize,
      0,
    );
  return { ms: ms / calls, bytes: (grown + freed) / calls };
}

/** The sizes take turns, and the least time of each counts, since noise only adds. */
async function growthOf(shape, usual) {
  const sizes = [usual, usual * SCALE].map((size) => ({ parse: shape(size), samples: [] }));
  for (let round = 0; round < SAMPLES; round++) {
    for (const { parse, samples } of sizes) samples.push(await sample(parse));
  }
  const [small, large] = sizes.map(({ samples }) => ({
    ms: Math.min(...samples.map(({ ms }) => ms)),
    bytes: median(samples.map(({ bytes }) => bytes)),
  }));
  return { time: large.ms / small.ms, memory: large.bytes / small.bytes, ms: large.ms };
}

const ratio = (value) => `${value.toFixed(1)}×`;

export async function parsers() {
  const [rows, details] = [[], []];
  for (const [parser, { usual, shapes }] of Object.entries(PARSERS)) {
    const growths = [];
    for (const [name, shape] of Object.entries(shapes)) {
      const growth = await growthOf(shape, usual);
      growths.push(growth);
      details.push([parser, name, `${growth.ms.toFixed(3)} ms`, ratio(growth.time), ratio(growth.memory)]);
    }
    const [time, memory] = ["time", "memory"].map((key) => Math.max(...growths.map((growth) => growth[key])));
    rows.push({
      what: `${parser}, at ${SCALE} times the usual size, in the worst of ${growths.length} shapes`,
      figure: `${ratio(time)} the time, ${ratio(memory)} the memory`,
      baseline: `${SCALE}×, the input`,
      ratio: `${(Math.max(time, memory) / SCALE).toFixed(2)}×`,
      target: `at most ${AT_MOST / SCALE}×`,
      isMet: Math.max(time, memory) <= AT_MOST,
    });
  }
  return {
    rows,
    notes: [table(["Parser", "Shape", "Time at the larger size", "Growth in time", "In memory"], details)],
  };
}
