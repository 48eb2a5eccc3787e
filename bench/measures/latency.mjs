import { setTimeout as sleep } from "node:timers/promises";
import { openBareForge } from "../support/bare-forge.mjs";
import { CREATE_PULL, installProject, PLAN, STATUS } from "../support/project.mjs";
import { compared } from "../support/report.mjs";
import { timelineOf } from "../support/timeline.mjs";
import { median, middle, now } from "../support/timing.mjs";

const WARM_UPS = 2;
const SAMPLES = Number(process.env.BENCH_ROUNDS ?? 7);
/** Gitea goes on working after a write, and tells nobody when it is done. That must not count against the next sample. */
const GITEA_REST_MS = 300;

export async function latency(lab) {
  const project = await installProject(lab, "Redis");
  await project.up();
  const bare = await openBareForge(lab, project);
  const rest = () => project.settled().then(() => sleep(GITEA_REST_MS));
  const [comments, pulls] = [[], []];

  for (let round = 0; round < WARM_UPS + SAMPLES; round++) {
    const issue = await project.open();
    await rest();
    const assigned = now();
    await project.assign(issue);
    const marks = [{ at: now(), what: "Gitea has answered the assignment" }];
    const status = await project.commented(issue, STATUS);
    await project.commented(issue, PLAN);
    await rest();
    comments.push({ issue, marks, began: assigned, ended: status.ended, baseline: await bare.timeComment() });

    const approved = now();
    await project.say(issue, "approve");
    const { ended } = await project.answered(CREATE_PULL, approved);
    const began = await project.exitOf(issue, "implement");
    await project.commented(issue, "is ready for review");
    await rest();
    pulls.push({ issue, began, ended, baseline: await bare.timePull() });
  }

  async function sumUp(what, all, target) {
    const samples = all.slice(WARM_UPS);
    const typical = middle(samples, ({ began, ended }) => ended - began);
    const figures = { figure: typical.ended - typical.began, baseline: median(samples.map((each) => each.baseline)) };
    return {
      row: compared(what, { ...figures, unit: " ms", ...target }),
      note: `**${what}**, in the median sample:\n\n${await timelineOf(project, typical)}`,
    };
  }
  const results = [
    await sumUp("Agent exits → pull request is open", pulls, { against: "a bare push and creation", atMost: 1.3 }),
    await sumUp("Assignment → status comment", comments, { against: "the webhook and one comment", atMost: 1.3 }),
  ];
  return { rows: results.map(({ row }) => row), notes: results.map(({ note }) => note) };
}
