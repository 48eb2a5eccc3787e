import { isAncestor } from "../model/commits.ts";

/** `people_merge` holds their commits to their branch. This holds them to a pull request that continues theirs. */
export const their_pull_stays_theirs = (must) => ({
  onDecision(world, { event, words, effects, published, pushed, before, landed, said }) {
    const { theirs, story } = world;
    if (!theirs) return;
    for (const { type, number, branch } of effects) {
      must(type !== "issue.close" && !(type === "pull.close" && number === theirs.number), "it was closed");
      must(!(type === "pull.ready" && number === theirs.number), "it was undrafted");
      must(!(type === "pull.publish" && branch === theirs.branch), "it was given a title and a description");
    }
    must(!(theirs.isFork && pushed?.number === theirs.number), "a fork was pushed to");
    if (published && theirs.state !== "merged" && !story.merged) {
      const { head } = published.work;
      must(isAncestor(world, story.approval.from, head), `${head} leaves out ${story.approval.from}`);
      must(theirs.isFork || theirs.isProtected, "the bot opened its own, though it could push");
    }
    const isToldTo = ["abandon", "complete"].includes(words?.means) || event.type === "issue.deleted";
    must(!(isToldTo && story.live), "it went on after it was called off");
    if (!before.live || story.live || isToldTo) return;
    const isOver = world.forge.pulls.some(({ changedAt }) => changedAt);
    const isFixed = before.job === "fix" && (before.isSeenTo || landed || said("no new commit") || words);
    must(isOver || isFixed || event.type === "issue.unassigned", `the ${before.job} ended for no reason`);
  },
});
