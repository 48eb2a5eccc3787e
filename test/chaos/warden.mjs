// The first process of a piece. It runs the test and keeps it within bounds: when it exits, the whole piece does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses } from "./processes.mjs";

const { deadline, memoryMb, folder, disks } = JSON.parse(process.env.CHAOS);
const MAX_PROCESSES = 400;
const LOOK_EVERY_MS = 1_000;
const IN_MEMORY = ["/tmp", "/dev/shm", "node_modules/.cache/forgehand", ...Object.values(disks)];
const peaks = { peakMb: 0, peakProcesses: 0 };

function end(failure) {
  writeFileSync(join(folder, "warden.json"), JSON.stringify({ ...peaks, failure }));
  process.exit(failure ? 1 : 0);
}

function usedBytes(path) {
  const { blocks, bfree, bsize } = statfsSync(path);
  return (blocks - bfree) * bsize;
}

function keepBounds() {
  const processes = listProcesses();
  const sizes = [...processes.map(({ bytes }) => bytes), ...IN_MEMORY.map(usedBytes)];
  peaks.peakMb = Math.max(peaks.peakMb, Math.round(sizes.reduce((sum, size) => sum + size) / 1e6));
  peaks.peakProcesses = Math.max(peaks.peakProcesses, processes.length);
  if (peaks.peakMb > memoryMb) end(`It took ${peaks.peakMb} MB, and may take ${memoryMb}.`);
  if (processes.length > MAX_PROCESSES) end(`It had ${processes.length} processes, and may have ${MAX_PROCESSES}.`);
  if (Date.now() > deadline) end("It ran out of time.");
}

const everything = () => [
  ...listProcesses().map(({ pid, command }) => `process ${pid}: ${command}`),
  ...["/tmp", "/dev/shm"].flatMap((path) => readdirSync(path).map((name) => join(path, name))),
  ...readFileSync("/proc/sysvipc/shm", "utf8").trim().split("\n").slice(1),
];
const before = new Set(everything());
const leftovers = () => everything().filter((each) => !before.has(each));

const args = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/crashes/vitest.config.ts", "soak"];
const vitest = spawn(process.execPath, args, { stdio: "inherit" });
setInterval(keepBounds, LOOK_EVERY_MS);
const [code] = await once(vitest, "exit");
if (code !== 0) end("Its test failed.");
for (let tries = 0; tries < 50 && leftovers().length > 0; tries++) await sleep(100);
const left = leftovers();
end(left.length > 0 ? `It left behind: ${left.join(", ")}` : null);
