// The publisher's work on a pull request that exists: pushes, and the kinds of update.
import { addEvent, nameOf } from "../world.ts";
import { addCommit, adoptTheirCommits, conflictsWithBase, holdsAll, isAncestor, pullOf } from "./commits.ts";

export const outsideReviewerOf = (pull) => (pull.watched ? "auditor" : undefined);

const CHANGES = [
  { written: 1, others: 1 },
  { written: 0, others: 1 },
  { written: 2, others: 3 },
];
export const testsIn = ({ policy, commits }) => (policy.hasChecks ? CHANGES[commits.size % CHANGES.length] : undefined);

/** It takes two turns, so that a merge or a closing can come between the look and the push. False until it is over. */
export function push(world, row, refusePaths) {
  const { number, work } = row.effect;
  const pull = pullOf(world, number);
  if (!row.sent) {
    row.sent = pull.state === "open";
    return !row.sent;
  }
  if (pull.isProtected) {
    addEvent(world, `${row.key}/refused`, { type: "pull.refused", branch: pull.branch, reason: "protected" });
    return true;
  }
  const isThere = isAncestor(world, work.head, pull.tip);
  const fits = isAncestor(world, pull.tip, work.head) && isAncestor(world, work.onto, pull.tip);
  if (!isThere && fits) {
    if (refusePaths(world, row)) return true;
    pull.tip = work.head;
    world.forge.unread = true;
    world.trace.push(`${work.head} is pushed to #${number}, which is ${pull.state}`);
  }
  const told =
    isThere || fits
      ? { result: "pushed", outsideReviewer: outsideReviewerOf(pull), tests: testsIn(world) }
      : { result: "behind" };
  addEvent(world, `${row.key}/pushed`, { type: "work.pushed", head: work.head, ...told }, { cause: row.effect });
  return true;
}

const workAt = (head, onto) => ({ base: "base", head, changed: true, onto });

function rebuilt(world, { request, work }, { onto, marked, ...commit }) {
  const { touched, marked: wasMarked } = world.commits.get(work.head);
  const parents = onto ? [onto] : [];
  const head = addCommit(world, `update-${nameOf(world, request)}`, {
    parents,
    touches: touched,
    marked: marked || wasMarked,
    ...commit,
  });
  return { work: workAt(head, onto), conflicts: marked ? [`file-${request}`] : [] };
}

function takeBranch(world, effect, { tip }) {
  const { work } = effect;
  if (tip === work.onto) return null;
  if (isAncestor(world, work.head, tip)) return { work: workAt(tip, tip), conflicts: [] };
  if (isAncestor(world, tip, work.head)) return { work: { ...work, onto: tip }, conflicts: [] };
  return rebuilt(world, effect, { from: [work.head, tip], onto: tip, marked: world.commits.get(tip).clashes });
}

const TAKE = {
  branch: takeBranch,
  closed: takeBranch,
  conflict: (world, effect, pull) =>
    conflictsWithBase(world, pull)
      ? rebuilt(world, effect, { from: [pull.tip], onto: pull.tip, adds: [pull.clash], marked: true })
      : null,
  merge: (world, effect, { tip, merged = tip }) =>
    holdsAll(world, merged, effect.work.head)
      ? null
      : rebuilt(world, effect, { from: [effect.work.head, merged], marked: world.commits.get(merged).clashes }),
};

export function update(world, { key, effect }) {
  adoptTheirCommits(world);
  const { work = null, conflicts = [] } = TAKE[effect.take](world, effect, pullOf(world, effect.number)) ?? {};
  addEvent(
    world,
    `${key}/updated`,
    { type: "work.updated", request: effect.request, work, conflicts },
    { cause: effect },
  );
  return true;
}
