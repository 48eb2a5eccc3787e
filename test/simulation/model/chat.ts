// The item's thread in a chat: the publisher's posts, what operators do there, and intake's hearing of it.
import { identities } from "@forgehand/chats";
import { approvalOf, messageOf, revOf } from "../../../services/intake/src/chat/binding.ts";
import { addEffect, addEvent, ITEM_ID, type Move, OPERATORS, tick } from "../world.ts";

export const CHAT = "room";

/** Posts and messages share one order. */
const nextId = ({ chat }) => `${chat.posts.length + chat.incoming.length + 1}`.padStart(6, "0");

function addPost(world, row, post) {
  row.sent = true;
  world.chat.posts.push({ id: nextId(world), at: tick(world), ...post });
  return world.chat.posts.at(-1);
}

const nextPost = ({ chatOutbox }) => chatOutbox.find(({ done }) => !done);

function repeatOpenAsk(world, thread) {
  const ask = [...world.ledger.values()].find(({ state }) => state === "open");
  if (!ask || world.chatOutbox.some(({ done, effect }) => !done && effect.rev === ask.rev)) return;
  world.chatOutbox.push({ key: `ask/${ask.rev}/thread/${thread}`, effect: ask, createdMs: world.nowMs });
}

function ensureThread(world, row) {
  const { chat, hearing } = world;
  if (chat.posts.some(({ id, isDeleted }) => id === hearing.thread && !isDeleted)) return hearing.thread;
  const identity = identities.thread(ITEM_ID, row.key);
  const isIt = (post) => post.identity === identity && !post.isDeleted && Date.parse(post.at) >= row.createdMs;
  hearing.thread = (chat.posts.find(isIt) ?? addPost(world, row, { thread: null, identity })).id;
  repeatOpenAsk(world, hearing.thread);
  return hearing.thread;
}

/** False if the response was lost. */
function post(world, row, losesResponse) {
  const { type, rev, text } = row.effect;
  const thread = ensureThread(world, row);
  if (type === "status.show") return true;
  const identity = rev ? identities.ask(ITEM_ID, rev) : identities.inThread(ITEM_ID, row.key);
  row.result = world.chat.posts.find((each) => each.thread === thread && each.identity === identity);
  if (row.result || row.withdrawn) return true;
  const posted = addPost(world, row, { thread, identity, rev, text });
  if (rev) world.trace.push(`rev-${rev} is posted in the thread ${thread}`);
  if (!losesResponse) row.result = posted;
  return !losesResponse;
}

function takeTurn(world, { losesResponse = false } = {}) {
  const row = nextPost(world);
  const { key, effect } = row;
  if (!world.config.hasChat && effect.replyTo) addEffect(world, { key: `${key}/issue`, effect });
  const isMoot = !world.config.hasChat || effect.type === "message.acknowledge" || (row.withdrawn && !row.sent);
  row.done = isMoot || post(world, row, losesResponse);
  // Only the rows of asks are read again.
  if (row.done && !effect.rev) world.chatOutbox.splice(world.chatOutbox.indexOf(row), 1);
}

function postSeveral(world) {
  for (let left = 3; left > 0 && nextPost(world); left--) takeTurn(world);
}

const threadsOf = ({ chat }) => chat.posts.filter(({ thread }) => thread === null);
const asksIn = ({ chat }, thread) => chat.posts.filter((each) => each.rev && each.thread === thread);
const newestOf = (asks) => asks.reduce((newest, each) => (newest?.rev > each.rev ? newest : each), undefined);

function happen(world, event) {
  const id = nextId(world);
  world.chat.incoming.push({ key: id, messageId: id, at: tick(world), ...event });
}

/** A thread as the channel of a message, which may be a reply to one of its asks. Null while there is none. */
export function inChat(world, dice) {
  const threads = threadsOf(world);
  const thread = (dice.chance(0.85) ? threads.at(-1) : dice.pick(threads))?.id;
  if (!thread) return null;
  const asks = asksIn(world, thread);
  const replied = dice.chance(0.2) ? dice.pick(asks.slice(-2)) : undefined;
  return {
    where: ` in the thread ${thread}${replied ? `, in reply to rev-${replied.rev},` : ""}`,
    ask: newestOf(asks),
    about: replied?.rev,
    send: ({ operator, text, words }) => happen(world, { kind: "said", operator, text, thread, replied, words }),
  };
}

function giveThumbsUp(world, dice) {
  const target = dice.pick(world.chat.posts.filter(({ rev }) => rev).slice(-2));
  const words = { means: "approve", line: "approve", names: target.rev, saw: target.rev, sawText: target.text };
  happen(world, { kind: "thumbs_up", operator: dice.pick(OPERATORS), target, words });
  world.trace.push(`rev-${target.rev} gets a thumbs-up in the thread ${target.thread}`);
}

const lastMessage = ({ chat }) => chat.incoming.findLast(({ kind }) => kind === "said");

/** A chat that has not delivered a message yet may deliver only its new text. */
function edit(world, dice) {
  const { incoming } = world.chat;
  const message = lastMessage(world);
  const { operator, messageId, thread } = message;
  const edited = { kind: "edited", operator, messageId, thread, text: "approve" };
  const place = incoming.indexOf(message);
  if (place >= world.hearing.position && dice.chance(0.7))
    incoming[place] = { ...edited, key: messageId, at: message.at };
  else happen(world, edited);
  world.trace.push('the last message in chat is edited into "approve"');
}

function deleteThread(world) {
  threadsOf(world).at(-1).isDeleted = true;
  world.trace.push("the first message of the thread is deleted");
}

/** After a reconnection, `again` events are delivered a second time. Only operators' are stored. */
function hear(world, again = 0) {
  const { hearing, chat, config } = world;
  for (const event of chat.incoming.slice(Math.max(0, hearing.position - again))) {
    if (hearing.heard.has(event.key)) hearing.repeats = (hearing.repeats ?? 0) + 1;
    else if (config.operators.includes(event.operator)) {
      hearing.heard.set(event.key, event);
      hearing.unrouted.push(event);
    }
  }
  hearing.position = chat.incoming.length;
}

function seenAsk({ chatOutbox, inbox, code }, rev) {
  const rows = chatOutbox.filter(({ effect }) => effect.rev === rev);
  return code.asSeen(rev, {
    wasSent: rows.some(({ sent }) => sent),
    wasTaken: rows.some(({ key, sent, result }) => key === `ask/${rev}/chat` && !sent && result),
    wasEdited: inbox.has(`forge/ask/${rev}/edited`),
  });
}

function factOf(world, event) {
  const { kind, operator, messageId, text, thread, replied = null } = event;
  if (kind === "thumbs_up") return approvalOf(CHAT, operator, seenAsk(world, revOf(event.target)));
  if (kind === "edited") {
    const known = event.key !== messageId && world.hearing.heard.has(messageId);
    return { type: "message.edited", operator, text, source: { channel: "chat", chat: CHAT, messageId }, known };
  }
  const above = world.chat.posts.filter((each) => each.thread === thread && each.id < messageId);
  const rev = world.code.newestRev(above, replied);
  return messageOf(CHAT, event, rev && seenAsk(world, rev), replied);
}

function route(world) {
  const event = world.hearing.unrouted.shift();
  addEvent(world, `chat/${event.key}`, { ...factOf(world, event), at: event.at }, { words: event.words });
}

const hasNews = ({ config, hearing, chat }) => config.hasChat && hearing.position < chat.incoming.length;
const hasAsks = ({ chat, forge }) => !forge.deleted && chat.posts.some(({ rev }) => rev);
const hasThread = (world) => threadsOf(world).length > 0;

export const chatMoves: Move[] = [
  { weight: 40, possible: nextPost, play: postSeveral, settle: postSeveral },
  { weight: 4, trouble: true, possible: nextPost, play: (world) => takeTurn(world, { losesResponse: true }) },
  { weight: 25, possible: hasNews, play: (world) => hear(world), settle: hear },
  { weight: 5, trouble: true, possible: hasNews, play: (world) => hear(world, 3) },
  { weight: 40, possible: ({ hearing }) => hearing.unrouted.length > 0, play: route, settle: route },
  { weight: 1.2, possible: hasAsks, play: giveThumbsUp },
  { weight: 0.8, trouble: true, possible: lastMessage, play: edit },
  { weight: 0.2, trouble: true, possible: hasThread, play: deleteThread },
];
