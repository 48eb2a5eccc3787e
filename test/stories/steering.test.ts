import { expect } from "vitest";
import { done } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("of two comments during a run, the one that the agent took needs no other run", { tags: "long" }, async ({
  world,
}) => {
  const shell = 'until [ "$(wc -l <"$FORGEHAND_MESSAGES")" -ge 2 ]; do sleep 0.2; done';
  world.agent.script({ implement: [{ shell, result: { ...done("Used tabs."), read: ["2-1"] } }] });
  await world.up();
  const issue = await world.approvedIssue();
  await until("the agent", () => world.agent.runs("implement").length > 0);

  await issue.say("Use tabs.");
  await issue.say("Be brief.");

  await issue.waitsFor("merge");
  expect(world.agent.runs("repair").map(({ task }) => task)).toMatchObject([
    { feedback: ["Use tabs.", "Be brief."], dealtWith: 1 },
  ]);
});
