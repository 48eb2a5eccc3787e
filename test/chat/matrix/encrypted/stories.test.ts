import { expect } from "vitest";
import { until } from "../../../support/until.ts";
import { test } from "../../../support/world.ts";
import { joinRoom } from "../../chat-world.ts";
import { startEncryptedRoom } from "./room.ts";

const NO_INTAKE = ["gate", "vm", "executor", "publisher", "board"];

async function planIn(world, room) {
  await room.isHeard();
  const issue = await world.assignedIssue();
  const thread = await room.threadOf(issue.number);
  const plan = await thread.hears("Plan (rev-1)");
  return { issue, thread, plan };
}

/** The bot's devices as the homeserver shows them to everybody. */
async function botKeys({ matrix: { users } }) {
  const { device_keys } = await users.lead.call("POST", "/v3/keys/query", { device_keys: { [users.bot.id]: [] } });
  return Object.values(device_keys[users.bot.id]).map(({ keys }) => keys);
}

const reports = async (room) => (await room.botPosts()).filter(({ text }) => text.includes("not acted on it"));

test("keys survive a crash, a change of replica and a change of the configuration", async ({ world }) => {
  const room = await joinRoom(world, startEncryptedRoom);
  const rest = await world.serve(NO_INTAKE);
  const first = await world.serve(["intake"]);
  const { issue, thread } = await planIn(world, room);
  await room.reactsTo(await thread.say("> Before the change."));
  const keys = await botKeys(room);
  expect(keys).toHaveLength(1);

  await world.serve(["intake"]);
  await Promise.all([first.crash(), rest.crash()]);
  // The lead goes on with a key that only the first replica was sent. The other operator's comes while nobody listens.
  const notes = [await thread.say("> With the old key."), await thread.say("> With a new key.", "second")];
  await world.serve(NO_INTAKE);
  for (const note of notes) await room.reactsTo(note);
  world.config.chats.team.settle = "2s";
  world.saveConfig();
  await until("both processes to apply it", () => world.log().split("Applied the changed configuration").length > 2);
  await thread.say("approve");
  await thread.hears("is ready for review");

  await issue.hears("lead approved rev-1 in chat.");
  expect(world.agent.runs("implement")[0].task.feedback.join()).toMatch(/Before the change.*old key.*new key/s);
  expect(await botKeys(room)).toEqual(keys);
  expect(await reports(room)).toEqual([]);
});

test("after a restore the bot is the same device, and goes on with a new session", async ({ world }) => {
  const room = await joinRoom(world, startEncryptedRoom);
  const first = await world.up();
  const { issue, thread } = await planIn(world, room);
  await room.reactsTo(await thread.say("> Before the backup."));
  await world.settled();
  expect(await world.run("backup", "yesterday.backup")).toMatchObject({ code: 0 });
  await room.catchesUp();
  await first.stop();
  const keys = await botKeys(room);
  const botSessions = async () =>
    (await room.matrix.events()).flatMap(({ sender, session }) => (sender === room.userId("bot") && session) || []);
  const before = await botSessions();

  expect(await world.run("restore", "yesterday.backup")).toMatchObject({ code: 0 });
  await world.up();
  await thread.say("approve");
  await issue.hears("lead approved rev-1 in chat.");
  await thread.hears("is ready for review");

  const after = (await botSessions()).slice(before.length);
  expect(after.length).toBeGreaterThan(0);
  expect(after.filter((session) => before.includes(session))).toEqual([]);
  expect(await botKeys(room)).toEqual(keys);
  expect(await reports(room)).toEqual([]);
});

test("a message whose key is late is acted on, and one that stays unreadable is reported once", async ({ world }) => {
  const room = await joinRoom(world, startEncryptedRoom);
  world.config.projects.demo.limits = { ask: "1h" };
  const first = await world.up();
  const { issue, thread } = await planIn(world, room);
  const { withoutKey, sendInClear } = room.matrix;

  const late = await withoutKey("lead", () => thread.say("> The key follows."));
  await late.sendKey();
  await room.reactsTo(late.id);

  await withoutKey("stranger", () => thread.say("approve", "stranger"));
  const lost = await withoutKey("lead", () => thread.say("approve"));
  await withoutKey("second", () => room.say("second", "status"));
  const relation = { rel_type: "m.thread", event_id: thread.id };
  await sendInClear("lead", "m.room.message", { msgtype: "m.text", body: "approve", "m.relates_to": relation });
  expect((await thread.hears("I could not decrypt a message from lead")).raw).toContain(room.userId("lead"));
  await room.hears("I could not decrypt a message from second");
  await thread.hears("was not encrypted");
  await world.settled();

  // The ask's first deadline passes, and the key comes after all.
  await first.stop();
  await world.sql(`UPDATE "Event" SET "dueAt" = now() WHERE type = 'ask.deadline'`);
  await lost.sendKey();
  await world.up();
  await room.redeliver();
  await room.catchesUp();
  await until(
    "the deadline to be put off",
    async () => (await world.sql(`SELECT 1 FROM "Event" WHERE type = 'ask.deadline'`)).length === 2,
  );
  expect(await reports(room)).toHaveLength(3);
  expect(await world.sql(`SELECT rev, state FROM "Ask"`)).toEqual([{ rev: 1, state: "open" }]);

  await thread.say("approve");
  await issue.hears("lead approved rev-1 in chat.");
});
