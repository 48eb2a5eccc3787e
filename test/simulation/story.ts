// What the events that the gate has handled amount to, worked out without its state and without its parser.
import { jobAsPlan } from "../../services/gate/src/wording/their-pull.ts";
import { pullOf } from "./model/commits.ts";
import { isConsultation, isEvidence, newStory } from "./world.ts";

const RESUMING = ["continue", "retry"];

/** One decision, with what the promises often ask of it. `words` is what a message's writer meant and saw. */
export function turnOf(world, { event, words = null, cause = null, isFromRemoved = false }, effects) {
  const all = (type) => effects.filter((effect) => effect.type === type);
  const answer = all("ask.close").find(({ state }) => state === "answered");
  const accepted = all("message.acknowledge").some(({ as }) => as === "accepted");
  const assigned = event.type === "issue.assigned" && event.operator !== null;
  const specs = all("run.start").map(({ spec }) => spec);
  const started = specs.find(({ role, isSideRun }) => role !== "relevance" && role !== "answer" && !isSideRun);
  const ended = event.type === "run.ended" ? world.runs[event.run - 1] : null;
  const consulted = Boolean(ended) && isConsultation(ended);
  return {
    event,
    words,
    /** It is taken for an operator's, though they had been removed when it was read. */
    isFromRemoved,
    effects,
    all,
    accepted,
    assigned,
    started,
    relevance: specs.find(({ role }) => role === "relevance"),
    evidence: specs.find((spec) => isEvidence({ spec })),
    consultation: specs.find((spec) => isConsultation({ spec })),
    /** The run that ended was for a question, or for a review that somebody asked for. */
    consulted,
    /** The verdicts of the item's own reviews. */
    verdicts: consulted ? [] : all("review.post"),
    parked: all("work.park")[0],
    /** The glob that an operator was told is allowed. */
    allowed:
      words?.means === "allow" &&
      (answer || all("comment.post")[0]?.text.includes("now allowed")) &&
      words.line.split(" ")[1],
    before: world.story,
    answered: answer ? (world.ledger.get(answer.rev) ?? { rev: answer.rev }) : null,
    /** An operator told it to go on. */
    steered: assigned || Boolean(answer) || (accepted && RESUMING.includes(words?.means)),
    writing: started && ["implement", "repair"].includes(started.role) ? started : null,
    ended,
    /** The post of a plan that the `autoApprove` rule approved. */
    ruled: all("ask.post").find(({ approvedBy }) => approvedBy),
    published: all("pull.publish")[0],
    pushed: all("work.push")[0],
    /** The request that a `work.pushed` or a `work.updated` answers. */
    cause,
    /** The commit that this event reports to be on a pull request. */
    landed: event.result === "pushed" ? event.head : event.pull && pullOf(world, event.pull.number).first,
    said: (phrase) => all("comment.post").some(({ text }) => text.includes(phrase)),
  };
}

function mergedMilestone({ forge, story }, event) {
  const told = event.type === "pull.published" ? event.pull : event.type === "pull.changed" && event;
  if (told?.state === "merged" && told.number === forge.issue.brief.number) return 1;
  const origin = told?.state === "merged" && forge.pulls.find(({ number }) => number === told.number).origin;
  return origin && origin.approvalRev === story.approval?.rev ? origin.milestone : 0;
}

const endOf = ({ issue, issueOpen }, { at }, done) => ({ ...newStory(), issue, issueOpen, ending: { done, at } });

/** The end is taken from the status, and `their_pull_stays_theirs` judges whether it was due. */
function nextOnTheirPull(world, { event, words, assigned, steered, landed, said, all }) {
  const { story, ledger } = world;
  if (!story.live) {
    if (!story.issueOpen || !(assigned || words?.means === "fix")) return story;
    const { brief, pull } = story.issue;
    const approval = { rev: ledger.size + 1, plan: jobAsPlan(brief.number, words?.phrase ?? null), brief };
    const job = assigned ? "upkeep" : "fix";
    return { ...story, live: true, ending: null, job, approval: { ...approval, from: pull.head } };
  }
  const [, ending] = /^\*\*(Done|Abandoned)/m.exec(all("status.show")[0]?.text ?? "") ?? [];
  if (ending) return endOf(story, event, ending === "Done");
  const isUnassigned = event.type === "issue.unassigned";
  return {
    ...story,
    job: assigned ? "upkeep" : isUnassigned ? "fix" : story.job,
    isSeenTo: story.isSeenTo || story.job === "upkeep" || Boolean(landed) || said("no new commit"),
    merged: Math.max(story.merged, mergedMilestone(world, event)),
    stopped: isUnassigned || words?.means === "stop" || (story.stopped && !steered),
  };
}

/** After a restore the events no longer tell the story. This one only steers the moves, and says when the item has ended. */
export function storyOfItem(item) {
  const live = item.kind === "planning" || item.kind === "building";
  const ending = item.ending && {
    done: ["merged", "completed", "fixed", "released"].includes(item.ending.how),
    at: item.ending.at,
  };
  const approval = live ? item.approval : null;
  return { ...newStory(), live, ending, approval, job: approval?.job };
}

export function nextStory(world, turn) {
  const { event, words, answered, ruled, assigned, steered, said, all } = turn;
  const { story } = world;
  const end = (done) => endOf(story, event, done);

  if (event.type === "issue.read") return { ...story, issue: event.issue, issueOpen: event.issue.open };
  if (world.theirs) return nextOnTheirPull(world, turn);
  if (!story.live) return assigned && story.issueOpen ? { ...story, live: true, ending: null } : story;
  // After the last merge the item lives on for as long as a fix may have been left behind.
  const merged = Math.max(story.merged, mergedMilestone(world, event));
  const isAllMerged = merged === story.approval?.plan.milestones.length;
  if (isAllMerged && all("issue.close").length > 0) return end(true);
  if ((event.type === "issue.closed" && !isAllMerged) || event.type === "issue.deleted" || words?.means === "abandon")
    return end(false);
  if (event.outcome?.result?.status === "answer" && said("No change is called for")) return end(false);
  if (words?.means === "complete") return end(true);
  if (event.type === "issue.unassigned" || words?.means === "stop") return { ...story, stopped: true };

  const going = { ...story, merged, stopped: story.stopped && !steered };
  if (answered && words?.means === "revise") return { ...going, approval: null, merged: 0 };
  const approved = answered?.kind === "plan" && words?.means === "approve" ? answered : ruled;
  if (!approved) return going;
  const proposal = world.proposals.find(({ plan }) => approved.text.includes(plan.summary));
  return {
    ...going,
    approval: { rev: approved.rev, rule: approved === ruled && world.policy.autoApprove, ...proposal },
    merged: 0,
  };
}
