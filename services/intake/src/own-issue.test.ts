import { expect, test } from "vitest";
import { inspectRepository } from "./own-issue.ts";

/** On a forge that has no branch at all. */
async function inspected({ base = null, hasCommits }) {
  const asked = [];
  const forge = {
    findRepositoryById: async () => ({ defaultBranch: "main", obstacle: null, hasCommits }),
    repository: () => ({ hasBranch: async (name) => void asked.push(name) }),
  };
  const { obstacle } = await inspectRepository({ forge, project: { base }, repository: {} });
  return { asked, obstacle };
}

test("the default branch of a repository that has commits costs no request", async () => {
  expect(await inspected({ hasCommits: true })).toEqual({ asked: [], obstacle: null });
});

test.each([
  ["main", { hasCommits: false }],
  ["develop", { hasCommits: true, base: "develop" }],
])("any other base is looked up, and %s is found missing", async (name, repository) => {
  expect(await inspected(repository)).toEqual({ asked: [name], obstacle: expect.stringContaining("does not exist") });
});
