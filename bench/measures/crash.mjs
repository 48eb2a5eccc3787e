import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../test/support/until.ts";
import { BACKENDS } from "../support/installation.mjs";
import { installProject, PLAN, STATUS } from "../support/project.mjs";
import { amount } from "../support/report.mjs";
import { median, now, waitFor } from "../support/timing.mjs";

const LEASE_S = 10;
const TARGET_S = 2;
const SAMPLES = Number(process.env.BENCH_ROUNDS ?? 3);
/** A process sweeps twice as it starts, which must not pass for a takeover. */
const PAST_THE_START_MS = 750;
const SERVICES = ["intake", "gate", "vm", "executor", "publisher"];

/** The worst moment: the publisher has just taken the item's lease, and is looking for its status comment. */
async function secondsLost(project, running, { before, after }) {
  const issue = await project.open();
  let isHeld = false;
  project.admits = ({ path }) => {
    if (isHeld) return true;
    isHeld = path.endsWith(`/issues/${issue}/comments`);
    return !isHeld;
  };
  await project.assign(issue);
  await waitFor("the publisher's look", () => isHeld, 2);
  await before?.();
  const killed = now();
  await running.crash();
  await after?.(killed);
  const seconds = ((await project.commented(issue, STATUS)).ended - killed) / 1_000;
  await project.commented(issue, PLAN);
  await project.settled();
  return seconds;
}

const rowOf = (what, samples) => ({
  what,
  figure: `${amount(median(samples), " s")}, at worst ${amount(Math.max(...samples), " s")}`,
  baseline: `${LEASE_S} s, the lease`,
  ratio: `${(median(samples) / LEASE_S).toFixed(2)}×`,
  target: `within ${TARGET_S} s`,
  isMet: Math.max(...samples) <= TARGET_S,
});

async function crashOn(lab, backend) {
  const project = await installProject(lab, backend);
  project.config.lease = `${LEASE_S}s`;
  const [restarted, replaced, starts] = [[], [], []];
  let running, replica;
  async function restart(killed) {
    running = await project.up();
    starts.push((now() - killed) / 1_000);
  }
  // It starts once the other process has the lease, so that the one killed is sure to be the holder.
  async function addReplica() {
    replica = await project.serve(SERVICES, await freePort());
    await sleep(PAST_THE_START_MS + Math.random() * PAST_THE_START_MS);
  }

  for (let round = 0; round < SAMPLES; round++) {
    running = await project.up();
    restarted.push(await secondsLost(project, running, { after: restart }));
    replaced.push(await secondsLost(project, running, { before: addReplica }));
    await replica.stop();
    console.error(
      `  ${backend}: ${amount(restarted.at(-1), " s")} on restart, ${amount(replaced.at(-1), " s")} with a replica`,
    );
  }
  return {
    rows: [
      rowOf(`Progress after \`kill -9\` with a replica alive, on ${backend}`, replaced),
      rowOf(`Progress after \`kill -9\` and restart, on ${backend}`, restarted),
    ],
    notes: [`After \`kill -9\` on ${backend}, the new process was ready in ${amount(median(starts), " s")}.`],
  };
}

export async function crash(lab) {
  const results = [];
  for (const backend of BACKENDS) results.push(await crashOn(lab, backend));
  return { rows: results.flatMap(({ rows }) => rows), notes: results.flatMap(({ notes }) => notes) };
}
