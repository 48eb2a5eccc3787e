import { expect, test } from "vitest";
import { building, builds, planning } from "../testing/index.ts";

const at =
  (step, number) =>
  ({ run }) => ({ type: "run.step", run: number ?? run.number, step });
const starts = ({ run }) => ({ type: "run.started", run: run.number });
const INSTALL = { kind: "install", command: "npm ci", number: 1, of: 1 };
const statusOf = ({ status }) => status;

test("the status names the step that a run is at, until that is over", () => {
  const usual = statusOf(planning());
  expect(statusOf(planning().after(at(INSTALL)))).toContain("I am running `npm ci` (install) before planning.");
  expect(statusOf(planning().after(at(INSTALL), at(null)))).toBe(usual);
  expect(statusOf(planning().after(at({ kind: "checkout" })))).toContain("I am fetching the repository");
  expect(statusOf(planning().after(at({ kind: "checkout" }), starts))).toBe(usual);
  expect(statusOf(planning().after(at(INSTALL, 99)))).toBe(usual);
});

test("a step ends with its run, and a check is named with its place", () => {
  const checking = building({ hasChecks: true }).after(at(INSTALL), builds("first"));
  expect(statusOf(checking)).not.toContain("npm ci");
  const check = { kind: "check", command: "npm test", number: 2, of: 3 };
  expect(statusOf(checking.after(at(check)))).toMatch(/running the checks on .* Now at `npm test` \(check 2 of 3\)\./);
});
