import type { Subject } from "../state/ask.ts";
import { hostsBehind } from "../state/hosts.ts";
import type { Live } from "../state/item.ts";
import {
  isBuildingOnOpenPull,
  isHalted,
  isOnPull,
  keptWork,
  limitOf,
  limitOnSideRun,
  mayOverrule,
  mergeLeftAsItIs,
  openAsk,
  usedOf,
} from "../state/queries.ts";
import { bullets, code, paragraphs, sentences } from "./markdown.ts";
import { noPlanHere } from "./their-pull.ts";

type Option = [command: string, does: string];

const ACCEPT: Option = ["accept", "overrule the agent's review and take the pull request as it is"];

const ENDINGS: Option[] = [
  ["abandon", "end the work and leave the issue open"],
  ["project complete", "end the work and close the issue"],
];

const END_ON_PULL: Option = ["abandon", "end my work and leave this pull request as it is"];

const ALLOW_HOST: Option = ["allow host <name>", "let this issue's runs reach that host"];

function hostOptions(subject: Subject): Option[] {
  const [host, ...more] = hostsBehind(subject);
  if (!host) return [];
  if (subject.kind === "recovery" && subject.stoppedSince) return [];
  const again = subject.kind === "question" ? "run the checks again" : "go on";
  return [
    more.length > 0 ? [ALLOW_HOST[0], `allow one and ${again}`] : [`allow host ${host}`, `allow it and ${again}`],
  ];
}

function optionsOn(item: Live, subject: Subject): Option[] {
  const asItIs: Option[] = mergeLeftAsItIs(item, subject) ? [["continue", "push the merge as it stands"]] : [];
  return [...hostOptions(subject), ...answersTo(item, subject), ...asItIs, ...(mayOverrule(item) ? [ACCEPT] : [])];
}

function answersTo(item: Live, subject: Subject): Option[] {
  const revise: Option = ["revise <what to change>", "get a new plan"];
  const startOver = isOnPull(item) ? "try again from what is pushed" : "try again from scratch";
  switch (subject.kind) {
    case "architecture":
      return [
        ["approve", "have it planned in milestones"],
        ["revise <what to change>", "get a new proposal"],
      ];
    case "plan":
      return [["approve", "have it built"], revise];
    case "start":
      return [[`start milestone ${subject.milestone}`, "begin it"], revise];
    case "question":
      if (subject.cause === "undescribed") return [["answer <what to build>", "begin (a plain reply works too)"]];
      if (subject.cause === "agent" || subject.cause === "low_confidence") {
        return [
          ["answer <your answer>", "go on (a plain reply works too)"],
          ["continue", "leave it to the agent"],
        ];
      }
      if (subject.cause === "refused_paths") {
        const allowable = subject.violations.filter((violation) => violation.allowable);
        const glob =
          allowable.length === 1 && /^[\w./-]+$/.test(allowable[0]?.path ?? "") ? allowable[0]?.path : "<glob>";
        return [
          ...(allowable.length > 0 ? [[`allow ${glob}`, "let it through for this issue"] satisfies Option] : []),
          ["answer <what to do>", "steer another try"],
          ["retry", startOver],
        ];
      }
      if (subject.cause === "refused_hosts") {
        return [
          ["continue", "have the agent repair the work as usual"],
          ["retry", "run the checks again as they are"],
        ];
      }
      if (subject.cause === "closed_pull") {
        return [
          ["answer <what to do>", "have it rebuilt that way (a plain reply works too)"],
          ["continue", "go on from its commits"],
          ["retry", "try again from scratch"],
        ];
      }
      return [
        ["answer <what to do>", "steer another try (a plain reply works too)"],
        ["retry", subject.cause === "cycle_limit" ? startOver : "do this step afresh"],
      ];
    case "recovery":
      if (subject.interrupted) return [["continue", "be asked again"]];
      if (subject.cause === "push_refused")
        return [
          ["continue", "try once more"],
          ["retry", isOnPull(item) ? startOver : "rebuild it on a new branch"],
        ];
      if (item.kind === "building" && item.attempt.step.kind === "write" && keptWork(item)) {
        return [
          ["continue", "go on from the work so far"],
          ["retry", "do this step afresh"],
        ];
      }
      return [
        subject.cause === "failed" || subject.cause === "vanished" ? ["retry", "try again"] : ["continue", "go on"],
      ];
  }
}

function optionsNow(item: Live): Option[] {
  const { activity } = item;
  if (activity.kind === "asking") return optionsOn(item, activity.ask.subject);
  if (activity.kind === "stopping") return [["continue", "go on as soon as the run has stopped"]];
  if (activity.kind === "running" && activity.hold?.for === "provider") return [["continue", "try again now"]];
  if (activity.kind !== "over_budget") return [];
  const doubled = Math.ceil(2 * Math.max(limitOf(item, activity.unit), usedOf(item, activity.unit)));
  return [[`budget ${doubled} ${activity.unit}`, "raise the limit to that, say"]];
}

function replyWith(options: Option[]): string {
  return options.length === 0
    ? ""
    : `Reply ${options.map(([command, does]) => `${code(command)} to ${does}`).join(", or ")}.`;
}

/** The words that answer an ask, as a sentence. */
export const howToAnswer = (item: Live, subject: Subject) => replyWith(optionsOn(item, subject));

/** The words that move the item on, as a sentence. Empty when it waits for no command. */
export const howToGoOn = (item: Live) => replyWith(optionsNow(item));

export function howToReplan(item: Live): string {
  if (item.issue.pull) return noPlanHere();
  const revise = "`revise <what to change>`";
  if (isBuildingOnOpenPull(item)) return `For a new plan, close the open pull request, then reply ${revise}.`;
  if (item.kind === "planning" || item.activity.kind === "asking") return `For a new plan, reply ${revise}.`;
  return `For a new plan, say \`stop\`, wait for my reply, then say ${revise}.`;
}

/** Everything that can be said now, with what moves the item on first. */
export function allOptions(item: Live): Option[] {
  const mayCheck = !item.relevance && !limitOnSideRun(item);
  return [
    ...optionsNow(item),
    ...(mayOverrule(item) && !openAsk(item) && !isHalted(item) ? [ACCEPT] : []),
    ["status", "hear where things stand"],
    ...(mayCheck ? [["relevance", "have an agent check whether the issue still applies"] satisfies Option] : []),
    ...(isHalted(item) ? [] : [["stop", "stop and keep the work"] satisfies Option]),
    ...(item.issue.pull ? [END_ON_PULL] : ENDINGS),
  ];
}

export function helpLines(item: Live): string {
  const options = allOptions(item);
  const offersHost = options.some(([command]) => command.startsWith("allow host "));
  const all = [...options, ...(offersHost ? [] : [ALLOW_HOST])];
  const toBot = (words: string) => code(`@${item.issue.bot} ${words}`);
  return paragraphs(
    bullets(all.map(([command, does]) => `${code(command)} to ${does}`)),
    sentences(
      `Beside the work, ${toBot("ask <question>")} gets an answer from the code.`,
      isOnPull(item) &&
        `On the pull request, ${toBot("review")} gets an agent's review, and ${toBot("fix <what to change>")} a change.`,
    ),
  );
}

export function help(item: Live): string {
  return paragraphs(
    "You can say these now:",
    helpLines(item),
    "Put the command alone on the first line. Lines below it go to the agent as a note.",
  );
}
