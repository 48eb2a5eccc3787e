// An agent that takes no time. Its summary says when it exits, and prints as many bytes as the issue's title asks for.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";

const { FORGEHAND_ROLE: role, FORGEHAND_TASK, FORGEHAND_RESULT } = process.env;
const { issue } = JSON.parse(readFileSync(FORGEHAND_TASK, "utf8"));

const piece = Buffer.from(`${"output ".repeat(14)}.\n`.repeat(1_000));
for (let left = Number(/^Print (\d+) bytes$/.exec(issue.title)?.[1] ?? 0); left > 0; left -= piece.length) {
  if (!process.stdout.write(piece)) await once(process.stdout, "drain");
}

const milestones = [{ title: "Add the greeting", description: "One new file." }];
if (role === "implement") writeFileSync(`greeting-${issue.number}.txt`, "Hello\n");
const result = role === "plan" ? { status: "plan", milestones } : { status: "done" };
writeFileSync(FORGEHAND_RESULT, JSON.stringify({ ...result, summary: `Add a greeting. Exited at ${Date.now()}.` }));
