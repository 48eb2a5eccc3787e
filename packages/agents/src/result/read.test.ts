import { ROLES } from "@forgehand/shared/domain";
import { createRedactor, printable } from "@forgehand/shared/text";
import { expect, test } from "vitest";
import { adapter as command } from "../command/adapter.ts";
import { readReport, readResult } from "./read.ts";
import { resultJsonSchema } from "./json-schema.ts";

const redact = createRedactor(["very-secret-key"]);
const clean = (text) => redact(printable(text));
const reportOn = (text) =>
  command.report({ lines: [], resultFile: { size: Buffer.byteLength(text), content: Buffer.from(text) } });

test("nulls stand for fields that are left out, and secrets are masked", () => {
  const given = {
    status: "verdict",
    verdict: "BLOCK",
    summary: null,
    findings: [{ text: "very-secret-key", line: null }],
  };

  expect(readResult(given, "review", clean)).toEqual({
    kind: "result",
    result: { status: "verdict", verdict: "BLOCK", findings: [{ text: "[redacted]" }] },
  });
});

test.each(ROLES)("the %s role may ask, or report a broken VM or a used-up quota", (role) => {
  for (const result of [
    { status: "questions", questions: ["Why?"] },
    { status: "reimage", reason: "Full disk" },
    { status: "limited" },
  ]) {
    expect(readResult(result, role, clean)).toEqual({ kind: "result", result });
  }
});

test.each([
  [[], "not a JSON object"],
  [{}, "has no status"],
  [{ status: "done", summary: "x" }, 'the status "done", and the plan role must give one of: plan, answer, questions'],
])("%j is no plan, and the reason says why", (given, reason) => {
  expect(readResult(given, "plan", clean).reason).toContain(reason);
});

const ONE = { title: "One", description: "" };
const plan = (fields) => ["plan", { status: "plan", summary: "x", milestones: [ONE], ...fields }];
const verdict = (fields) => ["review", { status: "verdict", verdict: "SHIP", ...fields }];

test.each([
  ["The plan has no milestones.", ...plan({ milestones: [] })],
  ["The plan has no summary. The plan has no milestones.", ...plan({ summary: null, milestones: null })],
  ["The plan has more than 30 milestones.", ...plan({ milestones: Array(300_000).fill(1) })],
  ["The milestones must be a list.", ...plan({ milestones: "" })],
  ["Milestone 2 has no title.", ...plan({ milestones: [ONE, { description: "" }] })],
  ["Milestone 1 must be an object with named fields.", ...plan({ milestones: [null] })],
  ["The title of milestone 1 is empty.", ...plan({ milestones: [{ ...ONE, title: " \0" }] })],
  ["Path 2 of milestone 1 must be text.", ...plan({ milestones: [{ ...ONE, paths: ["a", 1] }] })],
  ["The summary is longer than 20,000 characters.", ...plan({ summary: "x".repeat(20_001) })],
  ["The confidence must be at most 1.", ...plan({ confidence: 90 })],
  ["The verdict must be SHIP or BLOCK.", ...verdict({ verdict: "LGTM" })],
  ["The result has no verdict.", ...verdict({ verdict: null })],
  ["The line of finding 1 must be at least 1.", ...verdict({ findings: [{ text: "x", line: 0 }] })],
  ["The line of finding 1 must be a whole number.", ...verdict({ findings: [{ text: "x", line: 1.5 }] })],
  ["The line of finding 1 must be at most 100,000,000.", ...verdict({ findings: [{ text: "x", line: 2 ** 31 }] })],
  ["The line of finding 1 is too large.", ...verdict({ findings: [{ text: "x", line: 1e308 }] })],
  ["The result has no questions.", "plan", { status: "questions", questions: [] }],
  ["The cause must be quota or overload.", "plan", { status: "limited", cause: "rain" }],
])("a result is refused with the words: %s", (words, role, given) => {
  expect(readResult(given, role, clean)).toEqual({ kind: "unreadable", reason: words });
});

test("only the first few of many mistakes are listed", () => {
  const [role, given] = plan({ milestones: Array(30).fill(1) });

  expect(readResult(given, role, clean).reason).toMatch(/^(Milestone \d must [^.]+\. ){5}There are more mistakes\.$/);
});

test.each([
  ['{ "tokens": 1e308, "usd": 1e999 }', { tokens: 1e10, usd: 1e5 }],
  ['{ "tokens": 10.4, "usd": 5e-324 }', { tokens: 10, usd: 0 }],
  ['{ "tokens": -1, "usd": 2.5 }', { tokens: 0, usd: 2.5 }],
  ['{ "tokens": 7, "usd": "much" }', { tokens: 7, usd: 0 }],
])("the usage %s counts as %j", (given, usage) => {
  expect(reportOn(`{ "usage": ${given} }`).usage).toEqual(usage);
});

test("a wait for a quota is at most eight days", () => {
  const result = { status: "limited", retryAfterSeconds: 8 * 24 * 3600 };

  expect(readResult({ ...result, retryAfterSeconds: 1e308 }, "plan", clean)).toEqual({ kind: "result", result });
  expect(readReport({ kind: "quota", resetsAt: new Date(8e15) }, "plan", clean)).toEqual({ kind: "result", result });
});

test("a provider's words are cleaned and cut", () => {
  const { result } = readReport({ kind: "overloaded", reason: `very-secret-key\0${"x".repeat(9_000)}` }, "plan", clean);

  expect(result).toEqual({ status: "limited", cause: "overload", reason: "[redacted]".padEnd(1_000, "x") });
});

test("a result file may start with a byte order mark, and its usage counts even if the rest is wrong", () => {
  expect(reportOn('\uFEFF{ "status": "?", "usage": { "tokens": 5, "usd": null } }')).toMatchObject({
    result: { value: { status: "?" } },
    usage: { tokens: 5, usd: 0 },
  });
});

test("a result file that is not JSON is not quoted", () => {
  expect(reportOn("very-secret-key").result).toEqual({ kind: "missing", reason: "The result file is not valid JSON." });
});

test("a model that may not ask is not offered questions", () => {
  const { properties } = resultJsonSchema({ role: "plan", mayAsk: false });

  expect(properties.status.enum).toEqual(["plan", "answer", "reimage"]);
  expect(properties).not.toHaveProperty("questions");
});

const planWith = (reproduction) =>
  readResult(
    { status: "plan", summary: "s", milestones: [{ title: "t", description: "" }], reproduction },
    "plan",
    clean,
  );

test("a reproduction is masked, and cut rather than refused", () => {
  const output = `  very-secret-key\u001b[31m${"x".repeat(100_000)} the end\n`;

  const { reproduction } = planWith({ command: "./run very-secret-key", output, whyNot: null }).result;

  expect(reproduction.command).toBe("./run [redacted]");
  expect(reproduction.output).toMatch(/^ {2}\[redacted\]x+\n\[… \d+ characters cut …\]\nx+ the end$/);
  expect(reproduction.output.length).toBeLessThan(4_100);
});

test("a reproduction may be absent, empty or a reason, but not output from no command", () => {
  for (const none of [undefined, null, { command: null, output: "", whyNot: " " }])
    expect(planWith(none).result).toEqual({ status: "plan", summary: "s", milestones: [expect.anything()] });
  expect(planWith({ whyNot: "It needs Windows." }).result.reproduction).toEqual({ whyNot: "It needs Windows." });
  expect(planWith({ output: "boom" })).toEqual({ kind: "unreadable", reason: "The reproduction has no command." });
});
