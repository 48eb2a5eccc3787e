import { restore } from "@forgehand/db/backup";
import { connect, migrate, readOutcomes } from "@forgehand/db";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { readMigrations } from "../../packages/db/src/migrate.ts";
import { createDatabase, query } from "../support/postgres.ts";
import { fixtureOf, RELEASES } from "./fixture.ts";

async function emptyDatabase() {
  const { url, drop } = await createDatabase(inject("postgresUrl"), { migrated: false });
  onTestFinished(drop);
  await query(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET TimeZone = 'UTC'`);
  return url;
}

/** What later migrations renamed: tables, and words in stored JSON. */
const TABLES = { Commission: "WorkRequest", Order: "VmCommand", Chain: "ReviewSlot" };
/** A run's progress has moved to a table of its own. */
const RUNS = `(SELECT run.*, progress FROM "Run" run LEFT JOIN "RunProgress" p ON "runId" = id AND p.vm = run.vm)`;
const renamed = (line) => line.replace(/"commission(?=":|\.refused")/, '"request');

/** Compares the columns that the release had. `changedIn` is a transaction's id, which a restore gives anew. */
async function expectRows(url, table, stored, where = "true") {
  const columns = Object.keys(stored[0] ?? {}).filter((name) => name !== "changedIn");
  const asLines = (rows) => rows.map((row) => JSON.stringify(columns.map((name) => row[name]))).sort();
  const from = table === "Run" ? RUNS : `"${TABLES[table] ?? table}"`;
  const rows = await query(url, `SELECT to_jsonb(t) AS row FROM ${from} AS t WHERE ${where}`);
  expect(asLines(rows.map(({ row }) => row)), table).toEqual(asLines(stored).map(renamed).sort());
}

describe.each(RELEASES)("what release %s stored", (release) => {
  const { tables: all, items, fill, backup } = fixtureOf(release);
  const { _prisma_migrations: history, ...tables } = all;

  test("keeps every row through the migrations", async () => {
    const url = await emptyDatabase();
    await fill(url);
    expect(await migrate(url)).toEqual(
      readMigrations()
        .map(({ name }) => name)
        .slice(history.length),
    );
    for (const [table, rows] of Object.entries(tables)) await expectRows(url, table, rows);
  });

  test("counts in the outcomes, with merges whose commits are still to be read", async () => {
    const url = await emptyDatabase();
    await restore(url, backup);
    const db = connect(url, 60_000);
    const { total } = await readOutcomes(db, { since: "2000-01-01" }, String).finally(() => db.$disconnect());
    const merged = tables.Event.filter(({ type, payload }) => type === "pull.changed" && payload.state === "merged");
    expect(merged.length).toBeGreaterThan(0);
    expect(total).toMatchObject({ opened: tables.PullRequest.length, merged: merged.length, mergedUnedited: 0 });
    expect(total).toMatchObject({ mergedUnknown: merged.length, medianHoursToMerge: expect.any(Number) });
  });

  test("comes back from its backup with every row but the leases, and each live item is told", async () => {
    const url = await emptyDatabase();
    expect(await restore(url, backup)).toMatchObject({ format: 1 });
    expect(await migrate(url)).toEqual([]);
    for (const [table, rows] of Object.entries({ ...tables, Lease: [], Backoff: [] })) {
      await expectRows(url, table, rows, table === "Event" ? "type <> 'restored'" : "true");
    }
    const told = await query(url, `SELECT "itemId" AS id FROM "Event" WHERE type = 'restored'`);
    const live = items.filter(({ stage }) => stage !== "done" && stage !== "abandoned");
    expect(told.map(({ id }) => id).sort()).toEqual(live.map(({ id }) => id).sort());
  });
});
