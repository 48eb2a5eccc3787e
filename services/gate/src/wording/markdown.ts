// Small pieces of Markdown. Each keeps foreign text inside its own block, so that it cannot swallow what follows.

type Part = string | null | false | undefined;

export const paragraphs = (...parts: Part[]) => parts.filter(Boolean).join("\n\n");
export const sentences = (...parts: Part[]) => parts.filter(Boolean).join(" ");

const linesOf = (text: string) => text.trim().split(/\r\n?|\n/);
const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export function quote(text: string): string {
  return linesOf(text)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

function listItem(marker: string, text: string): string {
  const indent = " ".repeat(marker.length);
  return linesOf(text)
    .map((line, index) => (index === 0 ? marker + line : line && indent + line))
    .join("\n");
}

export const bullets = (items: string[]) => items.map((item) => listItem("- ", item)).join("\n");

/** The first few of `total` things. */
export const bulletsOfSome = (shown: string[], total: number) =>
  bullets(total > shown.length ? [...shown, `and ${total - shown.length} more`] : shown);

export function numbered(items: string[]): string {
  const loose = items.some((item) => item.includes("\n"));
  return items.map((item, index) => listItem(`${index + 1}. `, item)).join(loose ? "\n\n" : "\n");
}

function fenceFor(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(atLeast, longest + 1));
}

export function code(text: string): string {
  const line = oneLine(text);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

export function codeBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text.trimEnd()}\n${fence}`;
}

/** A title or a name, on one line and with no formatting but code spans. */
export function plain(text: string): string {
  return oneLine(text).replace(/`[^`]+`|[\\`*_[\]|~]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}

export const link = (text: string, url: string) => `[${text}](${url})`;

export const count = (number: number, noun: string) =>
  `${number < 1_000 ? number : number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;

export function duration(ms: number): string {
  const units = [
    ["day", 86_400_000],
    ["hour", 3_600_000],
    ["minute", 60_000],
  ] as const;
  const [name, size] = units.find(([, each]) => ms >= 2 * each) ?? ["second", 1000];
  return count(Math.max(1, Math.floor(ms / size)), name);
}
