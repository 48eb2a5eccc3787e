// What happens to an open pull request: people's reviews and pushes, the forge's CI, and a base that moves.
import { addToTimeline, changePull, lingers, type Move, newRemark } from "../world.ts";
import { addCommit, pullOf } from "./commits.ts";
import { nextEffect } from "./publisher.ts";

function review(world, { number }) {
  const text = `remark ${newRemark(world)} of many`;
  const fact = { type: "pull.feedback", number, operator: "lead", text, path: "a.ts", line: 1 };
  addToTimeline(world, { pull: number, fact });
  return `lead reviews with "${text}"`;
}

function pushTo(world, pull, dice) {
  const head = `person-${world.commits.size}`;
  pull.tip = addCommit(world, head, { from: [pull.tip], adds: [head], clashes: dice.chance(0.4) });
  pull.people.push(head);
  return `a person pushes ${head}`;
}

function failCi(_, pull) {
  pull.red.push(pull.tip);
  return `CI fails on ${pull.tip}`;
}

/** The forge's "not mergeable" is not always true. */
function moveBase({ forge }, pull, dice) {
  forge.baseTip = `base-${++forge.baseMoves}`;
  if (dice.chance(0.7)) pull.clash = forge.baseTip;
  else pull.doubted = forge.baseTip;
  return `the base moves${pull.clash === forge.baseTip ? ", and conflicts" : ""}`;
}

function watch(_, pull) {
  pull.watched = true;
  return "an outside reviewer is asked";
}

const openPull = ({ forge }) => forge.pulls.findLast(({ state }) => state === "open");
const pushUnderWay = (world) => {
  const effect = nextEffect(world)?.effect;
  return effect?.type === "work.push" && pullOf(world, effect.number).state === "open" && pullOf(world, effect.number);
};

const on = (find, weight, act): Move => ({
  weight,
  possible: find,
  play(world, dice) {
    const pull = find(world);
    world.trace.push(`#${pull.number}: ${act(world, pull, dice)}`);
    world.forge.unread = true;
  },
});

function end(world, pull, dice) {
  if (lingers(world, pull, dice)) return "it stays open";
  changePull(world, pull, dice.chance(0.75) ? "merged" : "closed");
  return `it is ${pull.state} as a push goes out`;
}

const withPeoplesCommits = (world) => openPull(world)?.people.length > 0 && openPull(world);

function close(world, pull, dice) {
  if (lingers(world, pull, dice)) return "it stays open";
  changePull(world, pull, "closed");
  return "a person closes it over their own commits";
}

export const reviewerMoves: Move[] = [
  on(openPull, 2.5, review),
  on(openPull, 1.5, pushTo),
  on(openPull, 1.5, failCi),
  on(openPull, 2, moveBase),
  on(openPull, 0.3, watch),
  on(withPeoplesCommits, 1.5, close),
  on(pushUnderWay, 12, end),
  on(pushUnderWay, 6, pushTo),
];
