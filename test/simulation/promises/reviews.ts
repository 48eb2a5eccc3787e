import { holds, isAncestor, phrasesIn, pullOf } from "../model/commits.ts";
import { isForAuthor, latestOwnRun, wordsTakenBy } from "../world.ts";

export function one_review_per_commit(must) {
  const judged = new Set();
  const posted = new Set();
  return {
    onDecision(world, { event, ended, started, landed, verdicts, consulted }) {
      if (event.outsideReviewer && landed) judged.add(landed);
      for (const { work } of verdicts) {
        must(!posted.has(work.head), `${work.head} got a second verdict`);
        posted.add(work.head);
        judged.add(work.head);
      }
      if (!consulted && ended?.spec.role === "review" && event.outcome.result?.verdict && !ended.stopRequested)
        must(posted.has(ended.spec.from.head), `the verdict of run ${event.run} was not shown`);
      if (started?.role !== "review") return;
      const { head } = started.from;
      must(!judged.has(head), `${head} was reviewed again`);
      must(
        world.forge.pulls.some(({ tip }) => isAncestor(world, head, tip)),
        `${head} was reviewed before its push`,
      );
    },
  };
}

const MAY_SAY =
  /^((status|evidence)\.show|(comment|ask|review)\.post|message\.acknowledge|pull\.(publish|seek|ready|close|withdraw)|work\.(push|update|park)|issue\.close|run\.(start|send|stop)|ask\.close|timer\.set|upkeep\.withdraw|vm\.command)$/;

export const people_merge = (must) => ({
  onDecision(world, { effects, pushed }) {
    for (const { type, branch } of effects) {
      must(MAY_SAY.test(type), `the gate asked for ${type}`);
      const isTheirs = branch === world.theirs?.branch && ["work.push", "work.update"].includes(type);
      must(!branch || isTheirs || branch.startsWith("forgehand/issue-"), `${type} is aimed at ${branch}`);
    }
    if (!pushed) return;
    const { head, onto } = pushed.work;
    const isOnBranch = isAncestor(world, onto, pullOf(world, pushed.number).tip);
    must(isOnBranch && isAncestor(world, onto, head), `${head} does not build on the branch`);
  },
  afterStep(world) {
    for (const { people, tip } of world.forge.pulls)
      for (const commit of people) must(isAncestor(world, commit, tip), `${commit} was dropped from its branch`);
  },
});

/** A fix is an operator's words about an open pull request, or a commit that was made for one. */
export function review_fixes_land(must) {
  let fixes = [];
  let open = null;
  const merged = new Set();
  /** What a run said in place of a commit, with the phrases that it was given. */
  const answers = new Map();
  const excuse = (isExcused) => (fixes = fixes.filter((fix) => !isExcused(fix)));
  const hasMerged = (world, { change }) => world.forge.pulls.some((pull) => holds(world, pull.merged, change));
  return {
    onDecision(world, { event, words, ended, writing, steered, answered, accepted, before, said, all }) {
      const { story } = world;
      if (event.pull?.state === "open" && all("pull.close").length === 0) open = event.pull.number;
      if (event.state === "merged") merged.add(event.number);
      const isNote = words?.phrase && !merged.has(open) && all("message.acknowledge")[0]?.as === "noted";
      const isReview = event.type === "pull.feedback" && event.number === open && !isForAuthor(world, event);
      const phrase = isReview ? event.text : (isNote || (words?.means === "fix" && story.live)) && words.phrase;
      if (phrase && open) fixes.push({ change: phrase, number: open, isWords: true });
      const awaited = ended === latestOwnRun(world) && !ended?.stopRequested;
      if (awaited && open && event.work?.onto && event.work.head === `commit-${event.run}`)
        fixes.push({ change: event.work.head, number: open });

      if (said("needed no new commit")) {
        const { feedback, settled = [] } = ended.spec.task;
        excuse(
          ({ change, isWords }) =>
            !isWords || phrasesIn([...feedback, ...settled, ...wordsTakenBy(ended)]).includes(change),
        );
      }
      if (event.outcome?.result?.summary && event.work && event.work.head !== `commit-${event.run}`)
        answers.set(event.outcome.result.summary, phrasesIn([...ended.spec.task.feedback, ...wordsTakenBy(ended)]));
      for (const [summary, phrases] of answers)
        if (said(summary) || all("pull.publish")[0]?.body.includes(summary))
          excuse((fix) => phrases.includes(fix.change));
      for (const { number } of all("pull.close")) excuse((fix) => fix.number === number);
      if (said("no longer wanted") || said("going on without it")) fixes = [];
      // The milestone is over, even if the next must wait for its budget. Later words are nothing_lost's concern.
      if (said("going on without it")) open = null;
      if ((steered && words?.means === "retry") || (accepted && words.means === "accept"))
        excuse((fix) => !fix.isWords);

      const beginsNext = writing?.role === "implement" || all("ask.post")[0]?.kind === "start";
      if (all("status.show")[0]?.text.includes("I have seen to what was asked") && before.live) {
        const lost = fixes.find((fix) => !holds(world, world.theirs.tip, fix.change));
        must(!lost, `the fix ended without "${lost?.change}"`);
      }
      if (beginsNext || (all("issue.close").length > 0 && !words && event.type !== "issue.closed")) {
        const lost = fixes.find((fix) => merged.has(fix.number) && !hasMerged(world, fix));
        must(!lost, `"${lost?.change}" was left behind by the merge, and nobody was told`);
      }
      const isReplaced = answered?.text.includes("pull request was closed");
      if (beginsNext || isReplaced || story.approval !== before.approval) [fixes, open] = [[], null];
      if (story.job && !before.job) {
        open = world.theirs.number;
        if (words) fixes.push({ change: words.phrase, number: open, isWords: true });
      }
    },
    atRest(world) {
      const pull = pullOf(world, open);
      if (pull?.state !== "open" || !/Waiting for review|Looking after/.test(world.forge.status) || world.forge.deleted)
        return;
      const missing = fixes.find((fix) => !holds(world, pull.tip, fix.change) && !hasMerged(world, fix));
      must(!missing, `#${open} waits for its merge without "${missing?.change}"`);
    },
  };
}
