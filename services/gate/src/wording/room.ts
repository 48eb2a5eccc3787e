// What the bot says at a chat's top level.
import type { ItemSummary, WaitingFor } from "@forgehand/shared/domain";
import { bullets, bulletsOfSome, code, count, link, paragraphs, plain, sentences } from "./markdown.ts";

const MAX_NAMES = 20;
const PROBLEMS_PER_NOTICE = 10;

const NEEDS: Partial<Record<WaitingFor, string>> = {
  approval: "approval",
  answer: "an answer",
  start: "the word to start",
  operator: "an operator",
  budget: "a higher limit",
};

type Listed = ItemSummary & { project: string; issue: number };

/** The first few of some items, and how many there are. */
export type Listing = { items: Listed[]; total: number };

const names = (all: string[]) => all.slice(0, MAX_NAMES).map(code).join(", ") + (all.length > MAX_NAMES ? ", …" : "");

function lineOf({ project, issue, url, title, waitingFor, ask, pr }: Listed): string {
  const need =
    waitingFor === "merge" && pr
      ? `review and merge of ${link(`#${pr.number}`, pr.url)}`
      : waitingFor && NEEDS[waitingFor];
  return `${link(plain(`${project}#${issue}`), url)} ${plain(title)}: ${need}${ask ? ` (rev-${ask.rev})` : ""}`;
}

const listOf = ({ items, total }: Listing) => bulletsOfSome(items.map(lineOf), total);

export function roomStatus(
  yours: Listing,
  others: number,
  underWay: number,
  unopened: number,
  problems: string[],
): string {
  return paragraphs(
    yours.total === 0 ? "Nothing is waiting for you." : paragraphs("**Waiting for you**", listOf(yours)),
    sentences(
      others > 0 && `Waiting for other operators: ${count(others, "item")}.`,
      unopened > 0 && `Waiting for the forge to open an issue: ${count(unopened, "request")} for new work.`,
      underWay > 0 && `Under way: ${count(underWay, "item")}.`,
    ),
    problems.length > 0 && paragraphs("**Needs attention**", bullets(problems)),
  );
}

export function roomHelp(projects: string[]): string {
  return paragraphs(
    "Here at the top level you can say:",
    bullets([
      "`new <project> <what to build>` to start work",
      "`use <project> <what to build>` to start it with a stop at the architecture, the plan and each milestone",
      "`ask <project> <question>` to get an answer from the code",
      "`status` to hear what waits for you",
      "`vm block <name> <reason>` and `vm ready <name>`",
      "`pause` and `unpause`, with a project's name if you like",
    ]),
    `The projects are ${names(projects)}. Each item has a thread, where \`help\` lists what you can say to it.`,
  );
}

export const belongsInThread = (waiting: Listing) =>
  paragraphs(
    "I cannot tell which item you mean, so I have done nothing. Say it in that item's thread.",
    waiting.total > 0 && paragraphs("These are waiting:", listOf(waiting)),
  );

export const notUnderstood = () => "That is no command of mine, so I have done nothing. `help` lists them.";

export const onlyAtTopLevel = () =>
  "New work and questions start at the top level, not in a thread, so I have done nothing.";

export const notBegun = () =>
  "That work has not begun yet, so I have not used this. Please say it again in the item's own thread, once it appears.";

export const requestWasEdited = () =>
  "That work goes on from your first wording, and the edit changes nothing. Say what should differ in the item's thread.";

export const couldNotHandle = () =>
  "I could not handle a message here, and have done nothing about it. Forgehand's log says why.";

export const requestMissing = (project: string) =>
  `What should I build? Say ${code(`new ${project} <what to build>`)}.`;

export const questionMissing = (project: string) =>
  `What would you like to know? Say ${code(`ask ${project} <question>`)}.`;

export const unknownProject = (name: string, nearest: string | null, projects: string[]) =>
  sentences(
    `There is no project called ${code(name)}, so I have done nothing.`,
    nearest ? `Did you mean ${code(nearest)}?` : `The projects are ${names(projects)}.`,
  );

export const allArePaused = (project: string) =>
  `Everything is paused, not just ${code(project)}. Say \`unpause\`, then pause the others again.`;

export const unpaused = (project: string | null) => `${project ? code(project) : "Everything"} goes on.`;

export const requestRefused = (project: string, reason: string) =>
  `I could not set up an issue in ${code(project)}, so that work has not begun. ${plain(reason)} Then ask again.`;

export function problemNotice(problems: string[]): string {
  if (problems.length === 1) return `⚠️ ${problems.join()}`;
  return paragraphs("⚠️ These need attention:", bulletsOfSome(problems.slice(0, PROBLEMS_PER_NOTICE), problems.length));
}
