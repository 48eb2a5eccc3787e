import { expect, test } from "vitest";
import { sharedBackoff } from "../../packages/queue/src/backoff.ts";
import { startBoard } from "../board-api/bench.ts";

test("a refusal that may pass is a problem only when it is met again after the pause", async () => {
  const { context, sql, get } = await startBoard(1);
  const backoff = sharedBackoff(context, "forge", "main");
  const refuse = () => backoff.failed("It refuses the token.", { retryAfterMs: 20_000, urgent: true, mayPass: true });
  const endPause = () => sql(`UPDATE "Backoff" SET "retryAt" = now() - interval '1 second'`);
  const problems = async () => (await get("/api/problems")).problems;

  // Two requests were in flight as the forge shut down.
  await refuse();
  await refuse();
  await endPause();
  await backoff.failed("It did not answer.", {});
  await endPause();
  await refuse();
  expect(await problems()).toEqual([]);

  await endPause();
  await refuse();
  expect(await problems()).toMatchObject([{ message: "It refuses the token." }]);
});
