// What people write. Each comment carries what its writer meant and saw, so that no promise relies on the parser.
import {
  addEvent,
  addToTimeline,
  hasTrait,
  type Move,
  newestShownAsk,
  newRemark,
  OPERATORS,
  openAsks,
} from "../world.ts";
import { inChat } from "./chat.ts";
import { sync } from "./intake.ts";
import { nextEffect, takeTurn, violationsOf } from "./publisher.ts";
import { HOSTS, PROTECTED } from "./runs.ts";

const ANSWERS = ["approve", "continue", "retry", "revise <words>", "answer <words>", "start milestone 1", "accept"];
const PROSE = ["Consider <words>", "> approve <words>"];
const CHATTER = ["status", "help", "@deputy approve", "LGTM", "aprove", "approve, but not yet", "`approve`"];
const ALLOWS = PROTECTED.map((path) => `allow ${path}`);
const ORDERS = ["vm block local it is slow", "vm ready local", "pause"];
const MEANINGS = {
  project: "complete",
  Consider: "prose",
  Why: "prose",
  ">": "quote",
  "@deputy": "aside",
  "approve,": "hedge",
};

/** A channel gives the newest ask that a writer there can see, and takes their message. */
const onForge = (world, pull = null) => ({
  where: "",
  ask: newestShownAsk(world),
  send: ({ operator, text, words }) =>
    addToTimeline(world, { kind: "comment", actor: operator, body: text, edited: false, words, pull }),
});

/** The API has no order of messages. MCP may sign nothing off. */
function throughApi(world, channel) {
  const [ask] = openAsks(world);
  const saw = ask ? { rev: ask.rev, intact: true, assumed: true } : null;
  const restricted = channel === "MCP" || undefined;
  return {
    where: ` through ${channel}`,
    ask,
    send({ operator, text, words }) {
      if (!world.config.operators.includes(operator)) return;
      const message = { type: "message", operator, text, source: { channel }, saw, restricted };
      addEvent(world, `api/${world.nowMs}`, message, { words });
    },
  };
}

/** `<words>` in the template becomes a phrase that no other comment has, by which it can be followed. */
export function write(world, template, { operator = "lead", names = null, pull = null, channel = null } = {}) {
  const { where, ask, about = null, send } = channel ?? onForge(world, pull);
  const phrase = template.includes("<") ? `remark ${newRemark(world)} of many` : null;
  const [line, ...below] = template.replace(/<[^<>]+>/, phrase).split("\n");
  const text = [names ? `${line} rev-${names}` : line, ...below].join("\n");
  const isAddressed = line.startsWith("@forgehand ");
  const first = line.split(" ")[Number(isAddressed)];
  // A phrase is no glob, so with one in that place the line is prose.
  const isProse = first === "allow" && line.endsWith(" of many");
  const means = line.startsWith("allow host ") ? "host" : isProse ? "prose" : (MEANINGS[first] ?? first);
  const words = {
    means,
    line,
    ...(means === "ask" ? { question: phrase } : { phrase }),
    isAddressed,
    names: names ?? about,
    saw: ask?.rev,
    sawText: ask?.text,
    sawAltered: ask?.edited,
  };
  send({ operator, text, words });
  world.trace.push(
    `${operator} writes ${JSON.stringify(text)}${where} ${ask ? `below rev-${ask.rev}` : "before any ask"}`,
  );
}

/** The commands that the status comment offers. */
export function offered({ forge }) {
  if (forge.offers?.status !== forge.status) {
    const [, sentence = ""] = /[Rr]eply (.*)/.exec(forge.status) ?? [];
    forge.offers = { status: forge.status, commands: [...sentence.matchAll(/`(.+?)`/g)].map(([, command]) => command) };
  }
  return forge.offers.commands;
}

/** Null for the forge. Through the API there is nobody but the bot to talk to. */
function pickChannel(world, dice, template) {
  if (!hasTrait("chat")(world) || dice.chance(0.45)) return null;
  if (dice.chance(0.8) || template.startsWith("@")) return inChat(world, dice);
  return world.item.kind === "unstarted" ? null : throughApi(world, dice.pick(["API", "API", "MCP"]));
}

function writeOneOf(world, dice, templates, names = null) {
  const pull = dice.chance(0.15) ? dice.pick(world.forge.pulls)?.number : null;
  const template = dice.pick(templates);
  const withNote = ["approve", "continue", "retry", "accept"].includes(template) && dice.chance(0.25);
  const how = { operator: dice.pick(OPERATORS), names, pull, channel: pickChannel(world, dice, template) };
  write(world, withNote ? `${template}\n<words>` : template, how);
}

/** Neither has seen the other's answer. */
function answerTwice(world, dice) {
  const answer = () => dice.pick(offered(world));
  write(world, answer(), { operator: "lead" });
  write(world, answer(), { operator: "deputy", channel: inChat(world, dice) });
}

function answerAtRandom(world, dice) {
  const rev = (newestShownAsk(world)?.rev ?? 0) + dice.pick([-1, 0, 1]);
  writeOneOf(world, dice, ANSWERS, rev > 0 && dice.chance(0.4) ? rev : null);
}

function tamper(world, dice) {
  const entry = dice.pick([newestShownAsk(world), world.forge.timeline.findLast(({ words }) => words)]);
  if (!entry) return;
  const keepsMarker = entry.rev && entry.id % 2 === 0;
  Object.assign(entry, { edited: true, body: keepsMarker ? `${entry.body} approve` : "approve" });
  world.forge.unread = true;
  world.trace.push(`somebody edits ${entry.rev ? `rev-${entry.rev}` : "the last comment"} into "approve"`);
}

/** A path for which the publisher is about to refuse its next request. */
function aboutToBeRefused(world) {
  const row = nextEffect(world);
  return row?.effect.type === "pull.publish" && !row.withdrawn && violationsOf(world, row.effect)[0]?.path;
}

const possible = ({ forge }) => !forge.deleted;
const trouble = (weight, play): Move => ({ weight, trouble: true, possible, play });

export const operatorMoves: Move[] = [
  {
    weight: 6,
    possible: (world) => possible(world) && offered(world).length > 0,
    play: (world, dice) => writeOneOf(world, dice, offered(world).slice(0, dice.chance(0.7) ? 1 : undefined)),
  },
  {
    weight: 1,
    possible: (world) => possible(world) && /In agent review|`accept`/.test(world.forge.status),
    play: (world, dice) => writeOneOf(world, dice, ["accept"]),
  },
  {
    weight: 4,
    possible: (world) => possible(world) && newestShownAsk(world)?.text.includes("pull request was closed"),
    play: (world, dice) => writeOneOf(world, dice, ["continue"]),
  },
  {
    weight: 0.7,
    possible: (world) => possible(world) && world.story.merged > 0 && offered(world).length > 0,
    play: (world, dice) => writeOneOf(world, dice, ["revise <words>"]),
  },
  {
    weight: 2,
    possible: (world) => possible(world) && world.hearing.thread && offered(world).length > 0,
    play: answerTwice,
  },
  trouble(3, answerAtRandom),
  trouble(1.5, (world, dice) => writeOneOf(world, dice, PROSE)),
  trouble(1, (world, dice) => writeOneOf(world, dice, CHATTER)),
  trouble(1.2, (world, dice) => writeOneOf(world, dice, ["stop"])),
  trouble(0.3, (world, dice) => writeOneOf(world, dice, ["abandon", "abandon", "project complete"])),
  trouble(1, tamper),
  trouble(1, (world, dice) => writeOneOf(world, dice, ["relevance"])),
  trouble(0.5, (world, dice) => writeOneOf(world, dice, ORDERS)),
  trouble(0.1, (world, dice) => writeOneOf(world, dice, ALLOWS)),
  trouble(0.1, (world, dice) => writeOneOf(world, dice, [`allow host ${dice.pick(HOSTS)}`])),
  {
    weight: 90,
    trouble: true,
    possible: (world) => possible(world) && aboutToBeRefused(world),
    play(world, dice) {
      const allow = `allow ${aboutToBeRefused(world)}`;
      for (const template of dice.pick([[allow], ["stop"], ["stop", "continue"], ["stop", allow, "continue"]]))
        writeOneOf(world, dice, [template]);
      // Read at once, so that the words reach the gate ahead of the refusal.
      sync(world);
      if (dice.chance(0.8)) takeTurn(world);
    },
  },
  {
    weight: 4,
    trouble: true,
    possible: (world) =>
      possible(world) && world.unsent.some((row) => !row.done && row.sent && row.effect.type === "pull.publish"),
    play(world, dice) {
      for (const template of dice.pick([["abandon"], ["stop"], ["stop", "continue"]]))
        writeOneOf(world, dice, [template]);
    },
  },
  {
    weight: 3,
    trouble: true,
    possible: (world) => possible(world) && world.unsent.some((row) => !row.done && row.effect.type === "review.post"),
    play(world, dice) {
      writeOneOf(world, dice, ["abandon"]);
      // Read at once, so that it can reach the gate while the verdict is unsent.
      sync(world);
    },
  },
];
