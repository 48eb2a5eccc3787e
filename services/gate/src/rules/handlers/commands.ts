// The commands that need no open ask.
import { actorName, type EventOf, type Message, type VmCommand, type BudgetUnit } from "@forgehand/shared/domain";
import { type Command, vmCommandOf } from "../../language/commands.ts";
import { idle } from "../../state/changes.ts";
import type { Item, Live, Started } from "../../state/item.ts";
import { isConsulting, isLive, limitOf, openRecovery, usedOf } from "../../state/queries.ts";
import { helpFor, statusOf } from "../../wording/offers.ts";
import { help } from "../../wording/options.ts";
import * as say from "../../wording/replies.ts";
import { statusReport } from "../../wording/status.ts";
import { acknowledge, andThen, type Decision, decline, reply, stay } from "../decision.ts";
import { stop } from "../transitions/activity.ts";
import { dropConsultations } from "../transitions/consultations.ts";
import { finish } from "../transitions/endings.ts";
import { addNotes } from "../transitions/feedback.ts";
import { onAnswer } from "./answers.ts";
import { onConsult } from "./consultations.ts";
import { allowHost } from "./hosts.ts";
import { askRelevance } from "./relevance.ts";
import { onFix } from "./their-pull.ts";

const PAUSING_CHANNELS: Message["source"]["channel"][] = ["chat", "board", "command line", "API"];

type ItemCommand = Exclude<Command, { name: "vm block" | "vm ready" | "pause" | "unpause" | "ask" | "review" | "fix" }>;

/** `note` is the lines below the command. */
export function onCommand(item: Item, message: EventOf<"message">, command: Command, note: string): Decision {
  if (item.kind === "finished" && command.name === "stop" && isConsulting(item))
    return andThen(stay(item, acknowledge(message)), dropConsultations);
  // Questions on a finished item count against its limits too.
  if (item.kind === "finished" && command.name === "budget")
    return raiseBudget(item, message, command.amount, command.unit);
  const noted = isLive(item) ? addNotes(item, note) : item;
  const pass = (order: VmCommand) =>
    stay(noted, acknowledge(message), { type: "vm.command", order, by: actorName(message) });
  switch (command.name) {
    case "ask":
    case "review":
      return onConsult(item, message, command);
    case "fix":
      return onFix(item, message, command.text);
    case "vm block":
    case "vm ready":
      return pass(vmCommandOf(command));
    case "pause":
    case "unpause":
      if (!PAUSING_CHANNELS.includes(message.source.channel))
        return stay(noted, decline(say.notTakenHere(command.name)));
      return pass({ type: command.name, project: command.project });
    default: {
      if (isLive(item)) return onItemCommand(item, message, command, note);
      if (command.name === "status") return stay(item, reply(statusOf(item)));
      if (command.name === "help") return stay(item, reply(helpFor(item)));
      const wasHandedOver = item.origin.kind !== "pull" && (item.kind === "finished" || item.shown.assignmentRefused);
      return stay(item, decline(wasHandedOver ? say.notAtWork(item) : helpFor(item)));
    }
  }
}

function onItemCommand(before: Live, message: EventOf<"message">, command: ItemCommand, note: string): Decision {
  const item = addNotes(before, note);
  const accepted = stay(item, acknowledge(message));
  const { operator: by, at } = message;
  switch (command.name) {
    case "stop": {
      const heard =
        openRecovery(item) && !isConsulting(item) ? stay(item, decline(say.alreadyStopped(item))) : accepted;
      return andThen(heard, (going) => stop(going, { cause: "stopped", by }));
    }
    case "abandon":
      return andThen(accepted, (going) => finish(going, { how: "abandoned", by, at }));
    case "complete":
      return andThen(accepted, (going) => finish(going, { how: "completed", by, at }));
    case "status":
      return stay(item, reply(statusReport(item)));
    case "help":
      return stay(item, reply(help(item)));
    case "budget":
      return raiseBudget(item, message, command.amount, command.unit);
    case "allow host":
      return allowHost(item, message, command.host);
    case "relevance":
      return askRelevance(item, message);
    default:
      return onAnswer(before, message, { ...command, rev: command.rev ?? message.about ?? null }, note);
  }
}

function raiseBudget(item: Started, message: Message, amount: number, unit: BudgetUnit): Decision {
  if (amount <= Math.max(limitOf(item, unit), usedOf(item, unit)))
    return stay(item, decline(say.budgetTooLow(item, unit)));
  const raised = { ...item, budget: { ...item.budget, [unit]: amount } };
  const wasWaiting = isLive(raised) && raised.activity.kind === "over_budget" && raised.activity.unit === unit;
  return stay(wasWaiting ? idle(raised) : raised, acknowledge(message));
}
