/** @module-tag long */
import { randomBytes } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { openQueues } from "../../packages/queue/src/index.ts";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { SERVER_TOKEN, test } from "../support/world.ts";

const COUNT = 12;
const BUSY = `
  SELECT 1 FROM "Repository" AS r WHERE "dueAt" IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM "Lease" WHERE "groupName" = r.project AND failures > 0)
  UNION SELECT 1 FROM "Lease" WHERE queue = 'poll' AND "expiresAt" IS NOT NULL`;

/** Empty private repositories in an organisation of their own, which no other story's changes reach. Polls happen only when asked for. */
async function manyProjects(world) {
  const api = apiOf("operator");
  const org = `many-${randomBytes(4).toString("hex")}`;
  await api.post("/orgs", { username: org });
  const { demo } = world.config.projects;
  world.config.projects = {};
  for (let index = 0; index < COUNT; index++) {
    const name = `p${index}`;
    await api.post(`/orgs/${org}/repos`, { name, private: true });
    await api.put(`/repos/${org}/${name}/collaborators/forgehand`, { permission: "write" });
    world.config.projects[name] = { ...demo, repo: `${org}/${name}` };
  }
  world.repository = { fullName: `${org}/p0` };
  world.onlyPolling("1h");
  await world.up();
  const queues = await openQueues({ database: world.env.DATABASE_URL, redis: world.env.REDIS_URL ?? null }, console);
  onTestFinished(() => queues.close());

  const rests = () => until("the poll's readings", async () => (await world.sql(BUSY)).length === 0);
  const readInOrder = async () =>
    (await world.sql(`SELECT project FROM "Repository" WHERE "polledAt" IS NOT NULL ORDER BY "polledAt", id`)).map(
      ({ project }) => project,
    );
  await until("every first reading", async () => (await readInOrder()).length === COUNT);
  await rests();

  /** Gives its requests. */
  async function poll() {
    const [from, begun] = [world.proxy.seen("anything").length, world.proxy.more(1, "poll")];
    queues.wake("poll", "forge/main", "main: now");
    await begun;
    await rests();
    return world.proxy.seen("anything").slice(from);
  }

  return {
    api,
    org,
    poll,
    rests,
    /** The project whose own turn is furthest off. */
    lastInTurn: async () => (await readInOrder()).at(-1),
    assignIn: (project) => api.post(`/repos/${org}/${project}/issues`, { title: "Greet", assignees: ["forgehand"] }),
    hasItemIn: (project) =>
      until(`an item in ${project}`, async () => {
        const rows = await world.sql(`SELECT project FROM "Item" JOIN "Repository" AS r ON r.id = "repositoryId"`);
        return rows.some((row) => row.project === project);
      }),
  };
}

test("with many repositories a poll keeps to its budget, and misses nothing that its feed does", async ({ world }) => {
  const { api, org, poll, rests, lastInTurn, assignIn, hasItemIn } = await manyProjects(world);
  // The feed, and two requests for each of four repositories.
  for (let count = 0; count < 2; count++) expect(await poll()).toHaveLength(9);

  // The feed vouches for a repository whose own last reading is old.
  await world.sql(`UPDATE "Repository" SET "polledAt" = "polledAt" - interval '1 day'`);
  const metrics = await world.request("/metrics", { headers: { authorization: `Bearer ${SERVER_TOKEN}` } });
  const ages = [...(await metrics.text()).matchAll(/^forgehand_poll_age_seconds\S* (\S+)$/gm)];
  expect(ages.filter(([, seconds]) => Number(seconds) < 3_600)).toHaveLength(COUNT);

  const inFeed = await lastInTurn();
  await assignIn(inFeed);
  await poll();
  await hasItemIn(inFeed);

  const others = Object.keys(world.config.projects).filter((name) => name !== inFeed);
  const [lost, omitted, unlisted, overtaken, unanswered] = others;
  const refusing = world.proxy.fail("poll", 403);
  await assignIn(unlisted);
  const lookUps = (await poll()).filter(({ path }) => path.includes("/repositories/")).map(({ path }) => path);
  expect(new Set(lookUps).size).toBe(COUNT);
  await hasItemIn(unlisted);
  refusing();

  const failing = world.proxy.fail("poll", 500);
  await assignIn(unanswered);
  await poll();
  await hasItemIn(unanswered);
  failing();
  await rests();

  // The feed says nothing of a repository that the bot has lost, and here it leaves an assignment out too.
  world.proxy.intercept("poll", (request) => request.answer({ status: 200, body: "[]" }));
  await api.delete(`/repos/${org}/${lost}/collaborators/forgehand`);
  await assignIn(omitted);
  const reached = `
    SELECT 1 FROM "Repository" AS r WHERE (project = '${lost}' AND "dueAt" IS NOT NULL)
      OR (project = '${omitted}' AND id IN (SELECT "repositoryId" FROM "Item"))`;
  await until("their turns", async () => (await poll()) && (await world.sql(reached)).length === 2);
  await world.problem(`${lost} is held up. The bot can no longer see the repository ${org}/${lost}.`);

  // A first feed does not reach back to an assignment that a reading under way has just missed.
  const listing = world.proxy.hold("list changes");
  await world.sql(`DELETE FROM "Feed"; UPDATE "Repository" SET "dueAt" = now() WHERE project = '${overtaken}'`);
  const held = await listing();
  const stale = await held.forward();
  await assignIn(overtaken);
  const polled = poll();
  await until("the first feed", async () => (await world.sql(`SELECT 1 FROM "Feed"`)).length > 0);
  held.answer(stale);
  await polled;
  await hasItemIn(overtaken);
});
