import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createRepository, giteaApi } from "../../apps/demo/src/gitea/index.ts";
import { install } from "../support/installation.mjs";
import { writeLargeHistory } from "../support/large-history.mjs";
import { amount, compared, table } from "../support/report.mjs";
import { now, waitFor } from "../support/timing.mjs";

const WANTED = { files: Number(process.env.BENCH_FILES ?? 100_000), bytes: Number(process.env.BENCH_BYTES ?? 1e9) };
const run = promisify(execFile);

const megabytesIn = async (folder) =>
  existsSync(folder) ? (Number.parseInt((await run("du", ["-sk", folder])).stdout) * 1_024) / 1e6 : 0;

/** In MB: the process's resident size, and that of the largest git below it, which counts the packs that it maps. */
async function sizesOf(pid) {
  const { stdout } = await run("ps", ["-e", "-o", "pid=,ppid=,rss=,comm="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
  const below = (parent) => rows.filter(([, ppid]) => ppid === parent).flatMap((row) => [row, ...below(row[0])]);
  const most = (some) => (Math.max(0, ...some.map((row) => Number(row[2]))) * 1_024) / 1e6;
  const gits = below(String(pid)).filter((row) => row[3].includes("git"));
  return { own: most(rows.filter(([id]) => id === String(pid))), git: most(gits) };
}

async function pushLargeRepository({ gitea, defer }, folder) {
  const wanted = { name: "large", files: {}, collaborators: [gitea.bot.login] };
  const { fullName, cloneUrl } = await createRepository(gitea.url, gitea.operator, wanted);
  const api = giteaApi(gitea.url, gitea.operator.token);
  defer(() => api.delete(`/repos/${fullName}`));
  const gitDir = join(folder, "large.git");
  await writeLargeHistory(gitDir, WANTED);
  const settings = ["-c", `http.extraHeader=Authorization: token ${gitea.operator.token}`, "-c", "pack.window=0"];
  await run("git", ["--git-dir", gitDir, ...settings, "push", "--quiet", cloneUrl, "main"]);
  rmSync(gitDir, { recursive: true });
  await waitFor("the branch", () => api.get(`/repos/${fullName}/branches/main`).catch(() => null), 500);
  return { api, fullName, path: `/repos/${fullName}` };
}

/** It uses no timing proxy, which would hold the whole history in memory. */
export async function large(lab) {
  const forgehand = await install(lab, "Redis");
  const { config, folder, sql } = forgehand;
  const { api, fullName, path } = await pushLargeRepository(lab, folder);
  config.dataDir = "data";
  config.forges.main.poll = "1s";
  config.projects.demo.repo = fullName;
  const { pid } = await forgehand.start("up");
  await waitFor(
    "the first poll",
    async () => (await sql(`SELECT 1 FROM "Repository" WHERE "polledAt" IS NOT NULL`))[0],
  );
  const idle = (await sizesOf(pid)).own;

  const cached = () => Promise.all(["repositories", "caches"].map((name) => megabytesIn(join(folder, "data", name))));
  async function sample(act, role, comment, issue) {
    const [before, began, peak] = [await cached(), now(), { own: 0, git: 0 }];
    await act();
    async function isSaid() {
      const { own, git } = await sizesOf(pid);
      Object.assign(peak, { own: Math.max(peak.own, own), git: Math.max(peak.git, git) });
      if ((await sql(`SELECT 1 FROM "Run" WHERE role = $1 AND state = 'ended'`, role)).length === 0) return false;
      return (await api.get(`${path}/issues/${issue}/comments`)).some(({ body }) => body.includes(comment));
    }
    await waitFor(`"${comment}"`, isSaid, 250);
    const seconds = (now() - began) / 1_000;
    const toAgent = ((await forgehand.exitOf(issue, role)) - began) / 1_000;
    const [fetched, sent] = (await cached()).map((size, index) => size - before[index]);
    return { toAgent, seconds, fetched, sent, ...peak };
  }

  const { number } = await api.post(`${path}/issues`, { title: "Add a greeting", body: "Say hello." });
  const assign = () => api.patch(`${path}/issues/${number}`, { assignees: [lab.gitea.bot.login] });
  const first = await sample(assign, "plan", "forgehand:v1 ask/1", number);
  await api.post(`${path}/contents/news.txt`, { content: btoa("The base has moved.") });
  const approve = () => api.post(`${path}/issues/${number}/comments`, { body: "approve" });
  const second = await sample(approve, "implement", "is ready for review", number);

  const cells = (name, { toAgent, seconds, fetched, sent, own, git }) => [
    name,
    ...[toAgent, seconds].map((value) => amount(value, " s")),
    ...[fetched, sent, own, git].map((value) => amount(value, " MB")),
  ];
  const heads = [
    "Run",
    "To the agent",
    "In all",
    "Growth of Forgehand's cache",
    "Growth of the VM's cache",
    "Peak of `up`",
    "Peak of one git",
  ];
  const runs = [cells("First, to the plan", first), cells("Second, to the pull request", second)];
  const [moved, all] = [second, first].map(({ fetched, sent }) => fetched + sent);
  const peak = Math.max(first.own, second.own);
  return {
    rows: [
      compared("Large repository: growth of the caches in a later run", {
        figure: moved,
        baseline: all,
        unit: " MB",
        against: "the first",
        atMost: 0.01,
      }),
      compared("Large repository: peak memory of `up`", {
        figure: peak,
        baseline: idle,
        unit: " MB",
        against: "idle",
        atMost: 1.3,
      }),
    ],
    notes: [
      `**${amount(WANTED.files, " files")} and ${amount(WANTED.bytes / 1e6, " MB")} of history:**\n\n${table(heads, runs)}`,
    ],
  };
}
