import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** `npm run test:synapse` runs these. */
const needSynapse = process.env.TEST_SYNAPSE_URL ? [] : ["test/chat/matrix/encrypted/**"];

export default defineConfig({
  test: {
    // Whole-system tests wait for part of their time, so one more fits than there are cores. More only add polling.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    tags: [
      { name: "long", description: "Left out of a bare `npm test`, to keep that under ten minutes." },
      { name: "matrix", description: "Stories that `npm run test:synapse` plays on a real homeserver." },
      { name: "sha256", description: "Stories for which Gitea needs git 2.42 or later." },
    ],
    projects: [
      {
        test: {
          name: "unit",
          isolate: false,
          include: [
            "{apps,packages,services}/*/src/**/*.test.ts",
            "test/{config,simulation,model}/*.test.ts",
            "test/{chaos,crashes}/*.test.ts",
            "test/docs.test.ts",
          ],
          setupFiles: "test/support/each-file.ts",
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: "system",
          isolate: false,
          include: ["test/**/*.test.ts"],
          exclude: [
            "**/node_modules/**",
            "test/{config,simulation,model}/**",
            "test/{chaos,crashes}/**",
            "test/docs.test.ts",
            ...needSynapse,
          ],
          execArgv: ["--liftoff-only", "--no-opt"],
          globalSetup: "test/support/global-setup.ts",
          setupFiles: "test/support/each-file.ts",
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
