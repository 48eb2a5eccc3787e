// The commands that answer an ask. This is where an approval is checked.
import { actorName, type Message, normalizeHost } from "@forgehand/shared/domain";
import { type Answer, hasText } from "../../language/commands.ts";
import { type Ask, isProposal, type Proposal } from "../../state/ask.ts";
import { toAsk, withAttempt, withShown } from "../../state/changes.ts";
import type { Item, Live, OnPull, Planning } from "../../state/item.ts";
import { isBuildingOnOpenPull, isHalted, isStopped, mayOverrule, openAsk } from "../../state/queries.ts";
import * as say from "../../wording/replies.ts";
import { overruled } from "../../wording/review.ts";
import { acknowledge, andChange, andThen, type Decision, decline, reply, stay, tellOnPull } from "../decision.ts";
import { closeAsk, dropActivity } from "../transitions/activity.ts";
import { approvePlan, writing } from "../transitions/attempts.ts";
import { addNotes } from "../transitions/feedback.ts";
import { revise } from "../transitions/plans.ts";
import { backToLastPush, cleared } from "../transitions/pulls.ts";
import { afterQuestion, recover, resume } from "../transitions/resuming.ts";

/** The open ask, if the message was written where it could be seen and names no other. */
export function askAnsweredBy(item: Item, message: Message, namedRev: number | null): Ask | null {
  const open = openAsk(item);
  return open && message.saw?.rev === open.rev && (namedRev ?? open.rev) === open.rev ? open : null;
}

const isAboutPaths = (open: Ask | null) => open?.subject.kind === "question" && open.subject.cause === "refused_paths";

export function onAnswer(item: Live, message: Message, answer: Answer, note: string): Decision {
  if (hasText(answer) && answer.text === "") return stay(item, decline(say.textMissing(answer.name)));
  if (answer.name === "approve" && answer.rev === null && message.saw?.assumed)
    return refuse(item, answer, note, say.revMissing(message.saw.rev));
  const host = answer.name === "allow" && !isAboutPaths(openAsk(item)) && normalizeHost(answer.glob);
  if (host && item.hosts.refused.includes(host))
    return refuse(item, answer, note, say.didYouMean(`allow host ${host}`));
  const noted = addNotes(item, note);
  if (answer.name === "allow" && answer.rev === null && !isAboutPaths(openAsk(item)))
    return stay(withAllowed(noted, answer.glob), acknowledge(message), reply(say.allowedAhead(answer.glob)));

  const open = askAnsweredBy(item, message, answer.rev);
  if (!open) {
    const taken = answer.rev === null && withoutAsk(noted, message, answer);
    return (
      taken || refuse(item, answer, note, say.answersNothing(item, answer, answer.rev ?? message.saw?.rev ?? null))
    );
  }

  const { subject } = open;
  if (answer.name === "approve" && isProposal(subject) && !message.saw?.intact)
    return andChange(closeAsk(noted), (closed) => toAsk(closed, subject, say.askWasAltered(open.rev)));

  const { text, operator: by, source } = message;
  const closed = closeAsk(noted, { state: "answered", answer: text, by, channel: source.channel });
  const outcome = outcomeOf(closed.item, open, message, answer);
  if (!outcome) return refuse(item, answer, note, say.doesNotAnswer(item, open, answer));
  return stay(outcome.item, acknowledge(message), ...closed.effects, ...outcome.effects);
}

/** What the answer does once the ask is closed, or null if it is no answer to this kind of ask. */
function outcomeOf(item: Live, open: Ask, message: Message, answer: Answer): Decision | null {
  const { subject } = open;
  switch (answer.name) {
    case "approve":
      if (item.kind !== "planning" || !isProposal(subject)) return null;
      return stay(approve(item, open, subject, message.operator));
    case "revise":
      return isBuildingOnOpenPull(item) ? null : stay(revise(item, answer.text));
    case "answer":
      return subject.kind === "question" ? stay(afterQuestion(item, subject, "continue", answer.text)) : null;
    case "start":
      if (item.kind !== "building" || subject.kind !== "start" || subject.milestone !== answer.milestone) return null;
      return stay(withAttempt(item, { step: writing("implement", null) }));
    case "continue":
    case "retry":
      if (subject.kind === "recovery") return stay(recover(item, subject, answer.name));
      return subject.kind === "question" ? stay(afterQuestion(item, subject, answer.name, null)) : null;
    case "allow":
      return isAboutPaths(open) ? stay(publishAgain(withAllowed(item, answer.glob))) : null;
    case "accept":
      return mayOverrule(item) ? overrule(item, message) : null;
  }
}

/** What an answer does when it is bound to no open ask, or null if nothing. */
function withoutAsk(item: Live, message: Message, answer: Answer): Decision | null {
  const { activity } = item;
  const accepted = stay(item, acknowledge(message));
  if (answer.name === "continue" || answer.name === "retry") {
    const how = answer.name;
    // `continue` after `stop` undoes the stop, whether or not the ask about it had appeared in between.
    if (activity.kind === "stopping" || isStopped(item)) return andThen(accepted, () => resume(item, how));
    if (activity.kind !== "running" || activity.hold?.for !== "provider") return null;
    const order = { type: "agent.resume", agent: activity.hold.agent } as const;
    // They will want to hear if it is turned away again.
    const retrying = withShown(item, { providerTrouble: null });
    return stay(retrying, acknowledge(message), { type: "vm.command", order, by: actorName(message) });
  }
  if (answer.name === "accept" && mayOverrule(item) && !isHalted(item) && !openAsk(item))
    return andThen(accepted, () => andThen(dropActivity(item), (dropped) => overrule(dropped, message)));
  if (answer.name === "revise" && item.kind === "planning" && activity.kind !== "asking")
    return stay({ ...addNotes(item, answer.text), outdated: true }, acknowledge(message));
  return null;
}

function approve(item: Planning, { rev, url }: Ask, proposal: Proposal, by: string): Live {
  if (proposal.kind === "architecture") return { ...item, step: "plan", architecture: proposal.text };
  return approvePlan(item, { rev, by, url, plan: proposal.plan });
}

/** The pushed commit stands, and a repair that has not been pushed is left aside. What operators asked for is not. */
function overrule(item: OnPull, { operator }: Message): Decision {
  return tellOnPull(cleared(backToLastPush(item)), overruled(operator, item.attempt.pull.work));
}

function withAllowed(item: Live, glob: string): Live {
  return item.allowed.includes(glob) ? item : { ...item, allowed: [...item.allowed, glob] };
}

/** The refused commits have passed their checks already, so they go straight back to the publisher. */
function publishAgain(item: Live): Live {
  const refused = item.kind === "building" && item.attempt.refused;
  return refused ? withAttempt(item, { step: { kind: "publish", ...refused } }) : item;
}

/** The command does nothing, but the words that came with it are kept. */
function refuse(item: Live, answer: Answer, note: string, reason: string): Decision {
  const words = hasText(answer) ? answer.text : note;
  return stay(addNotes(item, words), decline(words ? say.withWordsKept(reason) : reason));
}
