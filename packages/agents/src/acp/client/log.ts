// Turns the protocol's updates into the run's log.
import type { ContentBlock, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { cutMiddle } from "@forgehand/shared/text";
import type { ClientEvent } from "../events.ts";

const ALIVE_EVERY_MS = 250;
const MAX_LINE = 100_000;
const MAX_MESSAGE = 4_000_000;
const MAX_OPEN_CALLS = 1_000;

type Call = Pick<ToolCallUpdate, "kind" | "title" | "content"> & { isShown: boolean };
export type Log = ReturnType<typeof createLog>;

export const emit = (event: ClientEvent) => void process.stdout.write(`${JSON.stringify(event)}\n`);

const textOf = (block: ContentBlock) => (block.type === "text" ? block.text : "");

function outputOf({ content }: Call): string {
  const parts = (content ?? []).map((part) => {
    if (part.type === "content") return textOf(part.content);
    return part.type === "diff" ? `Changed ${part.path}` : "";
  });
  return parts.filter(Boolean).join("\n");
}

export function createLog() {
  const calls = new Map<string, Call>();
  let message = { id: "", text: "", isOpen: false };
  // Text comes in pieces, and a secret that was split over two lines of the log would not be masked.
  let unfinished = "";
  let aliveAt = 0;

  const print = (text: string) => emit({ type: "acp.text", text: cutMiddle(text, MAX_LINE) });

  function flush() {
    if (unfinished) print(unfinished);
    unfinished = "";
  }

  /** The agent's other output can come between two pieces of a line, and goes ahead of that line. */
  const add = (event: Extract<ClientEvent, { text: string }>) =>
    emit({ ...event, text: cutMiddle(event.text, MAX_LINE) });

  function endMessage() {
    flush();
    message.isOpen = false;
  }

  function alive() {
    if (Date.now() - aliveAt < ALIVE_EVERY_MS) return;
    aliveAt = Date.now();
    emit({ type: "acp.alive" });
  }

  function onText(text: string, id: string) {
    if (!message.isOpen || id !== message.id) {
      flush();
      message = { id, text: "", isOpen: true };
    }
    if (message.text.length < MAX_MESSAGE) message.text += text;
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) print(line);
    if (unfinished.length > MAX_LINE) flush();
  }

  /** A call is announced before its input is known, and each update has only what has changed. */
  function onCall({ toolCallId, status, kind, title, content }: ToolCallUpdate) {
    const known = calls.get(toolCallId);
    if (!known) endMessage();
    const call = {
      kind: kind ?? known?.kind,
      title: title ?? known?.title,
      content: content ?? known?.content,
      isShown: known?.isShown || (status ?? "pending") !== "pending",
    };
    if (call.isShown && !known?.isShown) add({ type: "acp.call", kind: call.kind ?? "tool", text: call.title ?? "" });
    if (status !== "completed" && status !== "failed") {
      if (known || calls.size < MAX_OPEN_CALLS) calls.set(toolCallId, call);
      return;
    }
    calls.delete(toolCallId);
    const output = [outputOf(call).trimEnd(), status === "failed" ? "Failed." : ""].filter(Boolean).join("\n");
    if (output) add({ type: "acp.output", text: output });
  }

  return {
    add,
    write: print,
    flush,
    alive,
    note: (text: string) => print(`[forgehand] ${text}`),
    kindOfCall: (id: string) => calls.get(id)?.kind,
    /** What the agent said last in this turn. */
    lastMessage: () => message.text,
    beginTurn() {
      flush();
      message = { id: "", text: "", isOpen: false };
    },
    /** Gives whether the update shows the model at work. */
    show(update: SessionUpdate): boolean {
      if (update.sessionUpdate === "agent_message_chunk") onText(textOf(update.content), update.messageId ?? "");
      else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") onCall(update);
      else if (update.sessionUpdate === "plan") {
        const steps = update.entries.map(({ content, status }) => `${content} (${status})`);
        add({ type: "acp.call", kind: "plan", text: steps.join("; ") });
      } else return update.sessionUpdate === "agent_thought_chunk";
      return true;
    },
  };
}
