import { createRepository } from "@forgehand/git/testing";
import { describe, expect, test } from "vitest";
import { forgejo } from "../forgejo/descriptor.ts";
import { gitea } from "../gitea/descriptor.ts";
import { github } from "../github/descriptor.ts";
import { findCodeOwners, readConventions } from "./index.ts";

function commitOf(files) {
  const repository = createRepository();
  const script = Object.entries(files).map(([path, text]) => `put '${path}' '${text}'`);
  return { ...repository, cache: repository.gitDir, commit: repository.headAfter(`${script.join("\n")}\nsave`) };
}
const templateIn = async (files, kind = gitea) => (await readConventions(kind, commitOf(files))).pullRequestTemplate;

describe("the template", () => {
  test.each([
    "PULL_REQUEST_TEMPLATE.md",
    "pull_request_template",
    ".gitea/pull_request_template.md",
    ".forgejo/PULL_REQUEST_TEMPLATE.md",
    ".github/Pull_Request_Template.txt",
    "docs/pull_request_template.md",
    ".github/PULL_REQUEST_TEMPLATE/only.md",
  ])("is found at %s", async (path) => {
    expect(await templateIn({ [path]: "## Why" })).toBe("## Why\n");
  });

  test("is the one that the repository's own forge would take", async () => {
    const folders = [".gitea", ".github", ".forgejo"];
    const at = commitOf(Object.fromEntries(folders.map((folder) => [`${folder}/pull_request_template.md`, folder])));
    const found = await Promise.all([gitea, github, forgejo].map((kind) => readConventions(kind, at)));
    expect(found.map((each) => each.pullRequestTemplate.trim())).toEqual(folders);
  });

  test("is the default of several, and is not guessed", async () => {
    const several = { "PULL_REQUEST_TEMPLATE/bug.md": "Bug", "PULL_REQUEST_TEMPLATE/release.md": "Release" };
    expect(await templateIn(several)).toBeNull();
    expect(await templateIn({ ...several, "PULL_REQUEST_TEMPLATE/default.md": "Any" })).toBe("Any\n");
  });

  test("loses its front matter, but not text between rules", async () => {
    expect(await templateIn({ "pull_request_template.md": "---\r\nname: PR\r\n---\r\n## Why" })).toBe("## Why\n");
    expect(await templateIn({ "pull_request_template.md": "---\nSay why\n---" })).toContain("Say why");
  });

  test("may be a form, and a broken one is passed over", async () => {
    const form = `body:
  - { type: markdown, attributes: { value: Thanks } }
  - { type: textarea, attributes: { label: Why, description: Be brief } }
  - { type: dropdown, attributes: { label: Risk, options: [low, 2] } }
  - { type: checkboxes, attributes: { label: Terms, options: [{ label: I agree }] } }`;
    expect(
      await templateIn({ "pull_request_template.yaml": "body: [", ".gitea/pull_request_template.yml": form }),
    ).toBe(
      "<!-- Thanks -->\n\n### Why\n\n<!-- Be brief -->\n\n### Risk\n\n<!-- Choose from: low, 2 -->\n\n### Terms\n\n- [ ] I agree",
    );
  });
});

test("the guide and the newest titles are the commit's own, without merges", async () => {
  const { cache, headAfter } = commitOf({ ".github/CONTRIBUTING.rst": "Be kind" });
  const commit = headAfter(`for n in $(seq 20); do save "feat: $n"; done
    git checkout -q -b side; put a; save "fix: side"; git checkout -q main; git merge -q --no-ff -m Merge side`);
  headAfter("put CONTRIBUTING.md; put pull_request_template.md; save Later");
  const { commitTitles, ...files } = await readConventions(gitea, { cache, commit });
  expect(files).toEqual({ contributing: ".github/CONTRIBUTING.rst", pullRequestTemplate: null });
  expect(commitTitles).toHaveLength(15);
  expect(commitTitles).toEqual(expect.arrayContaining(["fix: side", "feat: 20"]));
  expect(commitTitles.join()).not.toMatch(/Merge|Later/);
});

describe("code owners", () => {
  const GLOBS = "* @all\n*.js @Js @org/web a@example.org # @nobody\n/docs/* @docs\nvendor/\nmy\\ file @spaced";
  const EXPRESSIONS = ".*\\\\.go @go\n!docs/.* @code\n(broken @never\nsrc/.* src # @nobody";

  test.each([
    [github, "CODEOWNERS", GLOBS, "put src/a.js", ["js", "org/web"]],
    [github, "CODEOWNERS", GLOBS, "put docs/a.md; put 'my file'", ["docs", "spaced"]],
    [github, "docs/CODEOWNERS", GLOBS, "put docs/deep/a.md", ["all"]],
    [github, "CODEOWNERS", GLOBS, "put lib/vendor/a.js", []],
    [github, "CODEOWNERS", "old @before\nnew @after", "git mv old new", ["after", "before"]],
    [github, "CODEOWNERS", "* @all", "put CODEOWNERS '* @friend'", ["all"]],
    [gitea, ".github/CODEOWNERS", "src @folder", "put src/a", ["folder"]],
    [gitea, "CODEOWNERS", GLOBS, "put src/a.js", ["js", "org/web"]],
    [gitea, ".gitea/CODEOWNERS", EXPRESSIONS, "put src/a.go", ["code", "go", "src"]],
    [gitea, "CODEOWNERS", EXPRESSIONS, "put docs/src/ago", []],
    [forgejo, ".forgejo/CODEOWNERS", "(a+)+ @slow", `put ${"a".repeat(100)}b`, []],
    [gitea, "OWNERS", ".* @all", "put a", []],
  ])("case %#: $1 after $3", async (kind, path, rules, change, expected) => {
    const { cache, commit: base, headAfter } = commitOf({ [path]: rules, old: "text" });
    const owners = await findCodeOwners(kind, cache, { base, head: headAfter(`${change}; save`) });
    expect(owners.toSorted()).toEqual(expected);
  });
});
