// The manual names only what exists: every relative link, every anchor, and every repository path in backticks.
// Its examples of the configuration load.
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import MarkdownIt from "markdown-it";
import { beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { load } from "./config/sample.ts";

const ROOT = join(import.meta.dirname, "..");
const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT })
  .toString()
  .split("\0")
  .filter(Boolean);
const withParents = (path) => (path === "." ? [] : [path, ...withParents(dirname(path))]);
const paths = new Set(files.flatMap(withParents));
const pages = files.filter((file) => /^(docs\/.*|[^/]*)\.md$/.test(file));

const markdown = new MarkdownIt({ html: true });
const blocksOf = (page) => markdown.parse(readFileSync(join(ROOT, page), "utf8"), {});
const inlinesOf = (page) => blocksOf(page).flatMap((block) => block.children ?? []);

/** As forges make them: lower case, without punctuation, and with hyphens for spaces. */
function anchorsOf(page) {
  return blocksOf(page)
    .filter((_, index, blocks) => blocks[index - 1]?.type === "heading_open")
    .map(({ content }) => content.toLowerCase().replaceAll(/[^\p{L}\d _-]/gu, ""))
    .map((words) => words.replaceAll(" ", "-"));
}

const linksOf = (page) =>
  inlinesOf(page)
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link) => link && !URL.canParse(link));

const withoutLastSlash = (path) => path.replace(/\/$/, "");
const targetOf = (page, link) =>
  withoutLastSlash(link.startsWith("#") ? page : posix.join(dirname(page), link.split("#")[0]));

function leadsSomewhere(page, link) {
  const target = targetOf(page, link);
  const anchor = link.split("#")[1];
  return paths.has(target) && (!anchor || anchorsOf(target).includes(anchor));
}

/** Code is taken for a path if it starts with one of this repository's top folders and has no placeholder. */
const pathsNamedIn = (page) =>
  inlinesOf(page)
    .filter(({ type, content }) => type === "code_inline" && /^[\w.-]+\/[\w./-]*$/.test(content))
    .map(({ content }) => withoutLastSlash(content))
    .filter((path) => paths.has(path.split("/")[0]));

test.each(pages)("the links and anchors in %s exist", (page) => {
  expect(linksOf(page).filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test.each(pages)("the paths that %s names exist", (page) => {
  expect(pathsNamedIn(page).filter((path) => !paths.has(path))).toEqual([]);
});

test("the index links to every page of the manual", () => {
  const index = "docs/README.md";
  const listed = [index, ...linksOf(index).map((link) => targetOf(index, link))];
  expect(pages.filter((page) => page.startsWith("docs/") && !listed.includes(page))).toEqual([]);
});

describe("examples of the configuration", () => {
  const PROMETHEUS = "docs/guide/monitoring.md";
  const examples = pages
    .filter((page) => page.startsWith("docs/") && page !== PROMETHEUS)
    .flatMap((page) =>
      blocksOf(page)
        .filter(({ type, info }) => type === "fence" && info === "yaml")
        .map(({ map, content }) => [`${page}:${map[0] + 1}`, content]),
    );
  const keyFiles = {};

  beforeAll(() => {
    const folder = mkdtempSync(join(tmpdir(), "forgehand-docs-"));
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, "key")]);
    keyFiles.id_build = keyFiles.id_signing = readFileSync(join(folder, "key"));
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
    keyFiles["forgehand.private-key.pem"] = privateKey.export({ type: "pkcs1", format: "pem" });
    return () => rmSync(folder, { recursive: true });
  });

  /** An example shows only the keys to add, so it is put among entries with the names that the manual uses. */
  function completed(example) {
    const projects = Object.entries(example.projects ?? { shop: {} });
    const build = { kind: "ssh", host: "build.example.org", user: "builder", identityFile: "id_build" };
    return {
      ...example,
      forges: { main: { url: "https://git.example.org", token: "a-token" }, ...example.forges },
      chats: {
        team: { kind: "matrix", url: "https://matrix.example.org", token: "a-token", room: "!abc:example.org" },
        work: { kind: "slack", botToken: "xoxb-token", appToken: "xapp-token", channel: "C0123" },
        ...example.chats,
      },
      operators: { lead: { main: "lead" }, ...example.operators },
      agents: {
        ...Object.fromEntries(["coder", "critic", "cheap", "strong"].map((name) => [name, { kind: "claude" }])),
        ...example.agents,
      },
      vms: { local: {}, ...example.vms, build: { ...build, ...example.vms?.build } },
      defaults: { forge: "main", vm: "local", agent: "coder", ...example.defaults },
      projects: Object.fromEntries(projects.map(([name, own]) => [name, { repo: `team/${name}`, ...own }])),
    };
  }

  test.each(examples)("the one at %s loads", (_, text) => {
    const variables = [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => [name, `value-of-${name}`]);
    const env = { ...Object.fromEntries(variables), SLACK_BOT: "xoxb-token", SLACK_APP: "xapp-token" };
    expect(() => load(stringify(completed(parse(text) ?? {})), { env, files: keyFiles })).not.toThrow();
  });
});
