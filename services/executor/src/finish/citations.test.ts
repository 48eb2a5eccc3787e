import { FORGE_KINDS } from "@forgehand/forges/registry";
import { linesCitedBy } from "@forgehand/shared/text";
import { expect, test, vi } from "vitest";
import { linkCitations } from "./citations.ts";

const commit = "a".repeat(40);
const repositoryUrl = "https://git.example.org/acme/app";
const AT = `${repositoryUrl}/src/commit/${commit}`;
const FILES = new Set(["src/a.ts", "Makefile", "README.md", "app/(my shop)/[id]_é.ts"]);
const pagesOf = (name) => FORGE_KINDS.find((kind) => kind.name === name).filePages;
const readThreeLines = async (path) => (FILES.has(path) ? "one\ntwo\nthree\n" : null);
const link = (text, kind = "gitea", read = readThreeLines) =>
  linkCitations(text, { repositoryUrl, commit, pages: pagesOf(kind), read });

test.each([
  ["See src/a.ts:2.", `See [src/a.ts:2](${AT}/src/a.ts#L2).`],
  ["(`./src/a.ts:1-3`)", `([src/a.ts:1-3](${AT}/src/a.ts#L1-L3))`],
  ["Makefile:2–9: here", `[Makefile:2-3](${AT}/Makefile#L2-L3): here`],
  ["```\nx\n```\nsrc/a.ts:1", `\`\`\`\nx\n\`\`\`\n[src/a.ts:1](${AT}/src/a.ts#L1)`],
  ["`app/(my shop)/[id]_é.ts:1`", `[app/(my shop)/\\[id\\]\\_é.ts:1](${AT}/app/%28my%20shop%29/%5Bid%5D_%C3%A9.ts#L1)`],
])("%j gets a link", async (text, linked) => expect(await link(text)).toBe(linked));

test.each([
  "src/a.ts:4 src/a.ts:0 src/a.ts:3-1 src/gone.ts:1",
  "At 10:30, on localhost:8080 or http://src/a.ts:1",
  "../src/a.ts:1 /src/a.ts:1",
  "```text\nat src/a.ts:1\nat src/a.ts:2\n```",
  "~~~\nnever closed\nsrc/a.ts:1",
  "`cat src/a.ts:1` [src/a.ts:1](https://example.org)",
])("%j stays as it is", async (text) => expect(await link(text)).toBe(text));

test.each([
  ["gitea", `src/commit/${commit}/README.md?display=source#L2`],
  ["forgejo", `src/commit/${commit}/README.md?display=source#L2`],
  ["github", `blob/${commit}/README.md?plain=1#L2`],
])("on %s a rendered file is linked as source, and the link is known as a citation", async (kind, page) => {
  expect(await link("README.md:2", kind)).toBe(`[README.md:2](${repositoryUrl}/${page})`);
  expect(linesCitedBy(`/acme/app/${page}`)).toBe("README.md:2");
});

test("each file is read once, and at most a hundred are", async () => {
  const read = vi.fn(readThreeLines);
  await link(Array.from({ length: 300 }, (_, index) => `f${index}:1 f${index}:2`).join(" "), "gitea", read);
  expect(read.mock.calls.flat()).toEqual(Array.from({ length: 100 }, (_, index) => `f${index}`));
});
