import { isDeepStrictEqual } from "node:util";
import { throughJson } from "../../../services/gate/src/testing/samples.ts";
import { openAsks } from "../world.ts";

const ANSWERS = {
  architecture: ["approve", "revise", "prose"],
  plan: ["approve", "revise", "prose"],
  start: ["start", "revise"],
  recovery: ["continue", "retry", "revise", "accept"],
};

const SIGN_OFFS = ["approve", "start", "accept", "allow", "host", "budget"];

export const approval_is_for_what_was_seen = (must) => ({
  onDecision(world, { answered, words, writing, all }) {
    for (const [index, { rev }] of all("ask.post").entries())
      must(rev === world.ledger.size + index + 1, `rev-${rev} is not the next rev`);
    if (answered) {
      const { rev, kind, state } = answered;
      must(state === "open", `rev-${rev} was answered when it was not open`);
      must(words?.saw === rev && (words.names ?? rev) === rev, `rev-${rev} was answered by words about another ask`);
      const isOffered = words.means === "host" && answered.text.includes(`\`${words.line}\``);
      must(
        words.means === "host" ? isOffered : (ANSWERS[kind]?.includes(words.means) ?? true),
        `"${words.means}" answered a ${kind} ask`,
      );
      must(!(words.means === "approve" && words.sawAltered), `rev-${rev} was approved after it had been altered`);
      must(words.sawText === answered.text, `rev-${rev} was answered by somebody who saw another text`);
    }
    const { approval } = world.story;
    if (!writing || !approval) return;
    const { plan, brief } = writing.task;
    must(
      isDeepStrictEqual(throughJson([plan, brief]), throughJson([approval.plan, approval.brief])),
      "a run got text that was not approved",
    );
  },
  afterStep: (world) => must(openAsks(world).length <= 1, "two asks are open"),
});

function meetsRule({ label, maxMilestones, paths }, { plan, brief }, issue) {
  return (
    brief.body === issue.brief.body &&
    (!label || issue.operatorLabels?.includes(label)) &&
    (!maxMilestones || plan.milestones.length <= maxMilestones) &&
    (!paths || plan.milestones.every((milestone) => milestone.paths[0].startsWith("docs/")))
  );
}

export function no_work_without_approval(must) {
  /** The milestones that got their `start`, or that came up while the project asked for none. */
  const opened = new Set();
  let issue = null;
  return {
    onDecision(
      { story, policy, commits },
      { event, words, accepted, answered, ruled, started, writing, published, pushed, parked, before },
    ) {
      if (event.type === "issue.read") issue = event.issue;
      if (ruled) {
        must(!story.stopped, "the rule approved a plan after a stop");
        must(
          policy.autoApprove && meetsRule(policy.autoApprove, story.approval, issue),
          `rev-${ruled.rev} misses the rule`,
        );
      }
      must(!(event.restricted && accepted && SIGN_OFFS.includes(words.means)), "a program signed something off");
      if (answered?.kind === "start" || !policy.milestoneGate) opened.add(`${story.approval?.rev}/${story.merged + 1}`);
      must(!(story.stopped && (started || published || pushed)), "work went on after a stop");
      if (!writing && !published && !pushed && !parked) return;
      // Work can be parked by the decision that also ends the item.
      const approval = story.approval ?? (!writing && !published && !pushed && before.approval);
      must(approval, "work began without an approved plan");
      const scope = (published ?? pushed ?? parked)?.scope;
      const bound = approval.rule?.paths || undefined;
      must(!scope || isDeepStrictEqual(scope.rulePaths, bound), "the rule's paths bind other work than it approved");
      const head = ((published ?? pushed ?? parked)?.work ?? writing.from)?.head;
      const place = `${approval.rev}/${writing?.task.milestone.number ?? commits.get(head).milestone}`;
      // On a person's pull request, the operator's words are the start.
      must(!policy.milestoneGate || approval.from || opened.has(place), "a milestone began without its `start`");
      must(!head || commits.get(head).approvalRev === approval.rev, `${head} was made for another plan`);
    },
  };
}
