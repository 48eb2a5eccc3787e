/// Outward writes, in order and in steps: look, send, record. A response can be lost, and a request can be late.
module publishing {
  import item.* from "./item"
  import world.* from "./world"

  pure def pullOf(forge: Forge, branch: Branch): int =
    forge.pulls.indices().fold(0, (found, n) => if (forge.pulls[n].branch == branch) n + 1 else found)

  pure def isThere(forge: Forge, effect: Effect): bool = match effect {
    | PostAsk(rev) => forge.asks != [] and forge.asks[forge.asks.length() - 1] == rev
    | Publish(it) => forge.pullOf(it.branch) != 0
    | Push(it) => forge.pulls[it.number - 1].tip == it.commit
    | _ => forge.issues > 0
  }

  /// No push is forced, so git refuses one that lacks commits of the branch.
  pure def isFastForward(forge: Forge, commit: int): bool = forge.heldBy(commit) == forge.keptPushes

  /// The forge refuses no duplicate.
  pure def create(forge: Forge, effect: Effect): Forge = match effect {
    | PostAsk(rev) => { ...forge, asks: forge.asks.append(rev) }
    | Publish(it) => { ...forge, pulls: forge.pulls.append({
        branch: it.branch, state: "open", tip: it.commit, commit: it.commit, changedAt: 0, watched: false, mergedBy: "",
      }) }
    | Push(it) => {
        val pull = forge.pulls[it.number - 1]
        val moved = { ...pull, tip: it.commit, commit: if (pull.state == "merged") pull.commit else it.commit }
        val pushed = { ...forge, pulls: forge.pulls.replaceAt(it.number - 1, moved) }
        if (pull.branch != THEIR_BRANCH) pushed
        else if (forge.isFastForward(it.commit)) { ...pushed, keptPushes: forge.heldBy(it.commit) }
        else forge
      }
    | _ => { ...forge, issues: forge.issues + 1 }
  }

  pure def done(w: World): World = { ...w, outbox: w.outbox.tail(), memory: "nothing" }

  pure def record(w: World): World = match w.outbox.head().effect {
    | Publish(it) => {
        val number = w.forge.pullOf(it.branch)
        val pull = w.pullAt(number)
        w.done().withPull(number, { ...pull, watched: true })
          .report(PullPublished({ number: number, branch: it.branch, state: pull.state }))
      }
    | Push(it) => w.done().report(if (w.pullAt(it.number).tip == it.commit) WorkPushed(it.commit) else WorkBehind(it.commit))
    | _ => w.done()
  }

  pure def mustWait(job: Job): bool = job.inDoubt
  pure def afterFailedLook(w: World): World = w

  pure def look(w: World): World = {
    val job = w.outbox.head()
    if (w.forge.isThere(job.effect)) w.record()
    else if (job.mustWait()) w
    else if (job.withdrawn) w.done()
    else { ...w, memory: "absent" }
  }

  pure def withDoubt(w: World, inDoubt: bool): World =
    { ...w, outbox: w.outbox.replaceAt(0, { ...w.outbox.head(), inDoubt: inDoubt }) }

  /// `fate` is "answered", "response lost", "delayed" or "never arrives".
  pure def send(w: World, fate: str): World = {
    val job = w.outbox.head()
    val sent = { ...w.withDoubt(true), memory: if (fate == "answered") "made" else "nothing" }
    if (job.withdrawn) w.done()
    else if (fate == "never arrives") sent
    else if (fate == "delayed") { ...sent, forge: { ...w.forge, delayed: w.forge.delayed.append(job.effect) } }
    else { ...sent, forge: w.forge.create(job.effect) }
  }

  pure def arrive(w: World): World =
    { ...w, forge: { ...w.forge.create(w.forge.delayed.head()), delayed: w.forge.delayed.tail() } }

  pure def markReady(w: World, number: int): World = w

  pure def isAsk(effect: Effect): bool = match effect { | PostAsk(_) => true | _ => false }
  pure def needsEarlier(later: Effect, earlier: Effect): bool = later.isAsk() and earlier.isAsk()

  pure def stepAside(w: World): World = { ...w.done(), resting: w.resting.append(w.outbox.head()) }
  pure def tryAgain(w: World): World = { ...w, outbox: w.resting.concat(w.outbox), resting: [] }

  /// Writes that are safe to repeat take one step.
  pure def publishStep(w: World): World =
    if (w.memory == "absent") w.send("answered")
    else if (w.memory == "made") w.record()
    else if (w.resting != [] and w.outbox.head().effect.needsEarlier(w.resting.head().effect)) w.stepAside()
    else if (w.outbox.head().withdrawn and isUpkeep(w.outbox.head().effect)) w.done()
    else match w.outbox.head().effect {
      | Update(it) => {
          val isLeft = it.take == "branch" or (it.take == "merge" and it.commit > w.pullAt(it.number).commit)
          // A commit that is rebuilt on the person's pushes keeps its number.
          w.done().builtOn(it.commit, if (it.take == "branch") w.forge.theirPushes else 0)
            .report(WorkUpdated({ request: it.request, commit: if (isLeft) it.commit else 0 }))
        }
      | ClosePull(n) => if (w.pullAt(n).state == "open") w.done().setPull(n, "closed", "bot") else w.done()
      | MarkReady(n) => w.done().markReady(n)
      | Park(commit) => { ...w.done(), forge: { ...w.forge, parked: commit } }
      | CloseIssue => w.done()
      | _ => w.look()
    }

  pure def callOff(some: List[Job], isMeant: Effect => bool): List[Job] =
    some.foldl([], (jobs, job) => jobs.append(if (isMeant(job.effect)) { ...job, withdrawn: true } else job))
  pure def withdraw(w: World, isMeant: Effect => bool): World =
    { ...w, outbox: w.outbox.callOff(isMeant), resting: w.resting.callOff(isMeant) }

  pure def isUpkeep(effect: Effect): bool = match effect { | MarkReady(_) => true | Update(_) => true | _ => false }
  pure def pushesWork(effect: Effect): bool = match effect { | Publish(_) => true | Push(_) => true | _ => false }
}
