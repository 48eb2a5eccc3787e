import { openQueues } from "../../packages/queue/src/index.ts";
import { copyItem, FIRST_COPY } from "../support/copies.mjs";
import { openInbox } from "../support/inbox.mjs";
import { FEED, installProject, PLAN } from "../support/project.mjs";
import { amount, compared } from "../support/report.mjs";
import { median, waitFor } from "../support/timing.mjs";

const [FEW, MANY] = [100, Number(process.env.BENCH_ITEMS ?? 1_000) * 10];
const POLLS = 18;
const MAX_REQUESTS = 5;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);
const NOTES_EACH = 3;

const storedBytes = async ({ sql }) => Number((await sql("SELECT pg_database_size(current_database()) AS n"))[0].n);

/** One real item whose pull request is open and whose CI is pending, and copies that the proxy points at its issue. */
async function withWaitingItems(lab, count) {
  const project = await installProject(lab, "Redis");
  project.config.forges.main.poll = "400ms";
  const running = await project.up();
  const issue = await project.open();
  await project.assign(issue);
  await project.commented(issue, PLAN);
  await project.say(issue, "approve");
  await project.commented(issue, "is ready for review");
  const { head } = await project.api.get(`${project.path}/pulls/${issue + 1}`);
  await project.api.post(`${project.path}/statuses/${head.sha}`, { state: "pending", context: "ci" });
  const pending = `SELECT 1 FROM "PullRequest" WHERE "expectUntil" > now() + interval '1 hour'`;
  await waitFor("the status to be read", async () => (await project.sql(pending)).length > 0);
  // The feed repeats a change for two seconds, and Gitea keeps whole ones.
  const quiet = `SELECT 1 FROM "Repository" WHERE "polledAt" > $1::timestamptz + interval '3 seconds'`;
  const lastChange = new Date();
  await waitFor("a quiet feed", async () => (await project.sql(quiet, lastChange)).length > 0, 100);
  await project.settled();
  await running.stop();

  const before = await storedBytes(project);
  const ids = await copyItem(project, issue, count);
  project.admits = (request) =>
    (request.path = request.path.replace(/(?<=\/issues\/)\d+/, (number) => (number >= FIRST_COPY ? issue : number)));
  return { ...project, ids: ids.slice(0, FEW - 1), itemBytes: ((await storedBytes(project)) - before) / ids.length };
}

/** One poll at a time, each with the sync that it asks for, so that no request is counted against another. */
async function watchPolls(lab, project) {
  project.config.forges.main.poll = "1h";
  async function requestsOfPoll(begin) {
    const from = project.requests.length;
    await begin();
    await waitFor("a poll", () => project.requests.slice(from).some(({ line }) => FEED.test(line)));
    await project.settled();
    return project.requests.slice(from);
  }
  const queues = await openQueues(project.urls, { warn: console.error });
  lab.defer(() => queues.close());

  // The first two also ask for the bot's own name.
  let running;
  const polls = [await requestsOfPoll(async () => (running = await project.up()))];
  while (polls.length < POLLS + 2)
    polls.push(await requestsOfPoll(() => queues.wake("poll", "forge/main", "main: now")));
  await running.stop();
  const counted = polls.slice(2);
  return {
    most: Math.max(...counted.map((requests) => requests.length)),
    mean: counted.flat().length / POLLS,
    writes: polls.flat().filter(({ line }) => !line.startsWith("GET ")).length,
  };
}

export async function waiting(lab) {
  const projects = [await withWaitingItems(lab, FEW), await withWaitingItems(lab, MANY)];
  const [few, many] = await Promise.all(projects.map((project) => watchPolls(lab, project)));

  const gates = [];
  for (const project of projects) {
    await project.start("serve", "gate");
    gates.push({ inbox: await openInbox(lab, project), ids: project.ids, eventUs: [] });
  }
  // The first notes on a pull request start its repair after a pause. That is the warm-up, and later notes only wait.
  for (const { inbox, ids } of gates) await inbox.timeBacklog(ids, NOTES_EACH);
  for (const { sql, ids } of projects) {
    const unrepaired = `SELECT 1 FROM "Item" WHERE id = ANY($1) AND state->'feedback'->'notes' <> '[]'`;
    await waitFor("the repairs", async () => (await sql(unrepaired, ids)).length === 0, 100);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { inbox, ids, eventUs } of gates) {
      const { drainedMs } = await inbox.timeBacklog(ids, NOTES_EACH);
      eventUs.push((drainedMs * 1_000) / (ids.length * NOTES_EACH));
    }
  }
  for (const { inbox, ids } of gates) await inbox.check(ids);

  const [baseline, figure] = gates.map(({ eventUs }) => median(eventUs));
  const among = `with ${amount(MANY, "")} waiting items`;
  const shown = ({ most, mean, writes }) => `${mean.toFixed(1)}, at most ${most}, and ${writes} writes`;
  const polls = {
    what: `Requests per idle poll, ${among}`,
    figure: shown(many),
    baseline: `${shown(few)}, with ${FEW}`,
    ratio: `${(many.mean / few.mean).toFixed(2)}×`,
    target: `at most 1.2×, ${MAX_REQUESTS} requests and no write`,
    isMet: many.mean <= few.mean * 1.2 && [few, many].every(({ most, writes }) => most <= MAX_REQUESTS && writes === 0),
  };
  const rounds = ({ eventUs }) => eventUs.map((us) => amount(us, "")).join("; ");
  const events = { figure, baseline, unit: " µs", against: `with ${FEW}`, atMost: 1.2 };
  return {
    rows: [compared(`Time per event, ${among}`, events), polls],
    notes: [
      `A waiting item takes ${amount(projects[1].itemBytes / 1_000, " kB")} in Postgres, without logs and commits.`,
      `Microseconds an event in each round of \`waiting\`: ${rounds(gates[0])} with ${FEW} items, and ${rounds(gates[1])} ${among}.`,
    ],
  };
}
