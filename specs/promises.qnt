/// The state, and the promises as invariants over it.
module promises {
  import item.* from "./item"
  import asks.* from "./asks"
  import world.* from "./world"
  import publishing.* from "./publishing"
  import acts.* from "./acts"

  /// What an onlooker remembers. The rules cannot read it.
  type Ledger = {
    approved: bool, passed: Set[int], shipped: Set[int], agentRuns: int,
    // The limit in tokens at which the gateway last stopped a run.
    refusedAt: int,
    // Failed checks and BLOCKs of this attempt since an operator last had a say.
    troubles: int,
    // The newest commit made as a fix, unless the operator has been told why it did not land.
    fix: int,
    // An operator has assigned the bot since the item last ended.
    assigned: bool,
  }

  var w: World
  var lastAct: Act
  var ledger: Ledger

  pure val BLANK: Ledger =
    { approved: false, passed: Set(), shipped: Set(), agentRuns: 0, refusedAt: 0, troubles: 0, fix: 0, assigned: false }

  pure def did(i: Item, effect: Effect): bool = i.effects.select(it => it == effect) != []
  pure def didOnly(i: Item, holds: Effect => bool): bool = i.effects.foldl(true, (so, it) => so and holds(it))
  pure def endedAs(before: Item, i: Item, ending: str): bool = before.isLive() and not(i.isLive()) and i.ending == ending
  pure def movedOn(before: Item, i: Item): bool =
    before.phase == "building" and (i.milestone() > before.milestone() or i.did(CloseIssue) or endedAs(before, i, "merged"))

  /// This decision posted a plan that meets the rule, and no stop was in force.
  pure def isApprovedByRule(turn: Turn, i: Item): bool = and {
    MILESTONES <= i.policy.maxMilestones,
    turn.before.step.name == "plan",
    i.phase == "building",
    i.did(PostAsk(i.planRev)),
    match turn.event {
      | RunEnded(_) => turn.before.activity == "running" or turn.before.resume
      | Said(it) => it.text == "continue"
      | Assigned => true
      | _ => false
    },
  }

  pure def afterRun(l: Ledger, before: Item, end: RunEnd): Ledger = {
    val paid = { ...l, agentRuns: l.agentRuns + (if (end.costs) 1 else 0),
      refusedAt: if (end.outcome == "over_budget") end.limit else l.refusedAt }
    if (not(before.awaitsRun(end.number))) paid
    else if (end.outcome == "bad") { ...paid, troubles: l.troubles + 1 }
    else if (end.commit == end.number and (before.isOnPull() or before.attempt.lateFix)) { ...paid, fix: end.commit }
    else if (end.outcome != "good") paid
    else if (end.role == "checks") { ...paid, passed: l.passed.union(Set(before.step.work)) }
    else if (end.role == "review") { ...paid, shipped: l.shipped.union(Set(before.step.work)) }
    else paid
  }

  pure def remember(was: Ledger, turn: Turn, i: Item): Ledger = {
    val before = turn.before
    val l = if (before.isLive()) was else { ...was, approved: false, assigned: false, fix: 0 }
    val heard = match turn.event {
      | RunEnded(end) => l.afterRun(before, end)
      | Said(it) => { ...l, troubles: 0,
          approved: l.approved or (i.did(Accept) and (it.text == "fix" or (it.text == "approve" and before.subject() == "plan"))) }
      | Assigned => { ...l, troubles: 0, approved: l.approved or i.isOfPull(), assigned: true }
      // What is rebuilt on a person's pushes has passed no checks.
      | WorkUpdated(it) =>
          if (before.isOnTheirs() and before.activity == "updating" and it.request == before.lastUpdate) { ...l, passed: Set() }
          else l
      | _ => l
    }
    val counted =
      if (i.attempt.branch != before.attempt.branch or i.given != before.given) { ...heard, troubles: 0 } else heard
    val isTold = heard.fix != 0 and or {
      i.subject() == "closed_pull",
      i.did(Tell("fix left out")),
      i.did(Tell("late fix declined")),
      // A person merged an earlier attempt in place of the one that the fix was for.
      movedOn(before, i) and before.pullState() != "merged" and i.pullState() != "merged"
        and before.pulls.keys().exists(n => n != before.attempt.pull and i.pulls.get(n) != before.pulls.get(n)),
    }
    val ruled = { ...counted, approved: counted.approved or turn.isApprovedByRule(i) }
    if (isTold) { ...ruled, fix: 0 } else ruled
  }

  action start(origin: str, policy: Policy, budget: int): bool =
    all { w' = newWorld(origin, policy, budget), lastAct' = Crash, ledger' = BLANK }

  action take(act: Act): bool = {
    val changed = w.after(act)
    all {
      w' = changed,
      lastAct' = act,
      ledger' = if (changed.turn == []) ledger else ledger.remember(changed.turn.head(), changed.gate),
    }
  }

  val now = w.gate
  val decided = w.turn != []
  /// These two may be read only if `decided`.
  val prior = w.turn.head().before
  val cause = w.turn.head().event

  val one_item_per_issue = and {
    w.itemIds.size() <= 1,
    w.forge.issues <= 1,
    (decided and cause == Assigned and prior.phase == "building") implies now.phase != "planning",
  }

  val approval_is_for_what_was_seen =
    (decided and prior.phase == "planning" and now.isLive() and now.step.name != prior.step.name
      and not(w.turn.head().isApprovedByRule(now))) implies match cause {
      | Said(it) => and {
          it.text == "approve",
          PROPOSALS.contains(prior.subject()),
          it.saw == prior.lastRev,
          Set(0, prior.lastRev).contains(it.names),
        }
      | _ => false
    }

  val no_work_without_approval = decided implies and {
    not(ledger.approved) implies now.didOnly(effect => match effect {
      | StartRun(r) => not(writes(r.role))
      | Publish(_) => false
      | Push(_) => false
      | Park(_) => false
      | _ => true
    }),
    // A `fix` approves its own text, and no review of the person's pull request.
    match cause {
      | Feedback(it) => (now.isTheirs(it.number) and not(ledger.assigned)) implies now.reviews.contains(it.wish)
      | _ => true
    },
  }

  val one_pr_per_attempt = and {
    w.forge.pulls.length() < 2
      or w.forge.pulls.foldl(Set(), (seen, pull) => seen.union(Set(pull.branch))).size() == w.forge.pulls.length(),
    // Only an operator's word replaces a pull request that was closed.
    (decided and now.attempt.branch != prior.attempt.branch and prior.isOnPull() and now.milestone() == prior.milestone()
      and now.pulls.get(prior.attempt.pull).state == "closed") implies match cause { | Said(_) => true | _ => false },
  }

  /// Revs only grow, so a second copy would be no greater than the ask before it.
  val said_once = {
    val count = w.forge.asks.length()
    count < 2 or w.forge.asks[count - 2] < w.forge.asks[count - 1]
  }

  def isKept(wish: int): bool = now.notes.contains(wish) or now.given.contains(wish) or now.reviews.contains(wish)
  val beganJob = now.isOfPull() and now.isLive() and not(prior.isLive())
  /// On a person's pull request the item may end with a run: it made nothing new, or a person closed what it was for.
  def isNotNeeded(commit: int): bool =
    endedAs(prior, now, "pull_closed") or (endedAs(prior, now, "fixed") and commit == prior.attempt.pushed)
  val nothing_lost = and {
    w.unhandled == w.news.length() + w.inbox.length(),
    (decided and (endedAs(prior, now, "answered") or endedAs(prior, now, "fixed"))) implies not(now.hasNotes()),
    decided implies (beganJob or prior.notes.forall(isKept)) and prior.reviews.forall(isKept) and match cause {
      | Said(it) => (now.did(Accept) or now.did(Decline))
          and ((it.text == "prose" or (it.text == "fix" and now.did(Accept))) implies isKept(it.wish))
      | Feedback(it) => isKept(it.wish)
      | RunEnded(end) =>
          (end.commit != 0 and prior.awaitsRun(end.number))
            implies now.step.work == end.commit or movedOn(prior, now) or isNotNeeded(end.commit)
      | _ => true
    },
  }

  val milestone_after_merge = (decided and (movedOn(prior, now) or now.did(CloseIssue))) implies w.forge.pulls.select(pull => and {
    pull.state == "merged",
    pull.branch._1 == prior.milestone(),
    prior.branches.get(pull.branch) == prior.planRev,
  }) != []

  val review_fixes_land = decided implies and {
    movedOn(prior, now) implies and {
      ledger.fix == 0 or w.forge.pulls.select(pull => pull.state == "merged" and pull.commit >= ledger.fix) != [],
      (now.phase == "finished" and now.hasNotes()) implies now.did(Tell("notes left over")),
    },
    (endedAs(prior, now, "fixed") and ledger.fix != 0) implies w.pullAt(THEIRS).tip >= ledger.fix,
  }

  /// Once the services have caught up. A pull request that a person reopens after the end is their own affair.
  val closed_items_leave_nothing = (now.phase == "finished" and w.pending() == []) implies and {
    now.asks == [],
    w.forge.delayed == [],
    w.forge.pulls.select(pull => pull.state == "open" and pull.branch != THEIR_BRANCH and pull.changedAt <= now.endedAt) == [],
    w.vm.queue.concat(w.vm.running).select(r => r.number != NEIGHBOUR and not(w.vm.stopped.contains(r.number))) == [],
  }

  val blocked_vm_runs_nothing = (w.vm.faulty and lastAct == Admits) implies w.vm.running == []

  val bounded = (decided and now.lastRun != prior.lastRun and now.step.name != "checks") implies and {
    ledger.agentRuns < now.budget,
    ledger.refusedAt < now.tokenLimit,
    writes(now.step.name) implies ledger.troubles < CYCLES,
  }

  val fails_closed =
    if (decided) now.didOnly(effect => match effect {
      | Publish(it) => now.policy.hasChecks implies ledger.passed.contains(it.commit)
      | Push(it) => now.policy.hasChecks implies ledger.passed.contains(it.commit)
      | MarkReady(_) => ledger.shipped.contains(now.attempt.pushed)
      | _ => true
    }) and match cause {
      | RunEnded(end) => (end.outcome == "unreadable" and prior.awaitsRun(end.number)) implies now.activity == "asking"
      | _ => true
    }
    else w.memory == "nothing" or lastAct != LookFails

  val people_merge = w.forge.pulls.select(pull => pull.mergedBy == "bot") == []

  val their_pull_stays_theirs = now.isOfPull() implies and {
    w.forge.keptPushes == w.forge.theirPushes,
    now.didOnly(effect => match effect {
      | ClosePull(number) => number != THEIRS
      | MarkReady(number) => number != THEIRS
      | CloseIssue => false
      | Push(it) => it.number != THEIRS or now.origin != "fork"
      | _ => true
    }),
  }

  def awaits(isMeant: Event => bool): bool = w.news.concat(w.inbox).select(it => isMeant(it.event)) != []
  def hasJob(isMeant: Effect => bool): bool =
    w.resting.concat(w.outbox).select(job => not(job.withdrawn) and isMeant(job.effect)) != []

  /// Something is on its way to a live item, or a person can see what it waits for. Only an ask waits for a refused one.
  val never_stuck = w.resting.select(job => not(job.effect.isAsk())) == [] and (now.isLive() implies {
    if (now.activity == "asking") w.shownRev() == now.lastRev or hasJob(it => it == PostAsk(now.lastRev))
    else if (now.activity == "running" or now.activity == "stopping")
      w.vm.queue.concat(w.vm.running).select(r => r.number == now.lastRun) != []
        or awaits(it => match it { | RunEnded(end) => end.number == now.lastRun | _ => false })
    else if (now.activity == "publishing")
      hasJob(pushesWork)
        or awaits(it => match it { | PullPublished(_) => true | WorkPushed(_) => true | WorkBehind(_) => true | _ => false })
    else if (now.activity == "updating")
      hasJob(isUpkeep) or awaits(it => match it { | WorkUpdated(update) => update.request == now.lastUpdate | _ => false })
    else if (now.activity == "awaiting_merge")
      now.pullState() == "open" and (now.hasNotes() implies w.timer or awaits(it => it == FeedbackDue))
    else now.activity == "over_budget" and (ledger.agentRuns >= now.budget or ledger.refusedAt >= now.tokenLimit)
  })

  val all_promises = and {
    one_item_per_issue, approval_is_for_what_was_seen, no_work_without_approval, one_pr_per_attempt, said_once,
    nothing_lost, milestone_after_merge, review_fixes_land, closed_items_leave_nothing, blocked_vm_runs_nothing,
    bounded, fails_closed, people_merge, their_pull_stays_theirs, never_stuck,
  }
}
