import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { cacheName } from "@forgehand/git";
import { expect } from "vitest";
import { test, until } from "./bench.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

test("replicas delete the logs and diffs of runs that ended over 30 days ago, and no others", async ({ bench }) => {
  const { db, item } = bench;
  async function runWithLog(number, pieces, row) {
    const log = { createMany: { data: Array.from({ length: pieces }, (_, position) => ({ position, text: "text" })) } };
    const run = {
      itemId: item.id,
      number,
      vm: "local",
      role: "plan",
      spec: {},
      queuedAt: daysAgo(40),
      log,
      diff: { create: { diff: {} } },
    };
    const { id } = await db.run.create({ data: { ...run, ...row } });
    const where = { runId: id };
    return async () => (await db.runLog.count({ where })) + (await db.runDiff.count({ where }));
  }
  const old = await runWithLog(1, 1_700, { state: "ended", endedAt: daysAgo(31) });
  const recent = await runWithLog(2, 2, { state: "ended", endedAt: daysAgo(29) });
  const unfinished = await runWithLog(3, 2, { state: "queued" });

  await Promise.all([bench.start({}), bench.start()]);

  await expect.poll(old, { timeout: 60_000 }).toBe(0);
  expect([await recent(), await unfinished(), await db.run.count()]).toEqual([3, 3, 3]);
});

test("a repository's caches go once no project names it and its work has ended", async ({ bench, site }) => {
  const { db } = bench;
  const [own, onVm] = [join(bench.folder, "data", "repositories"), join(bench.folder, "data", "caches", "local")];
  async function cached(remoteId, configuredAs, item) {
    const named = { forge: "main", forgeUrl: site.gitea.url, remoteId, fullName: "a/b", project: "old", configuredAs };
    const name = cacheName(
      await db.repository.create({ data: { ...named, items: { create: { issue: 1, ...item } } } }),
    );
    mkdirSync(join(own, `${name}.git`, "objects"), { recursive: true });
    mkdirSync(join(onVm, name, "objects", "read-only"), { recursive: true });
    chmodSync(join(onVm, name, "objects"), 0o500);
    return name;
  }
  const unended = { create: { number: 1, vm: "local", role: "plan", spec: {}, state: "queued" } };
  const retired = [await cached("removed", "a/b", { stage: "done" }), await cached("repointed", null, { stage: null })];
  const kept = [
    await cached("renamed project", site.repository.fullName, { stage: "done" }),
    await cached("frozen item", "a/b", { stage: "working" }),
    await cached("run not ended", "a/b", { stage: "abandoned", runs: unended }),
  ].sort();

  await bench.start({});

  await until(() => readdirSync(onVm).every((entry) => !retired.some((name) => entry.startsWith(name))));
  expect(readdirSync(onVm).sort()).toEqual(kept);
  expect(readdirSync(own).sort()).toEqual(kept.map((name) => `${name}.git`));
  for (const name of kept) chmodSync(join(onVm, name, "objects"), 0o700);
});

test("the bundles and attachments of a finished item go, once nothing that is under way can need them", async ({
  bench,
  site,
}) => {
  const { db } = bench;
  const repositoryId = site.repository.id;
  const effect = { key: "park", type: "work.park", queue: "publisher", groupName: "g", payload: {} };
  const event = { key: "again", type: "issue.assigned", payload: {} };
  const items = {
    done: { stage: "done", effects: { create: { ...effect, doneAt: new Date() } } },
    abandoned: { stage: "abandoned", events: { create: { ...event, handledAt: new Date() } } },
    live: { stage: "working" },
    unstarted: { stage: null },
    parking: { stage: "abandoned", effects: { create: effect } },
    reassigned: { stage: "abandoned", events: { create: event } },
    syncing: { stage: "done" },
    running: { stage: "abandoned", runs: { create: { number: 1, vm: "local", role: "plan", spec: {} } } },
  };
  for (const [index, [name, item]] of Object.entries(items).entries()) {
    const [issue, content] = [100 + index, Buffer.from(name)];
    const stored = { bundles: { create: { head: name, content } }, files: { create: { remoteId: name, content } } };
    const lfsObjects = { create: { oid: name, size: content.length, content } };
    await db.item.create({ data: { repositoryId, issue, ...item, ...stored, lfsObjects } });
    if (name === "syncing") await db.hint.create({ data: { repositoryId, issue } });
  }

  await bench.start({});

  await until(async () => (await db.attachment.count()) < 8);
  const kept = ["live", "parking", "reassigned", "running", "syncing", "unstarted"];
  expect((await db.bundle.findMany()).map(({ head }) => head).sort()).toEqual(kept);
  expect((await db.lfsObject.findMany()).map(({ oid }) => oid).sort()).toEqual(kept);
  expect((await db.attachment.findMany()).map(({ remoteId }) => remoteId).sort()).toEqual(kept);
});
