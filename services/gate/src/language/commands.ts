import type { BudgetUnit, VmCommand } from "@forgehand/shared/domain";

/** Commands that answer an ask. Each may end in `rev-N`. */
export type Answer = { rev: number | null } & (
  | { name: "approve" | "continue" | "retry" | "accept" }
  | { name: "revise" | "answer"; text: string }
  | { name: "start"; milestone: number }
  | { name: "allow"; glob: string }
);

/** Jobs that need no plan. The `text` of a review says what to look at, and may be empty. */
export type Job = { name: "ask"; text: string } | { name: "review"; text: string } | { name: "fix"; text: string };

export type Command =
  | Answer
  | Job
  | { name: "stop" | "abandon" | "complete" | "status" | "relevance" | "help" }
  | { name: "budget"; amount: number; unit: BudgetUnit }
  /** `host` is as it was typed, and may be no host at all. */
  | { name: "allow host"; host: string }
  | { name: "vm block"; vm: string; reason: string }
  | { name: "vm ready"; vm: string }
  | { name: "pause" | "unpause"; project: string | null };

export function hasText(command: Command): command is Extract<Command, { text: string }> {
  return "text" in command;
}

const CLOSING_PUNCTUATION = ".!?,;:…。！？ ";

export function withoutClosingPunctuation(line: string): string {
  let end = line.length;
  while (end > 0 && CLOSING_PUNCTUATION.includes(line.charAt(end - 1))) end--;
  return line.slice(0, end);
}

/** A glob or a name without the backticks or quotes that people put around one. */
const bare = (word: string) => (/^(?:`.+`|".+"|'.+'|“.+”|‘.+’)$/.test(word) ? word.slice(1, -1) : word);

type Form<Result> = [pattern: RegExp, build: (...groups: string[]) => Result];

function firstMatch<Result>(line: string, forms: Form<Result>[]): Result | null {
  for (const [pattern, build] of forms) {
    const match = pattern.exec(line);
    if (match) return build(...match.slice(1).map((group) => group ?? ""));
  }
  return null;
}

const ANSWERS: Form<Answer>[] = [
  [/^(?:approve|go)$/i, () => ({ name: "approve", rev: null })],
  [/^continue$/i, () => ({ name: "continue", rev: null })],
  [/^retry$/i, () => ({ name: "retry", rev: null })],
  [/^accept$/i, () => ({ name: "accept", rev: null })],
  [/^start milestone (\d{1,4})$/i, (number) => ({ name: "start", milestone: Number(number), rev: null })],
  [/^allow (?!host$)(\S+)$/i, (glob) => ({ name: "allow", glob: bare(glob), rev: null })],
];

function parseAnswer(line: string): Answer | null {
  const named = / rev[- ]?(\d{1,9})$/i.exec(withoutClosingPunctuation(line));
  const rev = named ? Number(named[1]) : null;
  const words = named ? line.slice(0, named.index) : line;

  // Text keeps its closing punctuation, and a rev may also stand in front of it.
  const [, verb, leadingRev, text = ""] =
    /^(revise|answer)(?: rev-(\d{1,9}))?(?:[:,.!]? (.*)|[:,.!?;…]*)$/is.exec(words) ?? [];
  const name = verb?.toLowerCase();
  if (name === "revise" || name === "answer") return { name, text, rev: leadingRev ? Number(leadingRev) : rev };
  const answer = firstMatch(withoutClosingPunctuation(words), ANSWERS);
  return answer && { ...answer, rev };
}

const budget = (amount: string, unit: BudgetUnit): Command => ({
  name: "budget",
  amount: Number(amount.replaceAll(",", "")),
  unit,
});

const OTHERS: Form<Command>[] = [
  [/^stop$/i, () => ({ name: "stop" })],
  [/^abandon$/i, () => ({ name: "abandon" })],
  [/^project complete$/i, () => ({ name: "complete" })],
  [/^status$/i, () => ({ name: "status" })],
  [/^relevance$/i, () => ({ name: "relevance" })],
  [/^help$/i, () => ({ name: "help" })],
  [/^budget (\d{1,9}) runs?$/i, (amount) => budget(amount, "runs")],
  [/^budget (\d[\d,]{0,14}) tokens$/i, (amount) => budget(amount, "tokens")],
  [/^budget \$?(\d{1,9}(?:\.\d{1,4})?) usd$/i, (amount) => budget(amount, "usd")],
  [/^allow host (\S+)(?: rev[- ]?\d{1,9})?$/i, (host) => ({ name: "allow host", host: bare(host) })],
  [/^vm block (\S+) (.+)$/is, (vm, reason) => ({ name: "vm block", vm: bare(vm), reason })],
  [/^vm ready (\S+)$/i, (vm) => ({ name: "vm ready", vm: bare(vm) })],
  [/^pause(?: (\S+))?$/i, (project) => ({ name: "pause", project: bare(project) || null })],
  [/^unpause(?: (\S+))?$/i, (project) => ({ name: "unpause", project: bare(project) || null })],
];

/** The command that a whole line is, given with single spaces and without its slash or mention. */
export function parseCommand(line: string): Command | null {
  return parseAnswer(line) ?? firstMatch(withoutClosingPunctuation(line), OTHERS);
}

/** Ordinary sentences start with these verbs too, so only words that are addressed to the bot are sure to be a job. */
export function parseJob(line: string, isAddressed: boolean): Job | null {
  const [, verb, text = ""] = /^(ask|review|fix)(?:[:,.!]? (.*)|[:,.!?;…]*)$/is.exec(line) ?? [];
  const name = verb?.toLowerCase();
  if (name === "ask") return isAddressed || (verb === "ask" && text.endsWith("?")) ? { name, text } : null;
  if (name === "review") return isAddressed || text === "" ? { name, text } : null;
  return name === "fix" && isAddressed ? { name, text } : null;
}

export function vmCommandOf(command: Extract<Command, { vm: string }>): VmCommand {
  return command.name === "vm block"
    ? { type: "vm.block", vm: command.vm, reason: command.reason }
    : { type: "vm.ready", vm: command.vm };
}
