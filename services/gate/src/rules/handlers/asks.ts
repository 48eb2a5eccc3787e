// What becomes of an ask that has been posted: its clock, and edits.
import type { Effect, EventOf } from "@forgehand/shared/domain";
import { toAsk } from "../../state/changes.ts";
import type { Item, Live } from "../../state/item.ts";
import { isLive, openAsk } from "../../state/queries.ts";
import * as say from "../../wording/notices.ts";
import { andChange, type Decision, reply, stay, tellOwner } from "../decision.ts";
import { closeAsk } from "../transitions/activity.ts";

/** An ask's time starts to run once people can see it. A recovery ask has no deadline, since expiry opens one. */
export function onAskPosted(item: Item, { rev, url, at }: EventOf<"ask.posted">): Decision {
  // A plan that a rule approved was never open.
  if (item.kind === "building" && item.approval.rule && item.approval.rev === rev)
    return stay({ ...item, approval: { ...item.approval, url } });
  const open = openAsk(item);
  if (!isLive(item) || open?.rev !== rev) return stay(item);
  const posted: Live = { ...item, activity: { kind: "asking", ask: { ...open, url } } };

  const { askMs } = item.policy;
  // A later copy takes over the links, and starts no clock.
  if (open.url !== null || askMs === null || open.subject.kind === "recovery") return stay(posted);
  const timer = (type: "ask.reminder" | "ask.deadline", afterMs: number): Effect => ({
    type: "timer.set",
    dueAt: new Date(Date.parse(at) + afterMs).toISOString(),
    fact: { type, rev },
  });
  return stay(posted, timer("ask.reminder", askMs / 2), timer("ask.deadline", askMs));
}

/** Gives the open ask its whole time again, from `at`. A deadline that comes sooner is put off when it comes. */
export function restartClock(item: Item, at: string): Item {
  const open = openAsk(item);
  if (!isLive(item) || !open || item.policy.askMs === null) return item;
  const openUntil = new Date(Date.parse(at) + item.policy.askMs).toISOString();
  if (open.openUntil && open.openUntil > openUntil) return item;
  return { ...item, activity: { kind: "asking", ask: { ...open, openUntil } } };
}

/** An open ask that was edited is posted again when somebody approves it. For an approved one that is too late. */
export function onAskEdited(item: Item, { rev }: EventOf<"ask.edited">): Decision {
  return item.kind === "building" && item.approval.rev === rev ? stay(item, reply(say.planEdited(rev))) : stay(item);
}

export function onReminder(item: Item, { rev }: EventOf<"ask.reminder">): Decision {
  const open = openAsk(item);
  if (!isLive(item) || open?.rev !== rev || item.policy.askMs === null) return stay(item);
  return stay(item, tellOwner(item, say.reminder(item, open, item.policy.askMs / 2)));
}

export function onDeadline(item: Item, { rev, at }: EventOf<"ask.deadline">): Decision {
  const open = openAsk(item);
  if (!isLive(item) || open?.rev !== rev || open.subject.kind === "recovery" || item.policy.askMs === null) {
    return stay(item);
  }
  if (open.openUntil && open.openUntil > at)
    return stay(item, {
      type: "timer.set",
      dueAt: open.openUntil,
      fact: { type: "ask.deadline", rev, extended: true },
    });
  const interrupted = open.subject;
  return andChange(closeAsk(item, { state: "expired" }), (expired) =>
    toAsk(expired, { kind: "recovery", cause: "expired", rev, interrupted }),
  );
}
