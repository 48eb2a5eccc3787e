import { offered, write } from "./model/operators.ts";
import { assign, editIssue, setPull, UNHINDERED } from "./model/people.ts";

const MAX_TURNS = 60;

/** The next thing that an operator does who reads only the status comment. False if it tells them nothing. */
function doAsTold(world) {
  const { forge } = world;
  const [command] = offered(world);
  const [, number] = /Waiting for review\.\*\* \[#(\d+)\]/.exec(forge.status) ?? [];
  const pull = forge.pulls.find((each) => each.number === Number(number) && each.state === "open");
  const tended = forge.status.includes("**Looking after") && world.theirs;
  if (!world.story.live) assign(world, "lead");
  else if (command) write(world, command);
  else if (pull || tended) setPull(world, pull ?? tended, "merged");
  else return false;
  return true;
}

/** From any state, doing what the bot asks for leads to the last merge. Null if so, and otherwise what went wrong. */
export function cooperate(world, settle) {
  world.cooperating = true;
  world.trace.push("from here on, all goes well");
  settle(world);
  if (world.forge.deleted) return null;
  editIssue(world, UNHINDERED);
  settle(world);
  const { theirs } = world;
  const isMergedAlready = () => theirs?.state === "merged" && !world.story.live;
  for (let turn = 0; !world.story.ending?.done || turn === 0; turn++) {
    if (isMergedAlready()) return null;
    if (theirs?.state === "closed" && !world.story.live) setPull(world, theirs, "open");
    if (turn === MAX_TURNS || !doAsTold(world)) return `it is stuck at: ${world.forge.status}`;
    settle(world);
  }
  const isShownDone = (theirs || !world.forge.issue.open) && world.forge.status.includes("**Done.**");
  return isShownDone ? null : "the forge does not show it as done";
}
