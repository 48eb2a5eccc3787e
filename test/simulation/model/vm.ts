// The vm service's shell around its real rules of admission. A run begins at the moment when it is admitted.
import { activeRuns, addEvent, isEvidence, type Move, takenBy, tick } from "../world.ts";
import { equip } from "./access.ts";

const ITEM = "ours";
const AGENT = "coder";
const PROJECT = "app";

function change(world, changes, what) {
  Object.assign(world.vm, changes, { changed: true });
  world.trace.push(what);
}

/** False if it was blocked already. */
function block(world, reason, firstItemId = null) {
  if (world.vm.block) return false;
  const blocks = world.vm.blocks + 1;
  change(world, { blocks, block: { number: blocks, reason }, firstItemId }, `the VM is blocked: ${reason}`);
  return true;
}

function pauseAgent(world, until) {
  if (world.vm.agentPause) return false;
  change(world, { agentPause: { since: tick(world), until } }, "the agent is paused");
  return true;
}

/** As in the executor, a block or a pause comes together with the end of the run that found the fault. */
function wasHeldAlready(world, { kind, result, limit }) {
  if (limit?.kind === "dailyUsd") change(world, { overspent: true }, "the project reaches its daily limit");
  if (result?.status === "reimage") return !block(world, result.reason, ITEM);
  if (result?.status === "limited") return !pauseAgent(world, tick(world));
  return kind === "login_expired" && !pauseAgent(world, null);
}

export function endRun(world, run, outcome, work) {
  const { number, role } = run.spec;
  const cost = run.turnedAway ? { tokens: 0, usd: 0 } : { tokens: 10, usd: 0.5 };
  const usage = role === "checks" || !run.slot || outcome.kind === "unworkable" ? null : cost;
  const alreadyHeld = wasHeldAlready(world, outcome);
  run.ended = world.vm.changed = true;
  // It also names one that the next run may be sent.
  const read = [...takenBy(run).map(({ id }) => id), `${number + 1}-1`];
  const end = { run: number, role, outcome, work, usage, read, alreadyHeld, refusedHosts: run.refusedHosts };
  addEvent(world, `run/${number}/ended`, { type: "run.ended", ...end });
}

const conditionsOf = ({ vm, policy }) => ({
  vm: policy.vm,
  block: vm.block,
  pauses: vm.paused ? [{ project: null }] : [],
  pausedAgents: new Map(vm.agentPause ? [[AGENT, vm.agentPause]] : []),
  overBudget: new Map(vm.overspent ? [[PROJECT, 5]] : []),
  day: "today",
});

const candidateOf = (run) => ({
  run,
  itemId: run.spec ? ITEM : "theirs",
  role: run.spec?.role ?? "implement",
  yields: run.spec && isEvidence(run),
  project: run.spec ? PROJECT : "other",
  agent: run.spec?.role === "checks" ? null : AGENT,
});

function report(world, run, held) {
  if (!run.spec || run.heldBy === held?.key) return;
  run.heldBy = held?.key;
  const { number } = run.spec;
  addEvent(world, `run/${number}/held/${tick(world)}`, { type: "run.held", run: number, hold: held?.hold ?? null });
}

/** A busy service admits runs before it has reported every hold. */
function look(world, { busy = false } = {}) {
  const { vm, code: admission } = world;
  for (const run of world.runs)
    if (run.stopRequested && !run.slot && !run.ended) endRun(world, run, { kind: "stopped" }, null);

  // The runs of a project that has left the configuration wait for it to come back.
  const counts = (run) => !run.ended && (run.slot || !run.spec || world.config.hasProject);
  const live = [...world.runs, ...vm.rivals].filter(counts).sort((a, b) => a.queuedMs - b.queuedMs);
  const conditions = conditionsOf(world);
  const free = [];
  for (const run of live) {
    const held = run.slot ? null : admission.holdOn(candidateOf(run), conditions);
    if (!busy) report(world, run, held);
    if (!run.slot && !held) free.push(candidateOf(run));
  }
  const taken = new Set(live.flatMap(({ slot }) => slot ?? []));
  const chains = { holders: new Set(), free: new Map([[PROJECT, 1]]) };
  const room = { chains, slots: vm.slots, taken, agents: new Map(), firstItemId: vm.firstItemId };
  const yielding = live
    .filter((run) => run.slot && candidateOf(run).yields)
    .map((run) => ({ run, slot: run.slot, stopRequestedAt: run.stopRequested }));
  for (const { run } of admission.displace(yielding, free, room)) run.stopRequested = run.gaveWay = true;
  for (const { run: chosen, slot } of admission.choose(free, room)) {
    chosen.run.slot = slot;
    if (chosen.run.spec) equip(world, chosen.run);
    if (chosen.itemId === vm.firstItemId) vm.firstItemId = null;
    world.trace.push(`run ${chosen.run.spec?.number ?? "of another item"} gets slot ${slot}`);
    for (const promise of world.promises) promise.onAdmission?.(world, chosen);
  }
  vm.changed = busy;
}

function obey(world) {
  const { key, order } = world.vm.orders.shift();
  if (order.type === "agent.resume") return change(world, { agentPause: null }, "the agent is tried again");
  if (order.type === "pause") return change(world, { paused: true }, "everything is paused");
  const { vm, reason } = order;
  if (order.type === "vm.block") block(world, reason);
  else change(world, { block: null }, "the VM is ready");
  const told = order.type === "vm.block" ? { state: "blocked", vm, reason } : { state: "ready", vm, hostKey: null };
  addEvent(world, `${key}/reported`, { type: "vm.reported", report: told });
}

const byItself = (weight, possible, play): Move => ({ weight, possible, play: (world) => play(world), settle: play });
const trouble = (weight, play): Move => ({ weight, trouble: true, possible: () => true, play });
const becomes = (changes, what) => (world) => change(world, changes, what);
const rivalAtWork = ({ vm }) => vm.rivals.find(({ slot }) => slot);
const queueRival = (world) =>
  change(world, { rivals: [...world.vm.rivals, { queuedMs: world.nowMs }] }, "a rival queues");
const seeksEvidence = (world) => activeRuns(world).some((run) => run.slot && isEvidence(run));

export const vmMoves: Move[] = [
  byItself(40, ({ vm }) => vm.orders.length > 0, obey),
  byItself(60, ({ vm }) => vm.changed, look),
  { weight: 8, trouble: true, possible: ({ vm }) => vm.changed, play: (world) => look(world, { busy: true }) },

  trouble(0.3, queueRival),
  { weight: 12, trouble: true, possible: seeksEvidence, play: queueRival },
  byItself(10, rivalAtWork, (world) =>
    change(world, { rivals: world.vm.rivals.filter((run) => run !== rivalAtWork(world)) }, "a rival ends"),
  ),
  trouble(0.15, (world) => block(world, "another item found a fault", "theirs")),
  trouble(0.2, becomes({ paused: true }, "an operator pauses everything")),
  trouble(0.2, becomes({ overspent: true }, "the project reaches its daily limit")),
  byItself(4, ({ vm }) => vm.paused, becomes({ paused: false }, "the pause ends")),
  byItself(4, ({ vm }) => vm.overspent, becomes({ overspent: false }, "midnight passes")),
  byItself(4, ({ vm }) => vm.agentPause?.until, becomes({ agentPause: null }, "the quota is back")),
];
