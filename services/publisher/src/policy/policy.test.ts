import { expect, test } from "vitest";
import { createRepository, SECRET } from "@forgehand/git/testing";
import { checkPolicy } from "./index.ts";

const CI = ".gitea/workflows/ci.yml";
const BASE = `put ${CI} old; put src/a; put lib/AGENTS.md; put docs/guide.md; put known $SECRET
  ln -s docs/guide.md CLAUDE.md; ln -s /etc/hosts hosts; save; git tag old; put ${CI} new; save`;

const NO_OBJECTS = { stored: async () => [], onForge: async () => new Set() };

async function judge(
  script,
  { paths = null, rulePaths, allowed = [], protectedPaths = ["deploy/", "café/*.txt"] } = {},
) {
  const { gitDir, sh, headAfter } = createRepository();
  const base = headAfter(BASE);
  const head = headAfter(script);
  const not = [base, ...sh("git tag -l trusted").split("\n").filter(Boolean)];
  const violations = await checkPolicy(
    gitDir,
    { head, not },
    { scope: { paths, rulePaths, allowed }, protectedPaths, secrets: [SECRET], lfs: NO_OBJECTS },
  );
  return violations.map(({ path, why }) => `${path} ${why}`);
}

const MOVED_BASE = `git checkout -b moved; put ${CI} newer; put other; save 'Fixes #1'; git tag trusted; git checkout main`;

test.each([
  ["ordinary changes", "put src/a; put .github/README.md; put deployment; save; rm src/a; save"],
  ["harmless links", "ln -s a src/b; ln -s src code; ln -s ../code/b docs/c; save"],
  ["a secret that the file held already", "put known more; save"],
  ["a secret in a file that only moves", "git mv known moved; save"],
  ["a merge of a base that changed a workflow", `${MOVED_BASE}; put src/a; save; git merge moved -m Merge`],
])("%s may be pushed", async (_, script) => {
  expect(await judge(script)).toEqual([]);
});

test.each([
  ["an edit", `put ${CI}; save`, CI],
  ["a deletion", "rm lib/AGENTS.md; save", "lib/AGENTS.md"],
  ["a rename", `git mv ${CI} ci.yml; save`, CI],
  ["a copy", "cp src/a CODEOWNERS; save", "CODEOWNERS"],
  ["a change of mode", `chmod +x ${CI}; save`, CI],
  ["a change that is undone", "put .mcp.json; save; rm .mcp.json; save", ".mcp.json"],
  ["odd case", "put .GitHub/WorkFlows/x.yml; save", ".GitHub/WorkFlows/x.yml"],
  ["a letter that folds", "put AGENTſ.md; save", "AGENTſ.md"],
  ["an invisible letter", "put .cla\u200cude/x; save", ".cla\u200cude/x"],
  ["dots between backslashes", "put '.github/workflows/a\\..\\x.yml'; save", ".github/workflows/a\\..\\x.yml"],
  ["a trailing dot", "put .codex./x; save", ".codex./x"],
  ["a decomposed name", "put cafe\u0301/.menu.txt; save", "cafe\u0301/.menu.txt"],
  ["a newline", "put 'a\nb/.claude/c\nd'; save", "a\nb/.claude/c\nd"],
  ["invalid UTF-8", `put "deploy/$(printf '\\377')"; save`, "deploy/\ufffd"],
  [
    "a merge's own change",
    "git checkout -b s; save; git checkout main; git merge --no-ff -n --no-commit s; put deploy/x; save",
    "deploy/x",
  ],
  ["a merge that takes an old version", "git reset --hard $(git commit-tree old^{tree} -p HEAD -p old -m Merge)", CI],
  ["a merge that drops the base's change", `${MOVED_BASE}; put other; save; git merge -s ours moved -m Merge`, CI],
  [
    "a second root",
    "git checkout --orphan s; git rm -rf .; put deploy/x; save; git checkout main; git merge -s ours --allow-unrelated-histories s -m Merge",
    "deploy/x",
  ],
])("a protected path is found in %s", async (_, script, path) => {
  expect(await judge(script)).toEqual([`${path} is protected`]);
});

test("the CI files of every forge and the settings of every agent are protected", async () => {
  const ci = [".gitea", ".forgejo", ".github"].flatMap((top) => [`${top}/workflows/x`, `${top}/actions/x`]);
  const folders = [".claude", ".codex", ".agents", ".cursor", ".gemini", ".opencode"].map((folder) => `${folder}/x`);
  const instructions = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
  const settings = [...folders, ...instructions, ".mcp.json", "opencode.json", ".cursorrules", ".windsurfrules"];
  const paths = [...ci, ...settings.map((path) => `app/${path}`)];
  const violations = await judge(`${paths.map((path) => `put ${path}`).join("; ")}; save`);
  expect(violations.toSorted()).toEqual(paths.map((path) => `${path} is protected`).toSorted());
});

test.each([
  ["ln -s ../../x src/l", "src/l is a link that leaves the tree"],
  ["ln -sfn /etc/group hosts", "hosts is a link that leaves the tree"],
  ["ln -s .git/config l", "l is a link that leaves the tree"],
  ["ln -s l l", "l is a link that loops"],
  [`ln -s ../${CI} src/l`, "src/l is a link to a protected path"],
  ["ln -s lib l", "l is a link to a folder for protected paths"],
  ["ln -s .. src/l", "src/l is a link to a folder for protected paths"],
  ["ln -s src .github", ".github is a link in place of a folder for protected paths"],
  ["ln -s hosts l", "l is a link that leaves the tree"],
  ["ln -s src/d/../../x l; save; ln -s ../docs src/d", "l is a link that leaves the tree"],
  ["put docs/guide.md", "docs/guide.md is where a protected link leads"],
])("after `%s`, %s", async (script, violation) => {
  expect(await judge(`${script}; save`)).toEqual([violation]);
});

test.each([
  ["put src/a $SECRET; save; git checkout old src/a; save", "src/a holds a secret"],
  [`printf '\\0\\377%s\\0' $SECRET >b.bin; save`, "b.bin holds a secret"],
  ["ln -s $SECRET l; save", "l holds a secret"],
  ["put x-$SECRET; save", "x-[redacted] has a secret in its name"],
  ["git update-index --add --cacheinfo 160000,$(git rev-parse old),sub; git commit -m Add", "sub is a new submodule"],
  ["put big 'version https://git-lfs.github.com/spec/v1'; save", "big is a Git LFS pointer"],
  ["save 'Fixes #1'", "has a closing keyword"],
  ["GIT_AUTHOR_NAME=$SECRET save", "a secret in its message or author"],
  ["head -c 5000000 /dev/zero | tr '\\0' a | git commit -q --allow-empty -F -", "cannot be checked"],
])("nothing allows `%s`", async (script, violation) => {
  expect(await judge(script, { allowed: ["**"] })).toEqual([expect.stringContaining(violation)]);
});

test("a milestone's paths bind, and an operator's globs let through only what they name", async () => {
  const script = `put src/.b; put 'app/[id].tsx'; put SRC/c; put notes/n; put ${CI}; put deploy/x; save`;
  expect(await judge(script, { paths: ["src", "app/[id].tsx", "deploy/**"], allowed: ["notes/*", ".gitea"] })).toEqual([
    "deploy/x is protected",
    "SRC/c is outside the milestone's paths",
  ]);
});

test("the paths of the rule that approved a plan bind beside the milestone's, until an operator allows more", async () => {
  const script = "put docs/a; put src/a; put notes/n; save";
  expect(await judge(script, { paths: ["**"], rulePaths: ["docs/**"], allowed: ["notes"] })).toEqual([
    "src/a is outside the paths of `autoApprove`",
  ]);
});

test("globs that would take minutes refuse the work", async () => {
  const paths = Array.from({ length: 100 }, (_, index) => `${index}${"{a,b}".repeat(30)}`);
  const violations = await judge("put a; save", { paths });
  expect(violations).toEqual([expect.stringContaining("globs that are too complex")]);
});

test("a long list is cut, and keeps what cannot be allowed", async () => {
  const violations = await judge("mkdir deploy; for n in $(seq 150); do : >deploy/$n; done; put z $SECRET; save");
  expect(violations).toHaveLength(100);
  expect(violations[0]).toBe("z holds a secret");
});
