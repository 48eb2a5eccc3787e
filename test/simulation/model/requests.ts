// Work that begins outside the forge: a request from chat or the API, or a schedule's tick. Each gets a record issue.
import { nextTick } from "@forgehand/config";
import { BOT, DAY_MS } from "../../../services/gate/src/testing/samples.ts";
import { originOf } from "../../../services/intake/src/record-issue.ts";
import { type Move, newRemark } from "../world.ts";
import { CHAT } from "./chat.ts";
import { assign } from "./people.ts";

const NIGHTLY = { project: "app", name: "nightly", cron: "0 0 * * *", timezone: "UTC" };

/** The bot hands itself the issue, in the name of the operator who asked. */
function openRecordIssue(world, request) {
  world.request = { operator: "lead", chat: null, messageId: null, ...request };
  world.item = { ...world.item, origin: originOf(world.request) };
  assign(world, BOT);
}

export function askForWork(world, dice) {
  const inChat = world.config.hasChat && dice.chance(0.6);
  const source = inChat ? { channel: "chat", chat: CHAT, messageId: "request" } : { channel: "API" };
  const question = `remark ${newRemark(world)} of many`;
  openRecordIssue(world, { ...source, text: question, isQuestion: dice.chance(0.3) });
  world.forge.timeline[0].words = { means: "ask", line: "/ask", question, isAddressed: false };
}

/** Only the first firing's item is simulated. A later one is live until a move ends it. */
const hasLiveWork = ({ item, schedule: { requests } }) =>
  requests.some((request, index) => (index === 0 ? item.kind !== "finished" : !request.hasEnded));

function takeTick(world) {
  const { schedule } = world;
  const now = new Date(world.nowMs);
  const { at, key } = world.code.dueTick(schedule, now);
  const skippedAt = hasLiveWork(world) ? at : null;
  Object.assign(schedule, { nextAt: nextTick(schedule, now), skippedAt });
  world.trace.push(`the schedule ${skippedAt ? "skips" : "fires for"} ${at}`);
  if (skippedAt || schedule.requests.some((request) => request.key === key)) return;
  schedule.requests.push({ key, firedMs: world.nowMs });
}

const unopened = ({ schedule }) => schedule.requests.find(({ isOpened }) => !isOpened);

/** A request's id follows from its key, and its issue is looked for by that id before it is created. */
function openIssue(world, { losesResponse = false } = {}) {
  const request = unopened(world);
  const { records } = world.forge;
  if (!records.some(({ key }) => key === request.key)) records.push({ key: request.key, firedMs: request.firedMs });
  request.isOpened = !losesResponse;
}

export function beginSchedule(world) {
  world.schedule = { ...NIGHTLY, nextAt: new Date(world.nowMs), requests: [] };
  takeTick(world);
  openIssue(world);
  openRecordIssue(world, { channel: "schedule", schedule: NIGHTLY.name });
}

function letNightsPass(world, dice) {
  world.nowMs += dice.pick([1, 1, 3]) * DAY_MS;
  world.trace.push("a night or more passes");
}

const isDue = ({ schedule, nowMs, config }) => config.hasProject && schedule.nextAt.getTime() <= nowMs;
const laterWork = ({ schedule }) => schedule.requests.slice(1).find(({ isOpened, hasEnded }) => isOpened && !hasEnded);

export const scheduleMoves: Move[] = [
  { weight: 30, possible: isDue, play: takeTick, settle: takeTick },
  {
    weight: 20,
    possible: unopened,
    play: (world, dice) => openIssue(world, { losesResponse: dice.chance(0.3) }),
    settle: openIssue,
  },
  { weight: 2, possible: laterWork, play: (world) => (laterWork(world).hasEnded = true) },
  { weight: 0.2, possible: () => true, play: letNightsPass },
  { weight: 6, possible: (world) => !hasLiveWork(world), play: letNightsPass },
];
