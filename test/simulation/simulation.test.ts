import { randomInt } from "node:crypto";
import { describe, expect, test } from "vitest";
import { DEPTHS } from "./depths.ts";
import { simulate } from "./simulate.ts";

const { SIMULATION_REPLAY, SIMULATION_EPISODES, npm_lifecycle_event } = process.env;
const HOUR_MS = 3_600_000;
const isLong = npm_lifecycle_event === "simulate";

/** Episodes that once broke a promise. New moves change what a seed plays, so each fault also has a test beside its rule. */
const REGRESSIONS = [
  "848938843/2444",
  "1/158",
  "1843592083/12",
  "1361550962/41",
  "839736379/44",
  "1669172850/20",
  "1121196171/20",
  "1355906762/126",
  "1818222880/75/pull",
  "940977148/16/pull",
  "322282775/786",
  "1351405881/819",
  "183116350/61",
  "1708113614/1691/pull",
  "201155386/187/schedule+chat+changes+restores",
  "1181361215/415/pull+changes",
];

test.each(SIMULATION_REPLAY ? [SIMULATION_REPLAY] : REGRESSIONS)("the episode %s keeps every promise", (episode) => {
  const [seed, path, setting = "issue"] = episode.split("/");
  expect(() => simulate({ seed: Number(seed), path, setting, episodeCount: 1 })).not.toThrow();
});

describe.skipIf(SIMULATION_REPLAY)("every promise holds", { timeout: HOUR_MS }, () => {
  test.each([
    ["issue", 180, ["issue"]],
    ["discussion+chat", 50, ["discussion", "chat"]],
    ["request+chat", 20, ["request"]],
    ["schedule", 12, ["schedule"]],
    ["pull", 40, ["pull"]],
    ["fork", 12, ["fork"]],
    ["issue+chat+changes", 45, ["changes"]],
    ["issue+restores", 48, ["restores"]],
  ])("from a fixed seed, which reaches every deep state of the setting %s", (setting, episodeCount, parts) => {
    const reached = simulate({ seed: 1, episodeCount, setting });
    const depths = parts.flatMap((part) => Object.keys(DEPTHS[part]));
    expect(depths.filter((depth) => (reached[depth] ?? 0) < 3)).toEqual([]);
  });

  test("from a fresh seed", () => {
    const [seed, episodeCount] = [randomInt(2 ** 31), Number(SIMULATION_EPISODES ?? (isLong ? 5_000 : 200))];
    console.log(`Simulating ${episodeCount} episodes from the seed ${seed}`);
    const reached = simulate({ seed, episodeCount });
    if (isLong) console.table(reached);
    expect(reached["the last merge"]).toBeGreaterThan(0);
  });
});
