// A `kind: command` agent for many items at once. It keeps a journal of what it was told and what it committed.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const [journal, thinkingMs] = process.argv.slice(2);
const { FORGEHAND_ROLE: role, FORGEHAND_RUN_ID: run, FORGEHAND_TASK, FORGEHAND_RESULT } = process.env;
const { project, issue } = JSON.parse(readFileSync(FORGEHAND_TASK, "utf8"));
const write = (entry) =>
  appendFileSync(journal, `${JSON.stringify({ project, issue: issue.number, role, ...entry })}\n`);
const folder = `issue-${issue.number}`;

function commit() {
  const file = `${folder}/${role}-${run}.txt`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `${run}\n`);
  execFileSync("git", ["add", file]);
  execFileSync("git", ["commit", "--quiet", "--message", `Add ${file}`]);
  write({ file });
  return { status: "done", summary: `Added ${file}.` };
}

function review() {
  const files = readdirSync(folder);
  if (files.some((name) => name.startsWith("repair"))) return { status: "verdict", verdict: "SHIP", findings: [] };
  const finding = { text: "This needs a second file.", path: `${folder}/${files[0]}`, line: 1 };
  return { status: "verdict", verdict: "BLOCK", findings: [finding] };
}

const plan = () => ({
  status: "plan",
  summary: "Add a file.",
  milestones: [{ title: "Add the file", description: "One new file." }],
});

process.on("uncaughtExceptionMonitor", (error) => write({ error: error.message }));
write({ run, notes: readFileSync(0, "utf8").match(/note-[\da-f]{8}/g) ?? [] });
const result = { plan, review, implement: commit, repair: commit }[role]();
await sleep(Number(thinkingMs));
writeFileSync(FORGEHAND_RESULT, JSON.stringify(result));
const hold = join(dirname(journal), `hold-${role}`);
if (existsSync(hold)) write({ isHeld: true });
for (let tick = 0; tick < 2_000 && existsSync(hold); tick++) await sleep(100);
