import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const reaches = (world, wanted) =>
  until(`the outcomes ${JSON.stringify(wanted)}`, async () => {
    const [row] = (await world.api("/api/outcomes?by=agent")).rows;
    return Object.entries(wanted).every(([name, figure]) => row?.[name] === figure) && row;
  });

test("polls notice that an untouched merge was reverted by a commit", { tags: "long" }, async ({ world }) => {
  world.onlyPolling("1500ms");
  await world.up();
  const issue = await world.approvedIssue();
  const { pr } = await issue.waitsFor("merge");
  await issue.merge("squash");
  const row = await reaches(world, { opened: 1, merged: 1, mergedUnedited: 1, closed: 0, reverted: 0 });
  expect(row).toMatchObject({ name: world.config.projects.demo.agent, medianHoursToMerge: expect.any(Number) });

  const { merge_commit_sha: merge } = await pullOn(world, pr.number).read();
  const change = { content: btoa("undone"), message: `Undo the greeting\n\nThis reverts commit ${merge}.` };
  await apiOf("operator").post(`/repos/${world.repository.fullName}/contents/undone.txt`, change);
  await reaches(world, { merged: 1, reverted: 1 });
});

test("webhooks tell of an edited merge, and of a pull request that reverts it", { tags: "long" }, async ({ world }) => {
  world.onlyWebhooks();
  await world.up();
  const issue = await world.approvedIssue();
  const { pr } = await issue.waitsFor("merge");
  const edit = await pullOn(world, pr.number).commit("extra.txt", "By hand");
  // Gitea lists a pull request's commits from its own ref, which moves some time after a push, and never after the merge.
  const ref = `/repos/${world.repository.fullName}/git/refs/pull/${pr.number}/head`;
  await until("the forge to copy the commit", async () =>
    JSON.stringify(await apiOf("operator").get(ref)).includes(edit),
  );
  // As if it had not moved in time.
  world.proxy.intercept("anything", async (request) => {
    if (!request.path.includes(`/pulls/${pr.number}/commits`)) return request.pass();
    const listed = JSON.parse((await request.forward()).body.toString()) ?? [];
    return request.answer({ status: 200, body: JSON.stringify(listed.filter(({ sha }) => sha !== edit)) });
  });
  await issue.merge();
  await reaches(world, { merged: 1, mergedUnedited: 0, mergedUnknown: 0, reverted: 0 });

  const [api, { fullName }] = [apiOf("operator"), world.repository];
  await api.post(`/repos/${fullName}/contents/undone.txt`, { new_branch: "undo", content: btoa("undone") });
  const words = { title: "Take it back", body: `Reverts ${fullName}#${pr.number}` };
  const { number } = await api.post(`/repos/${fullName}/pulls`, { ...words, head: "undo", base: "main" });
  await issue.mergePull(number);
  await reaches(world, { opened: 1, merged: 1, reverted: 1 });
});
