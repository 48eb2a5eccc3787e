import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bundleOf, importBundle, isImported } from "./bundle.ts";
import { openCacheAt } from "./cache.ts";
import { fetchBranch } from "./fetch.ts";
import { createRepository } from "./testing/index.ts";

async function scene(format) {
  const forge = createRepository(format);
  const older = forge.headAfter("put old; save");
  const base = forge.headAfter("put README; save");
  const head = forge.headAfter("git checkout -q --detach; put new; save");
  const aside = forge.headAfter(`git checkout -q ${older}; put other; save`);
  const cache = await openCacheAt(join(dirname(forge.gitDir), "cache.git"));
  await fetchBranch(cache, { url: `file://${forge.gitDir}`, authorization: "", caFile: null }, "main");
  const bundleFor = (commit) => bundleOf(forge.gitDir, { head: commit, not: [base] });
  return { cache, base, head, aside, bundleFor };
}

test.each(["sha1", "sha256"])("work in %s counts as imported on its own base, while its pack lasts", async (format) => {
  const { cache, base, head, aside, bundleFor } = await scene(format);
  expect(isImported(cache, { base, head })).toBe(false);

  await importBundle(cache, await bundleFor(head), { base, head });
  expect(isImported(cache, { base, head })).toBe(true);
  expect(isImported(cache, { base: aside, head })).toBe(false);
  expect(isImported(`${cache}.other`, { base, head })).toBe(false);

  rmSync(join(cache, "objects/pack"), { recursive: true });
  expect(isImported(cache, { base, head })).toBe(false);
});

test("work that was refused does not count as imported, although its objects are in the cache", async () => {
  const { cache, base, aside, bundleFor } = await scene();
  const work = { base, head: aside };
  await expect(importBundle(cache, await bundleFor(aside), work)).rejects.toMatchObject({ code: "bad_bundle" });
  expect(isImported(cache, work)).toBe(false);
});
