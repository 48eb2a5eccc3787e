import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { MAX_CONNECTIONS, MAX_IN_FLIGHT } from "./open-runs.ts";
import { send, shakeHands, startScene } from "./testing/scene.ts";

const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });
const begin = (response) => response.write("first\n");

test("only a live run's token opens a connection, and one that is open serves nothing once the run has ended", async () => {
  const scene = await startScene();
  expect((await shakeHands(scene.gateway.connect(), "another")).status).toBe(403);
  expect((await send(scene.gateway.connect())).statusCode).toBe(403);
  const socket = await scene.connect();

  scene.endRun();

  expect(
    await send(socket).then(
      ({ statusCode }) => statusCode,
      () => 403,
    ),
  ).toBe(403);
  expect((await shakeHands(scene.gateway.connect())).status).toBe(403);
  expect(scene.seen).toEqual([]);
});

test("each piece of an answer reaches the run before the next is sent", async () => {
  const scene = await startScene({ answer: begin });
  const pieces = (await scene.open()).setEncoding("utf8")[Symbol.asyncIterator]();

  expect((await pieces.next()).value).toBe("first\n");
  scene.seen[0].response.end("second\n");

  expect((await pieces.next()).value).toBe("second\n");
  expect((await pieces.next()).done).toBe(true);
  expect(scene.readings).toEqual([{ api: "messages", chars: 13, text: "first\nsecond\n", how: "complete" }]);
});

test("the gateway reads no further ahead of a slow client than its buffers hold", async () => {
  const size = 16 * 1024 * 1024;
  const scene = await startScene({ answer: (response) => response.end(Buffer.alloc(size, "x")) });
  let received = 0;
  let lead = 0;

  for await (const chunk of (await scene.open()).iterator()) {
    received += chunk.length;
    await new Promise((resolve) => setTimeout(resolve));
    lead = Math.max(lead, scene.readings[0].text.length - received);
  }

  expect(received).toBe(size);
  expect(lead).toBeLessThan(size / 8);
});

test("an answer is counted to its end though the client hangs up", async () => {
  const scene = await startScene({ answer: begin });
  const { socket } = (await scene.open()).on("error", () => {});
  await once(socket.destroy(), "close");

  scene.seen[0].response.end(`${"x".repeat(1_000_000)}usage`);

  await until(() => scene.readings[0].how);
  expect([scene.readings[0].how, scene.readings[0].text.slice(-5)]).toEqual(["complete", "usage"]);
});

test("a run's end closes its connections and the provider's, and the answer counts as cut", async () => {
  const scene = await startScene({ answer: begin });
  const idle = await scene.connect();
  const response = await scene.open();
  const closed = [once(idle.resume(), "close"), once(scene.seen[0].response, "close")];

  scene.endRun();

  await expect(text(response)).rejects.toThrow("aborted");
  await Promise.all(closed);
  await until(() => scene.readings[0].how);
  expect(scene.readings).toMatchObject([{ text: "first\n", how: "cut" }]);
});

test("an answer that breaks off breaks off for the run too, and closing the gateway waits for the count", async () => {
  const scene = await startScene({ answer: begin });
  const broken = await scene.open();
  (await scene.open()).on("error", () => {});

  scene.seen[0].response.destroy();
  await expect(text(broken)).rejects.toThrow("aborted");
  await scene.gateway.close();

  expect(scene.readings.map(({ how }) => how)).toEqual(["cut", "cut"]);
});

test("requests past the bound wait their turn, and hanging up frees no place", async () => {
  const scene = await startScene({ answer: begin });
  const held = await Promise.all(Array.from({ length: MAX_IN_FLIGHT }, () => scene.open()));
  for (const response of held) response.on("error", () => {}).socket.destroy();

  const waiting = scene.open();
  expect((await scene.ask({ path: "/elsewhere" })).status).toBe(403);
  expect(scene.readings).toHaveLength(MAX_IN_FLIGHT);
  scene.seen[0].response.end();

  expect((await waiting).on("error", () => {}).statusCode).toBe(200);
  expect(scene.readings[0].how).toBe("complete");
});

test("a connection past the bound is told to come again", async () => {
  const scene = await startScene();
  const [first] = await Promise.all(Array.from({ length: MAX_CONNECTIONS }, scene.connect));
  const handshake = async () => (await shakeHands(scene.gateway.connect())).status;

  expect(await handshake()).toBe(503);
  await once(first.destroy(), "close");
  await until(async () => (await handshake()) === 101);
});
