import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startPacedModel } from "../support/paced-model.mjs";
import { installProject, PLAN } from "../support/project.mjs";
import { compared } from "../support/report.mjs";
import { timelineOf } from "../support/timeline.mjs";
import { middle, now, waitFor } from "../support/timing.mjs";

const WARM_SAMPLES = Number(process.env.BENCH_ROUNDS ?? 3);
const INPUTS = ["**/package.json", "package-lock.json", ".npmrc"];

/** Forgehand's own manifests and lockfile. */
function ownProject(root) {
  const pathspecs = [...INPUTS, ".gitignore"].map((glob) => `:(glob)${glob}`);
  const paths = execFileSync("git", ["ls-files", ...pathspecs], { cwd: root, encoding: "utf8" }).trim();
  return Object.fromEntries(paths.split("\n").map((path) => [path, readFileSync(join(root, path), "utf8")]));
}

export async function install(lab) {
  const model = await startPacedModel(lab.defer);
  const files = ownProject(lab.root);
  const project = await installProject(lab, "Redis", files);
  Object.assign(project.config, { dataDir: "data" });
  project.config.projects.demo.install = { run: ["npm ci --ignore-scripts --no-audit --no-fund"], inputs: INPUTS };
  project.config.agents.script = {
    kind: "command",
    command: [process.execPath, join(lab.root, "bench/asking-agent.mjs")],
    env: { ANTHROPIC_API_KEY: "bench-only-model-key-0123", ANTHROPIC_BASE_URL: model.url },
    prices: { input: 1, output: 1 },
  };
  await project.up();

  async function sample(beforeApproval = () => {}) {
    const issue = await project.open();
    await project.assign(issue);
    await project.commented(issue, PLAN);
    await project.settled();
    beforeApproval();
    const began = now();
    await project.say(issue, "approve");
    const ended = await waitFor("the agent's first request", () => model.askedAt.find((at) => at > began));
    await project.commented(issue, "is ready for review");
    await project.settled();
    return { issue, began, ended };
  }

  const samples = [];
  for (let round = 0; round < WARM_SAMPLES; round++) samples.push(await sample());
  const warm = middle(samples, ({ began, ended }) => ended - began);
  const caches = join(project.folder, "data/caches/local");
  const cold = await sample(() => rmSync(join(caches, readdirSync(caches)[0], "installs"), { recursive: true }));

  const what = "Approval → the agent's first request, warm";
  const [figure, baseline] = [warm, cold].map(({ began, ended }) => ended - began);
  const locked = Object.keys(JSON.parse(files["package-lock.json"]).packages).length;
  return {
    rows: [compared(what, { figure, baseline, unit: " ms", against: "cold", atMost: 0.1 })],
    notes: [`**${what}**, with ${locked} packages in the lockfile:\n\n${await timelineOf(project, warm)}`],
  };
}
