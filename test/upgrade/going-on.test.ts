// Today's services on what an earlier release left. Its forge and chat are gone, so they are down throughout.
import { connect } from "@forgehand/db";
import { describe, expect, onTestFinished } from "vitest";
import { applyReports } from "../../services/vm/src/reports.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";
import { fixtureOf, RELEASES } from "./fixture.ts";

const ANSWERS = { architecture: "approve", plan: "approve", start: "start milestone 1" };
const gist = ({ title, owner, stage, waitingFor, ask, milestone, pr, failure, spent }) => ({
  [title]: { owner, stage, waitingFor, ask, milestone, pr, failure, spent },
});
const byTitle = (items) => Object.assign({}, ...items.map(gist));

function configure(world, { config }) {
  world.proxy.fail("anything", 503);
  Object.assign(world.config, structuredClone(config));
  world.config.forges.main.url = world.config.chats.team.url = world.proxy.url;
  for (const agent of Object.values(world.config.agents)) agent.command = world.agent.command;
  world.repository = { fullName: config.projects.demo.repo };
}

/** Plays the vm service, which would also admit the runs that are queued. No run here blocks a VM or pauses an agent. */
async function endRunsUnderWay(world) {
  const db = connect(world.env.DATABASE_URL, 10_000);
  onTestFinished(() => db.$disconnect());
  const context = { config: { agents: new Map() } };
  await until("no run under way", async () => {
    await db.$transaction((tx) => applyReports(context, tx));
    return (await db.run.count({ where: { state: "running" } })) === 0;
  });
}

async function goOn(world, fixture) {
  const listed = async () => (await world.api("/api/items")).items;
  const say = (item, text) =>
    world.api(`/api/items/${item.id}/messages`, { text, rev: item.ask?.rev, operator: "lead" });
  const idOf = (title) => fixture.items.find((item) => item.title === title).id;
  const none = (rows) => until(`no ${rows}`, async () => (await world.sql(`SELECT 1 FROM ${rows}`)).length === 0);
  const allHandled = () => none(`"Event" WHERE "handledAt" IS NULL AND "dueAt" IS NULL`);

  // However old the fixture gets, its asks have time left.
  await world.sql(
    `UPDATE "Event" SET "dueAt" = now() + interval '1 day' WHERE "handledAt" IS NULL AND "dueAt" IS NOT NULL`,
  );
  expect(await listed()).toMatchObject(fixture.items);
  for (const { id } of fixture.items) {
    const rowsOf = (table) => fixture.tables[table].filter(({ itemId }) => itemId === id);
    const { asks, runs, history } = await world.api(`/api/items/${id}`);
    expect([asks.length, runs.length, history.length > 0]).toEqual([rowsOf("Ask").length, rowsOf("Run").length, true]);
  }

  // The gate handles what was waiting. Then it works each item out afresh, and comes to what the release showed.
  await world.serve(["gate"]);
  await allHandled();
  for (const { id, title, issue } of fixture.items) {
    const q = encodeURIComponent(`${title.toUpperCase()} #${issue}`);
    expect(await world.api(`/api/items?q=${q}`), title).toEqual({
      items: [expect.objectContaining({ id })],
      next: null,
    });
  }
  await none(`"ChatEvent" WHERE stage = 'room'`);
  for (const item of fixture.items)
    expect(await say(item, "status"), item.title).toMatchObject({ outcome: "answered" });
  expect(byTitle(await listed())).toMatchObject({
    ...byTitle(fixture.items),
    "answer not yet handled": { stage: "working", ask: null },
    "assignment not yet handled": { stage: "planning" },
  });

  fixture.unpackData(world.folder);
  await world.serve(["executor"]);
  await endRunsUnderWay(world);
  await allHandled();
  const lost = { waitingFor: "operator", ask: { kind: "recovery" } };
  expect(byTitle(await listed())).toMatchObject({
    "plan ends unseen": { waitingFor: "approval" },
    "build ends unseen": { stage: "working", ask: null, failure: null },
    "build cut off": lost,
    "being stopped": lost,
    "under review": lost,
    "red CI being repaired": lost,
    "conflict being repaired": lost,
    "relevance being checked": { waitingFor: "approval" },
  });
  const has = async (rows, title) => (await world.sql(`SELECT 1 FROM ${rows} "itemId" = '${idOf(title)}'`)).length;
  expect(await has(`"Effect" WHERE type = 'pull.publish' AND`, "build ends unseen")).toBe(1);
  expect(await has(`"Bundle" WHERE`, "build cut off")).toBe(1);
  const { text } = await world.api(`/api/items/${idOf("build ends unseen")}/runs/2/log`);
  expect(text).toMatch(/^working\nfinished implement\n/);
  expect(world.agent.runs()).toEqual([]);

  for (const item of (await listed()).filter(({ ask }) => ask)) {
    const answer = await say(item, ANSWERS[item.ask.kind] ?? "continue");
    expect(answer, item.title).toMatchObject({ outcome: "accepted" });
    expect(answer.item.ask?.rev, item.title).not.toBe(item.ask.rev);
  }
  for (const item of (await listed()).filter(({ stage }) => stage !== "done" && stage !== "abandoned")) {
    expect((await say({ id: item.id }, "abandon")).item.stage, item.title).toBe("abandoned");
  }
  expect(await world.sql(`SELECT type, error FROM "Event" WHERE failures > 0`)).toEqual([]);
}

describe.each(RELEASES)("after release %s", (release) => {
  const fixture = fixtureOf(release);

  test("its database shows every item, each item goes on, and each run under way is accounted for", async ({
    world,
  }) => {
    configure(world, fixture);
    await fixture.fill(world.env.DATABASE_URL);
    await world.serve(["board"]);
    await goOn(world, fixture);
  });

  test("so does its backup", { tags: "long" }, async ({ world }) => {
    configure(world, fixture);
    await world.serve(["board"]);
    expect(await world.run("restore", fixture.backup)).toMatchObject({ code: 0, stderr: "" });
    await goOn(world, fixture);
  });
});
