import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { violationsIn } from "../chaos/checker.ts";
import { gatherEvidence, useJournallingAgent } from "../chaos/evidence.ts";
import { playOperator } from "../chaos/operator.ts";
import { smallDiskAt } from "../chaos/small-disk.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const MOUNT = 'mount -t tmpfs -o size=128m none "$0" && exec "$@"';

/** Starts Forgehand in a mount namespace of its own, with its data folder on a small tmpfs. */
async function upOnSmallDisk(world) {
  const mountPoint = join(world.folder, "disk");
  mkdirSync(mountPoint);
  world.config.dataDir = join(mountPoint, "data");
  world.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, mountPoint];
  return smallDiskAt(join(`/proc/${(await world.up()).pid}/root`, mountPoint));
}

async function onSmallDisk(world, story) {
  const journal = useJournallingAgent(world);
  const disk = await upOnSmallDisk(world);
  const ending = new AbortController();
  const limit = setTimeout(() => ending.abort(), 200_000);
  const playing = [];
  try {
    const home = { project: "demo", repository: world.repository };
    const play = (habits) => playing.push(playOperator(world, home, habits, ending.signal));
    const started = (role) => until(`the ${role} run`, () => journal().some((entry) => entry.role === role));
    await story({ disk, journal, play, started });
    const lives = await Promise.all(playing);
    await until("the issues to close", async () => {
      const evidence = await gatherEvidence(lives, []);
      return ending.signal.aborted || evidence.every(({ state }) => state === "closed");
    });
    const violations = violationsIn(await gatherEvidence(lives, journal()));
    return { violations, recoveries: lives.flatMap((life) => life.recoveries) };
  } finally {
    clearTimeout(limit);
    ending.abort();
    await Promise.allSettled(playing);
  }
}

const keptFullUntil = (disk, what, look) =>
  until(what, () => {
    disk.fill();
    return look();
  });

test.concurrent("work goes on by itself after the embedded Postgres's disk was full", async ({ world }) => {
  delete world.env.DATABASE_URL;
  delete world.env.REDIS_URL;
  const outcome = await onSmallDisk(world, async ({ disk, play, started }) => {
    const creation = world.proxy.hold("create pull request");
    play({});
    await started("plan");
    await started("implement");
    const request = await creation();
    disk.fill();
    await request.pass();
    play({});
    await keptFullUntil(disk, "Postgres to refuse a write", () => /could not (extend|write)/.test(world.log()));
    disk.free();
  });
  expect(outcome).toEqual({ violations: [], recoveries: [] });
});

test.concurrent("a run waits for room to start, and another to hand its commits in", async ({ world }) => {
  const hold = join(world.folder, "hold-implement");
  writeFileSync(hold, "");
  const isReported = (text) => async () =>
    (await world.api("/api/problems")).problems.some(({ message }) => message.includes(text));
  const outcome = await onSmallDisk(world, async ({ disk, journal, play, started }) => {
    disk.fill();
    play({});
    await keptFullUntil(disk, "the start's trouble to be reported", isReported("No space left"));
    disk.free();

    await started("plan");
    await until("the agent's commit and result", () => journal().some((entry) => entry.isHeld));
    expect((await world.api("/api/problems")).problems).toEqual([]);
    disk.fill();
    rmSync(hold);
    await keptFullUntil(disk, "the end's trouble to be reported", isReported("disk is full"));
    disk.free();
  });
  expect(outcome).toEqual({ violations: [], recoveries: [] });
});
