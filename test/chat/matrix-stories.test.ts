/** @module-tag matrix */
import { expect } from "vitest";
import { issueOn } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";
import { joinRoom } from "./chat-world.ts";
import { startRoom } from "./matrix/room.ts";

test("a job goes from `use` to `project complete` in chat, with a blocked VM cleared on the way", {
  tags: "long",
}, async ({ world }) => {
  const room = await joinRoom(world, startRoom);
  world.agent.script({ implement: [{ result: { status: "reimage", reason: "the disk is read-only" } }] });
  // A listener that stood still for longer than its lease would rightly be replaced.
  world.config.lease = "1m";
  await world.up();
  await world.serve(["intake"]);
  await room.isHeard();

  const wish = await room.say("lead", "use demo Add a greeting");
  const [thread, issue] = [await room.threadOf(1), issueOn(world, 1)];
  const architecture = await thread.hears("Architecture (rev-1)");
  await room.reactsTo(await room.say("lead", "> In French.", { thread: wish }));
  await room.edit("lead", wish, "use demo Add a warm greeting");
  await room.hears("the edit changes nothing");
  await room.say("lead", "approve", { replyTo: await room.say("second", "May I take Friday off?") });
  await room.hears("I cannot tell which item");
  // With one item asking, the top level can mean no other.
  await room.say("lead", "approve");
  const plan = await thread.hears("Plan (rev-2)");
  await room.say("second", "approve");
  expect((await thread.hears("lead had already answered rev-1")).raw).toContain(room.userId("second"));
  await thread.say("approve", "lead", { replyTo: architecture.id });
  await thread.hears("lead had already answered rev-1", 2);
  await room.say("lead", "approve", { replyTo: plan.id });
  await thread.hears("Ready for milestone 1");
  await thread.say("start milestone 1");

  expect((await room.hears("The VM local is blocked")).text).toMatch(/vm ready local.*the disk is read-only/s);
  await thread.hears("This is waiting for the VM");
  await room.say("lead", "vm ready demo");
  await room.hears("is ready");
  await thread.hears("is ready for review");

  await thread.say("project complete");
  await issue.isDoneAndClosed();
  await thread.hears("lead called it complete");
  await thread.statusSays("Done.");
  await world.settled();
  expect(await room.topLevel()).toHaveLength(5);
  expect(await issue.pullRequests()).toMatchObject([{ state: "closed" }]);
  expect(await world.sql(`SELECT DISTINCT "answeredIn" FROM "Ask"`)).toEqual([{ answeredIn: "chat" }]);
  expect(world.log().match(/Listening in the chat/g)).toHaveLength(1);
});

test("a forge that stays out of reach is reported in chat, where the work still goes on", { tags: "long" }, async ({
  world,
}) => {
  const room = await joinRoom(world, startRoom);
  await world.up();
  // A fact that the gate cannot handle holds up nothing that follows.
  await world.sql(`
    INSERT INTO "ChatEvent" (chat, key, stage, payload, "createdAt")
    VALUES ('team', 'bad', 'room', '{"type": "vm.reported"}', now() - interval '1 hour')`);
  await room.hears("I could not handle a message");
  const issue = await world.assignedIssue();
  const thread = await room.threadOf(issue.number);
  const plan = await thread.hears("Plan (rev-1)");
  await issue.waitsFor("approval");

  world.proxy.fail("list pull requests", 503, { "retry-after": "60" });
  await room.approve("lead", plan.id);
  await room.hears("answered 503");
  await thread.say("abandon");
  await thread.hears("Abandoned");
  expect(await issue.pullRequests()).toEqual([]);
});

test("at the top level, `go` approves only with a mention or a rev", { tags: "long" }, async ({ world }) => {
  const room = await joinRoom(world, startRoom);
  world.config.projects.demo.gates = ["architecture", "plan", "milestone"];
  await world.up();
  await room.isHeard();
  const thread = await room.threadOf((await world.assignedIssue()).number);
  await thread.hears("Architecture (rev-1)");
  await world.settled();

  await room.say("lead", "go");
  await room.hears("I cannot tell which item");
  await room.say("lead", "go", { mentionBot: true });
  await thread.hears("Plan (rev-2)");
  await world.settled();
  await room.say("lead", "go rev-2");
  await thread.hears("Ready for milestone 1");
});

test("a quota that stays spent is announced once, and uses up no runs", { tags: "long" }, async ({ world }) => {
  const room = await joinRoom(world, startRoom);
  world.config.projects.demo.limits = { itemRuns: 2 };
  const limited = { result: { status: "limited", retryAfterSeconds: 3600 } };
  world.agent.script({ plan: [limited, limited, limited, {}] });
  await world.up();
  await room.isHeard();
  const issue = await world.assignedIssue();

  for (const tries of [1, 2, 3]) {
    await world.agent.started("plan", tries);
    await until(
      "the pause to be told",
      async () => (await world.sql(`SELECT 1 FROM "Problem" WHERE 'team' = ANY("toldIn")`)).length,
    );
    await world.sql(`UPDATE "Pause" SET until = now()`);
  }
  expect(await issue.waitsFor("approval")).toMatchObject({ spent: { runs: 1 } });
  await room.catchesUp();
  expect((await room.topLevel()).filter(({ text }) => text.includes("has used up its quota"))).toHaveLength(1);
});

test("stored problems of a removed chat, and that a room is encrypted, end at the next start", {
  tags: "long",
}, async ({ world }) => {
  const room = await joinRoom(world, startRoom);
  await world.sql(`
    INSERT INTO "Problem" (key, message, "toldIn")
    VALUES ('listen/gone', 'Of a removed chat.', '{team}'), ('encrypted/team', 'Encrypted.', '{team}')`);
  await world.up();
  await room.isHeard();
  expect(await world.sql(`SELECT key FROM "Problem"`)).toEqual([]);
});
