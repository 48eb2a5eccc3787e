import { citationLabel, linesCitedBy, withoutClosing, withoutMarkers, withoutMentions } from "@forgehand/shared/text";
import MarkdownIt from "markdown-it";

// With HTML and link definitions off, it sees the blocks that will be left once those have become text.
const blocks = new MarkdownIt("commonmark", { html: false }).disable(["inline", "reference"]);
const BLOCKS_WITH_TEXT = ["fence", "code_block", "inline"];

// The tokens that open and close blocks would take most of the memory, and nothing here reads them.
blocks.block.State = class extends blocks.block.State {
  override push(type: string, tag: string, nesting: -1 | 0 | 1) {
    const token = super.push(type, tag, nesting);
    if (!BLOCKS_WITH_TEXT.includes(type)) this.tokens.pop();
    return token;
  }
};

const FENCE_OPENING = /^([ >\t]*(?:(?:[-+*]|\d{1,9}[.)])[ >\t]+){0,10})(`{3,}(?=[^`]*$)|~{3,}(?!~))(.*)$/s;
/** Forges draw the excepted ones as a picture, which need not show all of their text. */
const LANGUAGE = /^(?!(?:math|mermaid|geojson|topojson|stl)$)[\w+#.-]{0,20}$/i;
const CELL_BORDER = /(?<!\\)\|/;
const OWN_PAGE = /^\/[\w.-]+\/[\w.-]+\/(?:issues|pulls?)\/\d+(?:#issuecomment-\d+)?\)/;
const MAX_PAGE_LENGTH = 1_500;
const MAX_QUOTE_CHANGES = 50;

/**
 * For each quote, a Markdown parser reads on to the next empty line, so thousands of quotes with none between them take
 * minutes. The empty line goes into the text itself, so that the forge sees the same blocks.
 */
function withQuotesParted(lines: string[]): string[] {
  let [above, changes] = ["", 0];
  return lines.flatMap((line) => {
    const margin = /^[ \t>*+\d.)-]*/.exec(line)?.[0] ?? "";
    const quote = margin.slice(0, margin.lastIndexOf(">") + 1);
    changes = /^[ \t]*$/.test(line) ? 0 : changes + Number(above !== "" && quote !== above);
    above = quote;
    if (changes <= MAX_QUOTE_CHANGES) return [line];
    changes = 0;
    return ["", line];
  });
}

/** Forges differ on what makes a table, so this takes any line that one of them might take for the rule under a head. */
function isTableRule(line: string): boolean {
  const row = line.replace(/^[ >\t]+/, "");
  return /[|:]/.test(row) && row.includes("-") && !/[^|:\s-]/.test(row);
}

/** Whatever follows a fence on its line is not shown, so anything but a language moves into the block. */
function withFenceWordsShown(line: string): string[] {
  const [, prefix = "", fence, words = ""] = FENCE_OPENING.exec(line) ?? [];
  return !fence || LANGUAGE.test(words.trim()) ? [line] : [prefix + fence, prefix.replace(/[^>\t]/g, " ") + words];
}

/** A link to a file's lines hides nothing if its text names them. `at` is where the text ends. */
function isCitation(prose: string, at: number, forgeUrl: string): boolean {
  if (!prose.startsWith(forgeUrl, at + 2)) return false;
  const start = at + 2 + forgeUrl.length;
  const cited = linesCitedBy(/^[^)]*(?=\))/.exec(prose.slice(start, start + MAX_PAGE_LENGTH))?.[0] ?? "");
  return cited !== null && prose.endsWith(`[${citationLabel(cited)}`, at);
}

/** An entity can spell a mention, a closing keyword or a formula. One that stands for such a character shows as typed. */
function withEntityShown(entity: string): string {
  const character = blocks.utils.unescapeAll(entity);
  return character !== entity && /^[\w\t\n @#!$:/.-]/.test(character) ? `&amp;${entity.slice(1)}` : entity;
}

/** HTML, images, formulas and links' targets and titles can hold words that a reader never sees. They become text. */
function cleanProse(prose: string, forgeUrls: string[]): string {
  const isOwnPage = (at: number) =>
    forgeUrls.some(
      (url) => prose.startsWith(url, at) && OWN_PAGE.test(prose.slice(at + url.length, at + url.length + 300)),
    );
  const shown = prose
    .replace(/\]\(/g, (link, at: number) =>
      isOwnPage(at + 2) || forgeUrls.some((url) => isCitation(prose, at, url)) ? link : "]\\(",
    )
    .replace(/&#?\w{1,32};/g, withEntityShown)
    .replace(/<(?=[A-Za-z/!?])/g, "&lt;")
    .replaceAll("![", "!\\[")
    .replaceAll("]:", "]\\:")
    // GitHub looks for formulas after it has read entities, so a dollar that could end one becomes a look-alike.
    .replace(/(?<=\S)\$(?![A-Za-z\d])/g, "\uFF04")
    .replace(/\$(?![\d\s])/g, "&dollar;");
  return withoutMentions(shown);
}

/** An address that runs up to a backtick may take it in, as an escape does. */
function mayTakeBacktick(prose: string): boolean {
  const lastWord = prose.slice(Math.max(prose.lastIndexOf(" "), prose.lastIndexOf("\n")) + 1);
  return lastWord.lastIndexOf("<") > lastWord.lastIndexOf(">") || /:\/\/|www\./i.test(lastWord);
}

/** Applies `clean` to all but the code spans. */
function outsideCodeSpans(text: string, clean: (prose: string) => string): string {
  const runs = [...text.matchAll(/`+/g)].map(({ 0: ticks, index }) => ({ start: index, end: index + ticks.length }));
  const nextOfLength = new Map<number, number>();
  const closers: (number | undefined)[] = [];
  for (const [index, { start, end }] of [...runs.entries()].reverse()) {
    closers[index] = nextOfLength.get(end - start);
    nextOfLength.set(end - start, end);
  }

  let cleaned = "";
  let done = 0;
  for (const [index, { start }] of runs.entries()) {
    const end = closers[index];
    // After an escaped backtick the pairs are in doubt, and doubt means prose.
    if (start >= done && text[start - 1] === "\\") break;
    if (start < done || end === undefined) continue;
    const [prose, span] = [text.slice(done, start), text.slice(start, end)];
    // A tag at the start of a line ends the paragraph, and with it the span.
    if (mayTakeBacktick(prose) || /\n[ \t>]*</.test(span)) break;
    cleaned += clean(prose) + span;
    done = end;
  }
  return cleaned + clean(text.slice(done));
}

/** A table's cells are split before code is looked for, and those beyond its width are dropped. */
function cleanTable(lines: string[], rule: number, clean: (prose: string) => string): string[] {
  const widthOf = (row: string) =>
    row
      .replace(/^[ >\t]*\|?/, "")
      .trimEnd()
      .replace(/\|$/, "")
      .split(CELL_BORDER).length;
  const width = widthOf(lines[rule] ?? "");
  // A forge may see no table here. It then pairs a cell's loose backtick with a later one, so the rest is in doubt.
  let isInDoubt = false;
  function cleanCell(cell: string): string {
    if (isInDoubt) return clean(cell);
    return outsideCodeSpans(cell, (prose) => {
      isInDoubt ||= prose.includes("`") || mayTakeBacktick(prose);
      return clean(prose);
    });
  }
  return lines.map((line) => {
    const cells = line.split(CELL_BORDER);
    if (widthOf(line) <= width) return cells.map(cleanCell).join("|");
    isInDoubt ||= line.includes("`");
    return cells.map(clean).join("\\|");
  });
}

/** Markdown that closes no issue, pings nobody and hides no words. Code keeps its `@` and `<`. */
export function cleanMarkdown(markdown: string, ...forgeUrls: string[]): string {
  const lines = withQuotesParted(markdown.split(/\r\n?|\n/).flatMap(withFenceWordsShown));
  const clean = (prose: string) => cleanProse(prose, forgeUrls);
  // Lines that the parser gives up on, such as those nested too deep, count as prose.
  const cleaned = lines.map(clean);
  for (const { type, map } of blocks.parse(lines.join("\n"), {})) {
    if (!map) continue;
    let block = lines.slice(...map);
    if (type === "inline") {
      const rule = block.findIndex((line, index) => index > 0 && isTableRule(line));
      block = rule > 0 ? cleanTable(block, rule, clean) : outsideCodeSpans(block.join("\n"), clean).split("\n");
    }
    for (const [offset, line] of block.entries()) cleaned[map[0] + offset] = line;
  }
  // These two apply in code as well. A squash merge copies the description into a commit message, where code is not
  // special, and no parser's idea of code may decide whether a comment is hidden.
  return withoutMarkers(withoutClosing(cleaned.join("\n")));
}

export const cleanTitle = (title: string) => withoutClosing(withoutMentions(title));
