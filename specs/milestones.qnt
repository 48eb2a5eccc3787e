/// The item's next step: runs and their limits, publishing, review cycles, and moving on after a merge.
module milestones {
  import item.* from "./item"
  import asks.* from "./asks"

  /// Where the work has got to, and what must be asked before it goes on.
  type Progress = { reached: Item, asks: List[str] }
  pure def goOn(i: Item): Progress = { reached: i, asks: [] }
  pure def askFirst(i: Item, what: str): Progress = { reached: i, asks: [what] }

  pure def startRun(i: Item, role: str): Item =
    { ...i, activity: "running", lastRun: i.lastRun + 1 }
      .emit(StartRun({ number: i.lastRun + 1, role: role, commit: i.step.work }))

  pure def hasBudget(i: Item): bool = i.spent < i.budget
  pure def hasTokens(i: Item): bool = i.stoppedAt < i.tokenLimit
  pure def startAgent(i: Item): Item =
    if (i.hasBudget() and i.hasTokens()) { ...i, notes: Set(), given: i.given.union(i.notes) }.startRun(i.step.name)
    else { ...i, activity: "over_budget", lacks: if (i.hasBudget()) "tokens" else "runs" }

  pure def countAgain(i: Item): Item = { ...i, attempt: { ...i.attempt, failedCycles: 0 } }
  pure def startWriting(i: Item): Item = (if (i.hasNotes()) i.countAgain() else i).startAgent()

  pure def mayRepair(i: Item): bool = i.attempt.failedCycles < CYCLES or i.hasNotes()
  pure def failCycle(i: Item, work: int): Progress = {
    val repairing =
      { ...i, step: writing("repair", work, true), attempt: { ...i.attempt, failedCycles: i.attempt.failedCycles + 1 } }
    if (repairing.mayRepair()) repairing.goOn() else repairing.askFirst("cycle_limit")
  }

  pure def checking(i: Item, work: int): Step = stepOf(if (i.policy.hasChecks) "checks" else "publish", work)
  pure def withoutFix(i: Item): Item = { ...i, step: stepOf("merge", i.attempt.pushed) }

  pure def attemptAt(i: Item, number: int, first: Step, lateFix: bool): Item = {
    val count = i.lastAttempts.get(number) + 1
    { ...i, step: first, lastAttempts: i.lastAttempts.set(number, count),
      attempt: { ...UNTRIED, branch: (number, count), lateFix: lateFix } }
  }
  pure def nextAttempt(i: Item, first: Step): Item = i.attemptAt(i.milestone(), first, i.attempt.lateFix)
  pure def beginMilestone(i: Item, number: int): Item = i.attemptAt(number, writing("implement", 0, false), false)

  pure def mayClose(i: Item, number: int): bool = not(i.isTheirs(number))
  pure def closeOpenPulls(i: Item): Item =
    range(1, i.pulls.keys().size() + 1).foldl(i, (closing, n) =>
      closing.emitIf(i.pulls.get(n).state == "open" and i.mayClose(n), ClosePull(n)))

  pure def finish(i: Item, ending: str): Item = {
    ...i.emitIf(ending == "abandoned" or ending == "pull_closed", WithdrawUpkeep).dropActivity().closeOpenPulls()
      .emitIf(ending == "merged" and not(i.isOfPull()), CloseIssue),
    phase: "finished", activity: "none", step: stepOf("none", 0), attempt: UNTRIED, planRev: 0, job: "none",
    endedAt: i.now, ending: ending,
  }
  /// There is nothing to call off.
  pure def finishIdle(i: Item, ending: str): Item = { ...i, activity: "none" }.finish(ending)

  /// The milestone is merged. A stopped item stays stopped.
  pure def moveOn(i: Item): Item =
    if (i.milestone() == MILESTONES or i.isOfPull()) i.emitIf(i.hasNotes(), Tell("notes left over")).finish("merged")
    else {
      val begun = i.beginMilestone(i.milestone() + 1).closeOpenPulls()
      if (i.isStopped()) begun.forgetInterrupted()
      else if (i.activity == "stopping" and not(i.resume)) begun.ask(["stopped"])
      else begun.dropActivity().startWriting()
    }
  pure def completeMilestone(i: Item): Item = { ...i, activity: "none" }.moveOn()

  pure def afterClosing(i: Item, displaced: List[str]): Item =
    if (i.attempt.lateFix) i.emit(Tell("late fix declined")).completeMilestone()
    else if (i.isOfPull()) i.finishIdle("pull_closed")
    else i.ask(["closed_pull"].concat(displaced))

  /// Asks the publisher what the merge left behind.
  pure def afterMerging(i: Item): Item = {
    val work = if (i.step.work != 0) i.step.work else i.attempt.pushed
    val update = { ...stepOf("update", work), findings: i.step.findings, repairDue: writes(i.step.name) or i.step.repairDue }
    { ...i, activity: "updating", lastUpdate: i.lastUpdate + 1, step: update }
      .emit(Update({ request: i.lastUpdate + 1, number: i.attempt.pull, commit: work, take: "merge" }))
  }

  pure def handOver(i: Item): Item =
    if (i.attempt.ready) i
    else { ...i, attempt: { ...i.attempt, ready: true } }.emitIf(i.hasAgentReview(), MarkReady(i.attempt.pull))

  /// People come first, then the agent's review. With neither left, a person is asked to merge.
  pure def supervise(i: Item): Item = {
    val pushed = i.attempt.pushed
    if (i.hasNotes()) { ...i, step: writing("repair", pushed, false) }.startWriting()
    else if (i.isOnTheirs() and i.job == "fix") i.finishIdle("fixed")
    else if (i.hasAgentReview() and i.attempt.reviewed != pushed) { ...i, step: stepOf("review", pushed) }.startAgent()
    else if (i.attempt.objected) {
      val failed = i.failCycle(pushed)
      if (failed.asks == []) failed.reached.startWriting() else failed.reached.ask(failed.asks)
    }
    else { ...i.withoutFix(), activity: "awaiting_merge" }.handOver()
  }

  pure def stepBeforePull(i: Item): Item = {
    val branch = i.attempt.branch
    val rework = writing("repair", i.step.work, false)
    if (i.step.name == "carry")
      { ...i, activity: "updating", lastUpdate: i.lastUpdate + 1 }
        .emit(Update({ request: i.lastUpdate + 1, number: i.step.closed, commit: i.step.work, take: "closed" }))
    else if (writes(i.step.name)) i.startWriting()
    // A pull request that may exist already is for the old commit, so the new one gets a branch of its own.
    else if (i.hasNotes())
      (if (i.branches.keys().contains(branch)) i.nextAttempt(rework) else { ...i, step: rework }).startWriting()
    else if (i.step.name == "checks") i.startRun("checks")
    else { ...i, activity: "publishing", branches: i.branches.put(branch, i.planRev) }
      .emit(Publish({ branch: branch, commit: i.step.work }))
  }

  pure def canPush(i: Item): bool = not(i.isOnTheirs() and i.origin == "fork")
  pure def toOwnPull(i: Item): Item = {
    val moved = i.nextAttempt(i.step)
    { ...moved, attempt: { ...moved.attempt, failedCycles: i.attempt.failedCycles } }.stepBeforePull()
  }

  pure def stepOnPull(i: Item): Item = {
    val name = i.step.name
    val state = i.pullState()
    if (state == "closed") i.afterClosing([])
    else if (state == "merged") i.afterMerging()
    else if (writes(name)) i.startWriting()
    else if (name == "checks") i.startRun("checks")
    else if (name == "update")
      { ...i, activity: "updating", lastUpdate: i.lastUpdate + 1 }
        .emit(Update({ request: i.lastUpdate + 1, number: i.attempt.pull, commit: i.step.work, take: "branch" }))
    else if (name == "publish" and not(i.canPush())) i.toOwnPull()
    else if (name == "publish")
      { ...i, activity: "publishing", attempt: { ...i.attempt, followed: true } }
        .emit(Push({ number: i.attempt.pull, commit: i.step.work }))
    else i.supervise()
  }

  pure def proceed(i: Item): Item =
    if (i.phase == "planning") i.startAgent()
    else if (i.step.name == "done" and not(i.hasNotes())) i.completeMilestone()
    else if (i.isOnPull()) i.stepOnPull()
    else i.stepBeforePull()

  pure def approvePlan(i: Item): Item = { ...i, phase: "building", planRev: i.lastRev }.beginMilestone(1).proceed()

  /// Only a plan is approved by the rule, and not while a stop stands in front of it.
  pure def meetsRule(i: Item, subjects: List[str]): bool = subjects == ["plan"] and MILESTONES <= i.policy.maxMilestones

  pure def advance(i: Item, subjects: List[str]): Item =
    if (subjects == []) i.proceed()
    else if (i.meetsRule(subjects)) { ...i, lastRev: i.lastRev + 1 }.emit(PostAsk(i.lastRev + 1)).approvePlan()
    else i.ask(subjects)
}
