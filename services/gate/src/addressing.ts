// Which channels hear each thing that the rules say. The rules themselves know none of them.
import {
  type Effect,
  type EffectOf,
  type Event,
  isOnForge,
  type MessageSource,
  type SpokenEffect,
} from "@forgehand/shared/domain";
import type { Decision } from "./rules/decision.ts";
import type { Item } from "./state/item.ts";
import { readingFor } from "./rules/handlers/notes.ts";
import { echoOf, threadStart } from "./wording/chat.ts";
import { endingText } from "./wording/status.ts";

/** `direct` is the response to an API request. Any effect that is not spoken has just one way to go. */
export type Addressed =
  | { to: "usual"; effect: Effect }
  | { to: "direct"; effect: SpokenEffect }
  | { to: "chat"; chat: string; effect: SpokenEffect };

/** `chat` has the item's thread. */
type Audience = { label: string; chat: string | null };

function backTo(source: MessageSource, effect: EffectOf<"comment.post" | "message.acknowledge">): Addressed {
  if (source.channel === "chat") return { to: "chat", chat: source.chat, effect };
  if (!isOnForge(source)) return { to: "direct", effect };
  return { to: "usual", effect: effect.type === "comment.post" ? { ...effect, pull: source.pull } : effect };
}

/** A reply lands in the item's thread, where somebody who wrote outside it is not looking. Nor is one who thinks that they were heard. */
function whoMayMissIt(event: Event): string | null {
  if (event.type === "message.unreadable") return event.operator;
  return event.type === "message" && event.source.channel === "chat" && event.source.outside ? event.operator : null;
}

function copiesOf(effect: Effect, item: Item, event: Event, { chat, label }: Audience): Addressed[] {
  if (effect.type === "message.acknowledge") return [backTo(effect.source, effect)];
  if (effect.type === "comment.post" && effect.replyTo) {
    return [backTo(effect.replyTo, { ...effect, mention: whoMayMissIt(event) })];
  }
  const usual: Addressed = { to: "usual", effect };
  // The thread begins with the status.
  if (!chat || item.kind === "unstarted" || item.shown.status === null) return [usual];
  if (effect.type === "status.show") {
    return [usual, { to: "chat", chat, effect: { ...effect, text: threadStart(label, item) } }];
  }
  const isForAll = effect.type === "ask.post" || (effect.type === "comment.post" && !effect.pull);
  return isForAll ? [usual, { to: "chat", chat, effect }] : [usual];
}

/** A decision is repeated wherever its message cannot be seen, so that the issue and the thread each tell the whole story. */
function echoes({ item, effects }: Decision, event: Event, { chat }: Audience): Addressed[] {
  const decided = effects.some((effect) => effect.type === "message.acknowledge" && effect.as === "accepted");
  if (event.type !== "message" || !decided || item.kind === "unstarted") return [];
  const answered = effects.filter((each) => each.type === "ask.close").find(({ state }) => state === "answered");
  const text = echoOf(event, readingFor(item, event.text), answered?.rev ?? null);
  const effect = { type: "comment.post", text, mention: null } as const;

  const { source } = event;
  const onIssue: Addressed[] = isOnForge(source) ? [] : [{ to: "usual", effect }];
  const seenInThread =
    source.channel === "chat" && source.chat === chat && source.messageId !== null && !source.outside;
  return chat && !seenInThread ? [...onIssue, { to: "chat", chat, effect }] : onIssue;
}

/** An edit of the status tells nobody, so the thread gets a last word. */
function farewell(before: Item, item: Item, { chat }: Audience): Addressed[] {
  if (!chat || item.kind !== "finished" || before.kind === "finished") return [];
  if (item.ending.how === "answered") return [];
  return [{ to: "chat", chat, effect: { type: "comment.post", text: endingText(item.ending), mention: null } }];
}

export function address(before: Item, decision: Decision, event: Event, audience: Audience): Addressed[] {
  return [
    ...(before.shown.status === null ? [] : echoes(decision, event, audience)),
    ...decision.effects.flatMap((effect) => copiesOf(effect, decision.item, event, audience)),
    ...farewell(before, decision.item, audience),
  ];
}
