import { expect, test } from "vitest";
import { agentNameFor, agentNamesOf } from "../../packages/config/src/index.ts";
import { ROLES } from "../../packages/shared/src/domain/index.ts";
import { policyOf } from "../../services/gate/src/policy.ts";
import { load, project, refusal, withProject } from "./sample.ts";

const withAgents = (...settings) =>
  withProject(...settings).replace("vms:", "  strong: { kind: claude }\n  cheap: { kind: codex }\nvms:");

test("a role's own agent comes before agent and reviewer, and roles merge with the defaults one by one", () => {
  const defaults = "defaults: { roles: { plan: strong, repair: strong, relevance: strong } }";
  const demo = project(withAgents("reviewer: strong", "roles: { repair: cheap, relevance: null }") + defaults);

  expect(Object.fromEntries(ROLES.map((role) => [role, agentNameFor(demo, role)]))).toEqual({
    architecture: "coder",
    plan: "strong",
    plan_review: "strong",
    implement: "coder",
    review: "strong",
    repair: "cheap",
    relevance: "coder",
    answer: "coder",
  });
  expect([...agentNamesOf(demo)].toSorted()).toEqual(["cheap", "coder", "strong"]);
});

test.each([
  ["roles: { review: cheap }", true],
  ["roles: { plan_review: cheap }", false],
])("with %s, whether commits are reviewed is %s", (setting, isReviewed) => {
  const config = load(withAgents(setting));

  expect(policyOf(config, config.projects.get("demo"), false).hasReviewer).toBe(isReviewed);
});

test.each([
  [withAgents("roles: { repiar: cheap }"), 'unknown key "repiar". Did you mean "repair"?'],
  [withAgents("roles: { plan: stong }"), 'roles.plan names "stong", which is not under agents'],
  [`${withAgents()}defaults: { roles: { plan: stong } }`, 'Add it there, or use "strong"'],
  [withAgents("roles: [plan]"), 'must hold "key: value" settings, such as architecture, plan'],
])("a mistake in roles is named: %#", (content, message) => {
  expect(refusal(content)).toContain(message);
});
