import { mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openCacheAt } from "./cache.ts";
import { fetchBranch } from "./fetch.ts";
import { removeDrafts } from "./leftovers.ts";
import { createRepository } from "./testing/index.ts";

function scene() {
  const forge = createRepository();
  const folder = join(dirname(forge.gitDir), "caches");
  mkdirSync(folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { forge, folder, inFolder: (script) => forge.sh(`cd ${folder}; ${script}`) };
}

test("a fetch removes the refs and half-written packs of old ones that were cut short, and not of one under way", async () => {
  const { forge, folder, inFolder } = scene();
  const tip = forge.headAfter("put old; save");
  const remote = { url: `file://${forge.gitDir}`, authorization: "", caFile: null };
  const cache = await openCacheAt(join(folder, "cache.git"));
  await fetchBranch(cache, remote, "main");
  inFolder(`cd cache.git; mkdir -p refs/fetching
    for name in old young; do echo ${tip} >refs/fetching/$name; touch objects/pack/tmp_pack_$name; done
    touch -d '1 hour ago' refs/fetching/old objects/pack/tmp_pack_old`);

  await fetchBranch(cache, remote, "main");

  expect(readdirSync(join(cache, "refs/fetching"))).toEqual(["young"]);
  expect(readdirSync(join(cache, "objects/pack"))).toEqual(["tmp_pack_young"]);
});

test("a cache that git cannot finish making leaves no draft", async () => {
  const { folder, inFolder } = scene();
  inFolder(`printf '#!/bin/sh\\n/bin/mkdir "$GIT_DIR"; echo No space left on device >&2; exit 128' >git; chmod +x git`);
  vi.stubEnv("PATH", folder);

  await expect(openCacheAt(join(folder, "cache.git"))).rejects.toThrow("No space left");

  expect(readdirSync(folder)).toEqual(["git"]);
});

test("old drafts and scratch folders are removed, and nothing else", async () => {
  const { folder, inFolder } = scene();
  inFolder(`mkdir -p new-old/refs forgehand-merge-old/tree forgehand-index-old cache.git forgehand-ca-old
    touch -d '2 days ago' *; mkdir new-young forgehand-merge-young`);
  vi.stubEnv("TMPDIR", folder);

  await removeDrafts(folder);

  expect(readdirSync(folder)).toEqual(["cache.git", "forgehand-ca-old", "forgehand-merge-young", "new-young"]);
});
