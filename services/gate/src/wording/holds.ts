// Why a run has to wait, and what became of an order.
import type { Hold, Lacking, VmReport } from "@forgehand/shared/domain";
import { cut } from "@forgehand/shared/text";
import type { History, Live } from "../state/item.ts";
import { bullets, code, codeBlock, paragraphs, plain, quote, sentences } from "./markdown.ts";
import { amount, doing, workIsKept } from "./phrases.ts";
import { allArePaused } from "./room.ts";

const MAX_REASON_LENGTH = 300;

const quoted = (reason: string) => `“${plain(cut(reason, MAX_REASON_LENGTH))}”`;
const howToLift = (vm: string) => `Once it is mended, reply ${code(`vm ready ${vm}`)}.`;
const AFTER_REIMAGE = "I will go on by myself when it is back.";
const utc = (time: string) => `${time.slice(0, 16).replace("T", " ")} UTC`;

export const waitingForVm = ({ vm, reason, reimaging }: Extract<Hold, { for: "vm" }>) =>
  reimaging
    ? `The VM ${code(vm)} is being rebuilt, since an agent found it broken: ${quoted(reason)}. ${AFTER_REIMAGE}`
    : `This is waiting for the VM ${code(vm)}, which is blocked: ${quoted(reason)}. ${howToLift(vm)}`;

export const dailyLimitReached = ({ dailyUsd }: Extract<Hold, { for: "budget" }>) =>
  `This project has reached its daily limit of ${amount(dailyUsd, "usd")}. Nothing is lost. I will go on by myself at midnight UTC, or once \`limits.dailyUsd\` is raised in the configuration.`;

export const checkoutLacks = (lacking: Lacking[]) =>
  paragraphs(
    "I could not get all of the repository, and am going on without this:",
    bullets(lacking.map(({ path, why }) => `${code(path)} ${plain(why)}`)),
  );

export const quotaUsedUp = (item: Live) =>
  sentences(
    `The agent's quota ran out while I was ${doing(item)}.`,
    workIsKept(item),
    "I will go on by myself when it is back.",
  );

export const providerOverloaded = (item: Live, reason?: string) =>
  sentences(
    `The agent's provider was overloaded or out of reach while I was ${doing(item)}${reason ? `: ${quoted(reason)}` : ""}.`,
    workIsKept(item),
    "I will wait a little and go on by myself.",
  );

export const stalled = (step: string, reason: string) =>
  paragraphs(
    `I have run into trouble with ${plain(step)}. Nothing is lost, and the status comment shows when it is over.`,
    quote(plain(reason)),
  );

/** For the status comment. Empty when nothing is stalled. */
export function stallText({ shown: { stalls } }: History): string {
  return sentences(
    ...Object.entries(stalls).map(([step, reason]) => `**Held up** in ${plain(step)}. ${plain(reason)}`),
  );
}

export const loginRefused = (item: Live, reason: string) =>
  sentences(
    `The agent's login was refused while I was ${doing(item)}: ${quoted(reason)}.`,
    workIsKept(item),
    "Renew its key or token in the configuration, or reply `continue` to try again.",
  );

export const notParked = (branch: string, refusal: string) =>
  paragraphs(
    `I could not push the unfinished work to ${code(branch)}. It is safe in Forgehand's own store, and I will go on from it.`,
    codeBlock(refusal),
  );

/** For the status comment. */
export function holdText(hold: Hold): string {
  switch (hold.for) {
    case "vm":
      if (hold.reimaging) return `**Waiting for the VM** ${code(hold.vm)}, which is being rebuilt. ${AFTER_REIMAGE}`;
      return `**Waiting for the VM** ${code(hold.vm)}, which is blocked. ${howToLift(hold.vm)}`;
    case "provider":
      if (hold.cause === "overload" && hold.until)
        return `**Waiting for the agent's provider,** which is overloaded. I will try again at ${utc(hold.until)}.`;
      return hold.until
        ? `**Waiting for the agent's quota,** which should be back at ${utc(hold.until)}.`
        : "**Waiting for the agent's login** to be renewed.";
    case "unpause":
      return "**Paused.** I will go on after `forgehand unpause`.";
    case "budget":
      return `**Waiting for midnight UTC,** at this project's daily limit of ${amount(hold.dailyUsd, "usd")}.`;
  }
}

export function vmReport(report: VmReport): string {
  switch (report.state) {
    case "all_paused":
      return allArePaused(report.project);
    case "no_project":
      return `There is no project called ${code(report.project)}, so I have done nothing. Give a project's name, or none for all.`;
    case "blocked":
      return `The VM ${code(report.vm)} is blocked: ${quoted(report.reason)}. No run starts on it. ${howToLift(report.vm)}`;
    case "ready":
      return sentences(
        `The VM ${code(report.vm)} is ready.`,
        report.hostKey && `Its host key, which I now trust, is ${code(report.hostKey)}.`,
      );
    case "unknown":
      return `There is no VM or project called ${code(report.vm)}. The VMs are ${report.known.map(code).join(", ")}.`;
  }
}
