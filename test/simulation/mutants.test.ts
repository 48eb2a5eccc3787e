import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { without } from "./mutants/breaking.ts";
import { MUTANTS } from "./mutants/index.ts";
import * as promises from "./promises/index.ts";
import { AFTER_A_RESTORE, afterRestore } from "./promises/restored.ts";
import { simulate } from "./simulate.ts";

test.each(MUTANTS)("%s catches %s", (name, _, mutant, setting) => {
  expect(() => simulate({ seed: 1, episodeCount: 600, only: name, setting, mutant })).toThrow(new RegExp(`^${name}: `));
});

test("every promise has a mutant, and so has each check that takes its place after a restore", () => {
  const usual = new Map(Object.entries(promises));
  const replaced = Object.keys(AFTER_A_RESTORE).filter((name) => AFTER_A_RESTORE[name] !== usual.get(name));
  const caught = new Set(MUTANTS.map(([name]) => name));
  expect([...usual.keys(), ...replaced.map(afterRestore)].filter((name) => !caught.has(name))).toEqual([]);
});

test("every guarantee of the manual is a promise", () => {
  const page = readFileSync(new URL("../../docs/reference/guarantees.md", import.meta.url), "utf8");
  const names = [...page.matchAll(/^\| `(\w+)` \|/gm)].map(([, name]) => name);
  expect(names).toContain("nothing_lost");
  expect(names.filter((name) => !(name in promises))).toEqual([]);
});

test("a failure's seed and path replay it alone, with the same trace", () => {
  const reportOf = (options) => {
    try {
      return simulate({ ...options, mutant: { decide: without("pull.close") } });
    } catch (error) {
      return error.message;
    }
  };
  const report = reportOf({ seed: 2, episodeCount: 600, setting: "issue" });
  const [, seed, path, setting] = /SIMULATION_REPLAY=(\d+)\/(\S+)\/(\w+)/.exec(report);
  expect(report).toContain("lead assigns the bot");
  expect(reportOf({ seed: Number(seed), path, setting, episodeCount: 1 })).toBe(report);
});
