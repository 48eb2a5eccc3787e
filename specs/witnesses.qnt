/// Deep states. A search that stops reaching one has stopped testing it.
module witnesses {
  import item.* from "./item"
  import asks.* from "./asks"
  import world.* from "./world"
  import acts.* from "./acts"
  import promises.* from "./promises"

  val a_second_milestone = now.milestone() == 2
  val a_plan_approved_by_the_rule = decided and w.turn.head().isApprovedByRule(now)
  val the_last_merge = decided and now.did(CloseIssue)
  val a_second_attempt = now.attempt.branch._2 > 1 and not(now.attempt.lateFix)
  val a_late_fix_on_its_own_pull_request = now.attempt.lateFix and now.isOnPull()
  val the_cycle_limit = now.subject() == "cycle_limit"
  val the_run_budget = now.activity == "over_budget" and now.lacks == "runs"
  val work_kept_at_a_limit = now.activity == "over_budget" and now.lacks == "tokens" and now.step.work > now.step.before
  val a_second_plan_after_the_end = now.phase == "building" and now.endedAt > 0
  val a_write_behind_a_refused_ask = w.resting != [] and w.outbox != []
  val commits_carried_from_a_closed_pull_request = now.step.name == "carry"
  val parked_work = w.forge.parked != 0
  val a_run_waiting_for_a_blocked_vm = w.vm.blocked and w.vm.queue != []
  val a_planners_answer = now.ending == "answered"
  val a_fix_on_a_persons_branch = now.ending == "fixed" and w.pullAt(THEIRS).tip != THEIR_HEAD
  val a_push_on_top_of_the_authors = now.isOfPull() and w.forge.heldBy(w.pullAt(THEIRS).tip) > 0
  val a_pull_request_that_continues_a_forks = now.origin == "fork" and now.attempt.pull > THEIRS and not(now.attempt.lateFix)

  val an_adopted_pull_request = w.outbox != [] and w.memory == "nothing" and match w.outbox.head().effect {
    | Publish(_) => w.forge.pulls != [] and not(w.forge.pulls[w.forge.pulls.length() - 1].watched)
    | _ => false
  }
  val a_pull_request_closed_before_it_was_known =
    decided and match cause { | PullPublished(it) => it.state == "closed" | _ => false }
  val a_pull_request_that_is_no_longer_wanted =
    decided and match cause { | PullPublished(it) => now.did(ClosePull(it.number)) | _ => false }
  val a_reopening_that_withdraws_the_ask =
    decided and prior.subject() == "closed_pull" and now.pullState() == "open"
  val an_approval_of_an_earlier_ask =
    decided and PROPOSALS.contains(prior.subject()) and match cause {
      | Said(it) => it.text == "approve" and now.did(Decline)
      | _ => false
    }
}
