/// Broken rules. The tests put each in place of the rule that it is named after, and expect a promise to fail.
module mutants {
  import item.* from "./item"
  import asks.* from "./asks"
  import milestones.* from "./milestones"
  import gate.* from "./gate"
  import world.* from "./world"
  import publishing.* from "./publishing"

  pure def itemIdOf_ignoringTheMarker(w: World): str = "issue"
  pure def answers_whateverIsOpen(message: Message, i: Item): bool = i.activity == "asking"
  pure def afterReimage_parkingAPlan(i: Item): Progress = i.emit(Park(i.step.work)).goOn()
  pure def meetsRule_whateverItsSize(i: Item, subjects: List[str]): bool =
    subjects == ["plan"] and i.policy.maxMilestones > 0
  pure def meetsRule_evenWhenStopped(i: Item, subjects: List[str]): bool =
    subjects[subjects.length() - 1] == "plan" and MILESTONES <= i.policy.maxMilestones
  pure def isThere_blindToClosedPulls(forge: Forge, effect: Effect): bool = match effect {
    | Publish(it) => forge.pulls.select(pull => pull.branch == it.branch and pull.state == "open") != []
    | PostAsk(rev) => forge.asks.select(it => it == rev) != []
    | Push(it) => forge.pulls[it.number - 1].tip == it.commit
    | _ => forge.issues > 0
  }
  pure def onClosed_startingOverUnasked(i: Item): Item =
    i.dropActivity().nextAttempt(writing("implement", 0, false)).proceed()
  pure def onClosed_asIfMerged(i: Item): Item = i.moveOn()
  pure def mustWait_notForWork(job: Job): bool = job.inDoubt and not(job.effect.pushesWork())
  pure def mustWait_notForAsks(job: Job): bool = match job.effect { | PostAsk(_) => false | _ => job.inDoubt }
  pure def keepWork_onlyOnSuccess(i: Item, end: RunEnd): Item =
    if (end.outcome == "good" and end.commit != 0) { ...i, step: { ...i.step, work: end.commit } } else i
  pure def restart_losingTheEventInHand(w: World): World =
    { ...w, memory: "nothing", inbox: if (w.inbox == []) [] else w.inbox.tail() }
  pure def restart_forgettingTheBlock(w: World): World = { ...w, memory: "nothing", vm: { ...w.vm, blocked: false } }
  pure def afterMerging_withoutLooking(i: Item): Item = i.completeMilestone()
  pure def closeOpenPulls_notAtAll(i: Item): Item = i
  pure def mayRepair_always(i: Item): bool = true
  pure def hasBudget_always(i: Item): bool = true
  pure def hasTokens_always(i: Item): bool = true
  pure def afterLimit_droppingTheWork(i: Item): Progress = { ...i, step: { ...i.step, work: i.step.before } }.goOn()
  pure def afterRaising_stillWaiting(i: Item, unit: str): Item = i
  pure def afterUnreadable_asIfShipped(i: Item): Progress =
    if (i.step.name == "review") { ...i, attempt: { ...i.attempt, reviewed: i.attempt.pushed } }.goOn()
    else i.askFirst("unreadable")
  pure def afterFailedLook_asIfAbsent(w: World): World = { ...w, memory: "absent" }
  pure def needsEarlier_always(later: Effect, earlier: Effect): bool = true
  pure def gatherNotes_never(i: Item): Item = i
  pure def takesAnswer_despiteNotes(i: Item): bool = true
  pure def isForAuthor_never(i: Item, number: int): bool = false
  pure def gatherReviews_never(i: Item): Item = i
  pure def isFastForward_forced(forge: Forge, commit: int): bool = true
  pure def mayClose_anybodys(i: Item, number: int): bool = true
  pure def canPush_toAFork(i: Item): bool = true
  pure def markReady_andMerge(w: World, number: int): World = w.setPull(number, "merged", "bot")
}
