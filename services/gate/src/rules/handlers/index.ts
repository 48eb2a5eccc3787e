import type { Event, EventOf } from "@forgehand/shared/domain";
import type { Item } from "../../state/item.ts";
import { type Decision, stay } from "../decision.ts";
import { onAskEdited, onAskPosted, onDeadline, onReminder } from "./asks.ts";
import { onReviewRequested } from "./consultations.ts";
import { onEvidenceDue } from "./evidence.ts";
import { onFeedback, onFeedbackDue } from "./feedback.ts";
import { onRunHeld, onStalled, onVmReported, onWorkParked } from "./holds.ts";
import { onAssigned, onCloseRefused, onIssueClosed, onIssueDeleted, onUnassigned } from "./issue.ts";
import { onMention } from "./mentions.ts";
import { onEditedMessage, onMessage, onUnreadableMessage } from "./messages.ts";
import { onPullChanged, onPullPublished, onPullRead } from "./pulls.ts";
import { onPullRefused, onWorkPushed, onWorkRefused } from "./pushes.ts";
import { onAskFound, onPullFound, onRestored } from "./restoring.ts";
import { onRunEnded } from "./runs.ts";
import { onRunSpent } from "./spend.ts";
import { onRunStarted, onRunStep } from "./steps.ts";
import { onIssueRead } from "./thread.ts";
import { onWorkUpdated } from "./updates.ts";

const ignore = (item: Item) => stay(item);

const HANDLERS: { [Type in Event["type"]]: (item: Item, event: EventOf<Type>) => Decision } = {
  "issue.read": onIssueRead,
  "issue.assigned": onAssigned,
  "issue.unassigned": onUnassigned,
  "review.requested": onReviewRequested,
  "issue.closed": onIssueClosed,
  "issue.deleted": onIssueDeleted,
  "close.refused": onCloseRefused,
  message: onMessage,
  "message.edited": onEditedMessage,
  "message.unreadable": onUnreadableMessage,
  mention: onMention,
  "ask.posted": onAskPosted,
  "ask.edited": onAskEdited,
  "ask.reminder": onReminder,
  "ask.deadline": onDeadline,
  "run.held": onRunHeld,
  "run.ended": onRunEnded,
  "vm.reported": onVmReported,
  "step.stalled": onStalled,
  "pull.published": onPullPublished,
  "pull.refused": onPullRefused,
  "pull.read": onPullRead,
  "pull.changed": onPullChanged,
  "pull.feedback": onFeedback,
  "feedback.due": onFeedbackDue,
  "evidence.due": onEvidenceDue,
  "work.pushed": onWorkPushed,
  "work.refused": onWorkRefused,
  "work.updated": onWorkUpdated,
  "work.parked": onWorkParked,
  restored: onRestored,
  "ask.found": onAskFound,
  "pull.found": onPullFound,
  "run.started": onRunStarted,
  "run.step": onRunStep,
  "run.spent": onRunSpent,
  replay: ignore,
  redeliver: ignore,
};

/** Records what an event means, and calls off what it makes pointless. `next` then starts whatever is due. */
export function handle<Type extends Event["type"]>(item: Item, event: EventOf<Type> & { type: Type }): Decision {
  const type: Type = event.type;
  return HANDLERS[type](item, event);
}
