import { linesCitedBy } from "@forgehand/shared/text";
import { createContext, createElement, Fragment, memo, type ReactNode, use } from "react";
import { parseMarkdown, type Token } from "./parse-markdown.ts";
import { outsideLink, visible } from "./visible.ts";

/** The address of the issue that the text is about. */
export const IssueUrl = createContext("");

/** Only a link to the item's own ask, or to the pull request or the lines that it names, goes without its target. */
function speaksForItself(label: ReactNode, target: string, issueUrl: string): boolean {
  if (typeof label !== "string" || !issueUrl) return false;
  if (/^rev-\d+$/.test(label)) return target.replace(/#issuecomment-\d+$/, "") === issueUrl;
  const [, forge = "", repository = ""] = /^(.*)(\/[^/]+\/[^/]+\/)(?:issues|pulls?)\/\d+$/.exec(issueUrl) ?? [];
  if (forge && target.startsWith(forge + repository) && linesCitedBy(target.slice(forge.length)) === label) return true;
  return /^#\d+$/.test(label) && target === issueUrl.replace(/issues\/\d+$/, `pulls/${label.slice(1)}`);
}

function Link({ token, parts }: { token: Token; parts: ReactNode[] }) {
  const [target, title] = [String(token.attrGet("href") ?? ""), token.attrGet("title")];
  const label = parts.length === 1 ? parts[0] : null;
  const isPlain = speaksForItself(label, target, use(IssueUrl)) || label === target;
  return (
    <>
      {createElement("a", outsideLink(target), ...parts)}
      {!isPlain && <span className="link-target"> ({target})</span>}
      {title && <span className="link-target"> “{visible(String(title))}”</span>}
    </>
  );
}

function leaf({ type, content, info, children }: Token): ReactNode {
  switch (type) {
    case "inline":
      return render(children ?? []);
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{content}</code>;
    case "fence":
    case "code_block":
      return (
        <pre>
          {info.trim() && info.trim() !== "text" && <span className="fence-info">{info}</span>}
          {content}
        </pre>
      );
    default:
      // An entity may have become a character that cannot be seen.
      return visible(content);
  }
}

function branch(token: Token, parts: ReactNode[]): ReactNode {
  if (token.type === "link_open") return <Link token={token} parts={parts} />;
  const tag = token.type === "heading_open" ? "h3" : token.tag;
  const start = token.type === "ordered_list_open" ? { start: token.attrGet("start") ?? undefined } : null;
  return token.hidden ? createElement(Fragment, null, ...parts) : createElement(tag, start, ...parts);
}

function render(tokens: Token[]): ReactNode {
  const parents: { opening: Token; siblings: ReactNode[] }[] = [];
  let parts: ReactNode[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      parents.push({ opening: token, siblings: parts });
      parts = [];
      continue;
    }
    const parent = token.nesting === -1 ? parents.pop() : undefined;
    const node = parent ? branch(parent.opening, parts) : leaf(token);
    parts = parent?.siblings ?? parts;
    parts.push(node);
  }
  return createElement(Fragment, null, ...parts);
}

/** Builds elements from the parser's tokens, so that no foreign text is ever read as HTML. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const tokens = parseMarkdown(text);
  return <div className="markdown">{tokens ? render(tokens) : <pre>{text}</pre>}</div>;
});
