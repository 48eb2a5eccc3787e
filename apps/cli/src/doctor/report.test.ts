import { expect, test } from "vitest";
import type { Finding } from "./finding.ts";
import { summary } from "./report.ts";

const run: Finding = { check: "run", subject: "projects.shop", status: "ok", message: "" };
const untried = "Ready to work, as far as was tried: not every project's commands were run.";

test.each<[string, Finding[], string]>([
  ["a run that passed", [run], "Ready to work."],
  ["no run", [], untried],
  ["a run that was skipped", [run, { ...run, subject: "projects.blog", status: "skip" }], untried],
  [
    "a check that fails in silence on the base",
    [{ ...run, status: "warn", output: "" }],
    "Set up, with 1 warning, but a check fails on the base of projects.shop. Only work that makes it pass is published.",
  ],
])("doctor's last line after %s", (_, findings, line) => {
  expect(summary(findings)).toBe(line);
});
