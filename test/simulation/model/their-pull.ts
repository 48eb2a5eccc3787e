// A pull request that a person opened, and what operators ask of the bot there.
import { BOT, ISSUE, pullUrl } from "../../../services/gate/src/testing/samples.ts";
import { addToTimeline, type Move, OPERATORS } from "../world.ts";
import { addCommit } from "./commits.ts";
import { write } from "./operators.ts";
import { setPull } from "./people.ts";

/** It is a draft, so that undrafting it would show. */
export function openTheirPull(world, { isFork }) {
  const head = addCommit(world, "theirs", { adds: ["theirs"], milestone: 1 });
  const { number } = ISSUE.brief;
  const branch = "csv";
  const commits = { first: head, tip: head, people: [head], red: [] };
  world.theirs = { number, branch, state: "open", draft: true, recorded: true, isFork, ...commits };
  world.forge.pulls.push(world.theirs);
  world.item = { ...world.item, origin: { kind: "pull" } };
  const pull = { author: "ada", branch, head, baseBranch: "main", isFork, canPush: !isFork };
  world.forge.issue = { ...world.forge.issue, url: pullUrl(number), pull };
}

function requestReview(world, dice) {
  const login = dice.pick([...OPERATORS, "outsider"]);
  addToTimeline(world, { kind: "review_requested", reviewer: BOT, actor: login });
  world.trace.push(`${login} requests the bot's review`);
}

function protect(world) {
  world.theirs.isProtected = true;
  world.trace.push("the person's branch is protected");
}

const askForFix = (world, dice) => write(world, "@forgehand fix <words>", { operator: dice.pick(OPERATORS) });
const possible = ({ theirs, forge }) => theirs && !forge.deleted;

export const theirPullMoves: Move[] = [
  { weight: 6, possible: (world) => possible(world) && !world.story.live, play: askForFix },
  { weight: 1, possible, play: askForFix },
  {
    weight: 6,
    possible: (world) => possible(world) && world.theirs.state === "closed",
    play: (world) => setPull(world, world.theirs, "open"),
  },
  { weight: 0.7, possible, play: requestReview },
  { weight: 0.15, trouble: true, possible, play: protect },
];
