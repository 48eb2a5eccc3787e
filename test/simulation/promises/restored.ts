// The promises after a restore, as docs/guide/backup.md gives them. Each begins from the restored world.
import { isStopped } from "../../../services/gate/src/state/queries.ts";
import { openAsks } from "../world.ts";
import { checkAllIsRead, checkAsksAreSingle, checkRecords } from "./at-rest.ts";
import { closed_items_leave_nothing } from "./lives.ts";
import { people_merge } from "./reviews.ts";
import { agent_holds_no_secret, runs_are_sealed } from "./sealing.ts";
import { never_stuck } from "./stalls.ts";
import { blocked_vm_runs_nothing } from "./vms.ts";

const approval_is_for_what_was_seen = (must) => ({
  onDecision(_, { answered, words }) {
    if (!answered || words.means !== "approve") return;
    must(words.sawText === answered.text, `rev-${answered.rev} was approved by somebody who saw another text`);
    must(!words.sawAltered, `rev-${answered.rev} was approved after it had been altered`);
  },
  afterStep: (world) => must(openAsks(world).length <= 1, "two asks are open"),
});

function no_work_without_approval(must, { story }) {
  const approved = [story.approval?.plan.summary ?? ""];
  return {
    onDecision({ theirs }, { answered, words, ruled, writing }) {
      if (answered?.kind === "plan" && words.means === "approve") approved.push(words.sawText);
      if (ruled) approved.push(ruled.text);
      if (!writing || theirs) return;
      const { summary } = writing.task.plan;
      must(
        approved.some((text) => text.includes(summary)),
        `nobody approved "${summary}"`,
      );
    },
  };
}

/** The publisher opens no second pull request for a branch. The gate must take up the one that it is told of. */
function one_pr_per_attempt(must) {
  const found = new Set();
  return {
    onDecision({ item }, { event, published }) {
      // A stopped item takes up nothing, and is told again when it goes on.
      const mayTakeUp = item.kind === "building" && !isStopped(item) && item.activity.kind !== "stopping";
      if (event.type === "pull.found" && mayTakeUp) found.add(event.branch);
      must(!found.has(published?.branch), `${published?.branch} has a pull request, and its work was done again`);
    },
    atRest({ forge }) {
      const open = forge.pulls.filter(
        ({ origin, recorded, state, changedAt }) => origin && recorded && state === "open" && !changedAt,
      );
      must(open.length <= 1, `${open.map(({ number }) => `#${number}`).join()} are all open`);
    },
  };
}

/** A pull request of which the restored database has never heard is beyond it. */
function closedItemsLeaveNothing(must) {
  const usual = closed_items_leave_nothing(must);
  const known = ({ forge }) => ({ ...forge, pulls: forge.pulls.filter(({ recorded }) => recorded) });
  return { ...usual, atRest: (world) => usual.atRest({ ...world, forge: known(world) }) };
}

function neverStuck(must) {
  const usual = never_stuck(must);
  return {
    ...usual,
    atRest(world) {
      usual.atRest(world);
      const { story, forge, item } = world;
      must(!story.live || forge.status === item.shown.status, `the status is from before the restore: ${forge.status}`);
    },
  };
}

export const afterRestore = (name) => `${name} after a restore`;

export const AFTER_A_RESTORE = {
  approval_is_for_what_was_seen,
  no_work_without_approval,
  one_pr_per_attempt,
  one_item_per_issue: (must) => ({ atRest: (world) => checkRecords(world, must) }),
  said_once: (must) => ({ atRest: (world) => checkAsksAreSingle(world, must) }),
  nothing_lost: (must) => ({ atRest: (world) => checkAllIsRead(world, must) }),
  closed_items_leave_nothing: closedItemsLeaveNothing,
  never_stuck: neverStuck,
  blocked_vm_runs_nothing,
  people_merge,
  agent_holds_no_secret,
  runs_are_sealed,
};
