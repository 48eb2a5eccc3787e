import { join } from "node:path";
import { BACKENDS } from "../support/installation.mjs";
import { installProject, PLAN } from "../support/project.mjs";
import { amount } from "../support/report.mjs";
import { median, times, waitFor } from "../support/timing.mjs";

const TARGET_MS = 2_000;
const NOTES = [...times(9, (index) => `Note ${index + 1}.`), "Finish."];

async function delaysOn(lab, backend) {
  const project = await installProject(lab, backend);
  project.config.agents.script.command = [process.execPath, join(lab.root, "bench/listening-agent.mjs")];
  const running = await project.up();
  const logged = (text) =>
    waitFor(`"${text}" in the run's log`, async () => {
      return (await project.sql(`SELECT 1 FROM "RunLog" WHERE strpos(text, $1) > 0`, text)).length > 0;
    });

  const issue = await project.open();
  await project.assign(issue);
  await project.commented(issue, PLAN);
  await project.say(issue, "approve");
  await logged("Listening.");
  for (const note of NOTES) {
    await project.say(issue, note);
    await logged(note);
  }
  await project.commented(issue, "is ready for review");
  await running.stop();

  const runs = await project.sql(`SELECT outcome FROM "Run" WHERE role <> 'plan'`);
  if (runs.length !== 1) throw new Error(`The notes were all taken, and yet there were ${runs.length} writing runs.`);
  const seenAt = JSON.parse(runs[0].outcome.outcome.result.summary);
  const stored = await project.sql(`SELECT payload->>'text' AS text, "createdAt" FROM "Event" WHERE type = 'message'`);
  return NOTES.map((note) => seenAt[note] - stored.find(({ text }) => text === note).createdAt);
}

export async function steering(lab) {
  const rows = [];
  for (const backend of BACKENDS) {
    const delays = await delaysOn(lab, backend);
    const worst = Math.max(...delays);
    rows.push({
      what: `Message stored → the running agent has it, queues on ${backend}`,
      figure: `${amount(median(delays), " ms")}, at worst ${amount(worst, " ms")}`,
      target: "within 2 s",
      isMet: worst <= TARGET_MS,
    });
  }
  return { rows };
}
