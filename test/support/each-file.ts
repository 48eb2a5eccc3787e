import { afterAll, vi } from "vitest";

// Test files share their workers, and so the environment, the clock and Node's own modules.
afterAll(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
  vi.restoreAllMocks();
});
