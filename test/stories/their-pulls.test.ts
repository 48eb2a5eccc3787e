import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { AS_OPENED, done, openTheirPull, pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

/** Mentions and assignments on a pull request count only from the first reading of its repository. */
async function openHeardPull(world, options = {}) {
  const opened = await openTheirPull(world, options);
  await until("the first poll", async () => (await world.sql(`SELECT "heardFrom" FROM "Repository"`))[0]?.heardFrom);
  return opened;
}

test("a fix lands on a person's branch, past their protected file and their push", { tags: "long" }, async ({
  world,
}) => {
  world.agent.script({
    repair: [
      {
        read: ["hello.txt"],
        write: { "hello.txt": "hello\n" },
        waitFor: "pushed",
        silent: true,
        result: done("Spelt it right."),
      },
      { write: { "vault/second.txt": "mine\n" } },
      { write: {} },
    ],
  });
  Object.assign(world.config.projects.demo, { checks: ["grep -q hello hello.txt"], protectedPaths: ["vault/**"] });
  await world.up();
  const { talk, pull } = await openHeardPull(world);
  const guarded = await pull.commit("vault/first.txt", "A person may.");

  await talk.say("@forgehand fix the spelling");
  const run = await world.agent.started("repair");
  expect(run.seen).toEqual({ "hello.txt": "helo\n" });
  expect(run.task.feedback).toEqual(["the spelling"]);
  const late = await pull.commit("late.txt", "Pushed during the fix.");
  world.agent.release("pushed");

  await talk.hears("Spelt it right.");
  await talk.reaches({ stage: "done" });
  expect((await pull.history()).map(({ sha }) => sha).slice(1, 3)).toEqual([late, guarded]);
  expect(await pull.file("hello.txt")).toBe("hello\n");

  const fixed = await pull.head();
  await talk.say("@forgehand fix the vault");
  expect((await talk.waitsFor("answer")).comment.body).toContain("vault/second.txt");
  await talk.say("abandon");
  await talk.reaches({ stage: "abandoned" });
  await world.settled();
  expect(await pull.head()).toBe(fixed);
  expect(await pull.read()).toMatchObject(AS_OPENED);
});

test("an assigned pull request has its review, red CI and conflict seen to, until it is merged", {
  tags: "long",
}, async ({ world }) => {
  world.agent.script({
    repair: [
      { write: { "hello.txt": "hello\n" }, result: done("Took the review.") },
      { write: { "ci.txt": "green\n" }, result: done("Mended CI.") },
      { write: { "hello.txt": "hello, both\n" }, result: done("Kept both.") },
    ],
  });
  await world.up();
  const { talk, pull, theirs } = await openHeardPull(world);
  await talk.assign();
  await talk.hears("I am looking after this pull request");

  await talk.say("I will read this after lunch.");
  await pull.review("REQUEST_CHANGES", "Mind the spelling.");
  await talk.hears("Took the review.");
  await pull.setStatus(await pull.head(), "failure", "No ci.txt.");
  await talk.hears("Mended CI.");
  await pull.commit("hello.txt", "hi\n", "main");
  await talk.hears("Kept both.");

  expect(await pull.file("hello.txt")).toBe("hello, both\n");
  expect((await pull.history()).map(({ sha }) => sha)).toContain(theirs);
  expect(await pull.read()).toMatchObject(AS_OPENED);
  expect(JSON.stringify(world.agent.runs())).not.toContain("after lunch");
  await talk.merge();
  await talk.reaches({ stage: "done" });
  expect(world.agent.runs().map(({ role }) => role)).toEqual(["repair", "repair", "repair"]);
});

test("a fix for a protected branch comes as a linked pull request, once", { tags: "long" }, async ({ world }) => {
  world.agent.script({ repair: [{ write: { "hello.txt": "hello\n" } }] });
  await world.up();
  const { talk, pull, theirs } = await openHeardPull(world);
  await apiOf("operator").post(`/repos/${world.repository.fullName}/branch_protections`, { rule_name: "hello" });

  await talk.say("@forgehand fix the spelling");
  const own = pullOn(world, (await talk.waitsFor("merge")).pr.number);
  await talk.hears(`#${own.number}`);
  expect((await own.read()).body).toContain(`Continues #${pull.number}`);
  expect((await own.history())[0].parents).toEqual([theirs]);
  expect(await pull.head()).toBe(theirs);
  await world.settled();
  expect(world.proxy.seen("create pull request")).toHaveLength(1);
  expect(world.agent.runs()).toHaveLength(1);

  await talk.setPullState(own.number, "closed");
  await talk.reaches({ stage: "abandoned" });
  expect(await pull.read()).toMatchObject(AS_OPENED);
});

suiteNeeding("bwrap")("from a fork", () => {
  test("a fix is built sealed, and comes as a linked pull request", { tags: "long" }, async ({ world }) => {
    const script = join(world.folder, "fix.sh");
    writeFileSync(
      script,
      `sed -i s/helo/hello/ hello.txt; echo '${JSON.stringify(done("Spelt."))}' >"$FORGEHAND_RESULT"`,
    );
    world.config.agents.script.command = ["sh", script];
    world.config.vms.local.sandbox = true;
    await world.up();
    const fork = await apiOf("outsider").post(`/repos/${world.repository.fullName}/forks`, {});
    const { talk, pull, theirs } = await openHeardPull(world, { role: "outsider", from: fork.full_name });

    await talk.say("@forgehand fix everything", "outsider");
    await talk.say("@forgehand fix the spelling");
    const { pr, spent } = await talk.waitsFor("merge");
    const own = pullOn(world, pr.number);
    await talk.hears(`#${own.number}`);
    expect(spent.runs).toBe(1);
    expect(await own.file("hello.txt")).toBe("hello\n");
    expect((await own.history())[0].parents).toEqual([theirs]);
    expect(await pull.read()).toMatchObject({ ...AS_OPENED, head: { sha: theirs } });

    await talk.merge();
    await talk.reaches({ stage: "done" });
  });
});
