import { expect } from "vitest";
import { apiOf, issueOn } from "../support/issue.ts";
import { addedByRestart, NOTHING, pullOn, verdict } from "../support/pull.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

const LONG = { tags: "long" };
const answer = (summary) => ({ result: { status: "answer", summary } });

test(
  "a question is answered and followed up, and a planner's answer leaves the issue open to start again",
  LONG,
  async ({ world }) => {
    world.onlyPolling("1500ms");
    world.agent.script({
      answer: [
        { ...answer("Nowhere yet."), write: { "stray.txt": "Stray." } },
        answer("Nobody asked."),
        answer("One milestone."),
      ],
      plan: [answer("It works as meant."), {}],
    });
    await world.up();
    await world.proxy.more(2, "poll");
    const issue = await world.openIssue();

    expect(await issue.reactsTo(await issue.say("@forgehand ask Where is the greeting?"))).toBe("+1");
    await issue.hears("Nowhere yet.");
    await issue.say("@forgehand Thanks!");
    await issue.say("@forgehand And why not?");
    await issue.hears("Nobody asked.");
    await issue.reaches({ stage: "done" });
    expect(
      world.agent.runs("answer").map(({ task }) => ({ text: task.question, earlier: task.earlierAnswers })),
    ).toEqual([
      { text: "Where is the greeting?", earlier: [] },
      { text: "And why not?", earlier: [{ question: "Where is the greeting?", answer: "Nowhere yet." }] },
    ]);
    expect(await issue.headings()).toEqual(["Answer", "Answer"]);

    await issue.assign();
    await issue.hears("It works as meant.");
    await issue.reaches({ stage: "done" });
    expect(await issue.reactsTo(await issue.say("@forgehand Thanks"))).toBe("eyes");
    expect(await issue.read()).toMatchObject({ state: "open" });
    expect(world.agent.runs("plan")).toHaveLength(1);

    await issue.unassign();
    await issue.assign();
    await issue.waitsFor("approval", { rev: 1 });
    await issue.say("@forgehand ask How big is this?");
    await issue.hears("One milestone.");
    expect(await issue.waitsFor("approval", { rev: 1 })).toMatchObject({ spent: { runs: 5 } });
    expect(await issue.pullRequests()).toEqual([]);
  },
);

test(
  "a person's pull request gets one review for each request, at its head, and no approval",
  LONG,
  async ({ world }) => {
    world.onlyPolling("1500ms");
    const finding = { text: "Say why.", path: "theirs.txt", line: 1 };
    const read = ["theirs.txt"];
    world.agent.script({
      review: [{ ...verdict("BLOCK", finding), read }, { ...verdict("SHIP"), read }, { waitFor: "never" }],
    });
    await world.up();
    await world.proxy.more(2, "poll");
    const [repo, writer] = [`/repos/${world.repository.fullName}`, apiOf("writer")];
    const first = (await writer.post(`${repo}/contents/theirs.txt`, { new_branch: "feature", content: btoa("one\n") }))
      .commit.sha;
    const { number } = await writer.post(`${repo}/pulls`, {
      head: "feature",
      base: "main",
      title: "Mine",
      body: "Why",
    });
    const [issue, pull] = [issueOn(world, number), pullOn(world, number)];
    const reviews = async () => (await pull.botReviews()).filter(({ state }) => state !== "REQUEST_REVIEW");
    const review = (count) => until(`review ${count}`, async () => (await reviews())[count - 1]);

    await apiOf("operator").post(`${repo}/pulls/${number}/requested_reviewers`, { reviewers: ["forgehand"] });
    expect(await review(1)).toMatchObject({
      state: "COMMENT",
      commit_id: first,
      notes: [{ path: "theirs.txt", position: 1, body: expect.stringContaining("Say why.") }],
    });
    expect(world.agent.runs("review")[0].task.review.diff).toContain("+one");

    const second = await pull.commit("theirs.txt", "two\n");
    await until("the forge to show the push", async () => (await pull.read()).head.sha === second);
    await issue.say("@forgehand review");
    expect(await review(2)).toMatchObject({
      state: "COMMENT",
      commit_id: second,
      body: expect.stringContaining("SHIP"),
    });
    expect(world.agent.runs("review").map(({ seen }) => seen["theirs.txt"])).toEqual(["one\n", "two\n"]);

    await issue.say("@forgehand review");
    await world.agent.started("review", 3);
    await issue.reaches({ stage: "reviewing" });
    await issue.say("@forgehand stop");
    await issue.hears("called off");
    await issue.reaches({ stage: "done" });
    await until(
      "the run to end",
      async () => (await world.sql(`SELECT 1 FROM "Run" WHERE state <> 'ended'`)).length === 0,
    );
    expect(await addedByRestart(world)).toEqual(NOTHING);
    expect(await reviews()).toHaveLength(2);
    expect(await pull.read()).toMatchObject({ state: "open", title: "Mine", body: "Why", head: { sha: second } });
  },
);

test(
  "a question on an unassigned issue comes with its description, unless an outsider wrote that",
  LONG,
  async ({ world }) => {
    world.agent.script({ answer: [answer("Yes."), answer("Yes.")] });
    await world.up();
    await until("the first poll", async () => (await world.sql(`SELECT "heardFrom" FROM "Repository"`))[0]?.heardFrom);
    for (const author of ["writer", "outsider"]) {
      const issue = await world.openIssue({ body: "It greets twice." }, author);
      await issue.say("@forgehand ask Is this still so?");
      await issue.hears("Yes.");
    }
    expect(world.agent.runs("answer").map(({ task }) => [task.issue.body, task.unread])).toEqual([
      ["It greets twice.", []],
      ["", [expect.stringContaining("no write access")]],
    ]);
  },
);
