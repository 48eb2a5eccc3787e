// One piece of the soak. `npm run chaos` runs it, in the namespaces that piece.mjs makes.
import { setMaxListeners } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { startSshd } from "../support/sshd.ts";
import { test } from "../support/world.ts";
import { violationsIn } from "./checker.ts";
import { diceFor } from "./dice.ts";
import { gatherEvidence, useJournallingAgent } from "./evidence.ts";
import { faultsOn, LEASE_MS } from "./faults.ts";
import { startFleet, startWebhookRelay } from "./fleet.ts";
import { IS_PASSING_WORK, sweepByAge, sweepVms, watchForLeftovers } from "./leftovers.ts";
import { playOperator } from "./operator.ts";
import { listProcesses } from "./processes.mjs";

const { items, seed, deadline, folder, disks } = JSON.parse(process.env.CHAOS);
const AT_ONCE = Math.min(items, 18);
/** Shares of the piece's time, after which it opens no more items, deals no more faults, and gives up waiting. */
const [LAST_ITEM, LAST_FAULT, LAST_LOOK] = [0.6, 0.77, 0.94];
/** Faults keep pace with the writes to the forge, and not with the clock, which would starve a slow machine. */
const WRITES_PER_ITEM = 16;
const AGENT_THINKS_MS = 300;
const OPERATOR_LOOKS_EVERY_MS = 500 + 150 * AT_ONCE;
/** An item with a reviewing agent takes three times the runs of the others. */
const projectOf = (index) => (index % 20 === 0 ? "reviewed" : ["demo", "far", "demo", "away"][index % 4]);
const HABITS = {
  revises: 0.15,
  approvesLate: 0.6,
  approvesTwice: 0.3,
  addsNote: 0.15,
  givesFeedback: 0.1,
  addsLastWord: 0.1,
};

const began = Date.now();
const msUntil = (share) => Math.max(Math.round(began + (deadline - began) * share - Date.now()), 0);
const print = (line) => process.stdout.write(`${((Date.now() - began) / 1_000).toFixed(1).padStart(6)} s  ${line}\n`);
const save = (name, value) => writeFileSync(join(folder, name), JSON.stringify(value, null, 1));

function habitsOf(index) {
  const dice = diceFor(seed, `item ${index}`);
  return Object.fromEntries(Object.entries(HABITS).map(([habit, share]) => [habit, dice.chance(share)]));
}

/** Gives the projects, by name. Half of them are on each VM, and one has checks and a reviewing agent. */
async function configure(world, relay, sshd) {
  const { config } = world;
  world.onlyWebhooks("json", relay.port);
  config.forges.main.poll = "4s";
  config.lease = `${LEASE_MS}ms`;
  config.dataDir = join(disks.host, "data");
  world.env.TMPDIR = join(disks.host, "tmp");
  mkdirSync(world.env.TMPDIR);
  config.vms.local.slots = 3;
  config.vms.remote = { ...sshd.vm, workDir: join(disks.vm, "work"), slots: 3, sandbox: false };

  const homes = {};
  for (const [project, vm] of Object.entries({ demo: "local", far: "remote", reviewed: "local", away: "remote" })) {
    const repository = await world.createRepository();
    config.projects[project] = { forge: "main", vm, agent: "script", repo: repository.fullName };
    homes[project] = { project, repository };
  }
  Object.assign(config.projects.reviewed, { reviewer: "script", checks: ["test -f README.md"] });
  return homes;
}

/** The database goes with the piece, so this keeps what could explain a failure. */
async function saveTraces(world) {
  writeFileSync(join(folder, "forgehand.log"), world.log());
  for (const table of ["Item", "Event", "Effect", "Run", "Vm", "Lease", "Problem"]) {
    save(`${table}.json`, await world.sql(`SELECT to_json(t) AS row FROM "${table}" t`).catch(String));
  }
}

/** Plays the items under faults. The first error ends both. */
async function play(scene, homes) {
  const [ending, calm] = [new AbortController(), new AbortController()];
  const timers = [
    setTimeout(() => calm.abort(), msUntil(LAST_FAULT)),
    setTimeout(() => ending.abort(), msUntil(LAST_LOOK)),
  ];
  const faults = faultsOn({ ...scene, over: calm.signal });
  const struck = Object.fromEntries(faults.map(({ kind }) => [kind, 0]));
  const [lives, errors] = [[], []];
  let opened = 0;

  const pause = (ms) => sleep(ms, true, { signal: calm.signal }).catch(() => false);
  let writes = 0;
  timers.push(setInterval(() => (writes = scene.world.proxy.writes().length), 250));
  setMaxListeners(2 * faults.length, calm.signal);

  async function deal({ kind, perItem, strike }, index) {
    const dice = diceFor(seed, `fault ${index}`);
    // A kind that has not struck yet comes sooner.
    const gap = () => 1 + dice.below(struck[kind] === 0 ? WRITES_PER_ITEM : (2 * WRITES_PER_ITEM) / perItem);
    for (let due = gap(); ; due += gap()) {
      while (writes < due) if (!(await pause(100))) return;
      if (!(await pause(dice.below(1_500)))) return;
      await strike(dice, (detail) => {
        if (calm.signal.aborted) return;
        struck[kind]++;
        print(detail ? `${kind}: ${detail}` : kind);
      });
    }
  }

  // A fault proves little when nothing is going on, so a short piece adds items until every kind has struck.
  const wantsMore = () => opened < items || Object.values(struck).includes(0);
  async function playItems() {
    while (wantsMore() && msUntil(LAST_ITEM) > 0 && !ending.signal.aborted) {
      const index = opened++;
      const home = homes[projectOf(index)];
      const life = await playOperator(scene.world, home, habitsOf(index), ending.signal, OPERATOR_LOOKS_EVERY_MS);
      lives.push(life);
      if (!ending.signal.aborted) print(`${home.project}#${life.number} is done, which makes ${lives.length}`);
    }
  }

  const orEnd = (work) =>
    work.catch((error) => {
      errors.push(error);
      ending.abort();
    });
  const dealing = Promise.all(faults.map((fault, index) => orEnd(deal(fault, index))));
  await Promise.all(Array.from({ length: AT_ONCE }, () => orEnd(playItems())));
  calm.abort();
  await dealing;
  timers.forEach(clearTimeout);
  if (ending.signal.aborted) errors.push(new Error("The piece was cut short."));
  else await orEnd(scene.world.settled());
  return { lives, struck, errors };
}

async function judge(lives, journal) {
  const evidence = await gatherEvidence(lives, journal());
  save("evidence.json", evidence);
  const violations = violationsIn(evidence);
  print(`Verdict on ${lives.length} items: ${violations.length} violations`);
  for (const { item, kind, detail } of violations) print(`  ${item}: ${kind}: ${detail}`);
  return violations;
}

/** It gives up in silence, since the check that follows says what is wrong. */
async function withinSeconds(seconds, isSo) {
  for (let tries = 0; tries < seconds * 4 && !(await isSo()); tries++) await sleep(250);
}

async function stopAndListLeftovers({ world, fleet, sshd }, listLeftovers) {
  await sweepVms(world);
  const work = `SELECT 1 FROM "Lease" WHERE ${IS_PASSING_WORK}`;
  await withinSeconds(15, async () => (await world.sql(work)).length === 0);
  const stop = async ({ name, process }) => expect(await process.stop(), `the exit code of ${name}`).toBe(0);
  await Promise.all(fleet.map(stop));
  // The one that runs share would stay for a minute.
  await withinSeconds(5, () => sshd.openConnections() <= 1);
  expect.soft(sshd.openConnections(), "open SSH connections").toBeLessThanOrEqual(1);
  sshd.drop();
  const isOfVm = ({ name }) => /^(ssh|perl)/.test(name);
  await withinSeconds(5, () => !listProcesses().some(isOfVm));
  print(`Before the sweeps by age: ${(await listLeftovers()).join(", ") || "nothing is left"}`);
  await sweepByAge(world, disks);
  await withinSeconds(5, async () => (await listLeftovers()).length === 0);
  return listLeftovers();
}

test("under seeded faults, every item finishes, and nothing is lost, doubled or left behind", async ({
  world,
  onTestFinished,
}) => {
  expect(world.redis, "The soak needs redis-server on PATH.").toBeTruthy();
  const [relay, sshd] = [await startWebhookRelay(), await startSshd()];
  onTestFinished(() => {
    relay.close();
    sshd.stop();
  });
  const journal = useJournallingAgent(world, AGENT_THINKS_MS);
  const homes = await configure(world, relay, sshd);
  const listLeftovers = watchForLeftovers(world, disks);
  const fleet = await startFleet(world);
  relay.targets = fleet.filter(({ services }) => services.includes("intake")).map(({ process }) => process.url);

  const scene = { world, fleet, relay, sshd, disks, journal };
  const { lives, struck, errors } = await play(scene, homes);
  const recoveries = lives.flatMap((life) => life.recoveries);
  save("counts.json", { items: lives.length, faults: struck, recoveries: recoveries.length });
  for (const text of recoveries)
    print(`An operator stepped in: ${text.split("\n").slice(1, 6).join(" ").slice(0, 400)}`);
  print(`${world.proxy.writes().length} writes to the forge`);
  await saveTraces(world);

  expect.soft(await judge(lives, journal)).toEqual([]);
  const missing = Object.keys(struck).filter((kind) => struck[kind] === 0);
  expect.soft(missing, "kinds of fault that never struck").toEqual([]);
  expect(errors).toEqual([]);
  expect(await stopAndListLeftovers(scene, listLeftovers)).toEqual([]);
});
