// Real git on both sides. The store and the forge's API only say where things are.
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bundleOf } from "@forgehand/git";
import { createRepository, SECRET } from "@forgehand/git/testing";
import { preparePush } from "./push.ts";

async function scene(change) {
  const forge = createRepository();
  const base = forge.headAfter("put README; save");
  const vm = createRepository();
  const head = vm.headAfter(`git pull -q ${forge.gitDir} main; ${change}; save`);
  const content = await bundleOf(vm.gitDir, { head, not: [base] });
  const repository = { project: "demo", forge: "main", configuredAs: "team/demo", forgeUrl: "forge", remoteId: "1" };
  const project = { forge: "main", repo: "team/demo", protectedPaths: [] };
  const config = {
    dataDir: join(dirname(vm.gitDir), "data"),
    secrets: [SECRET],
    projects: new Map([["demo", project]]),
  };
  const facts = { fullName: forge.gitDir, obstacle: null };
  const job = {
    repository,
    lease: { signal: new AbortController().signal },
    context: { config, db: { $queryRaw: async () => [], bundle: { findUniqueOrThrow: async () => ({ content }) } } },
    forge: {
      config: { name: "main" },
      findRepositoryById: async () => ({ ...facts }),
      repository: ({ fullName }) => ({
        git: async () => ({ url: `file://${fullName}`, authorization: "", caFile: null }),
      }),
    },
  };
  const push = {
    branch: "work",
    base: "main",
    work: { base, head, changed: true },
    scope: { allowed: [], paths: null },
  };
  return { forge, facts, head, prepare: () => preparePush(job, push) };
}

const pushedTo = (repository) => repository.sh("git for-each-ref --format='%(objectname)' refs/heads/work");

test("preparing a push writes nothing to the forge", async () => {
  const { forge, head, prepare } = await scene("put new");
  const send = await prepare();
  expect(pushedTo(forge)).toBe("");
  await send();
  expect(pushedTo(forge)).toBe(head);
});

test("work that was imported before is still judged each time", async () => {
  const { prepare } = await scene('put notes "$SECRET"');
  const refusal = { violations: [{ path: "notes", why: "holds a secret", allowable: false }] };
  await expect(prepare()).rejects.toMatchObject(refusal);
  await expect(prepare()).rejects.toMatchObject(refusal);
});

test("a push that was prepared a while ago goes to the name that the repository has by now", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const { forge, facts, head, prepare } = await scene("put new");
  const send = await prepare();
  const renamed = createRepository();
  facts.fullName = renamed.gitDir;
  vi.advanceTimersByTime(5_000);

  await send();
  expect([pushedTo(forge), pushedTo(renamed)]).toEqual(["", head]);
});
