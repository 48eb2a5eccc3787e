import { latestOwnRun, runsUnderWay, takenBy } from "../world.ts";

export function bounded(must) {
  let spent = 0;
  const raisedTo = { runs: 0, tokens: 0 };
  /** The limit in tokens at which the gateway last stopped a run. */
  let stoppedAt = 0;
  let redChecks = 0;
  let milestone = 0;
  /** Red CI that a person has been asked about belongs to the count before their answer. */
  let ciAskedAbout = false;
  let critiques = 0;
  /** A `retry` that comes while a run is stopping takes effect at its end, after any verdict that it brings. */
  let retried = null;
  let refusalRepairs = 0;
  /** A note with no phrase to follow it by is waiting for the next agent. */
  let plainNote = false;
  const given = new Set();
  /** A limit that is lowered holds from the next count on. */
  const limits = { cycles: 0, rounds: 0 };
  /** Red CI and a conflict are counted here when their repair starts. The count began before any wait for the budget. */
  let awaitsBudget = false;
  return {
    onDecision(
      world,
      {
        event,
        words,
        accepted,
        started,
        relevance,
        consultation,
        ended,
        steered,
        answered,
        landed,
        cause,
        said,
        before,
        all,
      },
    ) {
      const { policy, story } = world;
      limits.cycles = Math.max(policy.cycles, redChecks > 0 || awaitsBudget ? limits.cycles : 0);
      awaitsBudget = !started && (awaitsBudget || Boolean(said("This issue has reached its limit")));
      limits.rounds = Math.max(policy.rounds, critiques > 0 ? limits.rounds : 0);
      // A run that its provider turned away is free. It paused the agent, and `blocked_vm_runs_nothing` holds the next.
      if (ended && event.usage && !ended.turnedAway) spent++;
      const counted = world.item.spent?.runs ?? 0;
      must((ended && event.usage) || counted === spent, `${counted} runs were counted for ${spent}`);
      if (accepted && words.means === "budget") {
        const [, amount, unit] = words.line.split(" ");
        raisedTo[unit] = Number(amount);
      }
      if (event.outcome?.limit?.kind === "itemTokens") stoppedAt = event.outcome.limit.amount;
      const hasTokens = stoppedAt < Math.max(policy.budget.tokens, raisedTo.tokens);
      const starting = [started?.task, relevance, consultation].filter(Boolean).length;
      must(starting === 0 || hasTokens, `an agent started, though the gateway stops at ${stoppedAt}`);
      const calledOff = all("run.stop").map(({ run }) => run);
      const underWay = runsUnderWay(world).filter(({ spec }) => spec.task && !calledOff.includes(spec.number)).length;
      const mayStart = spent + underWay + starting <= Math.max(policy.budget.runs, raisedTo.runs);
      must(starting === 0 || mayStart, `an agent started after ${spent} runs, beside ${underWay}`);

      const reached = started?.task?.milestone?.number ?? milestone;
      const moved = story.merged !== before.merged || story.live !== before.live || reached !== milestone;
      milestone = reached;
      if (steered || moved || (accepted && words.means === "accept")) redChecks = critiques = refusalRepairs = 0;
      const latest = ended === latestOwnRun(world);
      // Words that an agent took during its run have reached it too.
      const hasAnswered = ["done", "questions"].includes(event.outcome?.result?.status);
      if (latest && hasAnswered && takenBy(ended).length > 0) redChecks = 0;
      const verdict = latest && event.outcome?.result?.verdict;
      const isRed = event.outcome?.checks?.[0]?.exitCode || (verdict === "BLOCK" && event.role === "review");
      // Checks that lacked a host are put to a person or run again, and no repair follows from them alone.
      const lackedHost =
        event.refusedHosts && (started?.role === "checks" || all("ask.post")[0]?.text.includes("host was refused"));
      if (latest && isRed && !ended.stopRequested && !lackedHost) redChecks++;
      if (accepted && words.means === "retry") retried = latestOwnRun(world);
      if (verdict && event.role === "plan_review" && ended !== retried) critiques++;
      const repairsCi = started?.task?.feedback.some((text) => !given.has(text) && text.includes("CI reports"));
      if (repairsCi && !ciAskedAbout) redChecks++;
      if (repairsCi) ciAskedAbout = false;
      if (all("ask.post")[0]?.text.includes("CI still fails")) ciAskedAbout = true;
      if (cause?.take === "conflict" && started) redChecks++;
      if (landed || said("needed no new commit")) refusalRepairs = 0;
      if (event.type === "work.refused" && started) {
        redChecks++;
        refusalRepairs++;
      }
      // An operator's words restart the count when they reach an agent.
      const noted = started?.task?.feedback.some((text) => !given.has(text) && text.includes("remark"));
      for (const text of started?.task?.feedback ?? []) given.add(text);
      const isKept = all("message.acknowledge")[0]?.as === "noted" || said("as a note");
      if (["hedge", "`approve`"].includes(words?.means) && isKept) plainNote = true;
      if (answered?.kind === "question") plainNote = true;
      if (noted || (started?.task && plainNote)) redChecks = critiques = refusalRepairs = 0;
      if (started?.task) plainNote = false;
      must(refusalRepairs <= 1, "refused paths were repaired twice unasked");
      must(
        started?.role !== "repair" || redChecks < limits.cycles,
        `a repair started after ${redChecks} failed cycles`,
      );
      must(started?.role !== "plan_review" || critiques < limits.rounds, `a review started after ${critiques} others`);
    },
    afterStep({ runs, vm }) {
      const slots = [...runs, ...vm.rivals].filter((run) => run.slot && !run.ended).map(({ slot }) => slot);
      must(slots.length <= vm.slots && new Set(slots).size === slots.length, `runs hold the slots ${slots}`);
    },
  };
}

export function fails_closed(must) {
  const passed = new Set();
  const reviewed = new Set();
  const globs = new Set();
  const hosts = new Set();
  /** Commits that need no more review, and the last commit known to be on each pull request. */
  const cleared = new Set();
  const heads = new Map();
  /** What was made before the project asked for checks or a critic. */
  const madeBefore = { commits: 0, plans: 0 };
  const drafts = new Map();
  return {
    onDecision(
      world,
      { event, ended, started, published, pushed, parked, landed, cause, allowed, accepted, consulted, words, all },
    ) {
      const { policy, commits } = world;
      if (!policy.hasChecks) madeBefore.commits = commits.size;
      if (!policy.planReview) madeBefore.plans = world.proposals.length;
      if (allowed) globs.add(allowed);
      for (const glob of (published ?? pushed ?? parked)?.scope.allowed ?? [])
        must(globs.has(glob), `nobody allowed ${glob}`);
      if (accepted && words.means === "host") hosts.add(words.line.split(" ")[2]);
      for (const spec of all("run.start").map((effect) => effect.spec)) {
        const given = String(spec.allowedHosts ?? []);
        must(given === String([...hosts]), `run ${spec.number} may reach "${given}", which is not what was allowed`);
      }
      const toldOfRefusal = started?.task?.feedback.some((text) => text.includes("were not pushed"));
      must(!toldOfRefusal || started.squash, "refused commits were left in the history");

      const awaited = ended && ended === latestOwnRun(world) && !ended.stopRequested;
      if (awaited && ended.setback)
        must(!published && !pushed && started?.role !== "checks", `run ${event.run} was taken for a success`);
      const isMended = event.outcome?.kind === "failed" && event.refusedHosts?.some((host) => hosts.has(host));
      if (awaited && isMended) must(!published && !pushed, `run ${event.run} was taken for a success`);
      if (awaited && ended.deadEnd && !isMended) {
        must(!started && !published && !pushed, `it went on after run ${event.run}, which did not succeed`);
        must(["question", "recovery"].includes(all("ask.post")[0]?.kind), `nobody was asked about run ${event.run}`);
      }
      if (event.outcome?.checks?.every(({ exitCode }) => exitCode === 0) && !ended.spec.isSideRun)
        passed.add(ended.spec.from.head);
      if (!consulted && event.outcome?.result?.status === "verdict") reviewed.add(ended.spec.task.plan.summary);

      if (landed) heads.set((event.pull ?? cause).number, landed);
      if (landed && event.outsideReviewer) cleared.add(landed);
      if (!consulted && event.role === "review" && event.outcome.result?.verdict === "SHIP")
        cleared.add(ended.spec.from.head);
      if (accepted && words.means === "accept") cleared.add(heads.get(all("comment.post")[0].pull));
      for (const { number } of all("pull.ready"))
        must(
          cleared.has(heads.get(number)) || !policy.hasReviewer,
          `#${number} was made ready, though nobody had passed ${heads.get(number)}`,
        );
      if (published) {
        const expected = [policy.hasReviewer && !world.theirs, drafts.get(published.branch)];
        must(expected.includes(published.draft), "a pull request skipped its review");
        drafts.set(published.branch, published.draft);
      }

      const head = (published ?? pushed)?.work.head;
      must(!head || !commits.get(head).marked, `${head} has conflict markers in its history`);
      must(!head || commits.get(head).changed, `${head} changes nothing`);
      must(
        !head || commits.get(head).place < madeBefore.commits || passed.has(head),
        `${head} did not pass the checks`,
      );
      const plan = policy.planReview && all("ask.post").find(({ kind }) => kind === "plan");
      const excused = plan && [
        ...reviewed,
        ...world.proposals.slice(0, madeBefore.plans).map((each) => each.plan.summary),
      ];
      must(!plan || excused.some((summary) => plan.text.includes(summary)), "a plan was shown without a verdict");
    },
  };
}
