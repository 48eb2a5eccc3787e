import { PUBLISHER_ENV, watchPoints } from "./points.ts";

/**
 * Gives the result of `play`, which runs with the publisher in a process of its own. That is killed and started again at
 * each point for which `sideToKill` says "before" or "after". `lease` is how long its successor must wait.
 */
export async function killingPublisher(world, { sideToKill, lease, alsoServing = [] }, play) {
  world.config.lease = "10s";
  await world.serve(["intake", "gate", "vm", "executor", ...alsoServing]);
  world.config.lease = lease;
  world.config.forges.main.settle = "200ms";

  let publisher;
  const startPublisher = () => world.serve(["publisher"], null, { ...PUBLISHER_ENV, TEST_KEEPS_CODE: "1" });
  // A schedule needs no person to set it off, so the watch begins before the publisher does.
  const stopWatching = await watchPoints(world, async (point) => {
    const side = sideToKill(point);
    if (!side) return point.happen();
    // It is waiting for the answer, so it dies knowing as little as it would just after the write or the commit.
    await (await publisher).crash();
    await (side === "before" ? point.prevent() : point.happen());
    // It sets to work before it reports that it is ready, and must not be kept waiting at a point meanwhile.
    publisher = startPublisher();
    return "restarted";
  });

  try {
    publisher = startPublisher();
    await publisher;
    const result = await play();
    await world.settled();
    return result;
  } finally {
    await stopWatching().finally(() => publisher);
  }
}
