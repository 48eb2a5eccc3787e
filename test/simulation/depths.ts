// States and races that are hard to reach. A simulation that stops reaching one has stopped testing it.
import { activeRuns, takenBy } from "./world.ts";

const asked = (turn, phrase) => turn.all("ask.post").some(({ text }) => text.includes(phrase));
const said = (turn, phrase) => turn.all("comment.post").some(({ text }) => text.includes(phrase));
const merges = (turn, { story }) => story.merged > turn.before.merged;

const ON_ISSUE = {
  "a third milestone": (turn) => turn.writing?.task.milestone.number === 3,
  "a second attempt": (turn) => turn.published?.branch.endsWith("-2"),
  "the last merge": (turn) => turn.all("issue.close").length > 0 && !turn.words,
  "a new life": (turn, { story }) => turn.before.ending && story.live,
  "a new plan after a merge": (turn) => turn.before.merged > 0 && turn.answered && turn.words.means === "revise",
  "an approval written before the open ask": (turn) => turn.words?.means === "approve" && said(turn, "Please read"),
  "an approval of an altered ask": (turn) => asked(turn, "edited or removed"),
  "a plan approved by the rule": (turn) => turn.ruled,
  "a plan that misses the rule": (turn) => asked(turn, "does not cover this plan"),
  "an expired ask": (turn) => asked(turn, "has expired"),
  "objections left open": (turn) => asked(turn, "still objects"),
  "the cycle limit": (turn) => asked(turn, "checks still fail"),
  "the run budget": (turn) => said(turn, "agent runs, so I have stopped"),
  "work kept at a limit": (turn) => turn.event.outcome?.limit?.kind === "itemTokens" && said(turn, "so far is kept"),
  "a run stopped at the daily limit": (turn) => turn.event.outcome?.limit?.kind === "dailyUsd" && turn.started,
  "an unknown price": (turn) => asked(turn, "needs a price"),
  "checks that lacked a host": (turn) => asked(turn, "host was refused"),
  "a step done again with its host": (turn) => turn.words?.means === "host" && turn.started,
  "a note taken by the run under way": (turn) => turn.ended && takenBy(turn.ended).length > 0 && !turn.writing,
  "a note taken by a run that failed": (turn) =>
    turn.event.outcome?.kind === "failed" && takenBy(turn.ended).length > 0,
  "a refused push": (turn) => asked(turn, "could not be opened"),
  "a pull request closed before it was known": (turn) => turn.event.pull?.state === "closed",
  "a pull request that opens after the end": (turn, { story }) => turn.event.pull?.state === "open" && !story.live,
  "a reopening that withdraws the ask": (turn) => turn.event.state === "open" && turn.all("ask.close").length > 0,
  "an old attempt merged during a run": (turn, world) => merges(turn, world) && activeRuns(world).length > 0,
  "a wait for a blocked VM": (turn) => said(turn, "waiting for the VM"),
  "a hold reported after its run was stopped": (turn, { runs }) =>
    turn.event.hold && runs[turn.event.run - 1].stopRequested,
  "a reimage while planning": (turn, { story }) => turn.event.outcome?.result?.status === "reimage" && !story.approval,
  "a pull request opened past a refused comment": (turn, { outbox }) =>
    turn.event.type === "pull.published" && outbox.some((row) => row.resting && !row.done),
  "parked work": (turn) => turn.event.refusal === null,
  "a used-up quota": (turn) => said(turn, "quota ran out"),
  "a login tried again": (turn) => turn.all("vm.command")[0]?.order.type === "agent.resume",
  "a pause": (turn) => turn.event.hold?.for === "unpause",
  "the daily limit": (turn) => said(turn, "daily limit"),
  "a repair of refused paths": (turn) => turn.writing?.squash,
  "refused paths let through": (turn) => turn.allowed && turn.published,
  "a refusal that an `allow` overtook": (turn) => turn.event.violations && turn.published,
  "a refusal while stopped": (turn, { story }) => turn.event.violations && story.stopped,
  "a relevance run beside the item's own": (turn, world) => turn.relevance && activeRuns(world).length > 0,
  "tests that fail without the change": (turn) => turn.all("evidence.show")[0]?.text.includes("**The new tests fail"),
  "evidence sought again after giving way": (turn) => turn.ended?.gaveWay && turn.evidence,
  "a BLOCK and its repair": (turn) => turn.all("review.post").length > 0 && turn.writing,
  "a second review": (turn) => turn.started?.task?.review?.cycle > 1,
  "a draft made ready": (turn) => turn.all("pull.ready").length > 0,
  "a review that blocks to the limit": (turn) => asked(turn, "review still blocks"),
  "an overruled review": (turn) => said(turn, "in place of the agent's review"),
  "a commit left to an outside reviewer": (turn) => turn.event.outsideReviewer,
  "a repair of feedback": (turn) => turn.event.type === "feedback.due" && turn.writing,
  "feedback answered without a commit": (turn) => said(turn, "needed no new commit"),
  "a repair of red CI": (turn) => turn.writing?.task.feedback.at(-1)?.includes("CI reports"),
  "a conflict with the base": (turn) => turn.cause?.take === "conflict" && turn.writing,
  "a conflict that git denies": (turn) => turn.cause?.take === "conflict" && !turn.event.work,
  "a push behind a person's": (turn) => turn.event.result === "behind",
  "a person's commits taken in": (turn) => turn.cause?.take === "branch" && turn.event.work,
  "a person's commits carried from a closed pull request": (turn) => turn.cause?.take === "closed" && turn.event.work,
  "a fix that a merge left behind": (turn) => turn.cause?.take === "merge" && turn.event.work,
  "a late fix's own pull request": (turn) => turn.published?.title.startsWith("Follow-up"),
  "a fix for a closed pull request": (turn) => asked(turn, "A fix for it was under way"),
  "a merge while stopped": (turn, world) => merges(turn, world) && world.story.stopped,
};

const endsAs = (turn, phrase) => turn.before.live && turn.all("status.show")[0]?.text.includes(phrase);

const IN_DISCUSSION = {
  "an answer beside the item's own run": (turn, world) => said(turn, "### Answer") && activeRuns(world).length > 0,
  "an answer on an item that is not live": (turn, { story }) => said(turn, "### Answer") && !story.live,
  "a follow-up question": (turn) => turn.consultation?.task.question?.earlier.length > 0,
  "a question that is called off": (turn) => said(turn, "It was called off"),
  "a question that fails": (turn) => turn.consulted && said(turn, "I did not answer"),
  "a question that is held": (turn) => said(turn, "I cannot answer"),
  "a planner's answer": (turn) => said(turn, "No change is called for"),
  "a plan with writers' comments": (turn) => asked(turn, "The planner read"),
  "a comment after the plan": (turn) => said(turn, "after the plan was made"),
  "a writer who gets no more replies": (turn) => turn.event.type === "mention" && turn.effects.length === 0,
};

const ON_THEIR_PULL = {
  "a fix pushed to a person's branch": (turn) => turn.landed && endsAs(turn, "I have seen to"),
  "a second job on a person's pull request": (turn, { story }) => turn.before.ending && story.job,
  "red CI that is looked after": (turn) => turn.writing?.task.feedback.at(-1)?.includes("CI reports"),
  "a review that is looked after": (turn, { story }) =>
    story.job === "upkeep" && turn.event.type === "feedback.due" && turn.writing,
  "the author's push taken in": (turn) => turn.cause?.take === "branch" && turn.event.work,
  "a refused push to a person's branch": (turn) => said(turn, "I could not push"),
  "a requested review": (turn) => turn.consulted && turn.all("review.post").length > 0,
  "a person's pull request closed under the bot": (turn) => endsAs(turn, "the pull request was closed"),
};

const isFromChat = (turn) => turn.event.source?.channel === "chat";
const wasAnsweredIn = ({ ledger }, { event }) => ledger.get(event.saw?.rev)?.answeredIn;

const IN_CHAT = {
  "an approval in a thread": (turn) =>
    isFromChat(turn) && turn.answered?.kind === "plan" && turn.event.source.messageId,
  "an approval by a thumbs-up": (turn) => isFromChat(turn) && turn.answered && !turn.event.source.messageId,
  "a reply to an older ask": (turn) => isFromChat(turn) && turn.event.about < turn.event.saw?.rev,
  "an answer in chat that the issue overtook": (turn, world) =>
    isFromChat(turn) && wasAnsweredIn(world, turn) === "issue",
  "an answer on the issue that chat overtook": (turn, world) =>
    turn.event.source?.channel === "issue" && wasAnsweredIn(world, turn) === "chat",
  "a chat message that is read after the next ask": (turn, { ledger }) =>
    isFromChat(turn) && turn.event.saw?.rev < ledger.size,
  "a chat message that is delivered again": (_, { hearing }) => hearing.repeats > 0,
  "an edited chat message": (turn) => isFromChat(turn) && turn.event.type === "message.edited" && turn.event.known,
  "a chat message that was edited before it was read": (turn) => isFromChat(turn) && turn.event.known === false,
  "an answer in a second thread": (turn, { chat }) =>
    isFromChat(turn) && turn.answered && chat.posts.some(({ isDeleted }) => isDeleted),
  "an answer through the API": (turn) => turn.event.source?.channel === "API" && turn.answered,
  "a sign-off that MCP may not give": (turn) => turn.event.restricted && turn.words.means === "approve",
};

const changed = (turn, { item, policy }, name) => turn.isReconfigured && item.policy[name] !== policy[name];

const UNDER_CHANGES = {
  "an assignment by a removed operator": ({ event }) => event.login === "deputy" && event.operator === null,
  "an ask for an owner who was removed": (turn, { config }) =>
    turn.all("ask.post")[0]?.mention === "deputy" && !config.operators.includes("deputy"),
  "a gate that changes during the work": (turn, world) => changed(turn, world, "milestoneGate") && world.story.approval,
  "checks that are removed under their run": (turn) => turn.event.outcome?.checks?.length === 0,
  "checks that are added during the work": (turn, world) =>
    changed(turn, world, "hasChecks") && world.policy.hasChecks && world.story.approval,
  "a draft that loses its reviewer": (turn, { policy }) => turn.all("pull.ready").length > 0 && !policy.hasReviewer,
  "a wait that a new budget ends": (turn, { item }) =>
    turn.isReconfigured && item.activity?.kind === "over_budget" && turn.started,
  "work under a rule that has changed": (turn, { story, policy }) =>
    turn.writing && story.approval.rule && story.approval.rule !== policy.autoApprove,
  "a run that ends while its project is removed": (turn, { config }) => turn.ended && !config.hasProject,
  "a message from a chat that was removed": (turn, { config }) => isFromChat(turn) && !config.hasChat,
  "an answer in a chat that was put back": (turn, { hearing }) =>
    isFromChat(turn) && turn.answered && hearing.missedUpTo,
};

const AFTER_RESTORES = {
  "an ask that is made anew above forgotten ones": (turn) =>
    turn.event.type === "ask.found" && turn.all("ask.post").length > 0,
  "an approval of a forgotten ask": ({ words }, { item }) => words?.means === "approve" && words.saw <= item.lostRev,
  "an approval that is read again": (turn, { restoredAt }) => turn.answered && turn.event.at < restoredAt,
  "an open pull request that is adopted": (turn) =>
    turn.event.type === "pull.found" && turn.event.pull.state === "open" && turn.effects.length > 0,
  "a merge that was forgotten": (turn) => turn.event.type === "pull.found" && turn.event.pull.state === "merged",
  "a run whose result was lost": (turn) => turn.ended?.isForgotten,
  "a second restore": (_, { restores }) => restores > 1,
};

const isRequest = (turn, { request }, channel) => request.channel === channel && turn.published;

/** What each origin and each trait must reach. */
export const DEPTHS = {
  issue: ON_ISSUE,
  discussion: IN_DISCUSSION,
  request: {
    "a pull request that was asked for in chat": (turn, world) => isRequest(turn, world, "chat"),
    "a pull request that was asked for through the API": (turn, world) => isRequest(turn, world, "API"),
    "work that follows a request's question": (turn, { request }) => request.isQuestion && turn.writing,
  },
  schedule: {
    "a schedule's pull request": (turn) => turn.published?.body.includes("the schedule nightly"),
    "a tick that is skipped for live work": (_, { schedule }) => schedule.skippedAt,
    "a second firing": (_, { forge }) => forge.records.length > 1,
  },
  pull: ON_THEIR_PULL,
  fork: {
    "a pull request that continues a fork's": (turn) => turn.published?.body.includes("Continues #"),
    "a follow-up on that pull request": (turn) => turn.pushed,
  },
  chat: IN_CHAT,
  changes: UNDER_CHANGES,
  restores: AFTER_RESTORES,
};

const LISTS = Object.fromEntries(Object.entries(DEPTHS).map(([part, depths]) => [part, Object.entries(depths)]));

export function noteDepths(world, turn) {
  // What the cooperative operator reaches at the end does not count.
  if (world.cooperating) return;
  // After a restore, the story that the other states are told by is gone.
  const parts = world.restores > 0 ? ["restores"] : [world.origin, ...world.traits];
  for (const part of parts)
    for (const [name, holds] of LISTS[part])
      if (!world.reached.has(name) && holds(turn, world)) world.reached.add(name);
}
