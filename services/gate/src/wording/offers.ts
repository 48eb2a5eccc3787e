// What can be asked for on an issue or a pull request, and by whom.
import type { Finished, Item, Unstarted } from "../state/item.ts";
import { isLive } from "../state/queries.ts";
import { bullets, code, codeBlock, paragraphs, plain, sentences } from "./markdown.ts";
import { HAND_OVER_AGAIN } from "./notices.ts";
import { help, helpLines } from "./options.ts";
import { endingText, headline, statusReport } from "./status.ts";

const MAX_NAMED = 20;

const isPull = (item: Item) => item.origin.kind === "pull";
const toBot = (item: Item, words: string) => code(`@${item.issue?.bot ?? "bot"} ${words}`);

function standing(item: Item): string {
  if (item.kind === "unstarted") return `I am not working on this ${isPull(item) ? "pull request" : "issue"}.`;
  return item.kind === "finished" ? endingText(item.ending) : headline(item);
}

function handOver(item: Unstarted | Finished): string {
  const work = isPull(item) ? "look after its reviews, CI and conflicts" : "plan it and build it";
  const how = item.issue?.open ? "Assign me or add my label" : "Reopen it, then assign me or add my label,";
  const mayStand = item.kind === "finished" || item.shown.assignmentRefused;
  return `${how} to have me ${work}${mayStand ? `. If that is done already, ${HAND_OVER_AGAIN}` : ""}`;
}

/** What an operator can have done here. */
function offers(item: Item): string {
  if (isLive(item)) return helpLines(item);
  const onPull = [
    `${toBot(item, "review")} to have an agent review it`,
    `${toBot(item, "fix <what to change>")} to have that done on its branch`,
  ];
  return bullets([
    `${toBot(item, "ask <question>")} to get an answer from the code`,
    ...(isPull(item) && item.issue?.open ? onPull : []),
    `${toBot(item, "status")} to hear where things stand`,
    handOver(item),
  ]);
}

/** Without an `@`, so that nobody is notified, and no program is set off. */
function operatorsOf({ policy: { operators = [] } }: Item): string {
  const named = operators.slice(0, MAX_NAMED).map(plain);
  if (operators.length > MAX_NAMED) named.push(`${operators.length - MAX_NAMED} more`);
  return named.length > 0 ? `Forgehand's operators (${named.join(", ")})` : "Forgehand's operators";
}

export function helpFor(item: Item): string {
  if (isLive(item)) return help(item);
  return paragraphs(sentences(standing(item), `${operatorsOf(item)} can ask for these here:`), offers(item));
}

export function statusOf(item: Item): string {
  return item.kind === "unstarted" ? helpFor(item) : statusReport(item);
}

export function helpForWriter(item: Item): string {
  return paragraphs(
    sentences(standing(item), `You can say ${toBot(item, "status")} and ${toBot(item, "help")}.`),
    `${operatorsOf(item)} can ask for these here:`,
    offers(item),
  );
}

export const notAnOperator = (item: Item, login: string) =>
  paragraphs(
    `I take work only from operators, and ${plain(login)} is not one, so that starts nothing.`,
    helpForWriter(item),
  );

/** `job` is the line that would have started something. */
export function notInComment(item: Item, place: string, job?: string): string {
  const why = `Anyone with write access can edit a ${place}, so I take commands only from new comments.`;
  if (!job) return paragraphs(why, helpFor(item));
  return paragraphs(
    sentences("I have not started.", why, "Post this as a comment, and I will:"),
    codeBlock(job.trim()),
  );
}

export const startsNothing = (item: Item) => paragraphs("That is no command, so it starts nothing.", helpFor(item));

export const lastReply = (login: string, replies: number) =>
  `_I answer ${plain(login)} at most ${replies} times an hour here, and this was the last for now._`;
