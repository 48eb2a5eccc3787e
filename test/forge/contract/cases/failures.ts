import { expect, test } from "vitest";
import { explain, isFault } from "../../../../packages/shared/src/fault/index.ts";
import { soon } from "../soon.ts";

const LOST = "Its answer is lost";

/** The write is in doubt, and the lookup then finds it once. */
async function expectFoundOnce(wire, write, lookUp) {
  await expect(wire.losingAnswerTo(LOST, write)).rejects.toMatchObject({ code: "forge_uncertain" });
  await soon(async () => expect(await lookUp()).toHaveLength(1));
}

const lostAmong = (rows) => rows.filter(({ body }) => body === LOST);

/** Every lookup, each of something that exists. */
async function lookupsOf({ forge, facts, remote, base, began, sharedIssue, sharedPull }) {
  const [issue, { number, branch, head }] = [await sharedIssue(), await sharedPull()];
  return Object.entries({
    findRepositoryByName: () => forge.findRepositoryByName(facts.fullName),
    findRepositoryById: () => forge.findRepositoryById(facts),
    hasBranch: () => remote.hasBranch(base),
    listChanges: () => remote.listChanges(began),
    ...(forge.readFeed && { readFeed: () => forge.readFeed([facts], began) }),
    findIssue: () => remote.findIssue(issue),
    findOwnIssues: () => remote.findOwnIssues(began),
    findTimeline: () => remote.findTimeline(issue),
    findComments: () => remote.findComments(issue),
    listOpenBlockers: () => remote.listOpenBlockers(issue),
    findPull: () => remote.findPull(number),
    findPullTips: () => remote.findPullTips(number),
    findPulls: () => remote.findPulls(branch, began),
    listStatuses: () => remote.listStatuses(head),
    listReviews: () => remote.listReviews(number),
    listReviewComments: () => remote.listReviewComments(number, ["1"]),
    ...(remote.threads && { "threads.find": () => remote.threads.find(number, "1") }),
  });
}

export function failureCases() {
  test("a pull request whose answer was lost is found once, and still when it has been closed", async (scene) => {
    const { remote, wire, began } = scene;
    const { branch, wanted } = await scene.pushBranch("lost");
    const lookUp = () => remote.findPulls(branch, began);
    await expectFoundOnce(wire, () => remote.createPull({ ...wanted, body: LOST }), lookUp);
    const [{ number }] = await lookUp();
    await scene.person.setPullState(number, "closed");
    await soon(async () => expect(await lookUp()).toMatchObject([{ number, state: "closed" }]));
  });

  test("a comment whose answer was lost is found once", async ({ remote, wire, openIssue }) => {
    const number = await openIssue("lost comment");
    await soon(async () => expect(await remote.findComments(number)).toEqual([]));
    await expectFoundOnce(
      wire,
      () => remote.createComment(number, LOST),
      () => remote.findComments(number),
    );
  });

  test("an issue whose answer was lost is found once", async ({ remote, wire, run, began }) => {
    const title = `${run}: lost`;
    await expectFoundOnce(
      wire,
      () => remote.createIssue(title, LOST),
      async () => (await remote.findOwnIssues(began)).filter((issue) => issue.title === title),
    );
  });

  test("a review whose answer was lost is found once", async ({ remote, wire, sharedPull }) => {
    const { number, head, path } = await sharedPull();
    await expectFoundOnce(
      wire,
      () => remote.createReview(number, { commit: head, body: LOST, notes: [{ path, line: 1, body: "A note" }] }),
      async () => lostAmong(await remote.listReviews(number)).filter(({ state }) => state === "commented"),
    );
  });

  test("a reply whose answer was lost is found once", async ({ remote, person, wire, sharedPull, skip }) => {
    skip(!remote.threads, "The forge's API cannot reply in a thread.");
    const { number, path } = await sharedPull();
    const id = await person.review(number, "commented", "One more", [{ path, line: 3, body: "Why three?" }]);
    const [{ thread }] = await soon(async () => {
      const notes = await remote.listReviewComments(number, [id]);
      expect(notes).toHaveLength(1);
      return notes;
    });
    await expectFoundOnce(
      wire,
      () => remote.threads.reply(number, thread, LOST),
      async () => lostAmong(await remote.threads.find(number, thread)),
    );
  });

  test("a write is in doubt after a server error, not after a refusal, and is never sent twice", async (scene) => {
    const { remote, wire } = scene;
    const number = await scene.sharedIssue();
    for (const [status, code] of [
      [502, "forge_uncertain"],
      [429, "forge_unavailable"],
      [422, "forge_refused"],
    ]) {
      const write = () => expect(remote.createComment(number, LOST)).rejects.toMatchObject({ code });
      expect(await wire.requestsOf(() => wire.failing(status, write))).toHaveLength(1);
    }
  });

  test.for(["hang-up", 500, 429, 403, 401, 200])(
    "a lookup that meets %s throws, and is never absence",
    async (failure, scene) => {
      // A 200 comes with a body that is not the API's.
      const lookups = (await lookupsOf(scene)).filter(([name]) => failure !== 200 || name !== "hasBranch");
      for (const [name, lookUp] of lookups) {
        await expect(scene.wire.failing(failure, lookUp), name).rejects.toSatisfy(isFault);
      }
    },
  );

  test("a repository that the bot can no longer see is gone, but what is in it is unknown", async (scene) => {
    for (const [name, lookUp] of await lookupsOf(scene)) {
      // An App's tokens come from routes that are not the repository's.
      const outcome = scene.wire.failing(404, lookUp, ({ path }) => /\/repos(itories)?\/|\/issues\?/.test(path));
      if (name.startsWith("findRepository")) expect(await outcome, name).toBeNull();
      else await expect(outcome, name).rejects.toSatisfy(isFault);
    }
  });

  test("credentials that the forge does not know are a fault that names the setting", async (scene) => {
    const { open, config, facts } = scene;
    const wrong = config.app ? { app: { ...config.app, id: "999999999" } } : { token: "0".repeat(40) };
    expect(await (await open(wrong)).findRepositoryByName(facts.fullName).catch(explain)).toMatch(
      `forges.contract.${config.app ? "app" : "token"}`,
    );
  });
}
