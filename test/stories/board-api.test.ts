import { expect } from "vitest";
import { joinRoom } from "../chat/chat-world.ts";
import { startRoom } from "../chat/matrix/room.ts";
import { planOf } from "../support/agent.ts";
import { watchEvents } from "../support/event-stream.ts";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";

test("with the board in its own process, an item is watched, asked about again, measured and read", {
  tags: "long",
}, async ({ world }) => {
  const room = await joinRoom(world, startRoom);
  const plan = { ...planOf("Greet", "Wave"), usage: { tokens: 1_200, usd: 0.5 } };
  world.agent.script({ plan: [{ result: plan, say: "planned" }], implement: [{ waitFor: "go" }] });
  world.config.projects.demo.gates = ["architecture", "plan"];
  const board = await world.serve(["board"]);
  const workers = await world.serve(["intake", "gate", "vm", "executor", "publisher"]);
  const live = await watchEvents(board.url, SERVER_TOKEN);
  await room.isHeard();

  const issue = await world.assignedIssue();
  const thread = await room.threadOf(1);
  await thread.hears("Architecture (rev-1)");
  await world.settled();
  for (let tries = 0; tries < 2; tries++) await world.api("/api/items/demo%231/redeliver", { key: "once" });
  await thread.say("approve", "lead", { replyTo: (await thread.hears("Copy 2")).id });

  const { id, comment } = await issue.waitsFor("approval", { rev: 2 });
  await live.hears("item", (item) => item.id === id && item.ask?.rev === 2);
  const path = `/api/items/${id}`;
  const sheet = await world.api(path);
  expect(sheet).toMatchObject({
    headline: expect.stringContaining("Waiting for approval"),
    milestones: [],
    approval: null,
  });
  expect(sheet.options.slice(0, 2).map(({ command }) => command)).toEqual(["approve", "revise <what to change>"]);

  // The first copy is lost, and the second stands for it without a new deadline.
  await thread.hears("Plan (rev-2)");
  await world.settled();
  const timers = () =>
    world.sql(`SELECT key, "dueAt" FROM "Event" WHERE "handledAt" IS NULL AND "dueAt" IS NOT NULL ORDER BY id`);
  const deadlines = await timers();
  await apiOf("operator").delete(`/repos/${world.repository.fullName}/issues/comments/${comment.id}`);
  expect((await world.run("redeliver", "demo#1", "--as", "second")).stdout).toContain(
    "rev-2 of demo#1 is being posted again",
  );
  const copy = await issue.hears("Copy 2, which second asked for with the administrator's token");
  await issue.statusSays(`issuecomment-${copy.id}`);
  await thread.hears("Plan (rev-2)", 2);
  expect([await timers(), deadlines.length]).toEqual([deadlines, 2]);
  expect((await thread.posts()).filter(({ text }) => text.includes("Architecture (rev-1)"))).toHaveLength(2);
  await issue.say("approve");

  await live.hears("log", ({ itemId, run }) => itemId === id && run === 3);
  await until("the log", async () => (await world.api(`${path}/runs/3/log`)).text.startsWith("tick 1\n"));
  const following = world.run("logs", "demo#1", "-f");
  await expect(world.api(`${path}/redeliver`, {})).rejects.toThrow("409");
  const creation = world.proxy.hold("create pull request");
  world.agent.release("go");
  const request = await creation();
  await request.forward();
  request.drop();
  expect(await following).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^tick 1\n(tick \d+\n)*finished implement\n$/),
    stderr: expect.stringContaining("waiting for merge"),
  });
  expect(await world.api(path)).toMatchObject({
    approval: { rev: 2, by: "lead" },
    milestones: [
      { title: "Greet", state: "current", pulls: [{ number: 2, state: "open" }] },
      { title: "Wave", state: "waiting", pulls: [] },
    ],
  });

  const bull = await world.api("/queues/api/queues?activeQueue=executor&status=completed&jobsPerPage=100");
  expect(bull.queues).toHaveLength(9);
  const jobs = bull.queues.flatMap((queue) => queue.jobs.map(({ name }) => name));
  expect(jobs).toContain("demo#1 run 3: news from its VM");
  expect(jobs.filter((name) => !/^(demo#1|VM local)\b.*: /.test(name))).toEqual([]);

  await workers.stop();
  const metrics = await (
    await world.request("/metrics", { headers: { authorization: `Bearer ${SERVER_TOKEN}` } })
  ).text();
  expect(metrics.split("\n")).toEqual(
    expect.arrayContaining([
      'forgehand_items{project="demo",stage="pr_open"} 1',
      'forgehand_runs_total{project="demo",role="plan",outcome="result"} 1',
      'forgehand_adoptions_total{effect="pull.publish"} 1',
      'forgehand_spend_usd_total{project="demo"} 0.5',
      'forgehand_stage_seconds_count{stage="planning"} 1',
      expect.stringMatching(/^forgehand_forge_requests_total\{forge="main",method="POST",status="201"\} \d+$/),
    ]),
  );

  await board.stop();
  expect((await world.run("history", "demo#1")).stdout).toMatch(
    /second asked on the command line with the administrator's token for rev-2 to be posted again\.[^]*lead answered rev-2 on the issue/,
  );
  expect((await world.run("usage", "--by", "owner", "--since", "2d")).stdout).toMatch(/^lead +3 +1,200 +0\.50$/m);
  await world.sql(`UPDATE "Run" SET "endedAt" = "endedAt" - interval '2 hours' WHERE number = 1`);
  expect((await world.run("usage", "--since", "1h")).stdout).toMatch(/^demo +2 /m);
});
