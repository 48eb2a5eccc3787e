// What the bot says to a message that it could not act on.
import type { MessageSource, BudgetUnit } from "@forgehand/shared/domain";
import type { Answer } from "../language/commands.ts";
import type { Ask } from "../state/ask.ts";
import type { Finished, History, Live, Unstarted } from "../state/item.ts";
import { limitOf, openAsk } from "../state/queries.ts";
import { spentSoFar } from "../state/spend.ts";
import { code, count, plain, sentences } from "./markdown.ts";
import { HAND_OVER_AGAIN } from "./notices.ts";
import { howToAnswer, howToGoOn, howToReplan } from "./options.ts";
import { amount, askLink } from "./phrases.ts";
import { endingText, headline } from "./status.ts";

const spoken = (answer: Answer) => code(answer.name === "start" ? `start milestone ${answer.milestone}` : answer.name);

/** `rev` is the ask that the writer named or saw. */
export function answersNothing(item: Live, answer: Answer, rev: number | null): string {
  const open = openAsk(item);
  const { lastAnswer } = item;
  let reason = "nothing is waiting for it";
  if (rev !== null && rev > item.last.rev) reason = `there is no rev-${rev}`;
  else if (rev !== null && rev === lastAnswer?.rev && (open || answer.name === "approve" || answer.name === "answer")) {
    reason = `${plain(lastAnswer.by)} had already answered rev-${rev}`;
  } else if (open && (answer.rev ?? open.rev) !== open.rev) reason = `rev-${rev} is no longer open`;
  else if (open) reason = `it was written before rev-${open.rev} appeared`;

  return sentences(
    `That ${spoken(answer)} changed nothing, because ${reason}.`,
    open ? `Please read ${askLink(item, open)}, which is open now.` : headline(item),
    howToGoOn(item),
    answer.name === "revise" && !open && howToReplan(item),
  );
}

export function doesNotAnswer(item: Live, open: Ask, answer: Answer): string {
  if (answer.name === "revise" && item.issue.pull) return howToReplan(item);
  if (answer.name === "revise") return "I cannot plan anew while a pull request is open. Merge or close it first.";
  return sentences(`${spoken(answer)} does not answer ${askLink(item, open)}.`, howToAnswer(item, open.subject));
}

export const withWordsKept = (reason: string) => `${reason} I have kept your words as a note for the agent.`;

export const textMissing = (name: "revise" | "answer") =>
  name === "revise"
    ? "What should change? Reply `revise <what to change>`."
    : "The answer itself is missing. Reply `answer <your answer>`.";

export const askWasAltered = (rev: number) =>
  `The comment with rev-${rev} was edited or removed after I posted it, so approving it approved nothing. This is the text that I would follow.`;

export const didYouMean = (command: string) =>
  `Did you mean ${code(command)}? I have done nothing yet. Send it alone on the first line of a new message.`;

export const takenForAside = (name: string) =>
  `I took the words that start with ${code(`@${name}`)} as meant for somebody else, and have not used them. If they were for me, send them again with any word in front.`;

export const commandWasQuoted = (command: string) =>
  `${code(command)} stands in a quote or in code there, so I have not acted on it. If you meant it, send it as plain text, with a blank line after any quote.`;

export const hedgedApproval = (item: Live, open: Ask) =>
  `I cannot tell whether that approves ${askLink(item, open)} as it stands, so I have done nothing. To approve it, put \`approve\` alone on the first line, with any note for the agent below. To change it first, reply \`revise <what to change>\`.`;

export const assentMovesNothing = (item: Live, open: Ask) =>
  sentences(`${askLink(item, open)} needs a command.`, howToAnswer(item, open.subject));

export function editedMessage(isCommand: boolean, { channel }: Pick<MessageSource, "channel">): string {
  const [it, why] =
    channel === "chat"
      ? ["message", "I cannot tell what its writer had seen"]
      : ["comment", "anyone who can write to this repository could have made the edit"];
  const what = isCommand
    ? `An edited ${it} is never a command`
    : `That ${it} was edited before I read it, so I have not used it`;
  return `${what}: ${why}. Please send it as a new ${it}.`;
}

export const revMissing = (rev: number) =>
  `From here an approval must name what it approves, so that changed nothing. Read rev-${rev}, then say ${code(`approve rev-${rev}`)}.`;

export const mayNotSignOff = () =>
  "That is for a person to say, so it changed nothing. They can say it on the issue or in chat, or start `forgehand mcp` with `--allow-approve`.";

export const alreadyStopped = (item: Live) => sentences("Nothing is running.", headline(item), howToGoOn(item));

export function notAtWork(item: Unstarted | Finished): string {
  const state = item.kind === "finished" ? endingText(item.ending) : "I am not working on this issue.";
  return `${state} To start anew, make sure that the issue is open, then ${HAND_OVER_AGAIN}.`;
}

export function budgetTooLow(item: History, unit: BudgetUnit): string {
  const limit = limitOf(item, unit);
  if (!Number.isFinite(limit)) return `This issue has no limit in ${unit}, so there is none to raise.`;
  return `This issue has used ${amount(spentSoFar(item)[unit], unit)}, and its limit is ${amount(limit, unit)}. Give the new total, above both.`;
}

export const noteWhileHalted = (item: Live) =>
  sentences("I have kept that as a note, but it does not start me again.", howToGoOn(item));

export const noteSent = () =>
  "I am sending that to the run that is under way. If its agent does not take it, it goes to the next run.";

export const noteDoesNotFit = () =>
  "That is more than the run under way can still be sent, so it goes to the next run. To have it acted on now, say `stop`, then `continue`.";

export const notTakenHere = (command: "pause" | "unpause") =>
  `${code(command)} reaches beyond this issue, so it is not taken here. Say it in chat or on the board, or run ${code(`forgehand ${command}`)}, with a project's name if you like. For this issue alone, say ${code(command === "pause" ? "stop" : "continue")}.`;

export const allowedAhead = (glob: string) => `Changes to ${code(glob)} are now allowed for this issue.`;

export const tooManyNotes = () =>
  "More feedback is waiting than I can hold, so I have neither kept nor acted on that. Please send it again once I have worked through the rest.";

export const textWasCut = (cut: number) =>
  `That is longer than I read, and its last ${count(cut, "character")} will reach no agent. Please send the rest on its own, or attach it as a file.`;

export const editedReview = (places: string[]) =>
  `A review was edited at ${places.slice(0, 20).map(plain).join(", ")}. Anyone who can write to the repository can edit it, so I have not used the edited text. To have it acted on, send it as a new comment.`;

export const filesUnread = (names: string[]) =>
  `No agent gets the files that came with that: ${names.slice(0, 20).map(code).join(", ")}. Paste what matters as text. Files attached to the issue are read when I plan.`;
