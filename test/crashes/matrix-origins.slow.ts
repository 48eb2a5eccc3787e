// Short lives for work that does not begin with an assigned issue, or is not approved by a person.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { identityOf } from "../chaos/checker.ts";
import { apiOf, issueOn } from "../support/issue.ts";
import { suiteNeeding } from "../support/programs.ts";
import { AS_OPENED, done, openTheirPull, pullOn, verdict } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";
import { killingPublisher } from "./killing.ts";

const OPEN_ISSUE = "issue.create: POST /issues";
const COMMENT = "comment.post: POST /issues/N/comments";

/** Each write with one of these names is killed just before it is sent, and its next try just after. */
async function live(world, names, play) {
  const tries = new Map();
  const kills = [];
  function sideToKill({ kind, name, effect }) {
    if (kind !== "write" || !names.includes(name)) return null;
    const key = `${effect} ${name}`;
    const earlier = tries.get(key) ?? 0;
    tries.set(key, earlier + 1);
    const side = ["before", "after"][earlier] ?? null;
    if (side) kills.push(`${side} ${name}`);
    return side;
  }

  const result = await killingPublisher(world, { sideToKill, lease: "1s", alsoServing: ["board"] }, play);
  expect(new Set(kills)).toEqual(new Set(names.flatMap((name) => [`before ${name}`, `after ${name}`])));
  // Forgehand tidies a duplicate away, so the final state alone would not show one.
  expect([...tries].filter(([, count]) => count !== 2)).toEqual([]);
  process.stdout.write(`${kills.length} kills\n`);
  return result;
}

/** The bot's comments are its status and these, once each and in this order. */
async function expectSaid(issue, ...texts) {
  const comments = await issue.botComments();
  const said = comments.filter((comment) => identityOf(comment) !== "status");
  expect(said.map(({ body }) => body)).toEqual(texts.map((text) => expect.stringContaining(text)));
  expect(comments).toHaveLength(texts.length + 1);
}

const listed = (world, type) =>
  apiOf("operator").get(`/repos/${world.repository.fullName}/issues?state=all&type=${type}`);
const rolesRun = (world) => world.agent.runs().map(({ role }) => role);

test.concurrent("a person's pull request gets one review and one fix", async ({ world }) => {
  world.agent.script({
    review: [verdict("BLOCK", { text: "Mind the spelling.", path: "hello.txt", line: 1 })],
    repair: [{ write: { "hello.txt": "hello\n" }, result: done("Spelt it right.") }],
  });
  const writes = ["review.post: POST /pulls/N/reviews", "work.push: POST /git-receive-pack", COMMENT];
  const { talk, pull, theirs } = await live(world, writes, async () => {
    const opened = await openTheirPull(world);
    await opened.talk.say("@forgehand review");
    await until("the review", async () => (await opened.pull.botReviews()).length > 0);
    await opened.talk.say("@forgehand fix the spelling");
    await opened.talk.hears("Spelt it right.");
    return opened;
  });

  expect(await pull.botReviews()).toMatchObject([
    { state: "COMMENT", commit_id: theirs, notes: [{ path: "hello.txt", position: 1 }] },
  ]);
  expect((await pull.history())[0].parents).toEqual([theirs]);
  expect(await pull.file("hello.txt")).toBe("hello\n");
  expect(await pull.read()).toMatchObject(AS_OPENED);
  expect(await listed(world, "pulls")).toHaveLength(1);
  await expectSaid(talk, "Spelt it right.");
  expect(rolesRun(world)).toEqual(["review", "repair"]);
});

suiteNeeding("bwrap")("from a fork", () => {
  test("a fix comes as one pull request, linked once", async ({ world }) => {
    const script = join(world.folder, "fix.sh");
    writeFileSync(script, `echo fixed >>hello.txt; echo '${JSON.stringify(done("Fixed."))}' >"$FORGEHAND_RESULT"`);
    world.config.agents.script.command = ["sh", script];
    world.config.vms.local.sandbox = true;
    const writes = ["pull.publish: POST /git-receive-pack", "pull.publish: POST /pulls", COMMENT];
    const { talk, pull, theirs } = await live(world, writes, async () => {
      const fork = await apiOf("outsider").post(`/repos/${world.repository.fullName}/forks`, {});
      const opened = await openTheirPull(world, { role: "outsider", from: fork.full_name });
      await opened.talk.say("@forgehand fix the greeting");
      await until("the bot's pull request", async () => (await listed(world, "pulls")).length > 1);
      await opened.talk.hears("my change is in");
      return opened;
    });

    const own = pullOn(world, pull.number + 1);
    expect(await listed(world, "pulls")).toHaveLength(2);
    expect(await own.read()).toMatchObject({
      state: "open",
      body: expect.stringContaining(`Continues #${pull.number}`),
    });
    expect((await own.history())[0].parents).toEqual([theirs]);
    expect(await own.file("hello.txt")).toBe("helo\nfixed\n");
    expect(await pull.read()).toMatchObject({ ...AS_OPENED, head: { sha: theirs } });
    await expectSaid(talk, `#${own.number}`);
  });
});

test.concurrent("a question gets one record issue and one answer, and the issue is closed", async ({ world }) => {
  world.agent.script({ answer: [{ result: { status: "answer", summary: "In the README." } }] });
  const issue = issueOn(world, 1);
  await live(world, [OPEN_ISSUE, COMMENT, "issue.close: PATCH /issues/N"], async () => {
    const asked = await world.run("ask", "demo", "Where is the title?", "--as", "lead");
    expect(asked).toMatchObject({ code: 0, stdout: expect.stringContaining("In the README.") });
    await issue.hears("In the README.");
  });

  expect(await listed(world, "issues")).toMatchObject([{ number: 1, state: "closed" }]);
  await expectSaid(issue, "In the README.");
  expect(rolesRun(world)).toEqual(["answer"]);
});

test.concurrent("a schedule opens one issue, whose plan is posted once and built by the rule", async ({ world }) => {
  Object.assign(world.config.projects.demo, {
    // Ticks go on coming while the record issue is in doubt.
    schedules: { tidy: { cron: "* * * * * *", text: "Add a greeting", owner: "second" } },
    autoApprove: { maxMilestones: 1 },
  });
  const issue = issueOn(world, 1);
  await live(world, [OPEN_ISSUE, "ask.post: POST /issues/N/comments"], async () => {
    await until("the record issue", async () => (await listed(world, "issues")).length > 0);
    await issue.hears("### Plan (rev-1)");
    await issue.hears("is ready for review");
  });

  expect(await listed(world, "issues")).toMatchObject([{ number: 1, body: expect.stringContaining("`tidy`") }]);
  await expectSaid(issue, "Approved by this project's `autoApprove` rule", "is ready for review");
  expect(await listed(world, "pulls")).toMatchObject([{ body: expect.stringContaining("approved by autoApprove") }]);
  expect(rolesRun(world)).toEqual(["plan", "implement"]);
});
