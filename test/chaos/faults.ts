// Each fault lasts for a time that is part of the fault, so these sleep where other tests wait for a condition.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject } from "vitest";
import { pidIn, query } from "../support/postgres.ts";
import { until } from "../support/until.ts";
import { lineageOfClient, listProcesses } from "./processes.mjs";
import { smallDiskAt } from "./small-disk.ts";

export const LEASE_MS = 3_000;
const CREATIONS = ["create comment", "create pull request", "create review", "push"];
/** How many of an item's writes of each kind lose their answer. */
const LOST_ANSWERS = {
  "create comment": 1,
  "edit comment": 1,
  react: 0.6,
  push: 0.6,
  "create pull request": 0.6,
  "close issue": 0.5,
  "create review": 0.1,
};
const NO_SPACE = /No space left|ENOSPC|disk is full/gi;

/**
 * The faults. Each is tried about `perItem` times for an item, whatever the others are doing. Its `strike` gets dice of
 * its own, and calls `struck` only if it has really met something.
 */
export function faultsOn(scene) {
  const outages = { begun: 0, ended: 0 };
  const outage = (fault) => ({
    ...fault,
    strike(...args) {
      outages.begun++;
      return fault.strike(...args).finally(() => outages.ended++);
    },
  });
  return [...replicaFaults(scene, outages), ...linkFaults(scene), ...storeFaults(scene).map(outage)];
}

/** Gives what `take` makes of the next such request that it accepts, or null once the faults are over. */
function nextRequest({ world, over }, kinds, take = (request) => request) {
  return nextCall(over, (found) => {
    const handle = (request) => {
      const taken = take(request);
      return taken ? found(taken) : request.pass();
    };
    const ends = kinds.map((kind) => world.proxy.intercept(kind, handle));
    return () => ends.forEach((end) => end());
  });
}

/** `listen` is given a callback, and returns the way to stop listening. */
function nextCall(over, listen) {
  return new Promise((resolve) => {
    if (over.aborted) return resolve(null);
    const giveUp = () => finish(null);
    const stop = listen(finish);
    over.addEventListener("abort", giveUp);
    function finish(value) {
      stop();
      over.removeEventListener("abort", giveUp);
      resolve(value);
    }
  });
}

function replicaFaults(scene, outages) {
  const { world, fleet } = scene;
  const busy = new Set();

  /** As a service manager does. Only a store that is away excuses a start that fails. */
  async function restart(replica, triesLeft = 20) {
    const endedBefore = outages.ended;
    try {
      await replica.start();
    } catch (error) {
      if (outages.begun === endedBefore || triesLeft === 0) throw error;
      await sleep(500);
      await restart(replica, triesLeft - 1);
    }
  }

  async function kill(replica, _dice, meanwhile) {
    expect(await replica.process.crash(), `the exit code of ${replica.name}, which was to be killed`).toBeNull();
    await meanwhile();
    await restart(replica);
  }

  async function terminate(replica, _dice, meanwhile) {
    await meanwhile();
    expect(await replica.process.stop(), `the exit code of ${replica.name}`).toBe(0);
    await restart(replica);
  }

  async function freeze(replica, dice, meanwhile) {
    replica.process.freeze();
    await meanwhile();
    await sleep(LEASE_MS + 500 + dice.below(3_000));
    replica.process.thaw();
  }

  const atAnyTime = (harm) => async (dice, struck) => {
    const replica = dice.shuffled(fleet).find((each) => !busy.has(each));
    if (!replica) return;
    busy.add(replica);
    await harm(replica, dice, () => struck(replica.name));
    busy.delete(replica);
  };

  /** The forge carries the write out when its sender can no longer hear of it. */
  const inMidWrite = (harm) => async (dice, struck) => {
    const caught = await nextRequest(scene, CREATIONS, (request) => {
      const senders = lineageOfClient(request.fromPort, Number(new URL(world.proxy.url).port));
      const replica = fleet.find(({ process }) => senders.some(({ pid }) => pid === process.pid));
      if (!replica || busy.has(replica)) return null;
      busy.add(replica);
      return { request, replica };
    });
    if (!caught) return;
    const { request, replica } = caught;
    await harm(replica, dice, () => request.pass().then(() => struck(`${replica.name}, ${request.path}`)));
    busy.delete(replica);
  };

  return [
    { kind: "kill -9", perItem: 0.4, strike: atAnyTime(kill) },
    { kind: "kill -9 in mid-write", perItem: 0.4, strike: inMidWrite(kill) },
    { kind: "SIGTERM", perItem: 0.1, strike: atAnyTime(terminate) },
    { kind: "frozen past its lease", perItem: 0.5, strike: atAnyTime(freeze) },
    { kind: "frozen in mid-write", perItem: 0.3, strike: inMidWrite(freeze) },
  ];
}

function linkFaults(scene) {
  const { relay, sshd, over } = scene;

  const loseAnswerTo = (write) => async (_dice, struck) => {
    const request = await nextRequest(scene, [write]);
    if (!request) return;
    await request.forward();
    request.drop();
    struck(write);
  };

  const fates = [];
  relay.copies = () => fates.shift()?.() ?? 1;
  const deliver = (copies) => async (_dice, struck) => {
    const met = await nextCall(over, (found) => {
      fates.push(() => {
        found(true);
        return copies;
      });
      return () => {};
    });
    if (met) struck();
  };

  /** It waits for a run, since a connection can stay open with nothing to carry. */
  async function cutSsh(dice, struck) {
    const runs = join(scene.world.config.vms.remote.workDir, "runs/remote");
    while (sshd.openConnections() === 0 || !existsSync(runs) || readdirSync(runs).length === 0) {
      if (over.aborted) return;
      await sleep(200);
    }
    struck(`${sshd.openConnections()} connections`);
    sshd.goDown();
    await sleep(dice.below(1_000));
    sshd.comeUp();
  }

  return [
    ...Object.entries(LOST_ANSWERS).map(([to, perItem]) => ({
      kind: "answer lost",
      perItem,
      strike: loseAnswerTo(to),
    })),
    { kind: "webhook dropped", perItem: 1, strike: deliver(0) },
    { kind: "webhook doubled", perItem: 1.3, strike: deliver(2) },
    { kind: "SSH link cut", perItem: 1.8, strike: cutSsh },
  ];
}

function storeFaults({ world, disks, journal }) {
  async function emptyRedis(_dice, struck) {
    // It may be restarting.
    const answers = await world.redis.client
      .multi()
      .dbsize()
      .flushall()
      .exec()
      .catch(() => null);
    if (answers?.[0][1] > 0) struck(`${answers[0][1]} keys`);
  }

  async function restartRedis(dice, struck) {
    await world.redis.kill();
    struck();
    await sleep(dice.below(1_000));
    await world.redis.start();
  }

  async function restartPostgres(dice, struck) {
    const startedAt = () =>
      query(inject("postgresUrl"), "SELECT pg_postmaster_start_time()::text AS at").then(
        ([{ at }]) => at,
        () => null,
      );
    const before = await startedAt();
    const [signal, how] = dice.chance(0.5) ? ["SIGINT", "cleanly"] : ["SIGQUIT", "through crash recovery"];
    const pid = pidIn(inject("postgresPidFile"));
    expect(listProcesses()).toContainEqual(expect.objectContaining({ pid, name: "postgres" }));
    // The test run's set-up keeps its Postgres running, so it starts it again.
    process.kill(pid, signal);
    await until("Postgres to be back", async () => ![null, before].includes(await startedAt()));
    struck(how);
  }

  /** It counts if Forgehand or an agent complains of it. */
  async function fillDisk(dice, struck) {
    const [name] = dice.shuffled(Object.keys(disks));
    const disk = smallDiskAt(disks[name]);
    const complaints = () => (world.log() + JSON.stringify(journal())).match(NO_SPACE)?.length ?? 0;
    const before = complaints();
    for (let look = 0; look < 12 && complaints() === before; look++) {
      disk.fill();
      await sleep(250);
    }
    disk.free();
    if (complaints() > before) struck(name);
  }

  return [
    { kind: "Redis emptied", perItem: 2.3, strike: emptyRedis },
    { kind: "Redis restarted", perItem: 0.25, strike: restartRedis },
    { kind: "Postgres restarted", perItem: 0.4, strike: restartPostgres },
    { kind: "disk full", perItem: 0.8, strike: fillDisk },
  ];
}
