/// Everything that can happen in one step, when it can, and what it does.
module acts {
  import item.* from "./item"
  import world.* from "./world"
  import gate.* from "./gate"
  import publishing.* from "./publishing"
  import vm.* from "./vm"

  /// Stands for the number of the newest pull request.
  pure val NEWEST = 0

  type Act =
    | Assigns
    | Writes({ text: str, via: str, names: int })
    | Reviews(int)
    | SetsPull({ number: int, state: str })
    | AuthorPushes
    | IntakeReads
    | GateHandles
    | TimerFires
    | PublisherSteps
    | LookFails
    | Sends(str)
    | Refuses
    | Relents
    | RequestArrives
    | DoubtEnds
    | Admits
    | RunEnds({ outcome: str, commits: bool })
    | NeighbourQueues
    | VmBlocked
    | VmReady
    | Crash

  pure def says(text: str): Act = Writes({ text: text, via: "issue", names: 0 })
  pure def chats(text: str): Act = Writes({ text: text, via: "chat", names: 0 })
  pure def approves(rev: int): Act = Writes({ text: "approve", via: "issue", names: rev })
  pure def ends(outcome: str): Act = RunEnds({ outcome: outcome, commits: true })
  pure def sets(number: int, state: str): Act = SetsPull({ number: number, state: state })

  pure def numberOf(w: World, number: int): int = if (number == NEWEST) w.forge.pulls.length() else number
  pure def shownRev(w: World): int = if (w.forge.asks == []) 0 else w.forge.asks[w.forge.asks.length() - 1]

  pure def isPossible(w: World, act: Act): bool = match act {
    | GateHandles => w.inbox != []
    | PublisherSteps => w.outbox != []
    | IntakeReads => w.news != []
    | Assigns => w.forge.issues > 0
    | Writes(it) => if (it.text == "fix") w.gate.isOfPull() else w.gate.phase != "unstarted"
    | AuthorPushes => w.gate.isOfPull() and w.pullAt(THEIRS).state == "open"
    | Reviews(n) => w.forge.pulls != [] and w.pullAt(w.numberOf(n)).watched
    | SetsPull(it) => w.forge.pulls != [] and {
        val state = w.pullAt(w.numberOf(it.number)).state
        if (it.state == "open") state == "closed" else state == "open"
      }
    | TimerFires => w.timer
    | LookFails => w.outbox != [] and w.memory == "nothing"
    | Sends(_) => w.memory == "absent"
    | Refuses => w.memory == "absent" and w.outbox.head().effect.isAsk()
    | Relents => w.resting != [] and w.memory == "nothing" and (w.outbox == [] or not(w.outbox.head().inDoubt))
    | RequestArrives => w.forge.delayed != []
    // The assumption behind `settle`: by then, a request has arrived or never will.
    | DoubtEnds => w.outbox != [] and w.outbox.head().inDoubt and w.forge.delayed == []
    | Admits => w.vm.queue != [] and w.vm.running == []
    | RunEnds(it) => w.vm.mayEnd(it.outcome)
    | NeighbourQueues => w.vm.queue.concat(w.vm.running).select(r => r.number == NEIGHBOUR) == []
    | VmBlocked => not(w.vm.faulty)
    | VmReady => w.vm.faulty
    | Crash => true
  }

  pure def carryOut(w: World, effect: Effect): World = match effect {
    | StartRun(r) => w.enqueue(r)
    | StopRun(number) => w.stopRun(number)
    | CloseAsk(rev) => w.withdraw(it => it == PostAsk(rev))
    | Withdraw => w.withdraw(pushesWork)
    | WithdrawUpkeep => w.withdraw(isUpkeep)
    | Gather => { ...w, timer: true }
    // An ask stands for every comment, since all are posted in the same way.
    | Accept => w
    | Decline => w
    | Tell(_) => w
    | _ => { ...w, outbox: w.outbox.append(jobOf(effect)) }
  }

  /// One transaction: the item, its effects, and the mark on the event.
  pure def handle(w: World): World = {
    val first = w.inbox.head()
    val decided = w.gate.decide(first.event, first.at)
    val turn = { event: first.event, at: first.at, before: w.gate }
    decided.effects.foldl(
      { ...w, gate: decided, inbox: w.inbox.tail(), unhandled: w.unhandled - 1, turn: [turn] }, carryOut)
  }

  /// Only memory is lost. A transaction that was open is rolled back, and runs are detached.
  pure def restart(w: World): World = { ...w, memory: "nothing" }

  /// A record issue carries the id of its item, whether or not the publisher lived to record it.
  pure def itemIdOf(w: World): str = w.origin

  pure def after(was: World, act: Act): World = {
    val w = { ...was, clock: was.clock + 1, turn: [] }
    match act {
      | GateHandles => w.handle()
      | PublisherSteps => w.publishStep()
      | IntakeReads => { ...w, inbox: w.inbox.concat(w.news), news: [] }
      | Admits => { ...w, vm: w.vm.admit() }
      | RunEnds(it) => w.endRun(it.outcome, it.commits)
      | Assigns => { ...w, itemIds: w.itemIds.union(Set(w.itemIdOf())) }.happen(Assigned)
      | Writes(it) => {
          val said = Said({ text: it.text, wish: w.clock, via: it.via, saw: w.shownRev(), names: it.names })
          if (it.via == "chat") w.report(said) else w.happen(said)
        }
      | Reviews(n) => w.happen(Feedback({ number: w.numberOf(n), wish: w.clock }))
      | SetsPull(it) => w.setPull(w.numberOf(it.number), it.state, "person")
      | AuthorPushes =>
          { ...w, forge: { ...w.forge, theirPushes: w.forge.theirPushes + 1, keptPushes: w.forge.keptPushes + 1 } }
      | TimerFires => { ...w, timer: false }.report(FeedbackDue)
      | LookFails => w.afterFailedLook()
      | Sends(fate) => w.send(fate)
      | Refuses => w.stepAside()
      | Relents => w.tryAgain()
      | RequestArrives => w.arrive()
      | DoubtEnds => w.withDoubt(false)
      | NeighbourQueues => w.enqueue({ number: NEIGHBOUR, role: "plan", commit: 0 })
      | VmBlocked => { ...w, vm: w.vm.block("nobody") }
      | VmReady => { ...w, vm: { ...w.vm, faulty: false, blocked: false } }
      | Crash => w.restart()
    }
  }

  /// What Forgehand's services would do next by themselves, if anything.
  pure def pending(w: World): List[Act] =
    if (w.inbox != []) [GateHandles]
    else if (w.news != []) [IntakeReads]
    else if (w.outbox != []) {
      val job = w.outbox.head()
      if (not(job.inDoubt) or w.memory != "nothing" or w.forge.isThere(job.effect)) [PublisherSteps]
      else if (w.forge.delayed != []) [RequestArrives]
      else [DoubtEnds]
    }
    else if (w.timer) [TimerFires]
    else if (w.vm.queue != [] and w.vm.running == [] and not(w.vm.blocked)) [Admits]
    else []
}
