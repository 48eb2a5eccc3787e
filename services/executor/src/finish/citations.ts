// An answer cites `path:line`. The links are made here, so that each leads to a line that is there, at the commit read.
import type { ForgeKind } from "@forgehand/forges/registry";
import { citationLabel } from "@forgehand/shared/text";

const MAX_FILES = 100;
/** Forges show these as a page or a table, which has no lines to point at. */
const RENDERED = /\.(?:md|markdown|mdx|rst|adoc|asciidoc|org|csv|tsv|svg|ipynb)$/i;
/** Code blocks and links, which stay as they are, then code spans and words. */
const PIECES =
  /^[ >\t]{0,20}(`{3,9}|~{3,9})[^]*?(?:\n[ >\t]{0,20}\1|$(?![^]))|\[[^\n[\]]{0,400}\]\([^\s()]{0,1000}\)|`[^`\n]{1,400}`|[\p{L}\p{N}_./@+:#–-]{1,400}/gmu;
const CITATION = /^(?:\.\/)?([^:]{1,300}):(\d{1,9})(?:[-–](\d{1,9}))?([.:]{0,3})$/;

export type CitedCommit = {
  repositoryUrl: string;
  commit: string;
  pages: ForgeKind["filePages"];
  /** Null if the commit has no such file. */
  read: (path: string) => Promise<string | null>;
};

function citationIn(piece: string) {
  const [, path, first, last, after = ""] = CITATION.exec(piece.replace(/^`(.*)`$/, "$1")) ?? [];
  if (!path || path.split("/").some((part) => ["", ".", ".."].includes(part))) return null;
  return { path, first: Number(first), last: Number(last ?? first), after };
}

const encoded = (part: string) =>
  encodeURIComponent(part.toWellFormed()).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);

const countLines = (text: string | null) => (text ? text.replace(/\n$/, "").split("\n").length : 0);

export async function linkCitations(answer: string, { repositoryUrl, commit, pages, read }: CitedCommit) {
  const paths = new Set([...answer.matchAll(PIECES)].flatMap(([piece]) => citationIn(piece)?.path ?? []));
  const lengths = new Map<string, number>();
  for (const path of [...paths].slice(0, MAX_FILES)) lengths.set(path, countLines(await read(path)));

  return answer.replace(PIECES, (piece) => {
    const citation = citationIn(piece);
    if (!citation) return piece;
    const { path, first, after } = citation;
    const last = Math.min(citation.last, lengths.get(path) ?? 0);
    if (first < 1 || first > last) return piece;
    const file = path.split("/").map(encoded).join("/") + (RENDERED.test(path) ? `?${pages.asSource}` : "");
    const [lines, anchor] = first === last ? [first, `L${first}`] : [`${first}-${last}`, `L${first}-L${last}`];
    return `[${citationLabel(`${path}:${lines}`)}](${repositoryUrl}/${pages.route}/${commit}/${file}#${anchor})${after}`;
  });
}
