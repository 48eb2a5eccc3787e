/// The random search. Left to pick evenly it would never get past the first plan, so most steps move the work on.
module search {
  import item.* from "./item"
  import asks.* from "./asks"
  import world.* from "./world"
  import acts.* from "./acts"
  import promises.* from "./promises"

  /// What would happen next if nothing got in the way. `luck` is from 0 to 99.
  def expected(luck: int): Act = {
    val due = w.pending()
    // The publisher keeps looking while a request is on its way.
    if (due != []) { if (luck < 50 and due.head() == RequestArrives) PublisherSteps else due.head() }
    else if (w.vm.running != []) {
      val r = w.vm.running.head()
      ends(if (luck < 45 and (r.role == "review" or (r.role == "checks" and luck < 25))) "bad" else "good")
    }
    else if (w.resting != [] and luck < 40) Relents
    else if (w.vm.faulty) VmReady
    else if (now.isOfPull() and not(now.isLive()) and w.pullAt(THEIRS).state == "closed") sets(THEIRS, "open")
    else if (now.isOfPull() and not(now.isLive()) and luck < 75) says("fix")
    else if (not(now.isLive())) Assigns
    else if (now.activity == "over_budget") chats(if (now.lacks == "runs") "budget" else "tokens")
    else if (now.activity == "awaiting_merge") { if (luck < 35) Reviews(now.attempt.pull) else sets(now.attempt.pull, "merged") }
    else if (PROPOSALS.contains(now.subject())) chats("approve")
    else chats("continue")
  }

  /// Each can come at any moment at which it is possible. The services' own steps are here to reorder them.
  pure val ANYTIME = [
    IntakeReads, GateHandles, PublisherSteps, TimerFires, DoubtEnds, RequestArrives, Admits, NeighbourQueues,
    Assigns, says("approve"), approves(1), chats("approve"), says("prose"), chats("prose"), says("continue"),
    says("stop"), chats("continue"), chats("tokens"), Reviews(NEWEST), Reviews(1),
    sets(NEWEST, "merged"), sets(NEWEST, "merged"), sets(NEWEST, "closed"), sets(NEWEST, "closed"),
    sets(NEWEST, "open"), sets(1, "open"), sets(1, "merged"),
    ends("good"), LookFails, VmBlocked, VmReady, Crash, Crash,
  ]
  pure val WHILE_SENDING = [
    Sends("response lost"), Sends("response lost"), Sends("delayed"), Sends("delayed"), Sends("never arrives"), Refuses,
  ]
  pure val WHILE_RUNNING = [
    ends("unreadable"), ends("failed"), ends("stopped"), ends("reimage"), RunEnds({ outcome: "good", commits: false }),
    ends("over_budget"), ends("daily"), ends("answer"),
  ]
  pure val ON_THEIR_PULL = [AuthorPushes, AuthorPushes, says("fix"), chats("fix"), Reviews(THEIRS), Reviews(THEIRS), Assigns]

  pure val WHILE_IN_DOUBT = [
    PublisherSteps, PublisherSteps, Crash, sets(NEWEST, "closed"), sets(NEWEST, "closed"), sets(NEWEST, "merged"),
    chats("stop"), chats("abandon"),
  ]

  def upset(luck: int): Act =
    if (luck % 100 == 0) chats("abandon")
    else if (now.isOfPull() and luck % 11 < 4) ON_THEIR_PULL[luck % ON_THEIR_PULL.length()]
    else if (now.activity == "publishing" and w.outbox != [] and w.outbox.head().inDoubt and luck < 8000)
      WHILE_IN_DOUBT[luck % WHILE_IN_DOUBT.length()]
    else if (w.memory == "absent" and luck < 7000) WHILE_SENDING[luck % WHILE_SENDING.length()]
    else if (w.vm.running != [] and luck < 4000) WHILE_RUNNING[luck % WHILE_RUNNING.length()]
    else ANYTIME[luck % ANYTIME.length()]

  action init = {
    nondet luck = 0.to(239).oneOf()
    start(
      if (luck % 5 == 0) "chat" else if (luck % 5 != 1) "issue" else if (luck % 25 < 10) "fork" else "pull",
      { architectureGate: luck < 40, hasChecks: luck % 3 == 0, hasReviewer: luck % 2 == 0,
        maxMilestones: if (luck % 7 < 3) luck % 7 else 0 },
      if (luck >= 200) 3 else 40)
  }

  /// One draw serves both choices. Three steps in ten try an upset, and five while work is being published.
  action step = {
    nondet luck = 0.to(99999).oneOf()
    val tried = upset(luck / 10)
    val odds = if (now.activity == "publishing") 5 else 3
    take(if (luck % 10 < odds and w.isPossible(tried)) tried else expected(luck / 1000))
  }
}
