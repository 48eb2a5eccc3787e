import { expect, test } from "vitest";
import { withProject } from "./add-project.ts";
import { sharedSettings } from "./shared-settings.ts";

const fileOf = (...projects) => `projects:\n${projects.map((each, index) => `  p${index}: { ${each} }\n`).join("")}`;
const sharedBy = (...projects) => sharedSettings("forgehand.yaml", fileOf(...projects));

test("only what every project has alike is shared, and mappings key by key", () => {
  const { settings } = sharedBy(
    "reviewer: critic, planReview: true, chat: a, limits: { itemUsd: 5, run: 1h }, instructions: Be brief",
    "reviewer: critic, chat: b, limits: { itemUsd: 5, run: 2h }, instructions: Be brief",
  );
  expect(settings).toEqual({ reviewer: "critic", limits: { itemUsd: "5" }, instructions: "Be brief" });
  expect(sharedBy()).toEqual({ settings: {}, withheld: [] });
});

test("a repository's own settings, its secrets and its hosts are not passed on", () => {
  const own = "repo: o/a, base: dev, checks: [make], instructions: Use tabs, env: { KEY: ${KEY} }, network: open";
  expect(sharedBy(own)).toEqual({ settings: {}, withheld: ["env", "network"] });
});

test("shared settings are written so that they read back alike, variables and nulls included", () => {
  const project = "reviewer: null, gates: [plan, milestone], limits: { itemUsd: ${USD}, cycles: 2 }";
  const { settings } = sharedBy(project);
  expect(settings).toMatchObject({ reviewer: null, limits: { itemUsd: "${USD}" } });
  expect(sharedSettings("forgehand.yaml", withProject(fileOf(project), "new", settings)).settings).toEqual(settings);
});
