import { expect, onTestFinished, test, vi } from "vitest";
import { EMPTY_LOG } from "./log/capped.ts";
import { sendToRun } from "./messages.ts";

/** A run with one message to send, whose `turn` comes a second after the last. */
function runWith(send) {
  vi.useFakeTimers({ now: 0, toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const run = { progress: { log: EMPTY_LOG }, triedAt: [], turn };
  const tx = {
    runLog: { upsert() {} },
    runProgress: { upsert: ({ update }) => (run.progress = update.progress) },
  };
  const job = {
    run: { messages: [{ id: "1-1", from: "lead", text: "Hello." }] },
    handle: { send: () => send(run.triedAt.push(Date.now() / 1_000)) },
    lease: { commit: (write) => write(tx) },
    clean: (text) => text,
    log: { debug() {} },
  };
  async function turn(state = "alive") {
    await sendToRun(job, run.progress, state);
    vi.setSystemTime(Date.now() + 1_000);
  }
  return run;
}

test.each([
  ["takes nothing", async () => 0],
  ["cannot be written to", () => Promise.reject(new Error("The disk is full."))],
])("a run that %s is tried again after pauses that double, up to a minute", async (_, send) => {
  const run = runWith(send);
  for (let second = 0; second < 200; second++) await run.turn();
  expect(run.triedAt).toEqual([0, 1, 3, 7, 15, 31, 63, 123, 183]);
});

test("a run's end does not wait for the pause, and a message that gets there ends it", async () => {
  const run = runWith(async (tries) => (tries > 2 ? 1 : 0));
  for (const state of ["alive", "alive", "done", "done"]) await run.turn(state);
  expect(run.triedAt).toEqual([0, 1, 2]);
  expect(run.progress.messagesSent).toBe(1);
  expect(run.progress.sendPause).toBeUndefined();
});
