// `npm run test:synapse`: runs the Matrix tests against a real Synapse. Arguments go to Vitest.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { startSynapse } from "./server.mjs";

/** Lets .ci/run tell a Synapse that cannot be had from a test that fails. */
const EXIT_UNAVAILABLE = 69;

async function synapse() {
  if (process.env.TEST_SYNAPSE_URL) return { url: process.env.TEST_SYNAPSE_URL, stop: async () => {} };
  console.log("Starting Synapse. The first time, this downloads about 65 MB from the Debian mirror.");
  return startSynapse().catch((error) => {
    console.error(error.message);
    process.exit(EXIT_UNAVAILABLE);
  });
}

let tests = null;
let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    interrupted = true;
    tests?.kill(signal);
  });
}

const { url, stop } = await synapse();
try {
  process.exitCode = 1;
  if (!interrupted) {
    const script = fileURLToPath(new URL("../test.mjs", import.meta.url));
    const given = process.argv.slice(2);
    const paths = given.some((argument) => argument.startsWith("test/")) ? [] : ["test/chat/matrix"];
    tests = spawn(process.execPath, [script, "--project", "system", ...paths, ...given], {
      stdio: "inherit",
      env: { ...process.env, TEST_SYNAPSE_URL: url },
    });
    process.exitCode = (await once(tests, "exit"))[0] ?? 1;
  }
} finally {
  await stop();
}
