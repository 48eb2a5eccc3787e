// What people do on the forge, other than writing.
import { BLOCKER, BOT } from "../../../services/gate/src/testing/samples.ts";
import {
  activeRuns,
  addToTimeline,
  changeIssue,
  changePull,
  closeIssue,
  lingers,
  type Move,
  OPERATORS,
} from "../world.ts";

function unassign(world) {
  world.forge.assigned = false;
  addToTimeline(world, { kind: "unassigned", assignee: BOT });
  world.trace.push("lead unassigns the bot");
}

export function assign(world, login) {
  if (world.forge.assigned) unassign(world);
  world.forge.assigned = true;
  addToTimeline(world, { kind: "assigned", assignee: BOT, actor: login });
  world.trace.push(`${login} assigns the bot`);
}

export function editIssue(world, changes) {
  changeIssue(world, changes);
  world.trace.push(`the issue changes: ${Object.keys(changes).join(", ")}`);
}

export function setPull(world, pull, state) {
  changePull(world, pull, state);
  world.trace.push(`a person leaves #${pull.number} (${pull.branch}) ${state}`);
}

function close(world) {
  closeIssue(world, "lead");
  world.trace.push("lead closes the issue");
}

function remove(world) {
  Object.assign(world.forge, { deleted: true, unread: true });
  world.trace.push("somebody deletes the issue");
}

const rejected = ({ forge }) => forge.pulls.findLast(({ state }) => state === "closed");

function mergeAfterAll(world, dice) {
  const pull = rejected(world);
  if (lingers(world, pull, dice)) return;
  setPull(world, pull, "open");
  setPull(world, pull, "merged");
}

const pullMove = (from, to, drafts = true) => {
  const candidates = ({ forge }) => forge.pulls.filter(({ state, draft }) => state === from && (drafts || !draft));
  return {
    possible: (world) => candidates(world).length > 0,
    play(world, dice) {
      const pull = dice.pick(candidates(world));
      if (to === "open" || !lingers(world, pull, dice)) setPull(world, pull, to);
    },
  };
};

const onIssue = (weight, when, play): Move => ({
  weight,
  possible: (world) => !world.forge.deleted && when(world.forge),
  play,
});
const trouble = (move): Move => ({ ...move, trouble: true });
const always = () => true;
const isHindered = ({ issue }) => (!issue.open && !issue.pull) || issue.obstacle || issue.blockers.length > 0;
export const UNHINDERED = { open: true, obstacle: null, blockers: [] };

export const peopleMoves: Move[] = [
  onIssue(
    3,
    (forge) => !forge.assigned || !forge.status.includes("`help`"),
    (world, dice) => {
      // An assignment takes over from a `fix`, which must often be left to end by itself.
      if (world.story.job === "fix" && dice.chance(0.9)) return;
      assign(world, dice.pick([...OPERATORS, ...OPERATORS, "outsider"]));
    },
  ),
  {
    weight: 6,
    possible: ({ policy, forge, story }) => policy.autoApprove?.label && !forge.deleted && !story.approval,
    play: (world, dice) => editIssue(world, { operatorLabels: dice.pick([["auto"], ["auto"], ["bug"]]) }),
  },
  onIssue(3, isHindered, (world) => editIssue(world, UNHINDERED)),
  trouble(onIssue(0.4, (forge) => forge.assigned, unassign)),
  trouble(onIssue(0.15, (forge) => forge.issue.open && !forge.issue.pull, close)),
  trouble(onIssue(0.01, always, remove)),
  trouble(
    onIssue(0.8, always, (world, dice) => {
      const brief = { ...world.forge.issue.brief, body: `As of ${world.nowMs}.` };
      editIssue(world, dice.pick([{ brief }, { brief }, { blockers: [BLOCKER] }, { obstacle: "It is archived." }]));
    }),
  ),
  // People mostly leave a draft alone, which gives its review time to go round.
  { weight: 2.5, ...pullMove("open", "merged", false) },
  { weight: 0.5, ...pullMove("open", "merged") },
  trouble({ weight: 3, ...pullMove("open", "closed", false) }),
  trouble({ weight: 1.5, ...pullMove("open", "closed") }),
  trouble({ weight: 1.5, ...pullMove("closed", "open") }),
  trouble({ weight: 10, possible: (world) => activeRuns(world).length > 0 && rejected(world), play: mergeAfterAll }),
];
