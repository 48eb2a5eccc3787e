import { rmSync } from "node:fs";
import { expect } from "vitest";
import { DONE, give, SEALED, test } from "./bench.ts";

const OBEY = `eval "$(node -p 'require(process.env.FORGEHAND_TASK).feedback[0]')"; ${give(DONE)}`;
const told = (script, memory = 1) => ({ task: { feedback: [script] }, memory });
const LARGE =
  "head -c 1200000 /dev/urandom >big; echo kept >small; git rm -q AGENTS.md; git add -A; git commit -qm Large";
const project = { limits: { changeSize: "1MiB" }, setup: ["echo by setup >>README.md"] };

test("a change over the limit goes to the next run of its memory, until one hands it in", { tags: "long" }, async ({
  bench,
}) => {
  await bench.start({ ...SEALED, script: OBEY, project });
  const changes = ({ work }) => bench.git("diff", "--name-only", work.base, work.head).split("\n");

  expect((await bench.run("implement", told(LARGE))).outcome.failure.headline).toBe(
    "The change is kept, but at 1.15MiB it is over limits.changeSize (1MiB). Say what to leave out, or raise that.",
  );
  expect((await bench.run("implement", told("touch later"))).outcome.failure.headline).toContain("is kept");
  expect(changes(await bench.run("implement", told("touch retried", 3)))).toEqual(["retried"]);

  const trimmed = await bench.run("implement", told("rm big"));
  expect(changes(trimmed)).toEqual(["AGENTS.md", "later", "small"]);
  expect(bench.git("rev-list", "--objects", trimmed.work.head)).not.toContain("big");
  expect(changes(await bench.run("implement", told("touch other")))).toEqual(["other"]);
});

test("a run does not start in silence without a change that its VM has lost", { tags: "long" }, async ({ bench }) => {
  await bench.start({ script: OBEY, project });
  const large = await bench.admit("implement", told(LARGE));
  await large.ended();
  rmSync(large.folder, { recursive: true });

  const { outcome, work } = await bench.run("implement", told("touch later"));

  expect(JSON.stringify(outcome.failure)).toMatch(/was kept on the VM local.*`retry`/);
  expect(work).toBeNull();
});
