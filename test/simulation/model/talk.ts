// Operators' questions and requests for a review, and the words of writers who are no operators.
import { addToTimeline, changeIssue, type Move, OPERATORS } from "../world.ts";
import { write } from "./operators.ts";

const MENTIONS = ["status", "help", "approve", "review", "ask why?", "fix the typo", "stop", "please look"];

const operatorSays = (template) => (world, dice) => {
  const pull = dice.chance(0.3) ? dice.pick(world.forge.pulls)?.number : null;
  write(world, template, { operator: dice.pick(OPERATORS), pull });
};

/** Now and then the writer is a program that answers every reply. */
function mention(world, dice) {
  for (let left = dice.chance(0.1) ? 12 : 1; left > 0; left--) {
    const text = `@forgehand ${dice.pick(MENTIONS)}`;
    const source = { channel: "issue", commentId: `${world.forge.timeline.length + 1}` };
    const fact = { type: "mention", login: "writer", isOperator: false, text, place: "comment", source };
    addToTimeline(world, { fact });
    world.trace.push(`a writer says "${text}"`);
  }
}

function comment(world) {
  const { brief } = world.forge.issue;
  const id = `${brief.thread.comments.length + 1}`;
  const comments = [...brief.thread.comments, { id, author: "writer", text: `It also fails in case ${id} of many.` }];
  changeIssue(world, { brief: { ...brief, thread: { ...brief.thread, comments } } });
  world.trace.push(`a writer adds comment ${id}`);
}

const possible = ({ talks, forge }) => talks && !forge.deleted;

export const talkMoves: Move[] = [
  { weight: 1.5, possible, play: operatorSays("@forgehand ask <words>") },
  { weight: 1, possible, play: operatorSays("@forgehand review") },
  {
    weight: 1.5,
    possible: (world) => possible(world) && !world.story.live,
    play: operatorSays("@forgehand Why is <words> so?"),
  },
  { weight: 0.6, possible, play: mention },
  { weight: 0.6, possible, play: comment },
];
