import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectToAny } from "./replicas.ts";
import { log } from "./testing/scene.ts";
import { acceptUpgrade } from "./upgrade.ts";

test.for([
  ["stands still for 5 s is waited for", 5_000, "replica"],
  ["is silent for 10 s gives way to the executor's own", 10_000, "own"],
])("a gateway that %s", async ([, silentMs, expected]) => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const db = { $queryRaw: async () => [{ secret: "test-only", host: "127.0.0.1", port: server.address().port }] };
  const own = {};
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());

  const linking = connectToAny({ db, log }, { connect: () => own })();
  const [request, socket, head] = await once(server, "upgrade");
  onTestFinished(() => void socket.destroy());
  vi.advanceTimersByTime(silentMs);
  acceptUpgrade(
    socket.on("error", () => {}),
    request.headers.upgrade,
    head,
  );

  expect((await linking) === own ? "own" : "replica").toBe(expected);
});
