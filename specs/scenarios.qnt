/// The known traps, each as a story.
module scenarios {
  import item.* from "./item"
  import asks.* from "./asks"
  import world.* from "./world"
  import acts.* from "./acts"
  import promises.* from "./promises"

  pure val PLAIN: Policy = { architectureGate: false, hasChecks: false, hasReviewer: false, maxMilestones: 0 }

  action does(act: Act): bool = all { assert(all_promises), assert(w.isPossible(act)), take(act) }
  action idles = all { w' = w, lastAct' = lastAct, ledger' = ledger }
  run catchesUp = 12.reps(_ => if (w.pending() == []) idles else does(w.pending().head())).expect(w.pending() == [])
  run settles(act: Act): bool = does(act).then(catchesUp)

  val pullStates = w.forge.pulls.foldl([], (states, pull) => states.append(pull.state))
  val runningRole = w.vm.running.head().role

  run planning = start("issue", PLAIN, 40).then(settles(Assigns))
  run planShown = planning.then(settles(ends("good")))
  run architectureShown =
    start("issue", { ...PLAIN, architectureGate: true }, 40).then(settles(Assigns)).then(settles(ends("good")))
  run building = planShown.then(settles(says("approve")))
  run built = building.then(does(ends("good"))).then(does(GateHandles))
  run aboutToOpenPull = built.then(does(PublisherSteps))
  run pullOpen = built.then(catchesUp)
  run repairing = pullOpen.then(settles(Reviews(1))).expect(runningRole == "repair")
  run pullClosed = pullOpen.then(settles(sets(1, "closed"))).expect(now.subject() == "closed_pull")

  /// The first proposal is approved in chat. What was written on the issue is read only when the second one shows.
  run overtakenOnTheIssue(act: Act): bool =
    architectureShown.then(does(act)).then(does(chats("approve"))).then(does(GateHandles))
      .then(does(Admits)).then(does(ends("good"))).then(does(GateHandles)).then(3.reps(_ => does(PublisherSteps)))
      .expect(w.shownRev() == 2).then(catchesUp)

  run planningUnderRule(maxMilestones: int): bool =
    start("issue", { ...PLAIN, maxMilestones: maxMilestones }, 40).then(settles(Assigns))

  run aPlanThatMeetsTheRuleIsPostedOnceAndBuiltTest =
    planningUnderRule(2).then(does(ends("good"))).then(does(GateHandles)).then(does(PublisherSteps)).then(settles(Crash))
      .expect(w.forge.asks == [1] and now.planRev == 1 and runningRole == "implement")

  run aPlanThatMissesTheRuleWaitsTest = planningUnderRule(1).then(settles(ends("good"))).expect(now.subject() == "plan")

  run aSecondApprovalDoesNotApproveTheNextAskTest =
    overtakenOnTheIssue(says("approve")).expect(now.did(Decline) and now.subject() == "plan" and now.lastRev == 2)

  run anApprovalThatNamesAnOldRevIsRefusedTest =
    planShown.then(settles(says("prose"))).then(settles(ends("good"))).then(settles(approves(1)))
      .expect(now.did(Decline) and now.subject() == "plan" and now.lastRev == 2)
      .then(settles(approves(2))).expect(now.planRev == 2)

  run anOldRevIsRefusedAtTheNextGateTest =
    architectureShown.then(settles(approves(1))).then(settles(ends("good"))).then(settles(approves(1)))
      .expect(now.did(Decline) and now.subject() == "plan")

  run ofTwoChannelsTheFirstApprovalWinsTest =
    planShown.then(does(says("approve"))).then(settles(chats("approve")))
      .expect(now.did(Decline) and now.planRev == 1 and now.lastRun == 2)

  run anAfterthoughtIsKeptAndRejectsNothingTest =
    overtakenOnTheIssue(says("prose")).expect(now.subject() == "plan" and now.lastRev == 2 and now.notes.size() == 1)
      .then(settles(says("approve"))).expect(runningRole == "implement" and now.given.size() == 1)

  run aCrashAtAnyStepOfPublishingLeavesOnePullRequestTest =
    4.reps(steps =>
      building.then(does(ends("good"))).then((steps + 1).reps(_ => does(w.pending().head())))
        .then(settles(Crash)).then(settles(says("continue")))
        .expect(pullStates == ["open"] and now.activity == "awaiting_merge" and now.did(Decline)))

  run aLateRequestIsWaitedForTest =
    aboutToOpenPull.then(does(Sends("delayed"))).then(does(Crash)).then(2.reps(_ => does(PublisherSteps)))
      .expect(pullStates == []).then(catchesUp).expect(pullStates == ["open"] and now.attempt.pull == 1)

  run aPullRequestClosedWhileItsResponseWasLostIsNotOpenedAgainTest =
    aboutToOpenPull.then(does(Sends("response lost"))).then(does(sets(1, "closed"))).then(settles(DoubtEnds))
      .expect(pullStates == ["closed"] and now.subject() == "closed_pull")

  run anAnswerAboutAClosedPullRequestStartsANewAttemptTest =
    pullClosed.then(settles(says("prose"))).then(settles(ends("good")))
      .expect(pullStates == ["closed", "open"] and now.attempt.branch == (1, 2))

  run reopeningWithdrawsTheAskTest =
    pullClosed.then(settles(sets(1, "open"))).expect(now.did(CloseAsk(2)) and now.activity == "awaiting_merge")

  run aFixThatMissesTheMergeGoesOutBeforeTheNextMilestoneTest =
    repairing.then(settles(sets(1, "merged"))).then(settles(ends("good")))
      .expect(pullStates == ["merged", "open"] and now.attempt.lateFix and now.milestone() == 1)
      .then(settles(sets(2, "merged"))).expect(now.milestone() == 2)

  run aFixPushedJustAfterTheMergeIsNotTakenForMergedTest =
    repairing.then(does(ends("good"))).then(does(GateHandles)).then(does(sets(1, "merged")))
      .then(3.reps(_ => does(PublisherSteps))).then(catchesUp)
      .expect(pullStates == ["merged", "open"] and w.pullAt(2).commit == w.pullAt(1).tip)

  run aFixForAClosedPullRequestIsReportedAndKeptTest =
    repairing.then(settles(sets(1, "closed"))).then(settles(ends("good")))
      .expect(now.subject() == "closed_pull" and now.step.work == now.lastRun)

  run abandonStopsTheRunAndClosesThePullRequestTest =
    repairing.then(settles(says("abandon"))).expect(pullStates == ["closed"] and w.vm.stopped == Set(now.lastRun))

  run abandonFindsAPullRequestWhoseCreationWasInDoubtTest =
    aboutToOpenPull.then(does(Sends("delayed"))).then(does(chats("abandon"))).then(does(GateHandles))
      .then(does(PublisherSteps)).then(catchesUp).expect(pullStates == ["closed"])

  run abandonEndsWhatWasNotSentTest =
    aboutToOpenPull.then(settles(chats("abandon"))).expect(pullStates == [] and now.phase == "finished")

  run aReviewCommentOutlivesACrashTest =
    pullOpen.then(does(Reviews(1))).then(does(IntakeReads)).then(settles(Crash))
      .expect(runningRole == "repair" and now.given.size() == 1)

  run aRefusedAskHoldsUpNoPushTest =
    repairing.then(settles(sets(1, "closed"))).then(does(ends("good"))).then(does(GateHandles))
      .then(does(PublisherSteps)).then(does(Refuses)).then(settles(sets(1, "open")))
      .expect(w.resting != [] and w.pullAt(1).tip == now.lastRun and now.activity == "awaiting_merge")

  run aReimageBlocksTheVmAndParksTheWorkTest =
    building.then(does(ends("reimage"))).expect(w.vm.blocked).then(catchesUp).expect(w.forge.parked == 2)

  run aReimageWhilePlanningPushesNothingTest =
    planning.then(settles(ends("reimage"))).expect(w.vm.blocked and w.forge.parked == 0)

  run aBlockHoldsEveryItemAcrossARestartTest =
    planShown.then(does(VmBlocked)).then(does(NeighbourQueues)).then(settles(says("approve")))
      .then(does(Crash)).then(does(Admits)).expect(w.vm.running == [] and w.vm.queue.length() == 2)

  run theItemThatFoundTheFaultGoesFirstFromItsParkedWorkTest =
    building.then(does(NeighbourQueues)).then(settles(ends("reimage"))).then(settles(VmReady))
      .expect(w.vm.running == [{ number: 3, role: "implement", commit: w.forge.parked }])

  run aRecordIssueIsNotTakenForNewWorkAfterACrashTest =
    start("chat", PLAIN, 40).then(2.reps(_ => does(PublisherSteps))).then(does(Crash))
      .then(does(Assigns)).then(settles(Assigns))
      .expect(w.forge.issues == 1 and w.itemIds == Set("chat") and now.lastRun == 1)

  run aPlannersAnswerLeavesTheIssueToStartAgainTest =
    planning.then(settles(ends("answer"))).expect(now.ending == "answered" and not(now.did(CloseIssue)))
      .then(settles(Assigns)).expect(runningRole == "plan")

  run aPlannerThatMissedANoteIsAskedAgainTest =
    planning.then(settles(says("prose"))).then(settles(ends("answer")))
      .expect(runningRole == "plan" and now.given.size() == 1)

  run fixing(origin: str): bool = start(origin, PLAIN, 40).then(settles(says("fix"))).expect(runningRole == "repair")

  run aFixIsItsOwnApprovalAndEndsWithItsPushTest =
    fixing("pull").then(settles(ends("good")))
      .expect(now.ending == "fixed" and w.forge.asks == [] and pullStates == ["open"] and w.pullAt(THEIRS).tip == 1)

  run aPushThatArrivesAfterTheAuthorsIsRebuiltOnItTest =
    fixing("pull").then(does(ends("good"))).then(does(GateHandles)).then(does(PublisherSteps)).then(does(Sends("delayed")))
      .then(does(AuthorPushes)).then(does(RequestArrives)).expect(w.pullAt(THEIRS).tip == THEIR_HEAD)
      .then(does(DoubtEnds)).then(catchesUp).expect(now.ending == "fixed" and w.forge.heldBy(w.pullAt(THEIRS).tip) == 1)

  run abandonClosesOnlyThePullRequestThatContinuesAForksTest =
    fixing("fork").then(settles(ends("good"))).expect(w.pullAt(THEIRS).tip == THEIR_HEAD)
      .then(settles(says("abandon"))).expect(pullStates == ["open", "closed"])

  run aReviewWaitsUntilTheBotIsAssignedTest =
    fixing("fork").then(settles(ends("good"))).then(settles(Reviews(THEIRS))).expect(w.vm.running == [])
      .then(settles(Assigns)).expect(runningRole == "repair" and now.given.size() == 2)
}
