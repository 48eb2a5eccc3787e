import fc from "fast-check";
import { cooperate } from "./cooperate.ts";
import { CODE } from "./code.ts";
import { diceFrom } from "./dice.ts";
import { chatMoves } from "./model/chat.ts";
import { AUTO_APPROVE, configurationMoves, SETTINGS } from "./model/configuration.ts";
import { gateMoves } from "./model/gate.ts";
import { intakeMoves } from "./model/intake.ts";
import { operatorMoves } from "./model/operators.ts";
import { peopleMoves } from "./model/people.ts";
import { publisherMoves, relent } from "./model/publisher.ts";
import { askForWork, beginSchedule, scheduleMoves } from "./model/requests.ts";
import { restoreMoves } from "./model/restores.ts";
import { reviewerMoves } from "./model/reviewers.ts";
import { runMoves } from "./model/runs.ts";
import { talkMoves } from "./model/talk.ts";
import { openTheirPull, theirPullMoves } from "./model/their-pull.ts";
import { vmMoves } from "./model/vm.ts";
import * as promises from "./promises/index.ts";
import { AFTER_A_RESTORE, afterRestore } from "./promises/restored.ts";
import { createWorld, TRAITS } from "./world.ts";

const MOVES = [
  ...gateMoves,
  ...intakeMoves,
  ...publisherMoves,
  ...vmMoves,
  ...runMoves,
  ...operatorMoves,
  ...peopleMoves,
  ...reviewerMoves,
];
/** The further moves of an origin or a trait. */
const MORE_MOVES = {
  discussion: talkMoves,
  request: talkMoves,
  schedule: [...talkMoves, ...scheduleMoves],
  pull: [...talkMoves, ...theirPullMoves],
  fork: [...talkMoves, ...theirPullMoves],
  chat: chatMoves,
  changes: configurationMoves,
  restores: restoreMoves,
};
const STEPS = 500;
const MAX_SETTLING_STEPS = 2_000;

const sometimes = fc.constantFrom(false, false, true);

const episodes = fc.record({
  policy: fc.record({
    vm: fc.constant("local"),
    people: fc.constant(["lead", "deputy"]),
    ...Object.fromEntries(Object.entries(SETTINGS).map(([name, values]) => [name, fc.constantFrom(...values)])),
  }),
  slots: fc.integer({ min: 1, max: 2 }),
  unrest: fc.constantFrom(0.2, 0.5, 1),
  rolls: fc.array(fc.integer(), { minLength: STEPS, maxLength: STEPS }),
  autoApprove: fc.constantFrom(...Array.from({ length: 8 }, () => null), ...AUTO_APPROVE),
  origin: fc.constantFrom("issue", "issue", "discussion", "request", "schedule", "pull", "pull", "fork"),
  traits: fc.tuple(...TRAITS.map(() => sometimes)),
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
    const move = world.moves.find((each) => each.settle && each.possible(world));
    if (!move) {
      for (const promise of world.promises) promise[check]?.(world);
      return;
    }
    step(world, () => move.settle(world));
  }
  throw new Error("bounded: it never comes to rest");
}

const BEGINNINGS = {
  request: askForWork,
  schedule: beginSchedule,
  pull: (world) => openTheirPull(world, { isFork: false }),
  fork: (world) => openTheirPull(world, { isFork: true }),
};

function playEpisode(world, { unrest, rolls }) {
  world.moves = [...MOVES, ...[world.origin, ...world.traits].flatMap((name) => MORE_MOVES[name] ?? [])];
  BEGINNINGS[world.origin]?.(world, diceFrom(rolls.at(-1)));
  world.forge.unread = true;
  settle(world);
  for (const roll of rolls) {
    const dice = diceFrom(roll);
    const moves = world.moves.filter((move) => move.possible(world));
    if (moves.length === 0 || world.isLeftAlone) break;
    const move = dice.weighted(moves.map((each) => [each.weight * (each.trouble ? unrest : 1), each]));
    step(world, () => move.play(world, dice));
  }
  settle(world, "underRefusal");
  relent(world);
  const complaint = cooperate(world, settle);
  if (complaint) world.judges.onStuck(world, complaint);
}

function judgesOf(only) {
  const counts = (name) => name === (only ?? name);
  const create = (all, world, nameOf = (name) => name) =>
    Object.entries(all)
      .filter(([name]) => counts(nameOf(name)))
      .map(([name, promise]) => promise(mustFor(nameOf(name)), world));
  return {
    throughout: () => create(promises, null),
    afterRestore: (world) => create(AFTER_A_RESTORE, world, afterRestore),
    onStuck(world, complaint) {
      const name = world.restores > 0 ? afterRestore("never_stuck") : "never_stuck";
      mustFor(name)(!counts(name), complaint);
    },
  };
}

/**
 * Throws at the first broken promise. Otherwise gives the number of episodes that reached each deep state. `mutant`
 * takes the place of some of the product's code, and `only` names the one promise to check.
 */
export function simulate({ seed, path = "", episodeCount, setting = null, only = null, mutant = {} }) {
  const reached = {};
  let world;
  const property = fc.property(episodes, (drawn) => {
    const mixed = [drawn.origin, ...TRAITS.filter((_, index) => drawn.traits[index])].join("+");
    const episode = { ...drawn, setting: setting ?? mixed };
    world = createWorld({ ...CODE, ...mutant }, episode, judgesOf(only));
    playEpisode(world, episode);
    for (const depth of world.reached) reached[depth] = (reached[depth] ?? 0) + 1;
  });
  // A roll means something else once an earlier one is gone, so shrinking would only find other stories.
  const result = fc.check(property, { seed, path, numRuns: episodeCount, endOnFailure: true, unbiased: true });
  if (!result.failed) return reached;

  const report = [
    result.errorInstance.message,
    `Replay it with: SIMULATION_REPLAY=${result.seed}/${result.counterexamplePath}/${world.setting} npm run simulate`,
    `Last policy: ${JSON.stringify(world.policy)}`,
    ...world.trace,
  ];
  throw new Error(report.join("\n"), { cause: result.errorInstance });
}
