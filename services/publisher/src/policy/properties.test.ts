import fc from "fast-check";
import { expect, test } from "vitest";
import { createRepository } from "@forgehand/git/testing";
import { underMemoryCap } from "../../../../test/support/memory-cap.ts";
import { check } from "../../../../test/support/properties.ts";
import { checkPolicy } from "./index.ts";
import { indexPaths } from "./path-index.ts";
import { fold, protectionOf } from "./protected.ts";
import { createResolver } from "./resolve-link.ts";

const joined = (part, separator, minLength, maxLength) =>
  fc.array(part, { minLength, maxLength }).map((parts) => parts.join(separator));
const ODD = [..."abB. \\\n*ß\u200c\u2025\uff0f\u0301\ufb01".split(""), "..", "\\..\\"];
const oddName = joined(fc.constantFrom(...ODD), "", 1, 3).filter((name) => name !== "." && name !== "..");
const oddPath = joined(oddName, "/", 1, 3);
const isProtected = async (protection, path) => (await protection.among([path])).has(path);
const builtIn = protectionOf([]);

/** The manual's globs, matched the slow and obvious way. A folder's name covers what is in it. */
function covers([part, ...parts], names) {
  if (part === undefined) return true;
  if (names.length === 0) return false;
  if (part === "**") return covers(parts, names) || covers([part, ...parts], names.slice(1));
  return fits(part, names[0]) && covers(parts, names.slice(1));
}
function fits(part, name) {
  if (part === "") return name === "";
  if (part[0] === "*") return fits(part.slice(1), name) || (name !== "" && fits(part, name.slice(1)));
  return name !== "" && (part[0] === "?" || part[0] === name[0]) && fits(part.slice(1), name.slice(1));
}
const glob = joined(fc.constantFrom("a", "b", "ab", "*", "?", "a*", "*b", "?b", "**"), "/", 1, 3);

test("a project's glob protects exactly the plain paths that it covers, and every odd one that it covers", async () => {
  const plainPath = joined(fc.constantFrom("a", "b", "ab", "ba", ".a", "abb"), "/", 1, 4);
  const some = (path) => fc.array(path, { minLength: 10, maxLength: 10 });
  await check(
    fc.asyncProperty(glob, some(plainPath), some(oddPath), async (pattern, plain, odd) => {
      const isCovered = (path) => covers(pattern.split("/"), path.split("/"));
      const found = await protectionOf([pattern]).among([...plain, ...odd]);
      expect(plain.filter((path) => found.has(path))).toEqual(plain.filter(isCovered));
      expect(odd.filter((path) => isCovered(path) && !found.has(path))).toEqual([]);
    }),
    { numRuns: 60 },
  );
});

test("no name above or below a protected one frees it", async () => {
  const folder = fc.constantFrom(".github/workflows", ".gitea/actions", ".circleci", ".claude");
  const anywhere = fc.constantFrom("AGENTS.md", "CODEOWNERS", "Jenkinsfile", ".codex/config.toml");
  const path = fc.oneof(fc.tuple(folder, oddPath), fc.tuple(oddPath, anywhere)).map((parts) => parts.join("/"));
  await check(
    fc.asyncProperty(path, (each) => isProtected(builtIn, each)),
    { numRuns: 300 },
  );
});

test("no other spelling of a protected path frees it", async () => {
  const wide = (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0);
  const spellings = (letter) =>
    letter === "/" ? ["/", "\\", "./", " /"] : [letter, letter.toUpperCase(), wide(letter), `${letter}\u200d`];
  const respelled = fc
    .constantFrom(".github/workflows/ci.yml", ".gitmodules", "src/claude.md", "a/.mcp.json", ".gitlab-ci.yml")
    .chain((path) => fc.tuple(...path.split("").map((letter) => fc.constantFrom(...spellings(letter)))));
  await check(fc.asyncProperty(respelled, (letters) => isProtected(builtIn, letters.join(""))));
});

test("the index finds what a look at every path finds", async () => {
  await check(
    fc.property(fc.array(oddPath, { maxLength: 40, size: "max" }), oddName.map(fold), (paths, folder) => {
      const below = paths.filter((path) => folder === "" || `${fold(path)}/`.startsWith(`${folder}/`));
      expect(indexPaths(paths)(folder).toSorted()).toEqual(below.toSorted());
    }),
  );
});

/** Puts a target in place of the first link on the path, until none is left. Null if it leaves the tree or loops. */
function endOf(names, targetAt, hops = 0) {
  const at = names.findIndex((name, index) => name === ".." || targetAt(names.slice(0, index + 1).join("/")));
  if (at === -1) return names.join("/");
  if (names[at] === "..") return at === 0 ? null : endOf(names.toSpliced(at - 1, 2), targetAt, hops);
  const target = targetAt(names.slice(0, at + 1).join("/"));
  if (hops === 40 || target.startsWith("/")) return null;
  const parts = target.split("/").filter((name) => name !== "." && name !== "");
  return endOf(names.toSpliced(at, 1, ...parts), targetAt, hops + 1);
}

test("a link leads where a file system would take it, whether or not letter case matters there", async () => {
  const place = joined(fc.constantFrom("a", "b", "c"), "/", 1, 3);
  const target = joined(fc.constantFrom("a", "b", "c", "A", "B", "..", ".", ""), "/", 1, 4).filter(Boolean);
  const trees = fc.array(fc.tuple(place, target), { minLength: 1, maxLength: 6 }).map((links) => new Map(links));
  await check(
    fc.property(trees, (links) => {
      const systems = [(path) => links.get(path), (path) => links.get(path.toLowerCase())];
      for (const link of links.keys()) {
        const ends = createResolver(links)(link).map((way) => (way.kind === "resolved" ? way.end : null));
        expect(ends).toEqual(systems.map((targetAt) => endOf(link.split("/"), targetAt)));
      }
    }),
    { numRuns: 500 },
  );
});

const RULES = { scope: { paths: null, allowed: [] }, protectedPaths: [], secrets: [] };

test("a push is refused for just the files that a protected name leads to, through any link", async () => {
  const { gitDir, headAfter } = createRepository();
  const files = ["workflows/x", "d/workflows/x", "d/e/x", "de/x", "x"];
  const link = fc.constantFrom(".claude", ".github");
  await check(
    fc.asyncProperty(link, fc.constantFrom(".", "d", "d/e", "d/e/..", "f"), async (name, target) => {
      const base = headAfter(`git rm -rqf --ignore-unmatch .; ln -s ${target} ${name}; save`);
      const head = headAfter(`for file in ${files.join(" ")}; do put $file; done; save`);
      const folder = { ".": "", "d/e/..": "d/" }[target] ?? `${target}/`;
      const reached = files.filter((file) => file.startsWith(name === ".claude" ? folder : `${folder}workflows/`));
      const refused = await checkPolicy(gitDir, { head, not: [base] }, RULES);
      expect(refused.map(({ path }) => path).toSorted()).toEqual(reached.toSorted());
    }),
    { numRuns: 6, examples: [[".github", "."]] },
  );
});

test.each([
  [5, "more than 50000 changes"],
  [7, "a change that takes git more than 256 MiB to list"],
])("a commit of 10^%i files is refused under a memory cap", async (depth, why) => {
  const { gitDir, sh, headAfter } = createRepository();
  const base = headAfter("save");
  const head = sh(`entry="100644 blob $(echo text | git hash-object -w --stdin)"
    for level in $(seq ${depth}); do tree=$(seq 10 | sed "s/^/$entry\t/" | git mktree); entry="040000 tree $tree"; done
    git commit-tree $tree -p HEAD -m Change`);
  const refused = await underMemoryCap(
    new URL("index.ts", import.meta.url),
    (policy, args) => policy.checkPolicy(...args),
    128,
    [gitDir, { head, not: [base] }, RULES],
  );
  expect(refused).toMatchObject([{ why: `cannot be checked, with ${why}`, allowable: false }]);
});

test("a chain of links to a path past the limit is refused under a memory cap", async () => {
  const ways = await underMemoryCap(new URL("resolve-link.ts", import.meta.url), (links) => {
    const chain = Array.from({ length: 40 }, (_, at) => [`${at}`, `${at + 1}${"/a".repeat(500)}`]);
    return links.createResolver(new Map(chain))("0");
  });
  expect(ways.map(({ why }) => why)).toEqual(Array(2).fill("is a link to a path that is too long"));
});
