// Calling off what an item is doing.
import type { AskEnd } from "@forgehand/shared/domain";
import type { Recovery, Stop } from "../../state/ask.ts";
import { idle, toAsk, withPull } from "../../state/changes.ts";
import type { Live } from "../../state/item.ts";
import { isOnPull, openAsk } from "../../state/queries.ts";
import { andChange, andThen, type Decision, stay } from "../decision.ts";
import { dropConsultations } from "./consultations.ts";

/** Closes the open ask, if there is one, and leaves the item idle. */
export function closeAsk<I extends Live>(item: I, end: AskEnd = { state: "superseded" }): Decision<I> {
  const rev = openAsk(item)?.rev;
  if (rev === undefined) return stay(idle(item));
  const lastAnswer = end.state === "answered" ? { rev, by: end.by } : item.lastAnswer;
  return stay(idle({ ...item, lastAnswer }), { type: "ask.close", rev, ...end });
}

/** Calls off the run, the push or the ask, and leaves the item idle. */
export function dropActivity<I extends Live>(item: I): Decision<I> {
  const { activity } = item;
  if (activity.kind === "running") return stay(idle(item), { type: "run.stop", vm: activity.vm, run: activity.run });
  return activity.kind === "publishing" ? stay(idle(item), { type: "pull.withdraw" }) : closeAsk(item);
}

export function dropRelevance<I extends Live>(item: I): Decision<I> {
  return item.relevance ? stay({ ...item, relevance: null }, { type: "run.stop", ...item.relevance }) : stay(item);
}

/** Stops and keeps the work. A run is waited for, because its commits come back with its end. */
export function stop(item: Live, why: Stop): Decision<Live> {
  return andThen(andThen(dropRelevance(item), dropConsultations), (left) => stopActivity(left, why));
}

function stopActivity(item: Live, why: Stop): Decision<Live> {
  const { activity } = item;
  if (activity.kind === "stopping") return stay({ ...item, activity: { ...activity, resume: null } });
  const subject = openAsk(item)?.subject ?? null;
  if (subject?.kind === "recovery") return stay(amendRecovery(item, { stoppedSince: true }));

  const isMidPush = activity.kind === "publishing" && isOnPull(item);
  const dropped = dropActivity<Live>(isMidPush ? withPull(item, { stoppedMidPush: true }) : item);
  if (activity.kind !== "running")
    return andChange(dropped, (idled) => toAsk(idled, { kind: "recovery", ...why, interrupted: subject }));
  const { run, vm, sent } = activity;
  return stay({ ...item, activity: { kind: "stopping", run, vm, sent, stop: why, resume: null } }, ...dropped.effects);
}

function amendRecovery(item: Live, change: Partial<Pick<Recovery, "interrupted" | "stoppedSince">>): Live {
  const open = openAsk(item);
  if (open?.subject.kind !== "recovery") return item;
  return { ...item, activity: { kind: "asking", ask: { ...open, subject: { ...open.subject, ...change } } } };
}

/** What a stopped item was asking has been overtaken by events, so `continue` will not ask it again. */
export const forgetInterrupted = (item: Live) => amendRecovery(item, { interrupted: null });
