import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** Debian's own Python, which sees the packages python3-matrix-nio and python3-olm. */
const PYTHON = process.env.TEST_NIO_PYTHON ?? "/usr/bin/python3";

/** Runs devices.py for one room. `call` takes the name of one of its functions, and that function's arguments. */
export function startDevices(url, room) {
  const script = fileURLToPath(new URL("devices.py", import.meta.url));
  const child = spawn(PYTHON, [script, url, room], { env: { LANG: "C.UTF-8" } });
  let log = "";
  child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  child.stdin.on("error", () => {});
  const ended = once(child, "close").catch((error) => (log += error.message));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  return {
    async call(...request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { done, value } = await lines.next();
      if (done) throw new Error(`matrix-nio has ended. Are python3-matrix-nio and python3-olm installed?\n${log}`);
      const { result, error } = JSON.parse(value);
      if (error) throw new Error(`matrix-nio could not ${request[0]}: ${error}`);
      return result;
    },
    async close() {
      child.kill();
      await ended;
    },
  };
}
