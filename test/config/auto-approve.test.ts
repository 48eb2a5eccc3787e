import { expect, test } from "vitest";
import { policyOf } from "../../services/gate/src/policy.ts";
import { load, project, refusal, SAMPLE, withProject } from "./sample.ts";

test("there is no rule by default, with `gates: []`, or for work that asked for all gates", () => {
  expect(project(SAMPLE).autoApprove).toBeNull();
  expect(project(withProject("gates: []"))).toMatchObject({ autoApprove: null, gates: ["plan"] });
  const config = load(withProject("autoApprove: { label: auto }"));
  const ruleFor = (allGates) => policyOf(config, config.projects.get("demo"), allGates).autoApprove;
  expect([ruleFor(false), ruleFor(true)]).toEqual([{ label: "auto", maxMilestones: null, paths: null }, undefined]);
});

test("a project adds its conditions to those of `defaults`, or turns the rule off", () => {
  const ruleWith = (own) => project(`${withProject(own)}defaults:\n  autoApprove: { paths: [docs] }\n`).autoApprove;
  expect(ruleWith("autoApprove: { maxMilestones: 1 }")).toEqual({ label: null, maxMilestones: 1, paths: ["docs"] });
  expect(ruleWith("autoApprove: null")).toBeNull();
});

test.each([
  ["{}", "needs at least one of label, maxMilestones and paths"],
  ["{ label: null }", "needs at least one of label, maxMilestones and paths"],
  ["true", "such as label, maxMilestones, paths"],
  ["{ paths: [] }", "at least one glob"],
  ['{ paths: ["!src"] }', "cannot be negated"],
  ["{ maxMilestones: 0 }", "maxMilestones"],
  ["{ label: auto, path: [docs] }", "unknown key"],
])("autoApprove: %s is refused", (rule, remedy) => {
  expect(refusal(withProject(`autoApprove: ${rule}`))).toContain(remedy);
});
