// Where Gitea is peculiar. What every forge must do is in contract/.
import { expect } from "vitest";
import { readFeedback } from "../../services/intake/src/feedback.ts";
import { failNextJob, repositoryWithActions } from "../support/actions-runner.ts";
import { apiOf } from "../support/issue.ts";
import { adapterOf, openPull } from "../support/seeded-pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

test("Gitea's drafts by title, its list of reviewers and its short pages of reviews are read rightly", async ({
  world,
}) => {
  const pull = await openPull(world, { draft: true });
  const { number } = pull;
  const remote = adapterOf(world);
  const operator = apiOf("operator");
  expect(await operator.get(pull.path)).toMatchObject({ draft: true, title: "WIP: Say hello" });
  await operator.patch(pull.path, { title: "WIP: Greet people" });
  await remote.endDraft(number);
  expect(await operator.get(pull.path)).toMatchObject({ draft: false, title: "Greet people" });

  const names = ["a", "b", "c", "d", "e", "f"];
  await pull.review("writer", "PENDING", "hidden");
  for (const name of names) await pull.review("colleague", "COMMENT", name);
  expect(await apiOf("bot").get(`${pull.path}/reviews?page=1`)).toHaveLength(4);
  expect((await remote.listReviews(number)).map(({ body }) => body)).toEqual(names);

  await remote.requestReview(number, "operator");
  expect((await operator.get(pull.path)).requested_reviewers.map(({ login }) => login)).toContain("colleague");
  expect((await remote.findPull(number)).requestedReviewers).toEqual(["operator"]);
});

test("a failed Actions job gives the end of its log, if the repository is public or the token is an owner's", async ({
  world,
}) => {
  const fullName = await repositoryWithActions(world);
  const workflow = "on: push\njobs:\n  unit:\n    runs-on: test\n    steps:\n      - run: make\n";
  const { head } = await openPull(world, { files: { ".gitea/workflows/ci.yaml": workflow } });
  const remote = adapterOf(world);
  await failNextJob(fullName, [...Array(200).fill("compiling"), "expected 1, got 2"]);
  const failed = await until("the job to fail", async () =>
    (await remote.listStatuses(head)).find(({ state }) => state === "failed"),
  );

  const end = /^(compiling\n){48}expected 1, got 2\n$/;
  expect(await remote.readLogEnd(head, failed, 500)).toMatch(end);
  expect(await remote.readLogEnd(head, { ...failed, url: `${world.proxy.url}/elsewhere` }, 500)).toBeNull();
  expect(world.proxy.seen("anything").map(({ path }) => path)).not.toContain("/elsewhere");

  await apiOf("operator").patch(`/repos/${fullName}`, { private: true });
  expect(await remote.readLogEnd(head, failed, 500)).toBeNull();
  expect(await adapterOf(world, "operator").readLogEnd(head, failed, 500)).toMatch(end);
  world.proxy.fail("anything", 500);
  expect(await remote.readLogEnd(head, failed, 500)).toBeNull();
});

test("a cancelled job is no failure, and a job does not hide another workflow's of the same name", async ({
  world,
}) => {
  const fullName = await repositoryWithActions(world);
  const job = "    runs-on: test\n    steps:\n      - run: make\n";
  const workflow = (name) => `name: CI\non: push\njobs:\n  unit:\n${job}  after-${name}:\n    needs: unit\n${job}`;
  const files = Object.fromEntries(["a", "b", "c"].map((name) => [`.gitea/workflows/${name}.yaml`, workflow(name)]));
  const { head } = await openPull(world, { files });
  const named = async (part) => (await adapterOf(world).listStatuses(head)).filter(({ name }) => name.includes(part));
  const endedOf = async (part) => (await named(part)).filter(({ state }) => state !== "pending");

  // Gitea queues a push's workflows one by one. After a job ends, a background task posts its run's statuses again, and
  // Gitea drops a status whose state equals the newest of that name: a late repeat of the failure would swallow the
  // cancellation. The `after-` jobs show when each of these is over, since that task skips them.
  await until("three workflows", async () => (await named("after-")).length === 3);
  for (const [index, result] of ["RESULT_FAILURE", "RESULT_CANCELLED"].entries()) {
    await failNextJob(fullName, ["done"], result);
    await until("the dependent job to be skipped", async () => (await endedOf("after-")).length > index);
  }
  await failNextJob(fullName, ["done"], "RESULT_SUCCESS");

  const statuses = await until("three jobs to end", async () => {
    const ended = await endedOf("unit");
    return ended.length === 3 && ended;
  });
  expect(statuses).toMatchObject([
    { state: "failed" },
    { state: "ended", description: "Has been cancelled" },
    { state: "ended" },
  ]);
  expect(new Set(statuses.map(({ name }) => name)).size).toBe(3);
});

test("feedback that was edited after its review was submitted is reported, and not passed on", async ({ world }) => {
  const pull = await openPull(world);
  const remote = adapterOf(world);
  const begun = await pull.review("operator", "PENDING", "Begun", { 1: "Draft", 2: "Kept", 3: "Original" });
  const notes = await adapterOf(world, "operator").listReviewComments(pull.number, [String(begun.id)]);
  const edit = (role, id, body) =>
    apiOf(role).patch(`/repos/${world.repository.fullName}/issues/comments/${id}`, { body });
  const aSecondAfter = (at) => until("the next second", () => Date.now() > Date.parse(at) + 1_100);
  await aSecondAfter(notes[2].at);
  await edit("operator", notes[0].id, "Reworded while pending");
  await apiOf("operator").post(`${pull.path}/reviews/${begun.id}`, { event: "COMMENT", body: "Summary" });
  const submitted = (await remote.findTimeline(pull.number)).at(-1);
  await aSecondAfter(submitted.at);
  await edit("writer", notes[2].id, "Forged");
  await edit("writer", submitted.id, "Forged too");

  const people = { bot: "forgehand", operatorOf: (login) => (login === "operator" ? "lead" : null) };
  const background = { number: pull.number, people, known: new Map() };
  const events = await readFeedback(remote, await remote.findTimeline(pull.number), background);
  expect(events.map(({ event }) => event)).toMatchObject([
    { type: "pull.feedback", text: "Reworded while pending" },
    { type: "pull.feedback", text: "Kept" },
    { type: "message.edited", operator: "lead", places: ["the review's summary", "hello.txt:3"] },
  ]);
});

test("a member of a team that only reads is no writer, whatever the bot may see", async ({ world }) => {
  const api = apiOf("operator");
  const name = (await world.createRepository()).fullName.split("/")[1];
  const writers = () => adapterOf(world).findWriters(["writer", "outsider"]);
  expect(await writers()).toEqual(["writer"]);

  await api.post("/orgs", { username: `${name}-org` });
  await api.post(`/repos/${world.repository.fullName}/transfer`, { new_owner: `${name}-org` });
  world.repository.fullName = `${name}-org/${name}`;
  const addTeam = async (permission, member) => {
    const units_map = { "repo.code": permission, "repo.pulls": permission, "repo.issues": permission };
    const team = { name: permission, permission, units_map, includes_all_repositories: true };
    await api.put(`/teams/${(await api.post(`/orgs/${name}-org/teams`, team)).id}/members/${member}`);
  };
  await addTeam("write", "writer");
  expect(await writers()).toEqual(["writer"]);

  await addTeam("read", "outsider");
  expect(await writers()).toEqual([]);
  await api.put(`/repos/${world.repository.fullName}/collaborators/forgehand`, { permission: "admin" });
  expect(await writers()).toEqual(["writer"]);
});
