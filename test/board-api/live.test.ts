import { expect, test } from "vitest";
import { MAX_CLIENTS, openFeed } from "../../services/board/src/live/feed.ts";
import { until } from "../support/until.ts";
import { idOf, SECRET, startBoard, TOKEN } from "./bench.ts";

const retitle = (issue, title) => `UPDATE "Item" SET view = view || '{"title": "${title}"}' WHERE issue = ${issue}`;

test("each kind of change reaches every client, also one that commits after a later one", async () => {
  const board = await startBoard(200);
  const [one, two] = [await board.watch(), await board.watch()];
  await one.hears("reset");

  await board.db.$transaction(async (tx) => {
    await tx.$executeRawUnsafe(retitle(1, "Slow"));
    await board.sql(retitle(2, `Quick ${SECRET}`));
    expect((await one.hears("item", ({ issue }) => issue === 2)).title).not.toContain(SECRET);
  });
  for (const client of [one, two]) await client.hears("item", ({ title }) => title === "Slow");

  await board.sql(`UPDATE "Run" SET state = 'running', "endedAt" = NULL WHERE id = 'run-3'`);
  await one.hears("system");
  await board.sql(`INSERT INTO "RunLog" VALUES ('run-3', 1, 'more')`);
  expect(await one.hears("log")).toEqual({ itemId: idOf(3), run: 1 });
  await board.sql(
    `INSERT INTO "Event" ("itemId", key, type, payload) VALUES ('${idOf(4)}', 'unhandled', 'message', '{}')`,
  );
  await one.hears("item", ({ issue }) => issue === 4);
  await board.sql(`INSERT INTO "Problem" (key, message) VALUES ('publisher/${idOf(5)}', 'Held up')`);
  await one.hears("item", ({ issue, setAside }) => issue === 5 && setAside);
  await one.hears("system");
  await board.sql(`DELETE FROM "Problem"`);
  await one.hears("item", ({ issue, setAside }) => issue === 5 && !setAside);

  await board.sql(`UPDATE "Item" SET "updatedAt" = now()`);
  await one.hears("reset");
});

test("clients are bounded, and one that leaves makes room", async () => {
  const board = await startBoard(1);
  const clients = await Promise.all(Array.from({ length: MAX_CLIENTS }, () => board.watch()));
  const refused = await fetch(`${board.url}/api/events`);
  expect([refused.status, (await refused.json()).error]).toEqual([429, expect.stringContaining("live clients")]);
  clients[0].close();
  await until("room for one more", async () => (await fetch(`${board.url}/api/events`)).ok);
});

test("a client that reads nothing is dropped, and the one that reads goes on", async () => {
  const board = await startBoard(1);
  const feed = openFeed(board.context, (data) => JSON.stringify(data).padEnd(400_000));
  const credential = { kind: "token", secret: TOKEN };
  const [stalled, reading] = [feed(credential), feed(credential).resume()];
  await until("the stalled client to go", () => board.sql(retitle(1, "Again")).then(() => stalled.destroyed));
  const frames = [];
  reading.on("data", (chunk) => frames.push(String(chunk).trim()));
  await board.sql(retitle(1, "Once more"));
  const frame = await until("the next change", () => frames.find((text) => text.includes("Once more")));
  expect(frame).toContain("event: item");
  reading.destroy();
});
