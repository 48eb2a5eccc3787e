/// What the end of a run comes to.
module runs {
  import item.* from "./item"
  import asks.* from "./asks"
  import milestones.* from "./milestones"

  pure def keepWork(i: Item, end: RunEnd): Item =
    if (end.commit != 0 and writes(i.step.name)) { ...i, step: { ...i.step, work: end.commit } } else i

  pure def afterWriting(i: Item): Progress = {
    val work = i.step.work
    if (i.attempt.lateFix and work == 0) { ...i, step: stepOf("done", 0) }.goOn()
    else if (work == 0 or (i.step.findings and work == i.step.before)) i.askFirst("empty")
    else if (i.isOnPull() and work == i.attempt.pushed) i.withoutFix().goOn()
    else { ...i, step: i.checking(work) }.goOn()
  }

  pure def afterResult(i: Item, good: bool): Progress = {
    val name = i.step.name
    if (i.phase == "planning") i.askFirst(name)
    else if (writes(name)) i.afterWriting()
    else if (name == "checks") {
      if (good) { ...i, step: stepOf("publish", i.step.work) }.goOn() else i.failCycle(i.step.work)
    } else {
      val judged = { ...i, attempt: { ...i.attempt, reviewed: i.attempt.pushed, objected: not(good) } }
      if (good) judged.withoutFix().goOn() else judged.failCycle(i.attempt.pushed)
    }
  }

  pure def afterUnreadable(i: Item): Progress = i.askFirst("unreadable")

  /// The step is done again once the VM is ready. Work in progress is parked meanwhile.
  pure def afterReimage(i: Item): Progress =
    i.emitIf(i.step.work != 0 and i.step.name != "review", Park(i.step.work)).goOn()

  /// Neither a success nor a failure: the step is done again when there is room for it.
  pure def afterLimit(i: Item): Progress = i.goOn()

  /// A planner that has not read all that operators have written is asked again.
  pure def takesAnswer(i: Item): bool = not(i.hasNotes())

  pure def onRunEnded(before: Item, end: RunEnd): Item = {
    val counted = if (end.costs) { ...before, spent: before.spent + 1 } else before
    val paid = if (end.outcome == "over_budget") { ...counted, stoppedAt: end.limit } else counted
    if (not(paid.awaitsRun(end.number))) paid
    else if (end.outcome == "answer" and paid.takesAnswer()) paid.finishIdle("answered")
    else {
      val i = paid.keepWork(end)
      val progress =
        if (end.outcome == "good" or end.outcome == "bad") i.afterResult(end.outcome == "good")
        else if (end.outcome == "unreadable") i.afterUnreadable()
        else if (end.outcome == "reimage") i.afterReimage()
        else if (end.outcome == "over_budget" or end.outcome == "daily") i.afterLimit()
        else if (end.outcome == "answer") i.goOn()
        else i.askFirst("failed")
      if (i.activity == "running") progress.reached.advance(progress.asks)
      else {
        // A result that the run wrote before it was stopped counts.
        val interrupted = if (progress.asks == ["failed"]) [] else progress.asks
        progress.reached.advance(if (i.resume) interrupted else ["stopped"].concat(interrupted))
      }
    }
  }
}
