import { styleText } from "node:util";
import type { Verdict } from "@forgehand/config";
import { oneLine } from "../output/text.ts";
import type { Finding } from "./finding.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red", skip: "gray" } as const;
const MIN_WIDTH = 30;
const INDENT = " ".repeat(8);

/** On a terminal, breaks a line at spaces, so that an address stays whole and can be clicked. */
export function wrapped(line: string, indent: number): string[] {
  const width = (process.stdout.columns ?? 0) - indent - 1;
  if (width < MIN_WIDTH || line.length <= width) return [line];
  return line.match(new RegExp(`\\S(.{0,${width - 1}}(?= |$)|\\S*)`, "g")) ?? [line];
}

export function verdictLines({ status, message, remedy }: Verdict): string {
  const word = (status === "fail" ? "FAIL" : status).padEnd(4);
  const label = process.stdout.isTTY && !process.env.NO_COLOR ? styleText(COLOURS[status], word) : word;
  const indented = (text: string, indent: string) => wrapped(oneLine(text), indent.length).join(`\n${indent}`);
  return `  ${label}  ${indented(message, INDENT)}${remedy ? `\n${INDENT}→ ${indented(remedy, `${INDENT}  `)}` : ""}`;
}

/** Prints each finding, and each line of progress, under its subject. */
export function createPrinter() {
  let current = "";
  function print(subject: string, text: string): void {
    if (subject !== current) console.log(oneLine(subject));
    current = subject;
    console.log(text);
  }
  return {
    finding: (finding: Finding) => {
      const output = finding.output ? finding.output.split("\n").map((line) => `${INDENT}| ${oneLine(line)}`) : [];
      print(finding.subject, [verdictLines(finding), ...output].join("\n"));
    },
    progress: (subject: string, line: string) => print(subject, `  ...   ${oneLine(line)}`),
  };
}

export function summary(findings: Finding[]): string {
  const count = (status: Verdict["status"], noun: string) => {
    const { length } = findings.filter((finding) => finding.status === status);
    return length === 0 ? [] : [`${length} ${noun}${length === 1 ? "" : "s"}`];
  };
  const [failures, warnings] = [count("fail", "failure"), count("warn", "warning")];
  if (failures.length > 0) return `${[...failures, ...warnings].join(" and ")}. Mend what fails, and run doctor again.`;
  const warned = warnings.map((counted) => `, with ${counted}`).join("");
  const runs = findings.filter(({ check }) => check === "run");
  const red = new Set(runs.filter(({ output }) => output !== undefined).map(({ subject }) => subject));
  if (red.size > 0) {
    const where = [...red].join(", ");
    return `Set up${warned}, but a check fails on the base of ${where}. Only work that makes it pass is published.`;
  }
  if (runs.length > 0 && runs.every(({ status }) => status === "ok")) return `Ready to work${warned}.`;
  return `Ready to work${warned}, as far as was tried: not every project's commands were run.`;
}
