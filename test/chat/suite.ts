// What every chat must do, as part of the whole system.
import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { apiOf, issueOn } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";
import { joinRoom } from "./chat-world.ts";

const ledger = (world) => world.sql(`SELECT rev, state, "answeredBy", "answeredIn" FROM "Ask" ORDER BY rev`);
const roles = (world) => world.agent.runs().map((run) => run.role);

export function chatSuite(startRoom) {
  test("in an item's thread, words approve only the ask that stood above them", async ({ world }) => {
    const room = await joinRoom(world, startRoom);
    world.config.projects.demo.gates = ["architecture", "plan", "milestone"];
    world.agent.script({ plan: [{ waitFor: "plan" }] });
    await world.serve(["gate", "vm", "executor", "publisher", "board"]);
    const intake = await world.serve(["intake"]);
    await room.isHeard();
    const issue = await world.assignedIssue();
    const thread = await room.threadOf(issue.number);
    const architecture = await thread.hears("Architecture (rev-1)");
    expect(architecture.raw).toContain(room.userId("lead"));
    await issue.hears("Architecture (rev-1)");

    await room.imitate("stranger", "lead");
    await thread.say("approve", "stranger");
    await room.approve("stranger", architecture.id);
    const aside = await thread.say("> looks fine");
    await room.reactsTo(aside);
    await room.edit("lead", aside, "approve");
    await thread.hears("An edited message is never a command");
    expect(await ledger(world)).toMatchObject([{ state: "open" }]);

    await room.reactsTo(await thread.say("approve"));
    await issue.hears("lead approved rev-1 in chat.");

    // These are written under rev-1, and read only once rev-2 has been posted.
    await intake.crash();
    await thread.say("approve", "second");
    const afterthought = await thread.say("Oh, and keep it short.");
    world.agent.release("plan");
    const plan = await thread.hears("Plan (rev-2)");
    await world.serve(["intake"]);
    await thread.hears("lead had already answered rev-1");
    await room.reactsTo(afterthought);

    await thread.say("approve rev-1");
    await room.approve("second", architecture.id);
    await thread.hears("lead had already answered rev-1", 3);
    await room.redeliver();
    await room.catchesUp();
    expect(await issue.item()).toMatchObject({ stage: "planning", ask: { rev: 2 } });

    await room.approve("second", plan.id);
    await thread.hears("second approved rev-2 in chat.");
    await issue.hears("Ready for milestone 1");
    await issue.say("approve rev-2");
    await issue.hears("second had already answered rev-2");
    await issue.say("start milestone 1");
    await thread.hears("lead answered rev-3 on the issue");
    const { task } = await world.agent.started("implement");

    expect(task.feedback.join()).toContain("keep it short");
    expect(roles(world)).toEqual(["architecture", "plan", "implement"]);
    expect(await ledger(world)).toEqual([
      { rev: 1, state: "answered", answeredBy: "lead", answeredIn: "chat" },
      { rev: 2, state: "answered", answeredBy: "second", answeredIn: "chat" },
      { rev: 3, state: "answered", answeredBy: "lead", answeredIn: "issue" },
    ]);
    expect((await room.topLevel()).filter(({ text }) => text.includes("Add a greeting"))).toHaveLength(1);
    expect((await issue.botComments()).filter(({ body }) => body.includes("answered rev-1"))).toEqual([]);
  });

  test("a plan that was edited, on the issue or in chat, is not approved from chat", { tags: "long" }, async ({
    world,
  }) => {
    const room = await joinRoom(world, startRoom);
    await world.up();
    await room.isHeard();
    const issue = await world.assignedIssue();
    const thread = await room.threadOf(issue.number);
    await thread.hears("Plan (rev-1)");
    const comment = await issue.hears("Plan (rev-1)");
    await world.settled();

    await issue.editComment(comment, comment.body.replace("One new file.", "Nothing to see."), "writer");
    await until(
      "the edit to be read",
      async () => (await world.sql(`SELECT 1 FROM "Event" WHERE type = 'ask.edited'`)).length,
    );
    await thread.say("approve");
    const second = await thread.hears("rev-1 was edited");
    expect(second.text).toContain("One new file.");
    await world.settled();

    await room.edit("bot", second.id, "Plan (rev-2): nothing to see.");
    await room.approve("lead", second.id);
    const third = await thread.hears("rev-2 was edited");
    await world.settled();

    await room.edit("bot", third.id, "Plan (rev-3): nothing to see.");
    await room.say("lead", "approve rev-3");
    await thread.hears("rev-3 was edited");
    expect(roles(world)).toEqual(["plan"]);

    await thread.say("approve");
    await issue.hears("lead approved rev-4 in chat.");
    const approved = await issue.hears("Plan (rev-4)");
    await issue.editComment(approved, approved.body.replace("One new file.", "Nothing to see."), "writer");
    await thread.hears("The work follows the plan as I posted it");
  });

  test("a question at the top level is answered in its thread, and plans nothing", { tags: "long" }, async ({
    world,
  }) => {
    const room = await joinRoom(world, startRoom);
    world.agent.script({ answer: [{ result: { status: "answer", summary: "It is a story: README.md:1" } }] });
    await world.up();
    await room.isHeard();

    await room.say("lead", "ask demo");
    await room.hears("What would you like to know?");
    await room.reactsTo(await room.say("lead", "ask demo What is this?"));

    await (await room.threadOf(1)).hears("It is a story");
    expect(world.agent.runs().map(({ task }) => [task.role, task.question])).toEqual([["answer", "What is this?"]]);
  });

  test("the sender of a file is told that no agent gets it, and a file alone answers nothing", async ({ world }) => {
    const room = await joinRoom(world, startRoom);
    world.agent.script({ plan: [{ result: { status: "questions", questions: ["Which colour?"] } }] });
    await world.up();
    await room.isHeard();
    const request = await room.say("lead", "new demo Paint the button");
    const thread = await room.threadOf(1);
    await thread.hears("Which colour?");

    await thread.say("", "lead", { file: "answer.png" });
    expect((await thread.hears("No agent gets the files")).text).toContain("answer.png");
    await thread.say("", "lead", { file: "sketch.png", mentionBot: true });
    expect((await thread.hears("No agent gets the files", 2)).text).toContain("sketch.png");
    expect(await ledger(world)).toMatchObject([{ state: "open" }]);

    await thread.say("This blue.", "lead", { file: "blue.png" });
    expect((await thread.hears("No agent gets the files", 3)).text).toContain("blue.png");
    await thread.hears("Plan (rev-2)");
    await thread.say("", "lead", { file: "approve" });
    await thread.hears("No agent gets the files", 4);
    await room.say("lead", "", { thread: request, file: "below.png" });
    expect((await thread.hears("No agent gets the files", 5)).text).toContain("below.png");
    expect(await ledger(world)).toMatchObject([{ state: "answered" }, { state: "open" }]);
    expect(roles(world)).toEqual(["plan", "plan"]);
  });

  test("an answer written in time wins, though Forgehand is down until after the deadline", { tags: "long" }, async ({
    world,
  }) => {
    const room = await joinRoom(world, startRoom);
    world.config.projects.demo.limits = { ask: "1h" };
    const first = await world.up();
    await room.isHeard();
    const issue = await world.assignedIssue();
    const thread = await room.threadOf(issue.number);
    await thread.hears("Plan (rev-1)");
    await world.settled();

    await first.stop();
    await thread.say("approve");
    const passed = await world.sql(`
      UPDATE "Event" SET "dueAt" = now(), payload = payload || jsonb_build_object('at', now())
      WHERE type = 'ask.deadline' RETURNING 1`);
    expect(passed).toHaveLength(1);

    // The issue is read past the deadline well before the chat is.
    await room.down();
    await world.up();
    await until("the issue to be read", async () => {
      const rows = await world.sql(`
        SELECT 1 FROM "Watch", "Event" WHERE type = 'ask.deadline' AND "syncedAt" > "dueAt" + interval '2 seconds'`);
      return rows.length > 0;
    });
    await issue.reactsTo(await issue.say("> In French."));
    expect(await ledger(world)).toMatchObject([{ state: "open" }]);
    await room.up();

    await issue.hears("lead approved rev-1 in chat.");
    expect(await ledger(world)).toEqual([{ rev: 1, state: "answered", answeredBy: "lead", answeredIn: "chat" }]);
  });

  test("work asked for at the top level gets one record issue, across a crash, and talk gets no reply", {
    tags: "long",
  }, async ({ world }) => {
    const room = await joinRoom(world, startRoom);
    await room.say("lead", "new demo This is history.");
    const first = await world.up();
    await room.isHeard();

    const creation = world.proxy.hold("create issue");
    await room.say("stranger", "new demo Not an operator.");
    await room.say("lead", "new idea: lunch at noon?");
    const wish = await room.say("second", "new demo Greet <b>@everyone</b>\nin two languages");
    await (await creation()).forward();
    await first.crash();
    for (let count = 0; count < 12; count++) await room.say("lead", `Talk number ${count}.`);
    await room.say("lead", "new demo Say goodbye");
    for (let count = 0; count < 12; count++) await room.say("second", `More talk, number ${count}.`);
    await world.up();

    const [greeting, goodbye] = [issueOn(world, 1), issueOn(world, 2)];
    const threads = [await room.threadOf(1), await room.threadOf(2)];
    for (const thread of threads) await thread.hears("Plan (rev-1)");
    await room.reactsTo(wish);
    const item = await greeting.item();
    expect(item.owner).toBe("second");
    expect(await greeting.read()).toMatchObject({
      body: expect.stringContaining(item.id),
      assignees: [{ login: "forgehand" }],
    });
    expect(world.agent.runs().map(({ task }) => task.issue.body)).toContain(
      "Greet <b>@everyone</b>\n\nin two languages",
    );

    await room.redeliver();
    await room.say("lead", "approve");
    expect((await room.hears("I cannot tell which item")).text).toMatch(/demo#1.*approval \(rev-1\).*demo#2/s);
    await room.say("lead", "status");
    expect((await room.hears("Waiting for you")).text).toMatch(/demo#2.*Say goodbye.*other operators: 1 item/s);
    await room.say("lead", "pause demo");
    await room.hears("demo was paused by lead");
    await room.say("lead", "unpause");
    await room.hears("Everything goes on");
    await room.catchesUp();

    expect(await room.topLevel()).toHaveLength(7);
    expect(roles(world)).toEqual(["plan", "plan"]);
    expect(await apiOf("operator").get(`/repos/${world.repository.fullName}/issues?state=all`)).toHaveLength(2);
    expect(await goodbye.headings()).toEqual(["Forgehand status", "Plan (rev-1)"]);
    expect(JSON.stringify(await world.sql(`SELECT payload FROM "ChatEvent"`))).not.toMatch(
      /lunch|talk|Not an operator/i,
    );
  });

  test("a long, limited or lost post arrives once, and a chat that is down holds up no pull request", {
    tags: "long",
  }, async ({ world }) => {
    const room = await joinRoom(world, startRoom);
    const summary = `Tell <!channel> and @room: <script>alert(1)</script>\n\n${"A & B, at some length. ".repeat(850)}`;
    const milestones = ["One", "Two", "Three"].map((title) => ({ title, description: "é <é> ".repeat(3_000) }));
    world.agent.script({ plan: [{ waitFor: "plan", result: { ...planOf(), summary, milestones } }] });
    room.loseNextPostResponse();
    await world.up();
    await room.isHeard();
    const issue = await world.assignedIssue();
    const thread = await room.threadOf(issue.number);
    await until("the thread to be recorded", async () => (await world.sql(`SELECT 1 FROM "Thread"`)).length);

    room.limitNextPost(2_000);
    world.agent.release("plan");
    const plan = await thread.hears("Plan (rev-1)");
    const [refusedAt, sentAt] = room.postTimes.slice(-2);
    expect(sentAt - refusedAt).toBeGreaterThanOrEqual(1_900);
    expect(plan.text).toMatch(/too long for chat.*Reply.*approve/s);
    expect(plan.raw).toContain(`/${world.repository.fullName}/issues/1`);
    expect(plan.text).toContain("<script>alert(1)</script>");
    expect(plan.raw).not.toMatch(/"type":"broadcast"|"room":true/);

    await room.down();
    await issue.approve();
    await issue.waitsFor("merge");
    await room.up();
    await thread.hears("is ready for review");
    await thread.statusSays("Waiting for review");
    await world.settled();
    expect(await room.topLevel()).toHaveLength(1);
    expect(await thread.posts()).toHaveLength(3);
  });
}
