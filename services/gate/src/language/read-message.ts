import { mentionsIn } from "@forgehand/shared/text";
import { type Command, hasText, parseCommand, parseJob } from "./commands.ts";
import { isAssent, isHedged, isUrging, suggestCommand } from "./near-miss.ts";
import { ownLines } from "./own-words.ts";

/** What a message says, whatever channel it came by. */
export type Reading =
  /** `note` is the lines below the command. */
  | { kind: "command"; command: Command; note: string }
  | { kind: "near_miss"; suggestion: string }
  /** "LGTM" and its like. `urges`: it is one like "do it", which asks for whatever it stands under. */
  | { kind: "assent"; urges?: true }
  /** "Approve, but…" */
  | { kind: "hedged" }
  /** Nothing but quotes and code. `buried` is a command that the writer may not have meant to put there. */
  | { kind: "quoted"; buried: string | null }
  /** It starts with `@name`, which may be another person, or a package or a tag. */
  | { kind: "aside"; name: string }
  | { kind: "text" };

const INVISIBLE = /[\u200B-\u200D\u2060\uFEFF]/g;

const joinParts = (...parts: string[]) => parts.filter(Boolean).join("\n\n");

/** Without an email's signature and the quoted thread below it. */
function withoutSignature(text: string): string {
  const lines = text.split("\n");
  const end = lines.findIndex((line) => /^(?:--|Sent from my .{1,40}|On .{1,200} wrote:)$/.test(line.trim()));
  return end === -1 ? text : lines.slice(0, end).join("\n").trim();
}

/** A last line in backticks, indented, or drawn into the quote above it for want of a blank line. */
function buriedCommand(lines: string[]): string | null {
  const last = (lines.findLast((line) => line.trim() !== "") ?? "").trim().replaceAll("`", "");
  const command = last.length <= 40 && parseCommand(last);
  return command && !hasText(command) ? last : null;
}

/** The line that could be a command, without its slash or mention, and the text around it. `isAddressed`: it had one. */
type Opening = { kind: "line"; line: string; above: string; below: string; isAddressed: boolean };

/** `bot` is the login that may be mentioned in front of a command, on its line or alone above it. */
export function openingOf(text: string, bot: string): Opening | Extract<Reading, { kind: "aside" | "quoted" }> {
  const lines = text.split(/\r\n?|\n/);
  const kept = [...lines];
  let isAddressed = false;
  for (const own of ownLines(lines)) {
    const whole = own.text
      .replace(INVISIBLE, "")
      .replace(/\s{2,}|[^\S ]/g, " ")
      .trim();
    const [mention = "", login = bot] = /^@([\w.-]*\w)[.,:]? ?/.exec(whole) ?? [];
    if (login.toLowerCase() !== bot.toLowerCase())
      return { kind: "aside", name: login + (/^\/[\w.-]*\w/.exec(whole.slice(login.length + 1))?.[0] ?? "") };
    const line = whole.slice(mention.length).replace(/^\//, "");
    isAddressed ||= line !== whole;
    if (line === "") {
      // A bare mention is no part of what is said.
      kept[own.index] = "";
      continue;
    }
    const between = (start: number, end?: number) => kept.slice(start, end).join("\n").trim();
    return { kind: "line", line, above: between(0, own.index), below: between(own.index + 1), isAddressed };
  }
  return { kind: "quoted", buried: buriedCommand(lines) };
}

export function readMessage(text: string, bot: string): Reading {
  const opening = openingOf(text, bot);
  if (opening.kind !== "line") return opening;
  const { line, above, below } = opening;
  const command = parseCommand(line) ?? parseJob(line, opening.isAddressed);
  if (command && hasText(command)) {
    // A quote above the command says what the text is about.
    const said = joinParts(command.text, below);
    return { kind: "command", command: { ...command, text: said && joinParts(above, said) }, note: "" };
  }
  const note = withoutSignature(below);
  if (command) return { kind: "command", command, note };

  if (isUrging(line) && !note) return { kind: "assent", urges: true };
  if (isAssent(line)) return { kind: note ? "hedged" : "assent" };
  if (isHedged(line)) return { kind: "hedged" };
  const suggestion = suggestCommand(line);
  return suggestion ? { kind: "near_miss", suggestion } : { kind: "text" };
}

/** Whether the bot is mentioned anywhere in the writer's own words: not in a quote, in code or in a hidden comment. */
export function mentionsBot(text: string, bot: string): boolean {
  const names = (words: string) => mentionsIn(words).includes(bot.toLowerCase());
  const prose = (line: string) => line.replace(/`+(?:[^`]+`+)?/g, " ");
  return names(text) && [...ownLines(text.split(/\r\n?|\n/))].some((line) => names(prose(line.text)));
}
