import type { Config } from "@forgehand/config";
import type { VmCommand, RoomMessage, SeenAsk } from "@forgehand/shared/domain";
import type { WakeUp } from "@forgehand/queue";
import * as store from "@forgehand/db";
import { type Command, hasText, vmCommandOf } from "../language/commands.ts";
import { openingOf } from "../language/read-message.ts";
import { readRoomWords } from "../language/room-words.ts";
import { vmReport } from "../wording/holds.ts";
import { editedMessage } from "../wording/replies.ts";
import * as say from "../wording/room.ts";
import { askingItems, countLiveItems, onlyAskingItem, waitingFor } from "./waiting.ts";

const PROBLEMS_SHOWN = 5;

/** `key` is the message's own. */
type RoomContext = { tx: store.Tx; config: Config; chat: string; key: string; message: RoomMessage };

/** Empty for ordinary conversation, which gets no answer. */
export type RoomAnswer = { reply?: string; accepted?: true; wakeUp?: WakeUp };

const sourceOf = ({ chat, message }: RoomContext) => ({ channel: "chat", chat, messageId: message.messageId }) as const;

async function queueVmCommand({ tx, message }: RoomContext, command: VmCommand, reply?: string): Promise<RoomAnswer> {
  await store.addVmCommand(tx, command, message.operator);
  return { accepted: true, reply, wakeUp: { queue: "vm", group: store.VM_COMMANDS_GROUP, reason: command.type } };
}

async function status({ tx, message }: RoomContext): Promise<RoomAnswer> {
  const yours = await waitingFor(tx, message.operator);
  const { live, waiting } = await countLiveItems(tx);
  const problems = (await store.listProblems(tx)).slice(0, PROBLEMS_SHOWN).map((problem) => problem.message);
  const unopened = (await store.listRequests(tx)).filter(({ state }) => state === "waiting").length;
  return { reply: say.roomStatus(yours, waiting - yours.total, live - waiting, unopened, problems) };
}

async function forwardToItem(room: RoomContext, itemId: string, saw: SeenAsk | null): Promise<RoomAnswer> {
  const { operator, text, unreadFiles, at } = room.message;
  const source = { ...sourceOf(room), outside: true };
  const event = { type: "message", operator, text, unreadFiles, source, saw, at } as const;
  await store.addEvents(room.tx, itemId, [{ key: `chat/${room.key}`, event }]);
  return { wakeUp: { queue: "gate", group: itemId, reason: `${room.chat}: a message` } };
}

/** The work that a message asked for. */
async function requestIn({ tx, chat }: RoomContext, messageId: string | null) {
  return messageId === null ? null : store.findRequestIn(tx, chat, messageId);
}

/** A reply to the message that asked for the work goes to its item. No ask is posted there, so it answers none. */
async function belowRequest(room: RoomContext, itemId: string): Promise<RoomAnswer> {
  const item = await room.tx.item.findUnique({ where: { id: itemId }, select: { stage: true } });
  if (item?.stage) return forwardToItem(room, itemId, null);
  const opening = openingOf(room.message.text, "");
  return opening.kind === "aside" ? {} : { reply: say.notBegun() };
}

/** A command for an item is forwarded only if it is unambiguous and exactly one item has an open ask. */
async function onItemCommand(room: RoomContext, command: Command, line: string): Promise<RoomAnswer> {
  const { tx, chat, message } = room;
  const { at, thread, addressed, answersPerson } = message;
  // A bare "go" is as likely to be talk.
  const isDeliberateApproval = command.name === "approve" && (addressed || command.rev !== null);
  const isClear = isDeliberateApproval || /^(?:approve|start milestone)\b/i.test(line);
  const isPlain = thread === null && (addressed || !answersPerson) && isClear;
  const meant = isPlain && (await onlyAskingItem(tx, chat, at));
  if (meant) {
    // From the top level nobody sees that a plan has just been replaced.
    const isBare = command.name === "approve" && command.rev === null;
    const rev = isBare ? meant.oldest : meant.newest;
    return forwardToItem(room, meant.itemId, { rev, intact: !(await store.wasAskEdited(tx, meant.itemId, rev)) });
  }
  // "Answer the phone" and "allow me" are talk.
  if (!addressed && (hasText(command) || command.name === "allow" || thread !== null)) return {};
  const asking = await askingItems(tx);
  const mayBeMeant =
    addressed || isPlain || (command.name === "approve" ? asking.total : (await countLiveItems(tx)).live) > 0;
  return mayBeMeant ? { reply: say.belongsInThread(asking) } : {};
}

async function onCommand(room: RoomContext, command: Command, line: string): Promise<RoomAnswer> {
  const { tx, config } = room;
  switch (command.name) {
    case "status":
      return status(room);
    case "help":
      return { reply: say.roomHelp([...config.projects.keys()]) };
    case "vm block":
    case "vm ready": {
      const vm = store.vmNamed(config, command.vm);
      if (!vm) return { reply: vmReport({ state: "unknown", vm: command.vm, known: [...config.vms.keys()] }) };
      return queueVmCommand(room, vmCommandOf({ ...command, vm }));
    }
    case "pause":
      return queueVmCommand(room, { type: "pause", project: command.project });
    case "unpause": {
      const { project } = command;
      if (project && (await store.isEverythingPaused(tx))) return { reply: say.allArePaused(project) };
      return queueVmCommand(room, { type: "unpause", project }, say.unpaused(project));
    }
    default:
      return onItemCommand(room, command, line);
  }
}

export async function answerInRoom(room: RoomContext): Promise<RoomAnswer> {
  const { tx, config, key, message } = room;
  const projects = [...config.projects.keys()];
  const words = readRoomWords(message.addressed && message.text.trim() === "" ? "help" : message.text, projects);
  if (message.edited) {
    // Sending it again, as any other edited command must be, would start the work twice.
    if (await requestIn(room, message.messageId)) return { reply: say.requestWasEdited() };
    const isCommand = words.kind === "new" || (words.kind === "command" && !hasText(words.command));
    return isCommand ? { reply: editedMessage(true, { channel: "chat" }) } : {};
  }
  const above = words.kind === "new" && !words.isQuestion ? null : await requestIn(room, message.thread);
  if (above) return belowRequest(room, above.id);

  switch (words.kind) {
    case "talk":
      return message.addressed ? { reply: say.notUnderstood() } : {};
    case "unknown_project":
      return message.addressed || words.nearest
        ? { reply: say.unknownProject(words.name, words.nearest, projects) }
        : {};
    case "command":
      return onCommand(room, words.command, words.line);
    case "new": {
      const { project, text, allGates, isQuestion } = words;
      if (message.thread !== null) return { reply: say.onlyAtTopLevel() };
      if (text === "" && !allGates)
        return { reply: isQuestion ? say.questionMissing(project) : say.requestMissing(project) };
      const { operator, at } = message;
      const request = { key: `chat/${key}`, project, text, allGates, isQuestion, operator, source: sourceOf(room), at };
      return { accepted: true, wakeUp: (await store.addWorkRequest(tx, request)).wakeUp };
    }
  }
}
