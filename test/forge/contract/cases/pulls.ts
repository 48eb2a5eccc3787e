import { expect, test } from "vitest";
import { ODD_TEXT } from "../scene.ts";
import { soon } from "../soon.ts";

const endingsOf = (timeline) => timeline.filter(({ kind }) => ["closed", "reopened", "merged"].includes(kind));

export function pullCases() {
  test("a pull request is found by its number and by its branch's exact name", async (scene) => {
    const { remote, began, base } = scene;
    const { number, url, branch, head } = await scene.sharedPull();
    const pull = { number, url, state: "open" };
    await soon(async () => {
      expect(await remote.findPulls(branch, began)).toEqual([pull]);
      expect(await remote.findPullTips(number)).toMatchObject({ ...pull, head, baseBranch: base, mergeable: true });
    });
    expect(new URL(url).pathname).toBe(new URL((await scene.person.readPull(number)).html_url).pathname);
    expect(await remote.findIssue(number)).toMatchObject({ isPull: true, author: scene.bot });
    expect(await remote.findPulls(branch.slice(0, -1), began)).toEqual([]);
    expect(await remote.findPulls(branch, new Date(began.getTime() + 86_400_000))).toEqual([]);
  });

  test("a person's pull request shows where it is from, and who asked for whose review", async (scene) => {
    const { remote, person, bot, human } = scene;
    const { branch, head, wanted } = await scene.pushBranch("persons");
    const theirs = await person.openPull(wanted);
    expect(await remote.findPullTips(theirs)).toMatchObject({ branch, head, isFork: false, canPush: true });

    // A GitHub App cannot be asked for a review, so the bot does the asking.
    const { number } = await scene.openPull("requested");
    const since = await scene.secondAfter(await scene.now());
    await remote.requestReview(number, human);
    await soon(async () => expect(await remote.listChanges(since)).toContainEqual(expect.objectContaining({ number })));
    await person.withdrawReviewRequest(number, human);
    await soon(async () =>
      expect((await remote.findTimeline(number)).filter((entry) => "reviewer" in entry)).toMatchObject([
        { kind: "review_requested", actor: bot, reviewer: human },
        { kind: "review_unrequested", actor: human, reviewer: human },
      ]),
    );
  });

  test("a second pull request for a branch is refused, in a way that leaves no doubt and asks for a new look", async (scene) => {
    const { remote, began } = scene;
    const { number, branch, wanted } = await scene.sharedPull();
    await expect(remote.createPull(wanted)).rejects.toMatchObject({ code: "forge_conflict", transient: true });
    expect(await remote.findPulls(branch, began)).toMatchObject([{ number }]);
  });

  test("a pull request for a base that does not exist is not found", async ({ remote, sharedPull, run }) => {
    const wanted = { ...(await sharedPull()).wanted, base: `${run}/nowhere` };
    await expect(remote.createPull(wanted)).rejects.toMatchObject({ code: "forge_not_found" });
  });

  test("a closed pull request is still found by its branch, before the one that followed it", async (scene) => {
    const { remote, person, wire, began, bot, human } = scene;
    const { number, branch, wanted } = await scene.openPull("closed");
    await person.setPullState(number, "closed");
    await soon(async () => expect(await remote.findPulls(branch, began)).toMatchObject([{ number, state: "closed" }]));
    await person.setPullState(number, "open");
    await soon(async () => expect(await remote.findPull(number)).toMatchObject({ state: "open" }));
    await remote.closePull(number);
    await remote.closePull(number);

    const next = await remote.createPull(wanted);
    await soon(async () => {
      expect(await wire.withPagesOf(1, () => remote.findPulls(branch, began))).toMatchObject([
        { number, state: "closed" },
        { number: next.number, state: "open" },
      ]);
      expect(endingsOf(await remote.findTimeline(number))).toMatchObject([
        { kind: "closed", actor: human },
        { kind: "reopened", actor: human },
        { kind: "closed", actor: bot },
      ]);
    });
  });

  test("a pull request whose branch was deleted is closed, and still found by the branch's name", async (scene) => {
    const { remote, began } = scene;
    const { number, branch } = await scene.openPull("deleted");
    await scene.deleteBranch(branch);
    await soon(async () => {
      expect(await remote.hasBranch(branch)).toBe(false);
      expect(await remote.findPulls(branch, began)).toMatchObject([{ number, state: "closed" }]);
      expect(await remote.findPull(number)).toMatchObject({ state: "closed" });
      expect(endingsOf(await remote.findTimeline(number))).toMatchObject([{ kind: "closed" }]);
    });
  });

  test("merged pull requests are listed with their words and commits, and other closed ones are not", async (scene) => {
    const { remote, person, checkout, wire, run } = scene;
    const dropped = await scene.openPull("dropped");
    await remote.closePull(dropped.number);
    const base = `${run}/history`;
    const before = await scene.advance(base, scene.root, { "history.txt": "first\n" });
    const branch = `${run}/listed`;
    const head = await scene.advance(branch, before, { "history.txt": "second\n" });
    const words = { title: `${run}: listed`, body: ODD_TEXT };
    const { number, url } = await remote.createPull({ branch, base, draft: false, ...words });
    await person.merge(number);

    await soon(async () => {
      const commit = await checkout.fetch(await remote.git(), `refs/heads/${base}`);
      const listed = await wire.withPagesOf(1, () => remote.listMergedPulls(20));
      expect(listed).toContainEqual({ number, url, state: "merged", ...words, commit, before });
      expect(listed.map((pull) => pull.number)).not.toContain(dropped.number);

      const commits = [{ id: head, parents: [before], message: expect.any(String) }];
      expect(await remote.findMerge(number)).toEqual({ title: words.title, baseBranch: base, commit, commits });
      expect(await remote.findTip(base)).toBe(commit);
      const history = await wire.withPagesOf(1, () => remote.listCommits(commit, ({ id }) => id === before));
      expect(history[0].id).toBe(commit);
      expect(history.map(({ id }) => id)).toContain(before);
    });
    expect([await remote.findMerge(999_999), await remote.findTip(`${run}/none`)]).toEqual([null, null]);
    expect((await remote.listMergedPulls(1)).length).toBeLessThanOrEqual(1);
  });

  test("a merged pull request is not also closed, and its ref keeps what merged while its branch moves on", async (scene) => {
    const { remote, person, checkout, began, human } = scene;
    const { number, branch, head } = await scene.openPull("merged");
    await person.merge(number);
    await soon(async () => expect(await remote.findPull(number)).toMatchObject({ state: "merged" }));
    const later = await scene.advance(branch, head, { "later.txt": "too late\n" });

    await soon(async () => {
      expect(await remote.findPulls(branch, began)).toMatchObject([{ number, state: "merged" }]);
      expect(endingsOf(await remote.findTimeline(number))).toMatchObject([{ kind: "merged", actor: human }]);
    });
    expect(await checkout.fetch(await remote.git(), `refs/heads/${branch}`)).toBe(later);
    expect(await checkout.fetch(await remote.git(), `refs/pull/${number}/head`)).toBe(head);
  });

  test("the tips follow both branches, and a conflict between them is told", async (scene) => {
    const { remote, root, run } = scene;
    const baseBranch = `${run}/moving-base`;
    const first = await scene.advance(baseBranch, root, { "other.txt": "other\n" });
    const { number, branch, path, ...pull } = await scene.openPull("moving", { base: baseBranch });
    const tipsAre = (tips) => soon(async () => expect(await remote.findPullTips(number)).toMatchObject(tips));
    await tipsAre({ head: pull.head, base: first, baseBranch, mergeable: true });

    const base = await scene.advance(baseBranch, first, { [path]: "something else\n" });
    await tipsAre({ head: pull.head, base, mergeable: false });
    const head = await scene.advance(branch, pull.head, { [path]: "something else\n" });
    await tipsAre({ head, base, mergeable: true });
  });

  test("a draft becomes ready once, with its title and text as they were given", async (scene) => {
    const { remote, person, wire } = scene;
    const text = { title: `${scene.run}: ${ODD_TEXT}`, body: ODD_TEXT };
    const { number } = await scene.openPull("draft", { ...text, draft: true });
    expect(await person.readPull(number)).toMatchObject({ draft: true });
    await remote.endDraft(number);
    await soon(async () => expect(await person.readPull(number)).toMatchObject({ ...text, draft: false }));

    const again = await wire.requestsOf(() => remote.endDraft(number));
    expect(again.filter(({ method }) => method !== "GET")).toEqual([]);
  });
}
