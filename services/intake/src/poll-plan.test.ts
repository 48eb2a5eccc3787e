import { expect, test } from "vitest";
import { budgetFor, MAX_CHECKS_OF_A_KIND, planPoll, Rotation } from "./poll-plan.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const pullsIn = (ids) => ids.map((id) => ({ repositoryId: id, issue: 1, number: 2, digest: null }));
const after = (pulls, { repositoryId }) => [
  ...pulls.filter((each) => each.repositoryId > repositoryId),
  ...pulls.filter((each) => each.repositoryId <= repositoryId),
];
const costOf = ({ pulls, hints, repositories }) => 2 * pulls.length + 4 * (hints.length + repositories.length);

/** The plans of polls in a row. Each repository in `live` has one item. */
function polls(count, { repositories, live = [], open = [], expecting = [], heldUp = [] }) {
  const first = (list) => list.slice(0, MAX_CHECKS_OF_A_KIND);
  let rotation = Rotation.parse({});
  return upTo(count).map(() => {
    const plan = planPoll(budgetFor(repositories), rotation, {
      expectingCi: first(after(pullsIn(expecting), rotation.expectingCi)),
      openPulls: first(after(pullsIn(open), rotation.openPulls)),
      comments: first(live).map((repositoryId) => ({ repositoryId, issue: 1, pull: null })),
      heldUp,
      repositories: first(upTo(repositories)),
    });
    ({ rotation } = plan);
    return plan;
  });
}
const pullsRead = (plan) => plan.pulls.map(({ repositoryId }) => repositoryId);

test.for([1, 2, 3, 10, 1_000])(
  "with %i busy repositories, every kind of check has its turns within the budget",
  (count) => {
    const all = upTo(count);
    const plans = polls(10, { repositories: count, live: all, open: all, expecting: all, heldUp: [count] });
    for (const plan of plans) expect(costOf(plan)).toBeLessThanOrEqual(Math.min(4 * count, 16));
    for (const kind of ["pulls", "hints", "repositories"])
      expect(plans.flatMap((plan) => plan[kind]).length, kind).toBeGreaterThanOrEqual(2);
  },
);

test("a single repository's pull request is read by every second poll", () => {
  const plans = polls(6, { repositories: 1, live: [1], open: [1], expecting: [1] });
  expect(plans.map(pullsRead)).toEqual([[1], [], [1], [], [1], []]);
});

test("among a hundred pull requests, one that expects CI is read by every poll, and the others all in turn", () => {
  const all = upTo(100);
  const plans = polls(50, { repositories: 100, live: all, open: all, expecting: [70] });
  for (const plan of plans) expect(pullsRead(plan)).toContain(70);
  expect(new Set(plans.flatMap(pullsRead)).size).toBe(100);
});

test("a repository in which work is held up does not wait for its turn", () => {
  const all = upTo(1_000);
  const plans = polls(2, { repositories: 1_000, live: all, open: all, expecting: all, heldUp: [900] });
  expect(plans.flatMap((plan) => plan.repositories)).toContain(900);
});

test("what live items leave of the budget goes to the repositories", () => {
  expect(polls(1, { repositories: 1_000 })[0].repositories).toEqual([1, 2, 3, 4]);
});
