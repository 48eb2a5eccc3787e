import { activeRuns, openAsks } from "../world.ts";

export function one_pr_per_attempt(must) {
  const heads = new Map();
  let askedFor = null;
  return {
    onDecision({ story, commits }, { event, published, writing, steered, words }) {
      const milestone = writing?.task.milestone.number ?? commits.get(published?.work.head)?.milestone;
      const place = `${story.approval?.rev}/${milestone}`;
      if (steered && words?.means !== "LGTM") askedFor = null;
      if (event.type === "work.refused" && heads.get(event.branch) === event.head) {
        heads.delete(event.branch);
        askedFor = null;
      }
      const isFollowUp = writing?.role === "repair" && (writing.from?.onto || milestone <= story.merged);
      must(
        !(writing && !isFollowUp && askedFor === place),
        "a milestone that has a pull request was built again unasked",
      );
      if (!published) return;
      const { branch, work } = published;
      must((heads.get(branch) ?? work.head) === work.head, `${branch} was used for two attempts`);
      must(
        [...heads].every(([other, head]) => other === branch || head !== work.head),
        `${work.head} got a second branch`,
      );
      heads.set(branch, work.head);
      askedFor = place;
    },
  };
}

export function milestone_after_merge(must) {
  let hasAnswered = false;
  return {
    onDecision({ story, commits, theirs, request }, { writing, published, before, all, said }) {
      const milestone = writing?.task.milestone.number ?? commits.get(published?.work.head)?.milestone;
      const isLateFix = milestone === story.merged && writing?.role !== "implement";
      must(
        !milestone || milestone === story.merged + 1 || isLateFix,
        `milestone ${milestone} was worked on after ${story.merged} merges`,
      );
      const from = commits.get(writing?.from?.head);
      must(!from || from.milestone === milestone, "a milestone did not start from the base");
      // The record of a question is done with at its first answer.
      const isAnswered = request?.isQuestion && !story.live && !hasAnswered && said("### Answer");
      hasAnswered ||= said("### Answer");
      const done = Boolean((before.live && story.ending?.done && !theirs) || isAnswered);
      must(all("issue.close").length === Number(done), done ? "the issue was left open" : "the issue was closed early");
    },
    atRest(world) {
      const { story, forge } = world;
      if (story.merged !== story.approval?.plan.milestones.length) return;
      const waits = openAsks(world).length > 0 || activeRuns(world).length > 0 || forge.status.includes("for budget");
      must(waits || forge.pulls.some(({ state }) => state === "open"), "all is merged, and the issue was left open");
    },
  };
}
