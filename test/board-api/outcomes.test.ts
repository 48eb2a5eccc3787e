import { expect, test } from "vitest";
import { SECRET, startBoard } from "./bench.ts";
import { seedOutcomes } from "./outcomes-seed.ts";

test("the outcomes count what happened in the period, by project and by agent", { tags: "long" }, async () => {
  const board = await startBoard(100);
  const { dayOf } = await seedOutcomes(board);

  const outcomes = await board.get("/api/outcomes");
  expect(outcomes.rows).toEqual([
    {
      name: "big",
      opened: 4,
      merged: 2,
      mergedUnedited: 1,
      mergedUnknown: 0,
      closed: 1,
      reverted: 1,
      medianHoursToMerge: 15,
      medianHoursWaiting: 13,
      waitingShare: 0.866667,
      usd: 9,
      usdPerMerged: 4.5,
      unpriced: false,
      failures: [
        { cause: expect.stringContaining("A run failed: <b>No</b>"), count: 2 },
        { cause: "A check failed: npm test", count: 1 },
        { cause: "CI failed: e2e", count: 1 },
      ],
    },
    expect.objectContaining({ name: "small", mergedUnedited: 0, mergedUnknown: 1, usdPerMerged: null, unpriced: true }),
  ]);
  expect(JSON.stringify(outcomes)).not.toContain(SECRET);
  expect(outcomes.total).toMatchObject({ merged: 3, medianHoursToMerge: 10, usdPerMerged: 3, unpriced: true });
  expect(outcomes.days[0]).toEqual({ day: dayOf(0), opened: 2, merged: 1, closed: 0, usd: 7 });

  expect((await board.get("/api/outcomes?by=agent&project=big")).rows).toMatchObject([
    { name: "coder", opened: 3, merged: 1, closed: 1, usdPerMerged: 6, medianHoursWaiting: 7 },
    { name: "rival", opened: 1, merged: 1, closed: 0, usdPerMerged: 3, failures: [] },
  ]);
  expect((await board.get(`/api/outcomes?since=${dayOf(72)}&project=big`)).rows).toMatchObject([
    { opened: 1, merged: 0, closed: 1, usd: 0, usdPerMerged: null, medianHoursToMerge: null, failures: [] },
  ]);
  expect(await board.get("/api/outcomes?since=2999-01-01")).toMatchObject({ rows: [], days: [] });
  for (const query of ["since=soon", "by=owner"])
    expect((await board.app.inject(`/api/outcomes?${query}`)).statusCode).toBe(400);

  const [json, words] = await Promise.all([board.run("report", "--json"), board.run("report", "--by", "agent")]);
  expect(JSON.parse(json.stdout)).toEqual(outcomes);
  expect(words.stdout).toMatch(/^coder +3 +1 +1 +1 +1 +10\.0 h +70% +6\.00 +6\.00$/m);
  expect(words.stdout).toMatch(/^coder +1 +CI failed: e2e$/m);
});
