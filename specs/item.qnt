/// An item as the gate stores it, the events that it hears and the effects that it asks for.
/// States are spelled as in the code. A commit is the number of the run that made it, and 0 is none.
module item {
  pure val MILESTONES = 2
  pure val CYCLES = 2
  pure val TOKENS = 1000
  /// Words that the gate itself adds to the notes.
  pure val OWN_WORDS = 0

  /// Where the item is a person's pull request: its number, its branch, and its head as the gate first read it.
  pure val THEIRS = 1
  pure val THEIR_BRANCH = (1, 0)
  pure val THEIR_HEAD = 0 - 1

  /// A milestone and an attempt at it.
  type Branch = (int, int)
  /// `maxMilestones` is the one condition of the `autoApprove` rule, and 0 where there is no rule.
  type Policy = { architectureGate: bool, hasChecks: bool, hasReviewer: bool, maxMilestones: int }
  type KnownPull = { branch: Branch, state: str }

  /// `text` is a command or "prose", which `wish` tells apart. `saw` is the newest ask before it, `names` a rev or 0.
  type Message = { text: str, wish: int, via: str, saw: int, names: int }
  /// "good" is a plan, a finished build, passed checks or SHIP, and "bad" is failed checks or BLOCK.
  /// "answer" is a planner's word that no change is called for.
  /// The others are "unreadable", "failed", "stopped" and "reimage", and two that the gateway causes: "daily", and
  /// "over_budget", for which `limit` is the item's limit in tokens as the gateway read it.
  type RunEnd = { number: int, role: str, outcome: str, commit: int, costs: bool, limit: int }
  type Run = { number: int, role: str, commit: int }

  type Event =
    | Assigned
    | Said(Message)
    | Feedback({ number: int, wish: int })
    | FeedbackDue
    | RunEnded(RunEnd)
    | PullPublished({ number: int, branch: Branch, state: str })
    | PullChanged({ number: int, state: str })
    | WorkPushed(int)
    | WorkBehind(int)
    | WorkUpdated({ request: int, commit: int })

  type Effect =
    | Accept
    | Decline
    | Tell(str)
    | PostAsk(int)
    | CloseAsk(int)
    | StartRun(Run)
    | StopRun(int)
    | Publish({ branch: Branch, commit: int })
    | Push({ number: int, commit: int })
    | Update({ request: int, number: int, commit: int, take: str })
    | Park(int)
    | Withdraw
    | WithdrawUpkeep
    | MarkReady(int)
    | ClosePull(int)
    | CreateIssue
    | CloseIssue
    | Gather

  /// What belongs to one attempt. `pull` is 0 until its pull request is known.
  type Attempt = {
    branch: Branch, pull: int, pushed: int, followed: bool, stoppedMidPush: bool, ready: bool,
    reviewed: int, objected: bool, failedCycles: int, lateFix: bool,
  }
  /// `findings`: a program found a fault in `before`. `repairDue`: an update is to be followed by a repair.
  /// `closed` is the pull request whose commits are carried over.
  type Step = { name: str, work: int, before: int, findings: bool, repairDue: bool, closed: int }

  type Item = {
    policy: Policy, phase: str, activity: str, resume: bool, step: Step, attempt: Attempt,
    // "pull" and "fork" are a person's pull request, and the bot cannot push to the second. Its job is "fix" or "upkeep".
    origin: str, job: str, theirsIsOpen: bool,
    // The open ask, followed by those that it interrupted.
    asks: List[str],
    lastRev: int, lastRun: int, lastUpdate: int, lastAttempts: int -> int, planRev: int,
    // The plan that each branch was published for.
    branches: Branch -> int,
    pulls: int -> KnownPull,
    // Operators' wishes: those that wait for a run, and those that have been passed on.
    notes: Set[int], given: Set[int],
    // Those in reviews of a person's pull request, which are for its author until the bot is assigned.
    reviews: Set[int],
    // Tokens are not counted. `stoppedAt` is the last `tokenLimit` at which the gateway stopped a run, and `lacks`
    // is the limit that the item waits for.
    tokenLimit: int, stoppedAt: int, lacks: str,
    spent: int, budget: int, now: int, endedAt: int, ending: str,
    // Of the last decision.
    effects: List[Effect],
  }

  pure def stepOf(name: str, work: int): Step =
    { name: name, work: work, before: 0, findings: false, repairDue: false, closed: 0 }
  pure def writing(name: str, work: int, findings: bool): Step =
    { name: name, work: work, before: work, findings: findings, repairDue: false, closed: 0 }

  pure val UNTRIED: Attempt = {
    branch: (0, 0), pull: 0, pushed: 0, followed: false, stoppedMidPush: false, ready: false,
    reviewed: 0, objected: false, failedCycles: 0, lateFix: false,
  }

  pure def newItem(origin: str, policy: Policy, budget: int): Item = {
    policy: policy, phase: "unstarted", activity: "none", resume: false, step: stepOf("none", 0), attempt: UNTRIED,
    asks: [], lastRev: 0, lastRun: 0, lastUpdate: 0, lastAttempts: 1.to(MILESTONES).mapBy(_ => 0), planRev: 0,
    branches: Map(), pulls: Map(), notes: Set(), given: Set(), spent: 0, budget: budget, now: 0, endedAt: 0,
    tokenLimit: TOKENS, stoppedAt: 0, lacks: "runs", effects: [],
    origin: origin, job: "none", theirsIsOpen: true, reviews: Set(), ending: "none",
  }

  pure def emit(i: Item, effect: Effect): Item = { ...i, effects: i.effects.append(effect) }
  pure def emitIf(i: Item, condition: bool, effect: Effect): Item = if (condition) i.emit(effect) else i
  pure def noted(i: Item, wish: int): Item = { ...i, notes: i.notes.union(Set(wish)) }

  pure def writes(role: str): bool = role == "implement" or role == "repair"
  pure def isLive(i: Item): bool = i.phase == "building" or i.phase == "planning"
  pure def hasNotes(i: Item): bool = i.notes.size() > 0
  pure def milestone(i: Item): int = i.attempt.branch._1
  pure def isOnPull(i: Item): bool = i.attempt.pull != 0
  pure def isOfPull(i: Item): bool = i.origin == "pull" or i.origin == "fork"
  pure def isTheirs(i: Item, number: int): bool = i.isOfPull() and number == THEIRS
  pure def isOnTheirs(i: Item): bool = i.isTheirs(i.attempt.pull)
  pure def hasAgentReview(i: Item): bool = i.policy.hasReviewer and not(i.isOfPull())
  pure def pullState(i: Item): str = if (i.isOnPull()) i.pulls.get(i.attempt.pull).state else "none"
  pure def awaitsRun(i: Item, number: int): bool =
    i.lastRun == number and (i.activity == "running" or i.activity == "stopping")
}
