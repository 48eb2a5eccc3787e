/// Work on a pull request that a person opened: `fix`, and looking after it.
module jobs {
  import item.* from "./item"
  import asks.* from "./asks"
  import milestones.* from "./milestones"
  import pulls.* from "./pulls"

  /// The operator's words are the approval, under a rev of their own. Those left from an earlier job are not part of it.
  pure def beginJob(i: Item, job: str, wishes: Set[int]): Item = {
    ...i.attemptAt(1, stepOf("merge", THEIR_HEAD), false),
    phase: "building", job: job, notes: wishes, lastRev: i.lastRev + 1, planRev: i.lastRev + 1,
    attempt: { ...UNTRIED, branch: THEIR_BRANCH, pull: THEIRS, pushed: THEIR_HEAD, ready: true },
    branches: i.branches.put(THEIR_BRANCH, i.lastRev + 1),
    pulls: i.pulls.put(THEIRS, { branch: THEIR_BRANCH, state: "open" }),
  }.proceed()

  /// On work that is under way, the text is one more thing for it to do.
  pure def onFix(i: Item, wish: int): Item =
    if (i.isLive()) i.emit(Accept).noted(wish).emitIf(i.awaitsFeedback() and i.activity == "asking", Gather)
    else if (i.theirsIsOpen) i.emit(Accept).beginJob("fix", Set(wish))
    else i.emit(Decline)

  pure def gatherReviews(i: Item): Item = i.emitIf(i.reviews.size() > 0 and i.awaitsFeedback(), Gather)

  /// Reviews that operators gave before are the first thing to act on.
  pure def lookAfter(i: Item): Item =
    if (i.isLive()) { ...i.gatherReviews(), job: "upkeep", notes: i.notes.union(i.reviews), reviews: Set() }
    else if (i.theirsIsOpen) { ...i, reviews: Set() }.beginJob("upkeep", i.reviews)
    else i
}
