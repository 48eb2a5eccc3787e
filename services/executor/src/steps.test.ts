import { expect, onTestFinished, test, vi } from "vitest";
import { EMPTY_LOG } from "./log/capped.ts";
import { stepsReached, stepToTell, whileCheckingOut } from "./steps.ts";

const RUN = {
  install: { commands: ["npm ci"], isOwn: false },
  setup: ["make\nmake db"],
  checks: ["npm test", "npm test"],
  log: EMPTY_LOG,
};
const after = (text, before = RUN) => ({ ...before, stepsReached: stepsReached(before, text) });
const stepAfter = (text) => stepToTell(after(text), 0, 60_000)?.step;
const [INSTALL, DONE, CHECK] = ["install: npm ci", "setup is done", "check: npm test"].map((s) => `[forgehand] ${s}\n`);

test("the log shows which command is running, even after output that has no end of line", () => {
  expect(stepAfter(INSTALL)).toEqual({ kind: "install", command: "npm ci", number: 1, of: 1 });
  expect(stepAfter(`${INSTALL}99%[forgehand] setup: make\nmake db\n`)).toMatchObject({ kind: "setup" });
  expect(stepAfter(DONE + CHECK + CHECK)).toMatchObject({ kind: "check", number: 2, of: 2 });
});

test("a run's own output can neither name a step nor go back to one", () => {
  expect(stepAfter("[forgehand] setup: @everyone\n")).toBeUndefined();
  expect(stepAfter(DONE + INSTALL)).toBeUndefined();
});

test("a short run tells nothing, and a long one tells each step once, at most every ten seconds", () => {
  const installing = after(INSTALL);
  expect(stepToTell(installing, 0, 4_999)).toBeNull();
  expect(stepToTell(after(DONE, installing), 0, 60_000)).toBeNull();

  const told = { ...installing, stepTold: { reached: installing.stepsReached, at: 5_000 } };
  expect(stepToTell(told, 0, 600_000)).toBeNull();
  expect(stepToTell(after(DONE, told), 0, 14_999)).toBeNull();
  expect(stepToTell(after(DONE, told), 0, 15_000)).toEqual({ step: null });
  expect(stepToTell({ ...told, log: { ...EMPTY_LOG, characters: 1e9 } }, 0, 15_000)).toEqual({ step: null });
});

test("a checkout is told of only if it lasts", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const job = { run: { number: 1, itemId: "item" }, lease: { commit: vi.fn() }, queues: { wake: vi.fn() } };
  async function checkOutFor(ms) {
    const done = whileCheckingOut(job, new Promise((resolve) => setTimeout(resolve, ms)));
    await vi.runAllTimersAsync();
    await done;
    return job.lease.commit.mock.calls.length;
  }
  expect(await checkOutFor(4_000)).toBe(0);
  expect(await checkOutFor(60_000)).toBe(1);
});
