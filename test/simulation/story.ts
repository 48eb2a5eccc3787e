// What the events that the gate has handled amount to, worked out without its state and without its parser.
import { pullOf } from "./model/commits.ts";

export const newStory = () => ({
  issueOpen: true,
  live: false,
  stopped: false,
  approval: null,
  /** The last milestone of this approval that the gate has been told is merged. */
  merged: 0,
  ending: null,
});

const RESUMING = ["continue", "retry"];

/** One decision, with what the promises often ask of it. `words` is what a message's writer meant and saw. */
export function turnOf(world, { event, words = null, cause = null }, effects) {
  const all = (type) => effects.filter((effect) => effect.type === type);
  const answer = all("ask.close").find(({ state }) => state === "answered");
  const accepted = all("message.acknowledge").some(({ as }) => as === "accepted");
  const assigned = event.type === "issue.assigned" && event.operator !== null;
  const specs = all("run.start").map(({ spec }) => spec);
  const started = specs.find(({ role, isSideRun }) => role !== "relevance" && !isSideRun);
  return {
    event,
    words,
    effects,
    all,
    accepted,
    assigned,
    started,
    relevance: specs.find(({ role }) => role === "relevance"),
    evidence: specs.find(({ isSideRun }) => isSideRun),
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
    ended: event.type === "run.ended" ? world.runs[event.run - 1] : null,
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
  const origin = told?.state === "merged" && forge.pulls.find(({ number }) => number === told.number).origin;
  return origin && origin.approvalRev === story.approval?.rev ? origin.milestone : 0;
}

export function nextStory(world, { event, words, answered, ruled, assigned, steered, all }) {
  const { story } = world;
  const end = (done) => ({ ...newStory(), issueOpen: story.issueOpen, ending: { done, at: event.at } });

  if (event.type === "issue.read") return { ...story, issueOpen: event.issue.open };
  if (!story.live) return assigned && story.issueOpen ? { ...story, live: true, ending: null } : story;
  // After the last merge the item lives on for as long as a fix may have been left behind.
  const merged = Math.max(story.merged, mergedMilestone(world, event));
  const isAllMerged = merged === story.approval?.plan.milestones.length;
  if (isAllMerged && all("issue.close").length > 0) return end(true);
  if ((event.type === "issue.closed" && !isAllMerged) || event.type === "issue.deleted" || words?.means === "abandon")
    return end(false);
  if (words?.means === "complete") return end(true);
  if (event.type === "issue.unassigned" || words?.means === "stop") return { ...story, stopped: true };

  const going = { ...story, merged, stopped: story.stopped && !steered };
  if (answered && words?.means === "revise") return { ...going, approval: null, merged: 0 };
  const approved = answered?.kind === "plan" && words?.means === "approve" ? answered : ruled;
  if (!approved) return going;
  const proposal = world.proposals.find(({ plan }) => approved.text.includes(plan.summary));
  return { ...going, approval: { rev: approved.rev, byRule: approved === ruled, ...proposal }, merged: 0 };
}
