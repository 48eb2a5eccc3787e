/// Operators' messages, and `decide`, which the code's function of that name must agree with.
module gate {
  import item.* from "./item"
  import asks.* from "./asks"
  import milestones.* from "./milestones"
  import pulls.* from "./pulls"
  import jobs.* from "./jobs"
  import runs.* from "./runs"

  pure val RAISE = 10

  pure def resumed(i: Item): Item =
    if (i.activity == "stopping") { ...i, resume: true }
    else if (RECOVERIES.contains(i.subject())) i.closeAsk().advance(i.asks.tail())
    else i

  /// A run is waited for, because its commits come back with its end.
  pure def stop(i: Item): Item =
    if (i.activity == "stopping") { ...i, resume: false }
    else if (RECOVERIES.contains(i.subject())) { ...i, asks: i.asks.replaceAt(0, "stopped") }
    else if (i.activity == "running") { ...i.dropActivity(), activity: "stopping", resume: false }
    else {
      val isMidPush = i.attempt.stoppedMidPush or (i.activity == "publishing" and i.attempt.pull != 0)
      val marked = { ...i, attempt: { ...i.attempt, stoppedMidPush: isMidPush } }
      marked.dropActivity().ask(["stopped"].concat(i.asks))
    }

  pure def approve(i: Item): Item =
    if (i.step.name == "architecture") { ...i, step: stepOf("plan", 0) }.proceed()
    else i.approvePlan()

  /// An answer about a closed pull request starts the milestone over. A bare `continue` keeps the commits.
  pure def afterQuestion(i: Item, question: str, words: Set[int], isBare: bool): Item = {
    val isForReviewer = i.step.name == "review" and not(i.hasNotes()) and question != "closed_pull"
    val told = if (isForReviewer) { ...i, given: i.given.union(words) } else { ...i, notes: i.notes.union(words) }
    if (question != "closed_pull") told.countAgain().proceed()
    else if (isBare) told.nextAttempt({ ...stepOf("carry", i.step.work), closed: i.attempt.pull }).proceed()
    else told.nextAttempt(writing("implement", 0, false)).proceed()
  }

  pure def afterRaising(i: Item, unit: str): Item =
    if (i.activity == "over_budget" and i.lacks == unit) i.proceed() else i

  pure def onMessage(i: Item, message: Message): Item = {
    val text = message.text
    val about = if (message.answers(i)) i.subject() else "none"
    val accepted = i.emit(Accept)
    if (text == "prose") {
      if (QUESTIONS.contains(about)) accepted.closeAsk().afterQuestion(about, Set(message.wish), false)
      else if (PROPOSALS.contains(about)) accepted.closeAsk().noted(message.wish).proceed()
      else accepted.noted(message.wish)
    }
    else if (text == "fix") i.onFix(message.wish)
    // Questions on a finished item count against its limits too.
    else if (text == "budget") { ...accepted, budget: i.budget + RAISE }.afterRaising("runs")
    else if (text == "tokens") { ...accepted, tokenLimit: i.tokenLimit + RAISE }.afterRaising("tokens")
    else if (not(i.isLive())) i.emit(Decline)
    else if (text == "approve" and PROPOSALS.contains(about)) accepted.closeAsk().approve()
    else if (text == "continue" and QUESTIONS.contains(about))
      accepted.closeAsk().afterQuestion(about, wordsOfContinue(about), true)
    // `continue` undoes a stop, whether or not the ask about it had appeared.
    else if (text == "continue" and (about == "failed" or i.isStopped() or i.activity == "stopping")) accepted.resumed()
    else if (text == "stop") (if (RECOVERIES.contains(i.subject())) i.emit(Decline) else accepted).stop()
    else if (text == "abandon") accepted.finish("abandoned")
    else i.emit(Decline)
  }

  pure def wordsOfContinue(question: str): Set[int] = if (question == "cycle_limit") Set() else Set(OWN_WORDS)

  pure def beginPlanning(i: Item): Item =
    { ...i, phase: "planning", step: stepOf(if (i.policy.architectureGate) "architecture" else "plan", 0) }.proceed()
  pure def onAssigned(i: Item): Item =
    if (i.isOfPull()) i.lookAfter().resumed() else if (i.isLive()) i.resumed() else i.beginPlanning()

  pure def decide(before: Item, event: Event, at: int): Item = {
    val i = { ...before, now: at, effects: [] }
    match event {
      | RunEnded(end) => i.onRunEnded(end)
      | Said(message) => i.onMessage(message).gatherNotes()
      | Assigned => i.onAssigned()
      | PullPublished(it) => i.onPullPublished(it.number, { branch: it.branch, state: it.state })
      | PullChanged(it) => i.onPullChanged(it.number, it.state)
      | Feedback(it) => i.onFeedback(it.number, it.wish)
      | FeedbackDue => i.onFeedbackDue()
      | WorkPushed(commit) => i.onWorkPushed(commit)
      | WorkBehind(commit) => i.onWorkBehind(commit)
      | WorkUpdated(it) => i.onWorkUpdated(it.request, it.commit)
    }
  }
}
