import { chmodSync, existsSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { DONE, give, PLAN, TASK, test, until } from "./bench.ts";
import { pushCommit } from "./push.ts";

function cachedPacks(bench) {
  const folder = join(bench.folder, "data", "caches", "local");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".pack"));
  return files.map((name) => join(folder, name));
}

test("of a run's LFS objects, only plain files that match their pointers are kept", async ({ bench, site }) => {
  pushCommit(site, bench, { branch: "art", script: "add .gitattributes '*.bin filter=lfs -text'" });
  const script = `
    printf good >good.bin; printf altered >altered.bin; printf linked >linked.bin
    git add -A; git commit -qm Art; git rm -q altered.bin linked.bin
    object() { echo ../out/lfs-$(printf $1 | sha256sum | cut -c 1-64); }
    printf ALTERED >$(object altered)
    mv $(object linked) ../out/elsewhere; ln -s elsewhere $(object linked)
    ${give(DONE)}`;
  await bench.start({ script });

  expect((await bench.run("implement", { base: "art" })).outcome.kind).toBe("result");

  const kept = await bench.db.lfsObject.findMany({ where: { itemId: bench.item.id } });
  expect(kept.map(({ content }) => Buffer.from(content).toString())).toEqual(["good"]);
});

test("a run that can never be prepared fails after a few tries, and its drafts do not pile up", {
  tags: "long",
}, async ({ bench, site }) => {
  pushCommit(site, bench, { branch: "long", script: `add ${"n".repeat(300)} text` });
  await bench.start({ script: give(PLAN) });

  // Any wake-up ends the pause between two tries, so the fourth is kept from taking the lease.
  await bench.db.$executeRaw`ALTER TABLE "Lease" ADD CONSTRAINT pause CHECK (failures < 3 OR "expiresAt" IS NULL)`;
  const run = await bench.admit("plan", { base: "long" });
  try {
    await until(() => bench.db.lease.findFirst({ where: { groupName: run.id, failures: 3 } }));
    expect(existsSync(run.folder)).toBe(false);
  } finally {
    await bench.db.$executeRaw`ALTER TABLE "Lease" DROP CONSTRAINT pause`;
  }

  expect((await run.ended()).outcome.failure.excerpt).toContain("File name too long");
});

test("a block that comes while a run is being prepared sends it back to the queue, without its draft", async ({
  bench,
}) => {
  const brief = { ...TASK.brief, attachments: [{ id: "1", name: "a.png" }] };
  const run = await bench.admit("plan", { task: { brief } });
  // The deleting of old files waits for the same lock.
  const waiting = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'
    AND query NOT LIKE '%DELETE%'`;

  await bench.db.$transaction(async (tx) => {
    await tx.$executeRaw`SET LOCAL idle_in_transaction_session_timeout = 0`;
    await tx.$executeRaw`LOCK TABLE "Attachment"`;
    await bench.start({ script: give(PLAN) });
    await until(async () => (await bench.db.$queryRawUnsafe(waiting)).length > 0);
    await tx.vm.create({ data: { name: "local", blockReason: "Upkeep" } });
  });

  await until(async () => (await run.read()).state === "queued" && !existsSync(run.folder));
  expect(await run.read()).toMatchObject({ slot: null, progress: null });
  expect(await bench.events()).toEqual([]);
});

test("a later run is sent only what is new, and a damaged cache is filled anew", { tags: "long" }, async ({
  bench,
  site,
}) => {
  const noise = "head -c 200000 /dev/urandom >noise; git add noise";
  pushCommit(site, bench, { branch: "moving", script: noise });
  await bench.start({ script: `git fsck --no-dangling && git count-objects -v | grep ^packs; ls; ${give(PLAN)}` });
  await bench.run("plan", { base: "moving" });
  const [whole] = cachedPacks(bench);
  pushCommit(site, bench, { from: "moving", branch: "moving", script: "add news text" });

  const second = await bench.run("plan", { base: "moving" });

  expect(second.log).toBe("packs: 0\nAGENTS.md\nREADME.md\nnews\nnoise\n");
  const added = cachedPacks(bench).filter((pack) => pack !== whole);
  expect(added.map((pack) => statSync(pack).size < 1_000)).toEqual([true]);

  chmodSync(whole, 0o644);
  truncateSync(whole, 100);
  expect((await bench.run("plan", { base: "moving" })).log).toBe(second.log);
});

suiteNeeding("bwrap")("caches in the sandbox", () => {
  test("each run has its own packages, and the history can be neither changed nor added to", async ({ bench }) => {
    const script = `
      objects=$(cat .git/objects/info/alternates)
      rm -rf "$objects"/* 2>/dev/null; touch "$objects/mine" 2>/dev/null && echo wrote
      mkdir -p "$npm_config_cache"; echo package >>"$npm_config_cache/kept"; wc -l <"$XDG_CACHE_HOME/npm/kept"
      git cat-file -e "$(echo private | git hash-object --stdin)" 2>/dev/null && echo "sees earlier work"
      echo private >work; rm .git/objects/info/alternates; ${give(DONE)}`;
    await bench.start({ script, sandbox: true });

    const first = await bench.run("implement");
    const continued = await bench.run("repair", { from: first.work });
    const fresh = await bench.run("implement");

    expect([first.log, continued.log, fresh.log]).toEqual(["1\n", "1\nsees earlier work\n", "1\n"]);
    expect(bench.git("show", `${fresh.work.head}:work`)).toBe("private");
  });
});
