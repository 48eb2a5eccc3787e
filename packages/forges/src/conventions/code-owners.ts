import { posix } from "node:path";
import { gitBytes, readFileAt } from "@forgehand/git";
import ignore from "ignore";
import { RE2JS } from "re2js";
import type { ForgeKind } from "../kind.ts";
import { listUsualFolders } from "./files.ts";

type Syntax = ForgeKind["codeOwners"]["syntax"];
type Rule = { pattern: string; owners: string[] };

const MAX_RULES = 10_000;
const MAX_PATTERN_LENGTH = 500;
/** A glob becomes an expression that backtracks at each of these. */
const MAX_WILDCARDS = 6;
/** Rules times files. */
const MAX_COMPARISONS = 500_000;

const SYNTAX_IN: Record<string, Syntax> = { ".github/": "globs", ".gitea/": "expressions", ".forgejo/": "expressions" };
const ONLY_A_GLOB = /^[*/]|\/\*|\/$/;
const ONLY_AN_EXPRESSION = /^!|\.[*+]|[(|]|\\[^ #]/;
/** A login, or an organisation's team. An e-mail address is neither. */
const OWNER = /^@?(\w[\w.-]*(?:\/[\w.-]+)?)$/;

function parseRules(text: string): Rule[] {
  const rules = text.split("\n").flatMap((line) => {
    const beforeComment = /^(?:\\.|[^\\#])*/.exec(line.slice(0, 10_000))?.[0] ?? "";
    const [pattern, ...names] = beforeComment.match(/(?:\\.|[^\s\\])+/g) ?? [];
    if (!pattern || pattern.length > MAX_PATTERN_LENGTH) return [];
    return { pattern, owners: names.flatMap((name) => OWNER.exec(name)?.[1] ?? []) };
  });
  return rules.slice(0, MAX_RULES);
}

/** As in .gitignore, but with no negation, and `docs/*` does not reach into the folders of `docs`. */
function compileGlob(pattern: string): (path: string) => boolean {
  if (pattern.startsWith("!") || (pattern.match(/\*+/g) ?? []).length > MAX_WILDCARDS) return () => false;
  const glob = ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern);
  const isInMatchedFolder = (path: string) => path.includes("/") && glob.ignores(`${posix.dirname(path)}/`);
  return (path) => glob.ignores(path) && !(pattern.endsWith("/*") && isInMatchedFolder(path));
}

/** GitHub's way: the last rule that matches a file decides, even if it names nobody. */
function ownersByGlobs(rules: Rule[], paths: string[]): string[] {
  const unclaimed = new Set(paths);
  return rules.toReversed().flatMap(({ pattern, owners }) => {
    const claimed = [...unclaimed].filter(compileGlob(pattern));
    for (const path of claimed) unclaimed.delete(path);
    return claimed.length > 0 ? owners : [];
  });
}

/** Gitea's way: Go's expressions on the whole path, with `!` to negate. Every rule that matches counts. */
function ownersByExpressions(rules: Rule[], paths: string[]): string[] {
  return rules.flatMap(({ pattern, owners }) => {
    // Gitea takes off one level of backslashes as it splits the line.
    const source = pattern.replace(/\\(.)/g, "$1").replace(/^!?\/?/, "");
    try {
      const expression = RE2JS.compile(`^${source}$`);
      return paths.some((path) => expression.test(path) !== pattern.startsWith("!")) ? owners : [];
    } catch {
      // The forge skips a line that is no expression too.
      return [];
    }
  });
}

/** A file that came from GitHub matches next to nothing as expressions, and is read as its writer meant it. */
const isWrittenInGlobs = (rules: Rule[]) =>
  rules.some(({ pattern }) => ONLY_A_GLOB.test(pattern)) &&
  !rules.some(({ pattern }) => ONLY_AN_EXPRESSION.test(pattern));

/** Who owns the files that differ between two commits, by the CODEOWNERS of `base`. A team is `organisation/team`. */
export async function findCodeOwners(
  { codeOwners }: ForgeKind,
  cache: string,
  { base, head }: { base: string; head: string },
): Promise<string[]> {
  const entries = await listUsualFolders({ cache, commit: base }, codeOwners.folders);
  const file = entries.find(({ name, isFolder }) => !isFolder && name === "codeowners");
  if (!file) return [];
  const rules = parseRules((await readFileAt(cache, base, file.path)) ?? "");
  const changed = await gitBytes(cache, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, head]);
  const paths = changed
    .toString()
    .split("\0")
    .filter(Boolean)
    .slice(0, MAX_COMPARISONS / Math.max(rules.length, 1));
  const isGlobs = (SYNTAX_IN[file.folder] ?? codeOwners.syntax) === "globs" || isWrittenInGlobs(rules);
  const owners = isGlobs ? ownersByGlobs(rules, paths) : ownersByExpressions(rules, paths);
  return [...new Set(owners.map((owner) => owner.toLowerCase()))];
}
