import { expect, test } from "vitest";
import { byOrder, LAST_SORT_KEY } from "../../../../packages/forges/src/index.ts";
import { ODD_TEXT } from "../scene.ts";
import { soon } from "../soon.ts";

const LONG_BODY_LENGTH = 65_536;

export function commentCases() {
  test("recent comments are listed with the issue or pull request that they stand on", async (scene) => {
    const { remote, person, human, began, run } = scene;
    const [issue, { number: pull }] = [await scene.openIssue("feed", "For @Some-One."), await scene.sharedPull()];
    for (const number of [issue, pull]) await person.say(number, `${run} on ${number}`);

    await soon(async () => {
      const listed = (await remote.listRecentComments(began)).filter(({ body }) => body.startsWith(`${run} on`));
      expect(listed).toEqual([issue, pull].map((number) => ({ number, author: human, body: `${run} on ${number}` })));
    });
    expect(await remote.listRecentComments(new Date((await scene.now()).getTime() + 3_600_000))).toEqual([]);
    const { mentions, openedAt } = await remote.findIssue(issue);
    expect(mentions).toEqual(["some-one"]);
    expect(Date.parse(openedAt)).toBeGreaterThanOrEqual(began.getTime());
  });

  test("a person with write access is a writer, and neither the bot nor a stranger is", async (scene) => {
    const { remote, human, bot, run } = scene;
    expect(await remote.findWriters([bot, run, human.toUpperCase(), ""])).toEqual([human.toUpperCase()]);
  });

  test("comments come back unchanged and oldest first, over several pages", async (scene) => {
    const { remote, person, wire, bot, human } = scene;
    const number = await scene.openIssue("talk");
    const first = await remote.createComment(number, `<!-- hidden -->\n${ODD_TEXT}`);
    expect(first).toMatchObject({ author: bot, body: `<!-- hidden -->\n${ODD_TEXT}`, edited: false });
    expect(first.url).toContain(`/issues/${number}#issuecomment-${first.id}`);
    const said = [];
    for (const body of ["one", ODD_TEXT]) said.push({ id: await person.say(number, body), author: human, body });

    await wire.withPagesOf(2, () =>
      soon(async () => {
        expect(await remote.findComments(number)).toMatchObject([first, ...said]);
        expect(await remote.findTimeline(number)).toMatchObject(
          [first, ...said].map(({ author, body }) => ({ kind: "comment", actor: author, body, edited: false })),
        );
      }),
    );
  });

  test("a comment that follows a full page is seen by the next read", async ({ remote, person, wire, openIssue }) => {
    const number = await openIssue("full page");
    const bodies = [];
    for (const body of ["one", "two"]) {
      await person.say(number, body);
      bodies.push({ body });
      await wire.withPagesOf(1, () =>
        soon(async () => {
          expect(await remote.findComments(number)).toMatchObject(bodies);
          expect(await remote.findTimeline(number)).toMatchObject(bodies);
        }),
      );
    }
  });

  test("a long comment that is not ASCII comes back unchanged", async ({ forge, remote, openIssue }) => {
    const number = await openIssue("long");
    const body = "世é".repeat(LONG_BODY_LENGTH).slice(0, Math.min(forge.maxBodyLength, LONG_BODY_LENGTH));
    await remote.createComment(number, body);
    await soon(async () =>
      expect((await remote.findComments(number)).map((each) => each.body === body)).toEqual([true]),
    );
  });

  test("an edited comment says so, and keeps its id and its place", async (scene) => {
    const { remote, person } = scene;
    const number = await scene.openIssue("edits");
    const theirs = await person.say(number, "approve");
    const own = await remote.createComment(number, "Working");
    const before = await soon(async () => {
      const timeline = await remote.findTimeline(number);
      expect(timeline).toMatchObject([{ edited: false }, { edited: false }]);
      return timeline;
    });
    await scene.secondAfter(before[1].at);

    await person.editComment(theirs, "stop");
    await remote.editComment(own.id, ODD_TEXT);
    await soon(async () => {
      expect(await remote.findTimeline(number)).toEqual([
        { ...before[0], body: "stop", edited: true },
        { ...before[1], body: ODD_TEXT, edited: true },
      ]);
      expect((await remote.findComments(number))[1]).toEqual({ ...own, body: ODD_TEXT, edited: true });
    });
  });

  test("reacting and deleting are safe to repeat, and an entry's id is that of its comment", async (scene) => {
    const { remote, person } = scene;
    const number = await scene.openIssue("repeats");
    const theirs = await person.say(number, "approve");
    const own = await remote.createComment(number, "A copy");
    await remote.deleteComment(own.id);
    await remote.deleteComment(own.id);
    await expect(remote.editComment(own.id, "Too late")).rejects.toMatchObject({ code: "forge_not_found" });
    await soon(async () => expect(await remote.findTimeline(number)).toMatchObject([{ id: theirs }]));

    for (const reaction of ["+1", "+1", "eyes"]) await remote.react(theirs, reaction);
    await soon(async () => expect((await person.reactionsTo(theirs)).sort()).toEqual(["+1", "eyes"]));
    expect(await remote.findComments(number)).toMatchObject([{ id: theirs, edited: false }]);
  });

  test("an issue and a pull request have one order, in which a new comment knows its place", async (scene) => {
    const { remote, person, label } = scene;
    const [issue, { number: pull }] = [await scene.openIssue("order"), await scene.sharedPull()];
    await person.say(pull, "order 1");
    const asked = await remote.createComment(issue, "order 2");
    await person.say(pull, "order 3");
    await person.say(issue, "order 4");
    // GitHub numbers events apart from comments, so only the clock can put one among the others.
    await scene.secondAfter(await scene.now());
    await person.label(issue, label);
    await scene.secondAfter(await scene.now());
    const told = await remote.createComment(pull, "order 5");

    await soon(async () => {
      const onPull = (await remote.findTimeline(pull)).filter(({ body }) => body?.startsWith("order"));
      const entries = [...onPull, ...(await remote.findTimeline(issue))].sort(byOrder);
      expect(entries.map(({ kind, body }) => body ?? kind)).toEqual([
        "order 1",
        "order 2",
        "order 3",
        "order 4",
        "labelled",
        "order 5",
      ]);
      expect([entries[1].order, entries[5].order]).toEqual([asked.order, told.order]);
      expect(new Set(entries.map(({ id }) => id)).size).toBe(entries.length);
      expect(new Set(entries.map(({ order }) => order)).size).toBe(entries.length);
    });
    expect(told.order < LAST_SORT_KEY).toBe(true);
  });
}
