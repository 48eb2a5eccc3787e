import { expect } from "vitest";
import { planOf } from "../support/agent.ts";
import { addedByRestart, done, NOTHING, pullOn } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const inline = (body) => ({ path: "milestone-1.txt", new_position: 1, body });

async function openPull(world) {
  const issue = await world.approvedIssue();
  return { issue, pull: pullOn(world, (await issue.waitsFor("merge")).pr.number) };
}

test("people's feedback is repaired together, across crashes, on top of their own commits", { tags: "long" }, async ({
  world,
}) => {
  world.agent.script({
    repair: [
      { waitFor: "pushed", read: ["early.txt"], result: done("Reworded both.") },
      { write: {}, result: done("Because it is shorter.") },
    ],
  });
  let forgehand = await world.up();
  const { issue, pull } = await openPull(world);
  await world.settled();
  await forgehand.crash();

  await pull.review("APPROVED", "Fine by me.", [], "colleague");
  await pull.review("PENDING", "Not sent yet.", [inline("A draft thought.")], "colleague");
  await pull.review("COMMENT", "A stranger's wish.", [], "writer");
  await pull.review("REQUEST_CHANGES", "Two things.");
  await pull.review("COMMENT", "", [inline("Reword this.")]);
  await issue.say("And mind the tone.", "operator", pull.number);
  const early = await pull.commit("early.txt", "Pushed before the repair.");

  // The item is synced before the list of changes has named its pull request, and the comment must not come alone.
  const unlisted = world.proxy.intercept(
    "list changes",
    (request) => request.path.includes("/search?") && request.pass(),
  );
  // The crash falls while the inline comments are being read.
  const reading = world.proxy.hold("list review comments");
  forgehand = await world.up();
  await reading();
  await forgehand.crash();
  unlisted();
  forgehand = await world.up();
  const repair = await world.agent.started("repair");
  expect(repair.task.feedback.toSorted()).toEqual([
    "And mind the tone.",
    "Two things.",
    "`milestone-1.txt:1`: Reword this.",
  ]);
  expect(repair.seen).toEqual({ "early.txt": "Pushed before the repair." });

  await pull.review("COMMENT", "", [inline("Why this word?")]);
  const late = await pull.commit("late.txt", "Pushed during the repair.");
  await until(
    "the question to be noted",
    async () => (await world.sql(`SELECT 1 FROM "Event" WHERE payload->>'text' = 'Why this word?'`)).length > 0,
  );
  await forgehand.crash();
  world.agent.release("pushed");
  await world.up();

  const reply = await issue.hears("Reworded both.", pull.number);
  await issue.hears("Because it is shorter.", pull.number);
  expect(reply.body).toContain((await pull.head()).slice(0, 10));
  expect((await pull.history()).map(({ sha }) => sha).slice(1, 3)).toEqual([late, early]);
  expect(await pull.file("milestone-1.txt")).toBe("repair 1\n");
  expect(world.agent.runs("repair").map((run) => run.task.feedback.length)).toEqual([3, 1]);
  expect(JSON.stringify(world.agent.runs())).not.toMatch(/stranger|draft thought|Not sent|Fine by me/);
  await issue.waitsFor("merge");
});

test("red CI and a conflict are repaired within the cycle limit, and nothing else is", { tags: "long" }, async ({
  world,
}) => {
  world.config.projects.demo.checks = ["! grep '<<<<<<<' milestone-1.txt"];
  world.agent.script({ repair: [{}, { read: ["milestone-1.txt"], write: { "milestone-1.txt": "Both.\n" } }] });
  await world.up();
  const { issue, pull } = await openPull(world);
  const first = await pull.head();

  await pull.setStatus(first, "failure", "2 tests failed");
  expect((await world.agent.started("repair")).task.feedback.join()).toMatch(/ci\/test.*2 tests failed/);
  await issue.hears("I have pushed", pull.number);
  const second = await pull.head();
  await pull.setStatus(first, "failure", "The old commit, again");
  await pull.commit("unrelated.txt", "The base moves.", "main");
  await until(
    "git's word on the new base",
    async () =>
      (await world.sql(`SELECT 1 FROM "Event" WHERE type = 'work.updated' AND "handledAt" IS NOT NULL`)).length > 0,
  );
  expect(world.agent.runs("repair")).toHaveLength(1);
  expect(await pull.head()).toBe(second);

  const base = await pull.commit("milestone-1.txt", "From the base.\n", "main");
  expect((await world.agent.started("repair", 2)).seen["milestone-1.txt"]).toMatch(
    /^<<<<<<<.*\nrepair 1\n=======\nFrom the base\./,
  );
  await until("the merge to be pushed", async () => (await pull.head()) !== second);
  expect((await pull.history())[0].parents).toEqual([second, base]);
  expect(await pull.file("milestone-1.txt")).toBe("Both.\n");

  await pull.setStatus(await pull.head(), "failure", "Red once more");
  expect((await issue.waitsFor("answer")).comment.body).toContain("Red once more");
  expect(await addedByRestart(world)).toEqual(NOTHING);
  await pull.review("COMMENT", "It is the time zone.");
  expect((await world.agent.started("repair", 3)).task.feedback.join()).toMatch(/time zone[\s\S]*Red once more/);
  await issue.waitsFor("merge");
});

test("a fix outlives a merge as a pull request of its own, and a closing as kept work", { tags: "long" }, async ({
  world,
}) => {
  world.agent.script({
    plan: [{ result: planOf("First", "Second") }],
    repair: [
      { waitFor: "merged", write: { "fix-1.txt": "One." } },
      { write: { "fix-2.txt": "Two." } },
      { waitFor: "closed", write: { "fix-3.txt": "Three." } },
    ],
    implement: [{}, { read: ["fix-1.txt", "fix-2.txt"] }, { read: ["fix-3.txt"] }],
  });
  await world.up();
  const { issue, pull } = await openPull(world);
  const nextPull = async (after) =>
    pullOn(
      world,
      await until("another pull request", async () => {
        const { pr, waitingFor } = await issue.item();
        return waitingFor === "merge" && pr.number > after.number && pr.number;
      }),
    );
  async function endIsNoticed({ number }) {
    const handled = `SELECT 1 FROM "Event"
      WHERE type = 'pull.changed' AND payload->>'number' = '${number}' AND "handledAt" IS NOT NULL`;
    await until(`the end of #${number} to be noticed`, async () => (await world.sql(handled)).length > 0);
  }

  await pull.review("COMMENT", "Add the first fix.");
  await world.agent.started("repair");
  await issue.mergePull(pull.number, "squash");
  await endIsNoticed(pull);
  world.agent.release("merged");
  const followUp = await nextPull(pull);
  expect((await followUp.read()).title).toBe("Follow-up: First (1/2)");
  expect(await followUp.history()).toHaveLength(3);

  // This time the push itself lands just after the merge, so the API's head names a commit that was never merged.
  const push = world.proxy.hold("push");
  await followUp.review("COMMENT", "Add the second fix.");
  const held = await push();
  await issue.mergePull(followUp.number, "squash");
  await held.pass();
  const again = await nextPull(followUp);
  expect(await again.file("fix-2.txt")).toBe("Two.");
  expect(world.agent.runs("implement")).toHaveLength(1);
  await issue.mergePull(again.number);

  const last = await nextPull(again);
  expect(world.agent.runs("implement")[1].seen).toEqual({ "fix-1.txt": "One.", "fix-2.txt": "Two." });
  await pull.review("COMMENT", "An afterthought on the first one.");
  await issue.hears("I have kept that for the next run", pull.number);
  await last.review("COMMENT", "Add the third fix.");
  await world.agent.started("repair", 3);
  await issue.setPullState(last.number, "closed");
  await endIsNoticed(last);
  world.agent.release("closed");
  expect((await issue.waitsFor("answer")).comment.body).toContain("A fix for it was under way");
  await issue.say("continue");
  expect((await world.agent.started("implement", 3)).seen).toEqual({ "fix-3.txt": "Three." });
});
