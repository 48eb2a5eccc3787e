import { distance } from "fastest-levenshtein";
import { withoutClosingPunctuation } from "./commands.ts";

const MAX_LENGTH = 40;
const SPELLINGS = [
  "approve",
  "continue",
  "retry",
  "stop",
  "abandon",
  "status",
  "help",
  "project complete",
  "relevance",
];

const SYNONYMS: [RegExp, string][] = [
  [/^(?:resume|proceed|carry on|go on)$/, "continue"],
  [/^(?:try again|rerun|restart|redo)$/, "retry"],
  [/^(?:halt|cancel|abort)$/, "stop"],
  [/^(?:complete|completed|project (?:done|finished))$/, "project complete"],
  [/^(?:reject|rejected|decline)$/, "revise <what to change>"],
  [/^budget(?: \$?[\d.,]+)?$/, "budget <number> runs"],
  [/^vm(?: ready)?$/, "vm ready <name>"],
  [/^vm block(?: \S+)?$/, "vm block <name> <reason>"],
];

export const isUrging = (line: string) => /^(?:go ahead|do it|yes|yep)$/i.test(withoutClosingPunctuation(line));

/** Agreement that is not the word `approve`. */
export function isAssent(line: string): boolean {
  const assent =
    /^(?:approved|i approve|lgtm|sgtm|looks good(?: to me)?|ship it|ok|okay|thanks|thank you|\+1|:\+1:?|👍\p{Emoji_Modifier}?)$/iu;
  return isUrging(line) || assent.test(withoutClosingPunctuation(line));
}

/** An approval with something attached, as in "approve, but keep the old flag". */
export function isHedged(line: string): boolean {
  return /^(?:(?:approved?|lgtm|go ahead)\b|go,? (?:but|if|except)\b)/i.test(line);
}

export const sortedLetters = (word: string) => word.split("").sort().join("");

function isTypoOf(typed: string, command: string): boolean {
  const edits = distance(typed, command);
  const swapped = edits === 2 && sortedLetters(typed) === sortedLetters(command);
  return swapped || edits <= (command.length >= 7 ? 2 : 1);
}

const MAX_HOST_LINE_LENGTH = 600;

/** `allow host`, misspelt, with no name, or with several. Names have a dot or a port, which keeps out ordinary talk. */
function isAboutHosts(line: string): boolean {
  if (line.length > MAX_HOST_LINE_LENGTH) return false;
  if (!isTypoOf(line.split(/:? /, 1).join("").toLowerCase(), "allow")) return false;
  const [, noun = "", ...rest] = withoutClosingPunctuation(line.toLowerCase()).split(/:? /);
  const isNamed = isTypoOf(noun, "host") || /^(?:domain|url|hostname)s?$/.test(noun);
  return isNamed && rest.every((word) => word === "and" || /\w[.:]\w/.test(word));
}

/** The command that a line was probably meant to be. */
export function suggestCommand(line: string): string | null {
  if (isAboutHosts(line)) return "allow host <name>";
  if (line.length > MAX_LENGTH) return null;
  const typed = withoutClosingPunctuation(line.toLowerCase().replace(/^[*_#\- ]+|(?<![*_ ])[*_ ]+$/g, "")).replace(
    / rev-?\d+$/,
    "",
  );

  const [, words = "", milestone] = /^(\D+?) ?(\d*)$/.exec(typed) ?? [];
  if (words === "start" || words === "start m" || isTypoOf(words, "start milestone")) {
    return `start milestone ${milestone || "<number>"}`;
  }
  return (
    SYNONYMS.find(([pattern]) => pattern.test(typed))?.[1] ?? SPELLINGS.find((each) => isTypoOf(typed, each)) ?? null
  );
}
