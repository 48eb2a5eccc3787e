import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { watchedPull } from "../support/seeded-pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const failing = (count) => (reading) => reading.failures.length === count;

test("polling alone reports each change of CI, head and base, and nothing while idle", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling();
  const { pull, events, reads } = await watchedPull(world);
  await pull.status("unit", "failure", { description: "2 failed", target_url: `${world.proxy.url}/build/1` });
  expect((await reads("a failure", failing(1))).failures).toEqual([
    { name: "unit", description: "2 failed", url: `${world.proxy.url}/build/1`, log: null },
  ]);
  await pull.status("unit", "pending");
  await reads("no failure", failing(0));
  await pull.status("unit", "error");
  await reads("the failure again", failing(1));

  const head = await pull.commit({ "more.txt": "more\n" });
  expect((await reads("the new head", (reading) => reading.head === head)).failures).toEqual([]);
  const base = await pull.commit({ "other.txt": "other\n" }, "main");
  await reads("the new base", (reading) => reading.base === base && reading.mergeable);

  // The feed repeats a change for a few polls, and each repeat has the reviews read.
  const paths = () => world.proxy.seen("anything").map(({ path }) => path);
  await until(
    "polls that read no reviews",
    () =>
      !paths()
        .slice(-25)
        .some((path) => path.includes("/reviews")),
  );
  const last = (await events("pull.read")).length - 1;
  await world.proxy.more(3, "poll");
  // Gitea checks for conflicts some time after a push, and says "not mergeable" meanwhile. Nothing else is news.
  const verdicts = (await events("pull.read")).slice(last).map(({ reading }) => reading.mergeable);
  expect(verdicts.filter((verdict, index) => verdict === verdicts[index - 1])).toEqual([]);
  expect(paths()).not.toContain("/build/1");
});

/** No late webhook and no lapsed lease can then add to a poll's requests. */
function onlyPollingOnDemand(world) {
  world.onlyPolling("1h");
  world.config.lease = "1m";
}

/** Empties the feed. What it gives makes one poll, and lists the requests. */
function pollsOnDemand(world) {
  const headers = { "content-type": "application/json" };
  world.proxy.intercept("list changes", (request) => request.answer({ status: 200, headers, body: "[]" }));
  const busy = `
    SELECT 1 FROM "Hint" UNION SELECT 1 FROM "Repository" WHERE "dueAt" IS NOT NULL
    UNION SELECT 1 FROM "Lease" WHERE "expiresAt" IS NOT NULL OR "wakeAt" < now()`;

  return async () => {
    const from = world.proxy.seen("anything").length;
    await world.sql(`
      UPDATE "Watch" SET "syncedAt" = to_timestamp(0);
      UPDATE "Lease" SET "wakeAt" = to_timestamp(0) WHERE queue = 'poll'`);
    return until("the poll and its sync", async () => {
      const seen = world.proxy.seen("anything");
      const isOver = (await world.sql(busy)).length === 0 && world.proxy.seen("anything").length === seen.length;
      return isOver && seen.slice(from).map(({ path }) => path);
    });
  };
}

/** Has the item read once more, and then makes this many idle polls. Gives all their requests. */
async function expectIdlePollsOfFiveRequests(world, pull, count) {
  const pollOnce = pollsOnDemand(world);
  await until("Gitea's verdict on conflicts", async () => (await apiOf("operator").get(pull.path)).mergeable);
  await world.sql(`INSERT INTO "Hint" ("repositoryId", issue) SELECT "repositoryId", issue FROM "Item"`);
  await pollOnce();
  await pollOnce();

  const all = [];
  for (let made = 0, tries = 0; made < count; tries++) {
    expect(tries, "tries at polls that read the feed once").toBeLessThan(3 * count);
    const paths = await pollOnce();
    all.push(...paths);
    // The sweeper repeats a wake-up that is slow to be taken, and that makes a second poll.
    if (paths.filter((path) => path.includes("/issues/search?")).length > 1) continue;
    expect(paths.length, paths.join("\n")).toBeLessThanOrEqual(5);
    made++;
  }
  return all;
}

test("each idle poll keeps to five requests, and by turns they read all that the feed misses", {
  tags: "long",
}, async ({ world }) => {
  onlyPollingOnDemand(world);
  const { issue, pull } = await watchedPull(world);
  await pull.status("unit", "pending");

  const paths = await expectIdlePollsOfFiveRequests(world, pull, 4);
  const timelines = [issue, pull].map(({ number }) => `/issues/${number}/timeline`);
  for (const spot of [...timelines, `/pulls/${pull.number}`, "/statuses?", "/repositories/"]) {
    expect(paths).toContainEqual(expect.stringContaining(spot));
  }
});

test.for([{ label: undefined }, { label: "auto" }])(
  "idle polls keep to five requests while they watch base branches for reverts, with the label $label",
  { tags: "long" },
  async ({ label }, { world }) => {
    onlyPollingOnDemand(world);
    if (label) world.config.projects.demo.autoApprove = { label };
    const { pull } = await watchedPull(world);
    const branches = ["one", "two"];
    for (const [index, name] of branches.entries()) {
      const made = { new_branch_name: name };
      const { commit } = await apiOf("operator").post(`/repos/${world.repository.fullName}/branches`, made);
      await world.sql(`
        INSERT INTO "Merge" ("itemId", number, "mergedAt", "readAt", "baseBranch", "seenTo")
        SELECT id, ${100 + index}, now(), now(), '${name}', '${commit.id}' FROM "Item"`);
    }

    const paths = await expectIdlePollsOfFiveRequests(world, pull, 8);
    for (const spot of [...branches.map((name) => `/branches/${name}`), `/pulls/${pull.number}`, "/repositories/"]) {
      expect(paths).toContainEqual(expect.stringContaining(spot));
    }
  },
);

test("webhooks alone bring a status, a reply in a thread and a conflicting base", { tags: "long" }, async ({
  world,
}) => {
  world.onlyWebhooks();
  const { pull, reads, hears } = await watchedPull(world);
  const pollsAtStart = world.proxy.seen("list changes").length;
  const review = await pull.review("bot", "COMMENT", "Findings", { 1: "A finding" });
  await pull.reply("operator", review, 1, "I agree");
  await hears("I agree");

  await pull.status("unit", "failure");
  await reads("a failure", failing(1));
  const conflicting = await pull.commit({ "hello.txt": "other\n" }, "main");
  await reads("the new base", (reading) => reading.base === conflicting);
  // Gitea may send the webhook before it checks for conflicts, and sends none with its verdict. The next push brings it.
  await until("Gitea's verdict", async () => !(await apiOf("operator").get(pull.path)).mergeable);
  const base = await pull.commit({ "other.txt": "other\n" }, "main");
  expect(await reads("the conflict", (reading) => reading.base === base)).toMatchObject({
    head: pull.head,
    mergeable: false,
  });
  expect(world.proxy.seen("list changes")).toHaveLength(pollsAtStart);
});

test("an item whose CI is pending is synced even when the turn is always another's", { tags: "long" }, async ({
  world,
}) => {
  world.onlyPolling();
  const { pull, reads } = await watchedPull(world);
  await pull.status("unit", "pending");
  // Two items that stay the least recently synced, so that one of them is free to take each poll's turn.
  await world.sql(`
    CREATE FUNCTION stale() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW."syncedAt" = to_timestamp(0); RETURN NEW; END';
    CREATE TRIGGER stale BEFORE INSERT OR UPDATE ON "Watch" FOR EACH ROW WHEN (NEW.issue > ${pull.number}) EXECUTE FUNCTION stale()`);
  await Promise.all([world.assignedIssue(), world.assignedIssue()]);
  await until("the other items", async () => (await world.sql(`SELECT 1 FROM "Watch"`)).length === 3);
  await world.proxy.more(6, "poll");

  await pull.status("unit", "failure");
  expect((await reads("a failure", failing(1))).head).toBe(pull.head);
});
