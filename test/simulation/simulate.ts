import { needsEarlier } from "@forgehand/shared/domain";
import fc from "fast-check";
import { DAY_MS } from "../../services/gate/src/testing/samples.ts";
import { choose, displace, holdOn } from "../../services/vm/src/choose.ts";
import { cooperate } from "./cooperate.ts";
import { diceFrom } from "./dice.ts";
import { gateMoves } from "./model/gate.ts";
import { intakeMoves } from "./model/intake.ts";
import { operatorMoves } from "./model/operators.ts";
import { assign, peopleMoves } from "./model/people.ts";
import { publisherMoves, relent } from "./model/publisher.ts";
import { reviewerMoves } from "./model/reviewers.ts";
import { runMoves } from "./model/runs.ts";
import { talkMoves } from "./model/talk.ts";
import { openTheirPull, theirPullMoves } from "./model/their-pull.ts";
import { vmMoves } from "./model/vm.ts";
import * as promises from "./promises/index.ts";
import { createWorld, SETTINGS } from "./world.ts";

const MOVES = [
  ...gateMoves,
  ...intakeMoves,
  ...publisherMoves,
  ...vmMoves,
  ...runMoves,
  ...operatorMoves,
  ...peopleMoves,
  ...reviewerMoves,
  ...talkMoves,
  ...theirPullMoves,
];
const STEPS = 500;
const MAX_SETTLING_STEPS = 2_000;

const sometimes = fc.constantFrom(false, false, true);

const episodes = fc.record({
  policy: fc.record({
    vm: fc.constant("local"),
    architectureGate: sometimes,
    milestoneGate: sometimes,
    planReview: sometimes,
    minConfidence: fc.constantFrom(null, null, 0.5),
    hasChecks: fc.boolean(),
    people: fc.constant(["lead", "deputy"]),
    hasReviewer: fc.constantFrom(true, true, false),
    cycles: fc.integer({ min: 1, max: 3 }),
    rounds: fc.integer({ min: 1, max: 3 }),
    askMs: fc.constantFrom(null, 7 * DAY_MS, 7 * DAY_MS),
    budget: fc.record({ runs: fc.constantFrom(2, 6, 40), tokens: fc.constant(100_000) }),
  }),
  slots: fc.integer({ min: 1, max: 2 }),
  unrest: fc.constantFrom(0.2, 0.5, 1),
  rolls: fc.array(fc.integer(), { minLength: STEPS, maxLength: STEPS }),
  autoApprove: fc.constantFrom(
    ...Array.from({ length: 8 }, () => null),
    { label: null, maxMilestones: 2, paths: null },
    { label: "auto", maxMilestones: null, paths: ["docs/**"] },
  ),
  setting: fc.constantFrom("issue", "issue", "discussion", "discussion", "schedule", "pull", "pull", "fork"),
});

const mustFor = (name) => (holds, complaint) => {
  if (!holds) throw new Error(`${name}: ${complaint}`);
};

function step(world, play) {
  play();
  for (const promise of world.promises) promise.afterStep?.(world);
}

/** Lets the services work, without faults, until only people can move things on. */
function settle(world, check = "atRest") {
  for (let steps = 0; steps < MAX_SETTLING_STEPS; steps++) {
    const move = MOVES.find((each) => each.settle && each.possible(world));
    if (!move) {
      for (const promise of world.promises) promise[check]?.(world);
      return;
    }
    step(world, () => move.settle(world));
  }
  throw new Error("bounded: it never comes to rest");
}

function playEpisode(world, { unrest, rolls, setting }) {
  const { origin, isFork = false } = SETTINGS[setting];
  if (origin.kind === "pull") openTheirPull(world, { isFork });
  // A schedule hands its record issue over in its owner's name.
  if (origin.kind === "schedule") assign(world, "lead");
  world.forge.unread = true;
  settle(world);
  for (const roll of rolls) {
    const dice = diceFrom(roll);
    const moves = MOVES.filter((move) => move.possible(world));
    if (moves.length === 0) break;
    const move = dice.weighted(moves.map((each) => [each.weight * (each.trouble ? unrest : 1), each]));
    step(world, () => move.play(world, dice));
  }
  settle(world, "underRefusal");
  relent(world);
  cooperate(world, settle, mustFor("never_stuck"));
}

/** Throws at the first broken promise. Otherwise gives the number of episodes that reached each deep state. */
export function simulate(decide, options) {
  const { seed, path = "", episodeCount, setting = null, only = null, admission = {}, order = needsEarlier } = options;
  const reached = {};
  let world;
  const property = fc.property(episodes, (drawn) => {
    const episode = { ...drawn, setting: setting ?? drawn.setting };
    const judges = Object.entries(promises)
      .filter(([name]) => name === (only ?? name))
      .map(([name, create]) => create(mustFor(name)));
    world = createWorld(
      { decide, admission: { holdOn, choose, displace, ...admission }, needsEarlier: order },
      episode,
      judges,
    );
    playEpisode(world, episode);
    for (const depth of world.reached) reached[depth] = (reached[depth] ?? 0) + 1;
  });
  // A roll means something else once an earlier one is gone, so shrinking would only find other stories.
  const result = fc.check(property, { seed, path, numRuns: episodeCount, endOnFailure: true, unbiased: true });
  if (!result.failed) return reached;

  const report = [
    result.errorInstance.message,
    `Replay it with: SIMULATION_REPLAY=${result.seed}/${result.counterexamplePath}/${world.setting} npm run simulate`,
    `Policy: ${JSON.stringify(world.policy)}`,
    ...world.trace,
  ];
  throw new Error(report.join("\n"), { cause: result.errorInstance });
}
