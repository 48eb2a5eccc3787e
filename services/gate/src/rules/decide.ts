import type { Event, Origin } from "@forgehand/shared/domain";
import { withShown } from "../state/changes.ts";
import type { Item, Policy, Unstarted } from "../state/item.ts";
import { isEditedSince, isLive } from "../state/queries.ts";
import { stageOf } from "../state/summary.ts";
import { plannedBrief } from "../state/thread.ts";
import { issueEdited } from "../wording/notices.ts";
import { statusComment } from "../wording/status.ts";
import { andThen, type Decision, reply, stay } from "./decision.ts";
import { handle } from "./handlers/index.ts";
import { pointOutLateComments } from "./handlers/thread.ts";
import { tendConsultations } from "./next/consultations.ts";
import { tendEvidence } from "./next/evidence.ts";
import { next } from "./next/index.ts";

export function newItem(policy: Policy, origin: Origin = { kind: "issue" }): Unstarted {
  const feedback = { notes: [], answers: [], given: [], dealtWith: 0, settled: [] };
  const shown = { status: null, failure: null, stalls: {}, providerTrouble: null };
  return {
    kind: "unstarted",
    policy,
    origin,
    issue: null,
    feedback,
    shown: { ...shown, issueEdited: false, assignmentRefused: false },
  };
}

/**
 * All of Forgehand's rules for one item: a handler records what the event means, and `next` starts what follows.
 * It does no I/O, and reads no clock and no random source.
 */
export function decide(before: Item, event: Event): Decision {
  const moved = andThen(handle(before, event), (item) => next(item, event.at));
  const tended = andThen(moved, (item) => tendEvidence(before, item, event));
  const consulted = andThen(tended, tendConsultations);
  const { item, effects } = andThen(andThen(consulted, pointOutEdit), pointOutLateComments);
  return showStatus({ item: withoutOldFailure(before, item), effects });
}

/** Work follows the text that was planned from. People who have since edited the issue are told so, once. */
function pointOutEdit(item: Item): Decision {
  if (!isLive(item) || item.shown.issueEdited) return stay(item);
  const planned = plannedBrief(item);
  if (!planned || !isEditedSince(item, planned)) return stay(item);
  return stay(withShown(item, { issueEdited: true }), reply(issueEdited(item)));
}

/** A failure is shown only in the stage that it happened in. */
function withoutOldFailure(before: Item, item: Item): Item {
  const hasMoved = isLive(before) && isLive(item) && stageOf(before) !== stageOf(item);
  return hasMoved ? withShown(item, { failure: null }) : item;
}

/** The status comment follows the state, and is written only when it would read differently. */
function showStatus({ item, effects }: Decision): Decision {
  if (item.kind === "unstarted") return { item, effects };
  // An answer or a review speaks for itself. A request has the status too, because its thread hangs from that.
  if (item.kind === "finished" && item.shown.status === null && item.origin.kind !== "request")
    return { item, effects };
  const text = statusComment(item);
  if (text === item.shown.status) return { item, effects };
  const status = { type: "status.show", text } as const;
  // It opens the conversation. After that it waits its turn behind what people are waiting for.
  return {
    item: withShown(item, { status: text }),
    effects: item.shown.status === null ? [status, ...effects] : [...effects, status],
  };
}
