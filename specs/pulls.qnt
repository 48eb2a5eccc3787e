/// What the gate does about pull requests: their opening, their feedback, and what people do to them.
module pulls {
  import item.* from "./item"
  import asks.* from "./asks"
  import milestones.* from "./milestones"

  pure def landed(i: Item, number: int): Item =
    { ...i, attempt: { ...i.attempt, pull: number, pushed: i.step.work } }.withoutFix()

  /// A run whose end will bring commits is left to end.
  pure def isWriting(i: Item): bool = i.activity == "stopping" or (i.activity == "running" and writes(i.step.name))
  pure def hasFixUnderWay(i: Item): bool = not(Set("review", "merge", "done").contains(i.step.name))
  pure def mayLeaveBehind(i: Item): bool = i.hasFixUnderWay() or i.attempt.followed or i.hasNotes()

  pure def onMerged(before: Item): Item = {
    val overruled = before.hasFixUnderWay() and before.activity == "asking" and not(before.isStopped())
    val i = if (overruled) before.withoutFix().emit(Tell("fix left out")) else before
    if (not(i.mayLeaveBehind())) i.moveOn()
    else if (i.isStopped()) i.forgetInterrupted()
    else if (i.isWriting()) i
    else i.dropActivity().proceed()
  }

  pure def onClosed(i: Item): Item = if (i.isWriting()) i else i.dropActivity().afterClosing(i.asks)

  /// Brings the item in line with one of its pull requests.
  pure def follow(i: Item, number: int): Item = {
    val pull = i.pulls.get(number)
    if (i.branches.get(pull.branch) != i.planRev or pull.branch._1 != i.milestone()) i
    // The bot's own pull request holds a change that the person's lacks, so it outlives theirs.
    else if (i.isTheirs(number) and not(i.isOnTheirs())) i
    else if (i.isTheirs(number) and pull.state == "closed") i.finish("pull_closed")
    // An earlier attempt matters again only if it is the first to be merged.
    else if (number != i.attempt.pull) {
      if (pull.state == "merged" and not(i.attempt.lateFix) and i.pullState() != "merged") i.moveOn() else i
    }
    else if (pull.state == "merged") i.onMerged()
    else if (i.isStopped()) i.forgetInterrupted()
    else if (pull.state == "closed") i.onClosed()
    else if (i.subject() == "closed_pull") i.closeAsk().advance(i.asks.tail())
    else i
  }

  pure def onUnwanted(i: Item, number: int): Item = i.emit(ClosePull(number))

  pure def onPullPublished(before: Item, number: int, pull: KnownPull): Item =
    if (before.pulls.keys().contains(number)) before
    else {
      val i = { ...before, pulls: before.pulls.put(number, pull) }
      if (pull.branch == i.attempt.branch and i.step.name == "publish") {
        val published = i.landed(number)
        val announced = if (i.hasAgentReview()) published else published.handOver()
        if (pull.state != "open") published.follow(number)
        else if (i.isStopped()) announced
        else announced.closeAsk().proceed()
      }
      else if (pull.state == "open") i.onUnwanted(number)
      else i.follow(number)
    }

  pure def onKnownPullChanged(before: Item, number: int, state: str): Item = {
    val known = before.pulls.get(number)
    val i = { ...before, pulls: before.pulls.set(number, { ...known, state: state }) }
    if (known.state == state or known.state == "merged") before
    // It was open when the item ended, and the news is late.
    else if (i.phase == "finished" and state == "open" and i.now <= i.endedAt and i.mayClose(number))
      i.emit(ClosePull(number))
    else i.follow(number)
  }

  pure def onPullChanged(before: Item, number: int, state: str): Item = {
    val i = if (before.isTheirs(number)) { ...before, theirsIsOpen: state == "open" } else before
    if (i.phase == "unstarted") i else i.onKnownPullChanged(number, state)
  }

  pure def awaitsPush(i: Item, commit: int): bool = i.isOnPull() and i.step.name == "publish" and i.step.work == commit

  /// After `stop` and `continue`, the same push may have been asked for twice.
  pure def withoutSecondPush(i: Item): Item =
    { ...i.emitIf(i.attempt.stoppedMidPush, Withdraw), attempt: { ...i.attempt, stoppedMidPush: false } }

  /// The author has pushed meanwhile, so the work is rebuilt on their commits.
  pure def onWorkBehind(i: Item, commit: int): Item =
    if (not(i.awaitsPush(commit))) i
    else if (i.activity == "publishing") { ...i.withoutSecondPush(), step: stepOf("update", commit) }.proceed()
    else { ...i, step: stepOf("update", commit) }

  pure def onWorkPushed(i: Item, commit: int): Item =
    if (not(i.awaitsPush(commit))) i
    else if (i.activity == "publishing") i.withoutSecondPush().landed(i.attempt.pull).proceed()
    else i.landed(i.attempt.pull)

  /// What the merge left behind becomes a pull request of its own, before the next milestone.
  pure def onWorkUpdated(i: Item, request: int, left: int): Item = {
    val needsAgent = i.step.repairDue or i.hasNotes()
    if (i.activity != "updating" or request != i.lastUpdate) i
    else if (i.step.name == "carry") { ...i, step: writing("implement", i.step.work, false) }.proceed()
    else if (i.pullState() != "merged") { ...i, step: i.checking(left) }.proceed()
    else if (left == 0 and not(needsAgent)) { ...i, step: stepOf("done", 0) }.proceed()
    else {
      val first = if (needsAgent) writing("repair", left, i.step.findings) else i.checking(left)
      val late = i.attemptAt(i.milestone(), first, true)
      { ...late, attempt: { ...late.attempt, failedCycles: i.attempt.failedCycles } }.proceed()
    }
  }

  pure def awaitsFeedback(i: Item): bool =
    i.pullState() == "open" and (i.activity == "awaiting_merge" or QUESTIONS.contains(i.subject()))
  pure def gatherNotes(i: Item): Item = i.emitIf(i.activity == "awaiting_merge" and i.hasNotes(), Gather)

  pure def isForAuthor(i: Item, number: int): bool = i.isTheirs(number) and i.job != "upkeep"
  pure def isAboutAttempt(i: Item, number: int): bool = number == i.attempt.pull or (i.isTheirs(number) and i.isOnPull())

  pure def onFeedback(i: Item, number: int, wish: int): Item =
    if (i.isForAuthor(number)) { ...i, reviews: i.reviews.union(Set(wish)) }
    else if (i.isAboutAttempt(number) and i.pullState() != "closed" and not(RECOVERIES.contains(i.subject())))
      i.noted(wish).emitIf(i.awaitsFeedback(), Gather)
    else i.noted(wish).emitIf(not(i.hasNotes()), Tell("feedback waits")).gatherNotes()

  pure def onFeedbackDue(i: Item): Item = if (i.hasNotes() and i.awaitsFeedback()) i.closeAsk().proceed() else i
}
