// The configuration changes during the item's life. The gate reads it anew before each event.
import { DAY_MS } from "../../../services/gate/src/testing/samples.ts";
import { type Move, OPERATORS } from "../world.ts";
import { HOSTS } from "./runs.ts";

/** The values of each of the project's settings. The usual ones are listed more than once. */
export const SETTINGS = {
  architectureGate: [false, false, true],
  milestoneGate: [false, false, true],
  planReview: [false, false, true],
  minConfidence: [null, null, 0.5],
  hasChecks: [true, false],
  hasReviewer: [true, true, false],
  cycles: [1, 2, 3],
  rounds: [1, 2, 3],
  askMs: [null, 7 * DAY_MS, 7 * DAY_MS],
  budget: [2, 6, 40].map((runs) => ({ runs, tokens: 100_000 })),
};

export const AUTO_APPROVE = [
  { label: null, maxMilestones: 2, paths: null },
  { label: "auto", maxMilestones: null, paths: ["docs/**"] },
];

function set(world, name, value) {
  world.policy = { ...world.policy, [name]: value };
  world.trace.push(`the setting ${name} becomes ${JSON.stringify(value)}`);
}

function changeSetting(world, dice) {
  const all = { ...SETTINGS, autoApprove: [undefined, ...AUTO_APPROVE] };
  const name = dice.pick([...Object.keys(all), "hasChecks", "hasReviewer", "autoApprove"]);
  set(world, name, dice.pick(all[name].filter((each) => each !== world.policy[name])));
}

function configure(world, changes) {
  world.config = { ...world.config, ...changes };
  world.forge.unread = world.vm.changed = true;
  world.hearing.missedUpTo = Math.max(
    world.hearing.missedUpTo ?? 0,
    "hasChat" in changes || "hasProject" in changes ? world.ledger.size : 0,
  );
  world.trace.push(`the configuration changes: ${JSON.stringify(changes)}`);
}

function toggleDeputy(world) {
  const operators = world.config.operators === OPERATORS ? ["lead"] : OPERATORS;
  world.policy = { ...world.policy, people: operators };
  configure(world, { operators });
}

/** Its item keeps the settings that it last had. */
function removeProject(world) {
  world.policy = world.item.policy;
  configure(world, { hasProject: false });
}

const putProjectBack = (world) => configure(world, { hasProject: true });
const hasProject = ({ config }) => config.hasProject;
const changeAccess = (world, dice) =>
  configure(world, { hosts: dice.pick([[], [HOSTS[0]]]), keys: world.config.keys + 1 });

/** A setting is turned off while something still depends on it. */
const turningOff = (weight, name, isNeeded): Move => ({
  weight,
  possible: (world) => hasProject(world) && world.policy[name] && isNeeded(world),
  play: (world) => set(world, name, false),
});

export const configurationMoves: Move[] = [
  turningOff(15, "hasChecks", ({ runs }) =>
    runs.some(({ spec, slot, ended }) => spec.role === "checks" && !slot && !ended),
  ),
  turningOff(1.5, "hasReviewer", ({ forge }) =>
    forge.pulls.some(({ origin, draft, state }) => origin && draft && state === "open"),
  ),
  { weight: 3, possible: hasProject, play: changeSetting },
  { weight: 0.5, possible: hasProject, play: toggleDeputy },
  { weight: 0.4, possible: hasProject, play: changeAccess },
  { weight: 0.3, possible: hasProject, play: removeProject },
  { weight: 4, possible: (world) => !hasProject(world), play: putProjectBack, settle: putProjectBack },
  { weight: 0.4, possible: ({ config }) => config.hasChat, play: (world) => configure(world, { hasChat: false }) },
  {
    weight: 2,
    possible: ({ config, traits }) => !config.hasChat && traits.includes("chat"),
    play: (world) => configure(world, { hasChat: true }),
  },
];
