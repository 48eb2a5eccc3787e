import { expect, test } from "vitest";
import { soon } from "../soon.ts";

const NO_FEED = "The forge has no list that spans repositories.";

/** The scene's repository among many of the same owner's. */
const among = (facts, count) => [
  facts,
  ...Array.from({ length: count - 1 }, (_, index) => ({
    remoteId: `-${index}`,
    fullName: `${facts.fullName}-${index}`,
  })),
];

export function feedCases() {
  test("only an App has no feed", ({ forge, config }) => {
    expect(forge.readFeed === undefined).toBe(config.app !== null);
  });

  test("a comment on a closed issue brings its repository into the feed, of few repositories or of many", async (scene) => {
    const { forge, facts, person, skip } = scene;
    skip(!forge.readFeed, NO_FEED);
    const number = await scene.openIssue("in the feed");
    await person.setIssueState(number, "closed");
    const since = await scene.secondAfter(await scene.now());
    await scene.remote.createComment(number, "One more thing");

    for (const count of [30, 1_000]) {
      await soon(async () => {
        const { remoteIds, readAt } = await forge.readFeed(among(facts, count), since);
        expect(remoteIds).toContain(facts.remoteId);
        expect(readAt.getTime()).toBeLessThanOrEqual((await scene.now()).getTime());
        expect(readAt.getTime()).toBeGreaterThanOrEqual(since.getTime());
      });
    }
  });

  test("a quiet feed is one request, however many repositories there are", async ({
    forge,
    facts,
    wire,
    now,
    skip,
  }) => {
    skip(!forge.readFeed, NO_FEED);
    const later = new Date((await now()).getTime() + 3_600_000);
    for (const count of [1, 1_000]) {
      const read = async () => expect((await forge.readFeed(among(facts, count), later)).remoteIds).toEqual([]);
      expect(await wire.requestsOf(read)).toHaveLength(1);
    }
  });

  test("a feed that takes more requests than the repositories would says so, and is not cut short", async (scene) => {
    const { forge, facts, wire, began, skip } = scene;
    skip(!forge.readFeed, NO_FEED);
    for (const title of ["one", "two", "three"]) await scene.openIssue(title);
    await soon(async () =>
      expect(await wire.withPagesOf(1, () => forge.readFeed([facts], began))).toMatchObject({ remoteIds: null }),
    );
  });
}
