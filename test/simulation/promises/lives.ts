import { pendingTimers } from "../model/gate.ts";
import { activeRuns, isEvidence, isRelevance, openAsks } from "../world.ts";
import { checkRecords } from "./at-rest.ts";

export const one_item_per_issue = (must) => ({
  onDecision(world, { assigned, before, started, relevance, published, all }) {
    const works = started || relevance || published || all("ask.post").length > 0;
    must(world.story.live || !works, "it went to work without a standing assignment from an operator");
    for (const [index, { spec }] of all("run.start").entries())
      must(spec.number === world.runs.length + index + 1, "the runs were counted anew");
    const busy = before.live && before.job !== "fix" && !before.stopped && openAsks(world)[0]?.kind !== "recovery";
    must(!(assigned && busy && works), "a second assignment began the work again");
  },
  afterStep(world) {
    const active = activeRuns(world);
    const beside = active.filter(isRelevance).length;
    const seeking = active.filter(isEvidence).length;
    must(beside <= 1 && seeking <= 1 && active.length - beside - seeking <= 1, "two runs are at the same work");
  },
  atRest: (world) => checkRecords(world, must),
});

export const closed_items_leave_nothing = (must) => ({
  afterStep(world) {
    if (!world.story.ending) return;
    must(openAsks(world).length === 0, "an ask is open");
    must(activeRuns(world).length === 0, "a run was not stopped");
    must(!pendingTimers(world).some(({ event }) => event.rev), "an ask's timer is set");
    const exists = (branch) => world.forge.pulls.some((pull) => pull.branch === branch);
    const unsent = world.unsent.find(
      ({ done, withdrawn, effect }) => !done && !withdrawn && effect.type === "pull.publish" && !exists(effect.branch),
    );
    const unpushed = world.unsent.some((row) => !row.done && !row.withdrawn && row.effect.type === "work.push");
    must(!unpushed, "a follow-up is still to be pushed");
    must(!unsent, "a pull request is still to be opened");
    const upkeep = world.unsent.find(
      (row) =>
        !row.done &&
        !row.withdrawn &&
        !row.isRequested &&
        ["review.post", "pull.ready", "work.update"].includes(row.effect.type),
    );
    must(world.story.ending.done || !upkeep, `${upkeep?.effect.type} is still to be done`);
  },
  atRest(world) {
    const {
      forge,
      story: { ending },
    } = world;
    must(!ending || pendingTimers(world).length === 0, "a timer is set");
    // One that a person reopened after the end is theirs.
    const left =
      ending &&
      forge.pulls.find(({ origin, state, changedAt = "" }) => origin && state === "open" && changedAt < ending.at);
    must(!left, `#${left?.number} is still open`);
  },
});
