import { defineConfig } from "vitest/config";

// Each of these takes minutes, so `npm test` leaves them to commands of their own. The soak restarts the run's Postgres.
export default defineConfig({
  test: {
    include: ["test/{crashes,chaos}/*.slow.ts"],
    fileParallelism: false,
    // The lives of the crash matrix share their kills, so they must all be under way at once.
    maxConcurrency: 20,
    globalSetup: "test/support/global-setup.ts",
    reporters: "verbose",
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
