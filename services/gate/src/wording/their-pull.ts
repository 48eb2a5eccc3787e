// What the bot says about work on a pull request that a person opened.
import type { Plan, Pull } from "@forgehand/shared/domain";
import type { PullJob } from "../state/item.ts";
import { code, codeBlock, paragraphs, sentences } from "./markdown.ts";
import { pullLink } from "./phrases.ts";

const UPKEEP =
  "Look after this pull request: act on operators' reviews, repair its failing CI, and resolve its conflicts with its base.";

/** What the operator approved, in the form that runs are given. `text` is that of a `fix`. */
export function jobAsPlan(number: number, text: string | null): Plan {
  return {
    summary:
      "A person opened this pull request, and the checkout holds their commits. Add yours on top. Change only what is asked for, and leave the rest of their work as it is.",
    milestones: [{ title: `Pull request #${number}`, description: text ?? UPKEEP }],
  };
}

export const jobName = (job: PullJob) => (job === "fix" ? "Fix" : "Upkeep");

export const lookingAfter = (canPush: boolean) =>
  sentences(
    "I am looking after this pull request: I will act on operators' reviews, red CI and conflicts until it is merged or closed, or I am unassigned.",
    !canPush && "I cannot push to its branch, so any change will come as a pull request of my own.",
  );

export const fixTextMissing = (bot: string) => `What should I fix? Say ${code(`@${bot} fix <what to change>`)}.`;

export const fixNeedsPull = () =>
  "`fix` changes an open pull request, and I have none to change here, so I have done nothing. Say it on the pull request, or assign me an issue to have it planned and built.";

export const pullNotOpen = () => "This pull request is not open, so I have not started. Reopen it, and ask me again.";

export const reviewNotTaken = (bot: string) =>
  `I am not looking after this pull request, so I have not acted on that. An operator can say ${code(`@${bot} fix <what to change>`)}, or assign me to have every review acted on.`;

export const pushRefused = (branch: string, reason: string) =>
  paragraphs(`I could not push to ${code(branch)}, so I will open a pull request of my own.`, codeBlock(reason));

export const ownPullReady = (pull: Pull, isLate: boolean) =>
  isLate
    ? `This was merged before my change could reach it, so the change is in ${pullLink(pull)}.`
    : `I cannot push to this pull request's branch, so my change is in ${pullLink(pull)}, on top of the commits here. Merge that one to take both, or pull its branch into this one.`;

export const ownPullLead = (number: number) =>
  `Continues #${number}, whose branch I cannot push to. It holds that pull request's commits, and mine on top.`;

export const noPlanHere = () =>
  "I make no plan for a person's pull request. Mention me with `fix <what to change>` instead.";
