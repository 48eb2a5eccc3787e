import { expect, test } from "vitest";
import { count, countStageTime, takeCounts } from "../../packages/observability/src/metrics/index.ts";
import { firstOfLastDays, groupNames } from "../../packages/db/src/index.ts";
import { saveCounts } from "../../packages/queue/src/index.ts";
import { idOf, SECRET, startBoard } from "./bench.ts";

test("10,000 items are paged, counted, scraped and summed up", { tags: "long" }, async () => {
  const board = await startBoard(10_000);
  async function pageThrough(filter) {
    const issues = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await board.get(`/api/items?${filter}&cursor=${cursor}`);
      expect(page.items.length).toBeLessThanOrEqual(100);
      issues.push(...page.items.map(({ issue }) => issue));
      cursor = page.next;
    }
    return issues;
  }
  const every = (step) => Array.from({ length: 10_000 / step }, (_, index) => 10_000 - index * step);
  expect(await pageThrough("")).toEqual(every(1));
  expect(await pageThrough("waiting=true")).toEqual(every(10));
  expect(await pageThrough("project=small&stage=pr_open&limit=30")).toEqual(every(100));
  expect(await pageThrough("owner=second")).toEqual(every(100));
  expect(await pageThrough("project=none")).toEqual([]);

  const stages = { planning: 0, working: 1_000, reviewing: 0, pr_open: 1_000, done: 8_000, abandoned: 0 };
  expect(await board.get("/api/overview")).toMatchObject({ stages, waiting: 1_000, operators: ["lead"] });
  expect(await board.get("/api/overview?project=small")).toMatchObject({ stages: { done: 0 }, waiting: 100 });
  expect((await board.get("/api/usage")).rows).toHaveLength(29);
  expect((await board.get(`/api/usage?by=owner&since=${firstOfLastDays(3)}`)).rows).toEqual([
    { day: firstOfLastDays(3), name: "lead", runs: 100, tokens: 1_000, usd: 25 },
    { day: firstOfLastDays(2), name: "second", runs: 100, tokens: 1_000, usd: 25 },
  ]);
  expect((await board.app.inject("/metrics")).body).toContain('forgehand_items{project="big",stage="done"} 8000\n');

  const { stdout } = await board.run("status");
  expect(stdout).toMatch(/^Waiting for a person \(the newest 20 of 1,000\)\nITEM.*\nsmall#10000 /);
  expect(stdout.split("\n").length).toBeLessThan(50);
});

test("a log comes in bounded pieces that join up, and bad input is refused with its cause", async () => {
  const board = await startBoard(1);
  const rows = ["first\n", "é🙂 a long row\n".repeat(50_000), `${SECRET} \u001b[2J\n`, "last\n"];
  await board.db.runLog.createMany({
    data: rows.map((text, position) => ({ runId: "run-1", position, text })).slice(1),
  });
  const path = "/api/items/big%231/runs/1/log";
  const pieces = [await board.get(path)];
  while (pieces.at(-1).more) pieces.push(await board.get(`${path}?after=${pieces.at(-1).next}`));
  const whole = pieces.map(({ text }) => text).join("");
  expect(pieces).toHaveLength(3);
  expect(whole).not.toContain(SECRET);
  expect(whole.replace(/^.*\[2J\n/m, "") === rows[0] + rows[1] + rows[3]).toBe(true);
  const { next } = pieces.at(-1);
  expect(await board.get(`${path}?after=${next}`)).toEqual({ text: "", next, ended: true, more: false });
  const tail = await board.get(`${path}?tail=true`);
  expect(tail).toMatchObject({ cut: true, more: false, next });
  expect([tail.text.slice(0, 3), whole.endsWith(tail.text), tail.text.length < 80_000]).toEqual(["é🙂", true, true]);
  expect((await board.run("logs", "big#1")).stdout.slice(-16)).toBe(" \\u001b[2J\nlast\n");

  for (const [bad, cause] of [
    [`${path}?after=soon`, "pass the `next`"],
    ["/api/items/big%231/runs/2/log", "no run 2"],
    ["/api/items/big%232/runs/1/log", "no such item"],
    ["/api/items?limit=101", "limit"],
    ["/api/usage?since=2026-02-30", "YYYY-MM-DD"],
  ]) {
    expect((await board.get(bad)).error).toContain(cause);
  }
  const { paths } = await board.get("/api/openapi.json");
  expect(Object.keys(paths["/api/events"].get.responses[200].content)).toEqual(["text/event-stream"]);
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(["/api/overview", "/api/usage", "/api/set-aside", "/api/items/{id}/redeliver"]),
  );
});

test("the list of projects gives only the settings that the API names", async () => {
  const board = await startBoard(1);
  const { projects } = await board.get("/api/projects");
  expect(Object.keys(projects[0])).toEqual([
    "name",
    "forge",
    "repo",
    "vm",
    "agent",
    "reviewer",
    "roles",
    "chat",
    "gates",
  ]);
});

test("each queue's groups are known by their item, in set-aside rows and in the names of jobs", async () => {
  const board = await startBoard(5);
  const held = [`publisher/${idOf(1)}`, `chat/team/${idOf(2)}`, "sync/1/3", "executor/run-4"];
  const others = ["chat/team", "poll/big", "publisher/new/x", "executor/vm/local", "forge/main", "sync/1/99"];
  await board.db.problem.createMany({ data: [...held, ...others].map((key) => ({ key, message: key })) });
  const { rows } = await board.get("/api/set-aside");
  expect(Object.fromEntries(rows.map(({ item, error }) => [item.issue, error]))).toEqual({
    1: held[0],
    2: held[1],
    3: held[2],
    4: held[3],
  });

  await board.sql(`UPDATE "Repository" SET "configuredAs" = NULL`);
  const { items } = await board.get("/api/items?limit=2");
  expect(items).toMatchObject([
    { frozen: true, setAside: false },
    { frozen: true, setAside: true },
  ]);
  const nameOf = groupNames(board.db);
  const names = await Promise.all([...held, "vm/local", "executor/gone"].map((key) => nameOf(...key.split(/\/(.*)/))));
  expect(names).toEqual(["big#1", "big#2 in team", "big#3", "big#4 run 1", "VM local", "gone"]);
});

test("counts outlast a failed save, stage times make a histogram, and lag follows the oldest pending row", async () => {
  const board = await startBoard(1);
  // Counts are the process's, and earlier files may have run services in it.
  takeCounts();
  await board.sql(`ALTER TABLE "Counter" RENAME TO away`);
  count("healed_duplicates", { effect: "ask.post" }, 2);
  await saveCounts(board.db);
  await board.sql(`ALTER TABLE away RENAME TO "Counter"`);
  await saveCounts(board.db);
  count("healed_duplicates", { effect: "ask.post" });
  for (const seconds of [5, 100]) countStageTime("working", seconds);
  await board.sql(`UPDATE "Event" SET "handledAt" = NULL, "createdAt" = now() - interval '1 hour'`);

  const lines = (await board.app.inject("/metrics")).body.split("\n");
  expect(lines).toEqual(
    expect.arrayContaining([
      'forgehand_healed_duplicates_total{effect="ask.post"} 3',
      'forgehand_stage_seconds_bucket{stage="working",le="60"} 1',
      'forgehand_stage_seconds_bucket{stage="working",le="+Inf"} 2',
      'forgehand_stage_seconds_sum{stage="working"} 105',
      'forgehand_queue_lag_seconds{queue="publisher"} 0',
      expect.stringMatching(/^forgehand_queue_lag_seconds\{queue="gate"\} 3\d{3}\b/),
      "forgehand_queues_up 1",
    ]),
  );
});

test("a run under way gives what it has used so far", async () => {
  const board = await startBoard(1);
  await board.sql(`UPDATE "Run" SET state = 'running', "endedAt" = NULL`);
  await board.sql(`INSERT INTO "Charge" ("runId", id, tokens, usd, estimated)
    VALUES ('run-1', gen_random_uuid(), 300, 0.5, false), ('run-1', gen_random_uuid(), 40, NULL, false)`);
  const { runs } = await board.get(`/api/items/${idOf(1)}`);
  expect(runs[0].usage).toEqual({ tokens: 340, usd: 0.5, unpriced: true });
});
