import { giteaApi } from "../../apps/demo/src/gitea/index.ts";
import { startForgeProxy } from "../../test/support/forge-proxy.ts";
import { install } from "../support/installation.mjs";
import { STATUS } from "../support/project.mjs";
import { amount, compared } from "../support/report.mjs";
import { sizesUntil } from "../support/resident-size.mjs";
import { median, times, waitFor } from "../support/timing.mjs";

const [FEW, MANY] = [10, Number(process.env.BENCH_ITEMS ?? 1_000)];
const ORG = "many";
const POLL_MS = 1_000;
const POLLS = 6;
const ASSIGNMENTS = 3;
const MADE_AT_ONCE = 3;

const seconds = (ms) => amount(ms / 1_000, " s");

/** They are private and empty, and the bot has them through one team, so each takes a single request to make. */
async function makeRepositories(api, bot) {
  await api.post("/orgs", { username: ORG });
  const units = ["repo.code", "repo.issues", "repo.pulls"];
  const team = { name: "bots", permission: "write", includes_all_repositories: true, units };
  await api.put(`/teams/${(await api.post(`/orgs/${ORG}/teams`, team)).id}/members/${bot.login}`);
  let made = 0;
  async function makeRest() {
    while (made < MANY) await api.post(`/orgs/${ORG}/repos`, { name: `p${made++}`, private: true });
  }
  await Promise.all(times(MADE_AT_ONCE, makeRest));
}

/** All that is asked from the start of one poll to the start of a later one. */
async function idleRequests(proxy) {
  // The first poll may still repeat a reading.
  await proxy.more(2, "poll");
  const first = proxy.seen("poll").length;
  await proxy.more(POLLS + 1, "poll");
  const [all, polls] = [proxy.seen("anything"), proxy.seen("poll")];
  return (all.indexOf(polls[first + POLLS]) - all.indexOf(polls[first])) / POLLS;
}

/** In the repository that was read last, whose own turn is furthest off, and just after a poll has begun. */
async function timeAssignment({ api, proxy, sql, bot }) {
  const [{ fullName }] = await sql(`
    SELECT "fullName" FROM "Repository" WHERE id NOT IN (SELECT "repositoryId" FROM "Item")
    ORDER BY "polledAt" DESC LIMIT 1`);
  const issues = `/repos/${fullName}/issues`;
  await proxy.more(1, "poll");
  const began = Date.now();
  await api.post(issues, { title: "Add a greeting", assignees: [bot.login] });
  const { at } = await waitFor("the status comment", () =>
    proxy.seen("create comment").find(({ path, text }) => path.includes(issues) && text.includes(STATUS)),
  );
  return { ms: at - began, polls: proxy.seen("poll").filter((poll) => poll.at >= began && poll.at <= at).length };
}

export async function repositories(lab) {
  const { url, operator, bot } = lab.gitea;
  const api = giteaApi(url, operator.token);
  const makingFrom = Date.now();
  await makeRepositories(api, bot);
  console.error(`  Made ${MANY} repositories in ${seconds(Date.now() - makingFrom)}`);

  const { config, saveConfig, start, sql } = await install(lab, "Redis");
  const proxy = await startForgeProxy(url);
  lab.defer(() => proxy.close());
  Object.assign(config.forges.main, { url: proxy.url, poll: `${POLL_MS}ms` });
  const { demo } = config.projects;
  function configure(count) {
    config.projects = Object.fromEntries(times(count, (index) => [`p${index}`, { ...demo, repo: `${ORG}/p${index}` }]));
  }
  const read = `SELECT count(*)::int AS count FROM "Repository" WHERE "polledAt" IS NOT NULL`;
  const haveBeenRead = (count) => waitFor("the first readings", async () => (await sql(read))[0].count === count, 200);

  configure(FEW);
  const running = await start("up");
  await haveBeenRead(FEW);
  const baseline = await idleRequests(proxy);

  configure(MANY);
  const savedAt = Date.now();
  saveConfig();
  await haveBeenRead(MANY);
  const reloadMs = Date.now() - savedAt;
  const figure = await idleRequests(proxy);

  await running.stop();
  const [stoppedAt, before] = [Date.now(), proxy.seen("anything").length];
  const { pid } = await start("up");
  const readyMs = Date.now() - stoppedAt;
  let hasPolled = false;
  const polled = proxy.more(3, "poll").finally(() => (hasPolled = true));
  const [sizes] = await Promise.all([sizesUntil(pid, () => hasPolled), polled]);
  const restartRequests = proxy.seen("anything").length - before;
  if (proxy.writes().length > 0) throw new Error("Forgehand wrote to the forge while it was idle.");

  const samples = [];
  while (samples.length < ASSIGNMENTS) samples.push(await timeAssignment({ api, proxy, sql, bot }));
  const worst = (key) => Math.max(...samples.map((sample) => sample[key]));

  const among = `${amount(MANY, "")} repositories`;
  return {
    rows: [
      compared(`Requests per idle poll, with ${among}`, {
        figure,
        baseline,
        unit: "",
        against: `with ${FEW}`,
        atMost: 1.5,
      }),
      {
        what: `Assignment with no webhook → status comment, with ${among}`,
        figure: `${seconds(median(samples.map(({ ms }) => ms)))}, at worst ${seconds(worst("ms"))} and poll ${worst("polls")}`,
        baseline: `${seconds(POLL_MS)} between polls`,
        target: "within two polls",
        isMet: worst("polls") <= 2,
      },
    ],
    notes: [
      [
        `All ${among} had been read ${seconds(reloadMs)} after their projects were saved`,
        `in the configuration. A restart was ready in ${seconds(readyMs)}, had made ${restartRequests} requests`,
        `three polls later, and held ${amount(median(sizes), " MB")}.`,
      ].join(" "),
    ],
  };
}
