/// A build VM with one slot, shared with another item.
module vm {
  import item.* from "./item"
  import world.* from "./world"

  pure def ownerOf(r: Run): str = if (r.number == NEIGHBOUR) "neighbour" else "ours"

  pure def enqueue(w: World, r: Run): World = { ...w, vm: { ...w.vm, queue: w.vm.queue.append(r) } }

  pure def stopRun(w: World, number: int): World = {
    val waiting = w.vm.queue.select(r => r.number == number)
    if (waiting == []) { ...w, vm: { ...w.vm, stopped: w.vm.stopped.union(Set(number)) } }
    else { ...w, vm: { ...w.vm, queue: w.vm.queue.select(r => r.number != number) } }
      .report(RunEnded({ number: number, role: waiting.head().role, outcome: "stopped", commit: 0, costs: false, limit: 0 }))
  }

  /// Oldest first, except that the item that found the fault goes ahead.
  pure def admit(v: Vm): Vm =
    if (v.blocked) v
    else {
      val chosen = v.queue.select(r => r.ownerOf() == v.first).concat(v.queue).head()
      { ...v, running: [chosen], queue: v.queue.select(r => r != chosen),
        first: if (chosen.ownerOf() == v.first) "nobody" else v.first }
    }

  pure def block(v: Vm, finder: str): Vm = { ...v, faulty: true, blocked: true, first: finder }

  /// The commits, the block and the freed slot are recorded together.
  pure def endRun(w: World, outcome: str, commits: bool): World = {
    val r = w.vm.running.head()
    val freed = { ...w, vm: { ...(if (outcome == "reimage") w.vm.block(r.ownerOf()) else w.vm), running: [] } }
    val commit = if (not(writes(r.role))) 0 else if (commits) r.number else r.commit
    if (r.number == NEIGHBOUR) freed
    else freed.builtOn(commit, w.forge.heldBy(r.commit)).report(
      RunEnded({
        number: r.number, role: r.role, outcome: outcome, commit: commit, costs: r.role != "checks",
        limit: w.gate.tokenLimit,
      }))
  }

  pure def mayEnd(v: Vm, outcome: str): bool = v.running != [] and {
    val r = v.running.head()
    if (outcome == "bad") r.role == "checks" or r.role == "review"
    else if (outcome == "answer") r.role == "plan"
    else if (outcome == "stopped") v.stopped.contains(r.number)
    else if (Set("unreadable", "reimage", "over_budget", "daily").contains(outcome)) r.role != "checks"
    else true
  }
}
