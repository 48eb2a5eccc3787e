import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bundleOf, headOfBundle, importBundle } from "./bundle.ts";
import { openCache } from "./cache.ts";
import { fetchBaseCommit, fetchBranch, findTip } from "./fetch.ts";
import { emptyTreeFor } from "./format.ts";
import { readFileAt } from "./read.ts";
import { createRepository } from "./testing/index.ts";

async function scene(format) {
  const forge = createRepository(format);
  const base = forge.headAfter("put guide Read; save");
  const remote = { url: `file://${forge.gitDir}`, authorization: "", caFile: null };
  const cache = await openCache(join(dirname(forge.gitDir), "data"), { forgeUrl: "forge", remoteId: "1" });
  return { forge, base, remote, cache };
}

test.for(["sha1", "sha256"])("a new cache takes %s from its first fetches, and bundles carry it", async (format) => {
  const { forge, base, remote, cache } = await scene(format);
  expect(await findTip(cache, remote, "main")).toBe(base);
  expect(await Promise.all([1, 2, 3].map(() => fetchBranch(cache, remote, "main")))).toEqual([base, base, base]);

  const head = forge.headAfter("put guide More; save");
  const bundle = await bundleOf(forge.gitDir, { head, not: [base] });
  await importBundle(cache, bundle, { base, head: headOfBundle(bundle) });

  expect(await readFileAt(cache, head, "guide")).toBe("Read\nMore\n");
  expect(forge.sh("cat >.git/bundle; git bundle verify .git/bundle", bundle)).toContain(`hash algorithm: ${format}`);
  expect(emptyTreeFor(head)).toBe(forge.sh("git mktree </dev/null"));
});

test("a SHA-256 commit whose branch is gone is fetched into a new cache by its id", async () => {
  const { base, remote, cache } = await scene("sha256");
  await fetchBaseCommit(cache, remote, "deleted", base);
  expect(await readFileAt(cache, base, "guide")).toBe("Read\n");
});

test.for([
  ["sha1", "sha256"],
  ["sha256", "sha1"],
])("a cache in %s is thrown away when its remote has become %s", async ([before, after]) => {
  const { remote, cache } = await scene(before);
  await fetchBranch(cache, remote, "main");
  const converted = await scene(after);
  await expect(fetchBranch(cache, converted.remote, "main")).rejects.toMatchObject({ code: "cache_damaged" });
  expect(existsSync(cache)).toBe(false);
});
