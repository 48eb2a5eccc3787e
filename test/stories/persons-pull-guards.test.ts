// What intake reads of a person's pull request, and what the publisher will not do to it, whatever the gate asks.
import { workOnForge } from "@forgehand/shared/domain";
import { expect } from "vitest";
import { apiOf, issueOn } from "../support/issue.ts";
import { pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const LONG = { tags: "long" };
const scope = { paths: null, allowed: [] };

/** A writer, who is no operator, asks for the bot's review. That makes an item and starts nothing. */
async function adopt(world, { number }) {
  const pull = `/repos/${world.repository.fullName}/pulls/${number}`;
  await apiOf("writer").post(`${pull}/requested_reviewers`, { reviewers: ["forgehand"] });
  const item = await until(
    "the item",
    async () => (await world.sql(`SELECT * FROM "Item" WHERE issue = ${number}`))[0],
  );
  const events = async (type) =>
    (await world.sql(`SELECT payload FROM "Event" WHERE "itemId" = '${item.id}' AND type = '${type}' ORDER BY id`)).map(
      ({ payload }) => payload,
    );
  let sent = 0;
  return {
    item,
    events,
    last: (type) => until(type, async () => (await events(type)).at(-1)),
    /** Puts effects in the outbox, as a faulty gate might. */
    send: async (...effects) => {
      for (const effect of effects) {
        await world.sql(`INSERT INTO "Effect" ("itemId", key, type, queue, "groupName", payload) VALUES
          ('${item.id}', 'test/${++sent}', '${effect.type}', 'publisher', '${item.id}', '${JSON.stringify(effect)}')`);
      }
      await world.settled();
    },
  };
}

async function start(world) {
  world.onlyPolling("1500ms");
  await world.createRepository({ private: false });
  await world.up();
  await world.proxy.more(2, "poll");
  return `/repos/${world.repository.fullName}`;
}

test("a writer's pull request is followed, and never closed or undrafted", LONG, async ({ world }) => {
  const [repo, writer] = [await start(world), apiOf("writer")];
  await writer.post(`${repo}/branches`, { new_branch_name: "release" });
  const file = { new_branch: "feature", content: btoa("theirs") };
  const head = (await writer.post(`${repo}/contents/theirs`, file)).commit.sha;
  const opened = await writer.post(`${repo}/pulls`, {
    head: "feature",
    base: "release",
    title: "WIP: Mine",
    body: "Why",
  });
  const { number } = opened;
  const { item, events, last, send } = await adopt(world, opened);

  expect(item.origin).toEqual({ kind: "pull" });
  expect(await last("review.requested")).toMatchObject({ login: "writer", operator: null });
  const { issue } = await last("issue.read");
  const pull = { author: "writer", branch: "feature", head, baseBranch: "release", isFork: false, canPush: true };
  expect(issue).toMatchObject({ base: "release", pull, brief: { body: "Why" } });
  expect(issue.brief.isUntrusted).toBeUndefined();
  expect((await last("pull.read")).reading).toMatchObject({ number, head });

  await send(
    { type: "pull.close", number, note: "No" },
    { type: "issue.close" },
    { type: "pull.ready", number, reviewer: "lead" },
  );
  expect(await pullOn(world, number).read()).toMatchObject({ state: "open", title: "WIP: Mine", body: "Why" });

  await pullOn(world, number).review("COMMENT", "Rename it");
  expect(await last("pull.feedback")).toMatchObject({ number, operator: "lead", text: "Rename it" });
  await issueOn(world, number).edit({ state: "closed" }, "writer");
  expect(await last("pull.changed")).toMatchObject({ number, state: "closed" });
  expect(await events("issue.closed")).toEqual([]);

  await writer.post(`${repo}/contents/news`, { content: btoa("news") });
  const release = await adopt(
    world,
    await writer.post(`${repo}/pulls`, { head: "main", base: "release", title: "Release" }),
  );
  const main = (await release.last("issue.read")).issue.pull;
  expect(main).toMatchObject({ isFork: false, canPush: false });
  const push = { number: release.item.issue, branch: "main", base: "release", work: workOnForge(main.head), scope };
  await release.send({ type: "work.push", ...push });
  expect((await release.last("pull.refused")).reason).toContain("I never push to it");
});

test("a fork's branch is not mistaken for ours, and its workflows need leave", LONG, async ({ world }) => {
  const [repo, outsider] = [await start(world), apiOf("outsider")];
  const linked = await world.openIssue({ body: "Not for strangers" });
  const fork = `/repos/${(await outsider.post(`${repo}/forks`, {})).full_name}`;
  const commit = async (path) =>
    (await outsider.post(`${fork}/contents/${path}`, { content: btoa("theirs") })).commit.sha;
  const head = await commit(".circleci/config.yml");
  const words = { title: "Mine", body: `See #${linked.number}` };
  const opened = await outsider.post(`${repo}/pulls`, { head: "outsider:main", base: "main", ...words });
  const { last, events, send } = await adopt(world, opened);
  const { issue } = await last("issue.read");
  expect(issue.pull).toMatchObject({ branch: "main", head, isFork: true, canPush: false });
  expect(issue.brief).toMatchObject({ ...words, isUntrusted: true, linked: [] });

  const onFork = { number: opened.number, branch: "main", base: "main", work: workOnForge(head) };
  await send({ type: "work.push", ...onFork, scope });
  expect((await last("pull.refused")).reason).toContain("in a fork");

  const newer = await commit("more");
  const refs = `${repo}/git/refs/pull/${opened.number}/head`;
  await until("the forge to copy the commit", async () => JSON.stringify(await outsider.get(refs)).includes(newer));
  await send({ type: "work.update", ...onFork, request: 1, take: "branch" });
  const { work } = await last("work.updated");
  expect(work).toMatchObject({ head: newer, onto: newer });

  const own = { type: "pull.publish", branch: "own", base: "main", ...words, draft: false, since: opened.created_at };
  await send({ ...own, work, scope }, { ...own, work: onFork.work, scope });
  const refusal = { violations: [{ path: ".circleci/config.yml", allowable: true }] };
  expect(await events("work.refused")).toMatchObject([refusal, refusal]);
  await send({ ...own, work, scope: { ...scope, allowed: [".circleci"] } });
  const { pull } = await last("pull.published");
  await until("the new pull request to be read", async () =>
    (await events("pull.read")).some(({ reading }) => reading.number === pull.number && reading.head === newer),
  );
});

test(
  "an operator's assignment brings the reviews before it, and a review request does not",
  LONG,
  async ({ world }) => {
    const [repo, writer] = [await start(world), apiOf("writer")];
    async function reviewed(head) {
      await writer.post(`${repo}/contents/${head}`, { new_branch: head, content: btoa(head) });
      const opened = await writer.post(`${repo}/pulls`, { head, base: "main", title: head });
      await pullOn(world, opened.number).review("COMMENT", `Rename ${head}`);
      return opened;
    }
    await (await adopt(world, await reviewed("requested"))).last("pull.read");
    await issueOn(world, (await reviewed("assigned")).number).assign();

    const payloadsOf = (type) => world.sql(`SELECT payload FROM "Event" WHERE type = '${type}'`);
    await until("the assignment", async () => (await payloadsOf("issue.assigned"))[0]);
    expect(await payloadsOf("pull.feedback")).toMatchObject([{ payload: { text: "Rename assigned" } }]);
  },
);

test("an assignment from before Forgehand listened starts nothing", LONG, async ({ world }) => {
  const [repo, writer] = [await start(world), apiOf("writer")];
  // A poll that is under way writes back the time that it read.
  await world.processes.at(-1).stop();
  await world.sql(`UPDATE "Repository" SET "heardFrom" = now() + interval '1 hour'`);
  await world.up();
  await writer.post(`${repo}/contents/old`, { new_branch: "old", content: btoa("old") });
  const { number } = await writer.post(`${repo}/pulls`, { head: "old", base: "main", title: "Old" });
  await issueOn(world, number).assign();
  await world.proxy.more(3, "poll");
  await until("the syncs", async () => (await world.sql(`SELECT 1 FROM "Hint"`)).length === 0);
  expect(await world.sql(`SELECT 1 FROM "Item"`)).toEqual([]);
});
