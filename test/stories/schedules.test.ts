import { expect } from "vitest";
import { apiOf, issueOn } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("a schedule opens one issue across replicas and a crash, and the next when that is done", {
  tags: "long",
}, async ({ world }) => {
  world.config.projects.demo.schedules = { tidy: { cron: "* * * * * *", text: "Add a greeting", owner: "second" } };
  const first = await world.up();
  await world.serve(["intake"]);
  const schedule = async () => (await world.api("/api/schedules")).schedules[0];
  const issue = issueOn(world, 1);
  expect(await issue.waitsFor("approval")).toMatchObject({ origin: "schedule", owner: "second" });
  expect((await issue.read()).body).toContain("The schedule `tidy` opened this for second.");

  await first.crash();
  await world.up();
  const { nextAt } = await schedule();
  await until("a later tick to be skipped", async () => (await schedule()).skippedAt >= nextAt);
  expect(await apiOf("operator").get(`/repos/${world.repository.fullName}/issues?state=all`)).toHaveLength(1);
  expect((await world.run("status")).stdout).toMatch(/^Schedules \(1\)\n.*\ndemo +tidy +\d.* UTC +#1, .*\(skipped /m);

  await issue.approve();
  const { pr } = await issue.waitsFor("merge");
  expect((await issue.pull(pr.number)).body).toContain("which the schedule tidy opened");
  await issue.merge();
  expect(await issueOn(world, pr.number + 1).waitsFor("approval")).toMatchObject({ origin: "schedule" });
});
