/// Everything around the gate: the forge, the rows in Postgres, the VM, and what the publisher holds in memory.
module world {
  import item.* from "./item"

  type Stamped = { event: Event, at: int }
  /// `tip` is the branch's, and `commit` the pull request's, which stops following it at the merge.
  type Pull = { branch: Branch, state: str, tip: int, commit: int, changedAt: int, watched: bool, mergedBy: str }
  /// `delayed` holds a request that has been sent and has not arrived.
  /// Of a person's pushes to their own branch, `theirPushes` have been made and `keptPushes` are still on it.
  /// `holds` says how many of them a commit is built on, where that is any.
  type Forge = {
    issues: int, asks: List[int], pulls: List[Pull], parked: int, delayed: List[Effect],
    theirPushes: int, keptPushes: int, holds: int -> int,
  }
  /// `inDoubt`: it is recorded as about to be sent, and `settle` has not passed.
  type Job = { effect: Effect, inDoubt: bool, withdrawn: bool }
  /// One slot. `faulty` is the truth, and `blocked` the record of it. `first` is the item that found the fault.
  type Vm = { queue: List[Run], running: List[Run], stopped: Set[int], faulty: bool, blocked: bool, first: str }
  type Turn = { event: Event, at: int, before: Item }

  type World = {
    clock: int, origin: str, itemIds: Set[str], gate: Item, forge: Forge, vm: Vm,
    // What has happened on the forge and intake has yet to read.
    news: List[Stamped],
    inbox: List[Stamped], outbox: List[Job], timer: bool,
    // Writes that the forge refuses, and those that must wait for them.
    resting: List[Job],
    // Events that have come about and have not been handled, counted apart from where they wait.
    unhandled: int,
    // What the publisher knows of the first job: "nothing", "absent" or "made". A crash wipes it.
    memory: str,
    // The decision that this step made, if it made one.
    turn: List[Turn],
  }

  /// Another item on the same VM has runs under this number.
  pure val NEIGHBOUR = 0

  pure def jobOf(effect: Effect): Job = { effect: effect, inDoubt: false, withdrawn: false }

  pure def heldBy(forge: Forge, commit: int): int = if (forge.holds.keys().contains(commit)) forge.holds.get(commit) else 0
  pure def builtOn(w: World, commit: int, pushes: int): World =
    if (pushes == 0) w else { ...w, forge: { ...w.forge, holds: w.forge.holds.put(commit, pushes) } }

  pure val AS_OPENED: Pull =
    { branch: THEIR_BRANCH, state: "open", tip: THEIR_HEAD, commit: THEIR_HEAD, changedAt: 0, watched: true, mergedBy: "" }

  /// Work that begins in chat has its id before it has an issue. So has a schedule's, which "chat" stands for too.
  pure def newWorld(origin: str, policy: Policy, budget: int): World = {
    val inChat = origin == "chat"
    val gate = newItem(origin, policy, budget)
    {
      clock: 0, origin: origin, itemIds: if (inChat) Set("chat") else Set(), gate: gate,
      forge: {
        issues: if (inChat) 0 else 1, asks: [], pulls: if (gate.isOfPull()) [AS_OPENED] else [], parked: 0, delayed: [],
        theirPushes: 0, keptPushes: 0, holds: Map(),
      },
      vm: { queue: [], running: [], stopped: Set(), faulty: false, blocked: false, first: "nobody" },
      news: [], inbox: [], outbox: if (inChat) [jobOf(CreateIssue)] else [], timer: false,
      resting: [], unhandled: 0, memory: "nothing", turn: [],
    }
  }

  pure def report(w: World, event: Event): World =
    { ...w, inbox: w.inbox.append({ event: event, at: w.clock }), unhandled: w.unhandled + 1 }
  pure def happen(w: World, event: Event): World =
    { ...w, news: w.news.append({ event: event, at: w.clock }), unhandled: w.unhandled + 1 }

  pure def pullAt(w: World, number: int): Pull = w.forge.pulls[number - 1]
  pure def withPull(w: World, number: int, pull: Pull): World =
    { ...w, forge: { ...w.forge, pulls: w.forge.pulls.replaceAt(number - 1, pull) } }

  /// Intake reads a pull request only once the publisher has recorded it.
  pure def setPull(w: World, number: int, state: str, who: str): World = {
    val pull = w.pullAt(number)
    val changed =
      w.withPull(number, { ...pull, state: state, changedAt: w.clock, mergedBy: if (state == "merged") who else "" })
    if (pull.watched) changed.happen(PullChanged({ number: number, state: state })) else changed
  }
}
