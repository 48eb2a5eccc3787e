// Lays an agent's summary out as the repository's template. Only the agent's own words tick a box or claim anything.
import MarkdownIt from "markdown-it";
import { cleanMarkdown } from "./clean.ts";

const parser = new MarkdownIt("commonmark", { html: false }).disable(["inline", "reference"]);

const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** They would be posted as text, like all HTML. */
const LAYOUT_TAG = /<\/?(?:details|summary|div|p|br|hr|sub|sup|b|i|em|strong)(?: [^<>]{0,200})?\/?>/gi;
const BOX = /^([ \t>]*(?:[-+*]|\d{1,9}[.)])[ \t]+)\[[ xX]\]/gm;
const BOLD_LINE = /^(?:\*\*[^*\n]+\*\*|__[^_\n]+__):?$/;
const DESCRIBES = /\b(?:descri|summary|overview|what|purpose|change)/;
const ASKS_OTHERWISE = /\b(?:type|kind|breaking|changelog|checklist|test|issue|user facing)/;
const NOT_FILLED_IN = "_Not filled in._";

/** A list is one block for each item. */
type Block = { kind: "heading" | "box" | "other"; text: string; level: number };
type Section = { heading: Block | null; blocks: Block[]; answer: string | null };

const paragraphs = (parts: (string | null | false | undefined)[]) => parts.filter(Boolean).join("\n\n");
const quote = (text: string) => text.replace(/^/gm, "> ");
const unticked = (text: string) => text.replace(BOX, "$1[ ]");
const wordsOf = (text: string) =>
  (
    text
      .replace(BOX, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join(" ");

/** Each with its range of lines. Many templates have a bold line where others have a heading. */
function blocksOf(lines: string[]): (Block & { start: number; end: number })[] {
  return parser.parse(lines.join("\n"), {}).flatMap(({ type, tag, level, map }) => {
    if (!map || type.endsWith("list_open") || level !== (type === "list_item_open" ? 1 : 0)) return [];
    const [start, end] = map;
    const text = lines.slice(start, end).join("\n").trimEnd();
    const block = { text, start, end, level: 7 };
    if (type === "heading_open") return { ...block, kind: "heading", level: Number(tag.slice(1)) };
    const first = lines[start]?.trim() ?? "";
    if (type !== "paragraph_open" || !BOLD_LINE.test(first))
      return { ...block, kind: type === "list_item_open" && text.search(BOX) >= 0 ? "box" : "other" };
    const heading = { ...block, kind: "heading", text: first, end: start + 1 } as const;
    const rest = lines.slice(start + 1, end).join("\n");
    return rest ? [heading, { ...block, kind: "other", text: rest, start: start + 1 }] : heading;
  });
}

/** The first is what comes before any heading. */
function sectionsOf(template: string): [Section, ...Section[]] {
  const sections: [Section, ...Section[]] = [{ heading: null, blocks: [], answer: null }];
  const shown = template.replace(COMMENT, (comment) => (comment.endsWith("-->") ? "" : comment));
  for (const block of blocksOf(shown.replace(LAYOUT_TAG, "").split("\n"))) {
    if (block.kind === "heading") sections.push({ heading: block, blocks: [], answer: null });
    else if (block.kind === "box" || wordsOf(block.text)) sections.at(-1)?.blocks.push(block);
  }
  return sections;
}

/** Gives each section what the summary has under the same heading, and the rest to the one that asks for a description. */
function answer(sections: [Section, ...Section[]], summary: string): void {
  const lines = summary.split(/\r\n?|\n/);
  const [top] = sections;
  const open = sections.map((section) => ({ section, title: section.heading && wordsOf(section.heading.text) }));
  let [current, from] = [top, 0];
  for (const { text, start, end } of blocksOf(lines).filter(({ kind }) => kind === "heading")) {
    const words = wordsOf(text);
    const index = open.findIndex(({ title }) => title === words);
    const [next] = index < 0 ? [] : open.splice(index, 1);
    if (!next) continue;
    current.answer = lines.slice(from, start).join("\n");
    [current, from] = [next.section, end];
  }
  current.answer = lines.slice(from).join("\n");
  const described = open.find(({ title }) => title && DESCRIBES.test(title) && !ASKS_OTHERWISE.test(title));
  if (described) [described.section.answer, top.answer] = [top.answer, null];
}

/** Text that leaves a code block open is quoted, so that it cannot swallow what follows. */
function contained(text: string): string {
  const trimmed = text.replace(/^\n+/, "").trimEnd();
  const last = parser.parse(`${cleanMarkdown(trimmed)}\n\n# End`, {}).at(-1);
  return last?.type === "heading_close" ? trimmed : quote(trimmed);
}

export function fillTemplate(template: string, summary: string): string {
  const sections = sectionsOf(template);
  const hints = new Set(template.match(COMMENT));
  const written = summary.replace(COMMENT, (comment) => (hints.has(comment) ? "" : comment));
  answer(sections, written);
  const lines = written.split("\n");
  const said = new Set([...lines, ...blocksOf(lines).map(({ text }) => text)].map(wordsOf));

  const filled = sections.map(({ heading, blocks, answer: given }, index) => {
    const text = contained(given ?? "");
    const left = blocks.filter((block) => !said.has(wordsOf(block.text)));
    const boxes = left.filter(({ kind }) => kind === "box").map((box) => unticked(box.text));
    // The template's own sentences may be claims, such as "I have signed the agreement".
    const asked = heading && text ? "" : paragraphs(left.map((block) => block.kind === "other" && block.text));
    const isParent = (sections[index + 1]?.heading?.level ?? 0) > (heading?.level ?? 0);
    return paragraphs([
      heading?.text,
      text,
      heading && !text && !asked && !isParent && NOT_FILLED_IN,
      asked && `_Not filled in. The template says:_\n\n${quote(unticked(asked))}`,
      contained(boxes.join("\n")),
    ]);
  });
  return paragraphs(filled);
}
