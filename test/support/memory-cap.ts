import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const DEADLINE_MS = 30_000;

/** On Linux, `maxRSS` starts at the size of the process that this one was forked from. */
const PEAK_KB =
  process.platform === "linux"
    ? `/VmHWM:\\s*(\\d+)/.exec(require("node:fs").readFileSync("/proc/self/status", "utf8"))[1]`
    : "process.resourceUsage().maxRSS";

const program = (path, use, data) => `
  import * as parser from ${JSON.stringify(path)};
  const before = process.memoryUsage.rss();
  const value = await (${use})(parser, ${JSON.stringify(data)});
  console.log(JSON.stringify({ value, grownMb: (${PEAK_KB} * 1024 - before) / 2 ** 20 }));`;

/**
 * Calls `use` with the exports of the module at `url`, in a process of its own, and returns its result through JSON.
 * Throws if that takes more than `capMb` of memory, the input included, or never ends. `use` is sent as text, so it can
 * see nothing but Node's globals and its arguments, the second of which is `data`.
 */
export async function underMemoryCap(url, use, capMb = 128, data = null) {
  const path = fileURLToPath(url);
  const stdin = { contents: program(path, use.toString(), data), resolveDir: dirname(path) };
  const options = { bundle: true, write: false, platform: "node", format: "esm" };
  const banner = {
    js: `const require = process.getBuiltinModule("node:module").createRequire(${JSON.stringify(path)});`,
  };
  const { outputFiles } = await build({ stdin, banner, ...options });

  const flags = [`--max-old-space-size=${capMb}`, "--max-semi-space-size=1", "--input-type=module"];
  const child = spawn(process.execPath, flags, { cwd: dirname(path), timeout: DEADLINE_MS, killSignal: "SIGKILL" });
  child.stdin.end(outputFiles[0].text);
  const [output, errors, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  if (code !== 0) throw new Error(`The parser ended with ${signal ?? code}:\n${errors.slice(-2_000)}`);

  // The flag bounds only the heap, and buffers lie outside it.
  const { value, grownMb } = JSON.parse(output);
  if (grownMb > capMb) throw new Error(`The parser took ${Math.round(grownMb)} MB, over its cap of ${capMb} MB.`);
  return value;
}
