import { expect } from "vitest";
import { apiOf } from "../support/issue.ts";
import { until } from "../support/until.ts";
import { test } from "../support/world.ts";

/** Once Forgehand listens. Gives the forge's time from which it does. */
const listening = (world) =>
  until("the first poll", async () => (await world.sql(`SELECT "heardFrom" FROM "Repository"`))[0]?.heardFrom);

async function personsPull(world) {
  const [api, repo] = [apiOf("writer"), `/repos/${world.repository.fullName}`];
  await api.post(`${repo}/contents/mine.txt`, { content: btoa("one\n"), new_branch: "mine" });
  return (await api.post(`${repo}/pulls`, { head: "mine", base: "main", title: "Mine" })).number;
}

test.for(["onlyPolling", "onlyWebhooks"])(
  "with %s, each mention by a writer gets one answer, and starts nothing",
  { tags: "long" },
  async (news, { world }) => {
    world[news]();
    const issue = await world.openIssue();
    const old = await issue.say("@forgehand help");
    const pull = await personsPull(world);
    await until("the forge's next second", () => Date.now() >= Date.parse(old.created_at) + 2_000);
    await world.up();
    await listening(world);

    const strangers = await world.openIssue({ body: "@forgehand do this" }, "outsider");
    await strangers.say("@forgehand help", "outsider");
    await issue.say("@forgehand status", "outsider");
    await issue.say("@forgehand build this", "writer");
    expect((await issue.hears("writer is not one")).body).toContain("(operator, colleague) can ask");
    await issue.say("A word between people.");
    await issue.say("What can @forgehand do?");
    await issue.hears("That is no command");

    const review = { event: "COMMENT", comments: [{ path: "mine.txt", new_position: 1, body: "@forgehand help" }] };
    await apiOf("writer").post(`/repos/${world.repository.fullName}/pulls/${pull}/reviews`, review);
    await issue.hears("You can say", pull);
    await issue.say("@forgehand approve", "writer", pull);
    await issue.hears("writer is not one", pull);

    const described = await world.openIssue({ body: "@forgehand please take this." });
    await described.hears("edit a description");

    await world.settled();
    const counts = [issue.number, pull, described.number, strangers.number].map((on) => issue.botComments(on));
    expect((await Promise.all(counts)).map(({ length }) => length)).toEqual([2, 2, 1, 0]);
    expect(await world.sql(`SELECT 1 FROM "Run"`)).toEqual([]);
    expect(await world.sql(`SELECT 1 FROM "Item" WHERE issue = ${strangers.number}`)).toEqual([]);
    expect((await world.api("/api/items")).items).toEqual([]);
  },
);

test("an issue that began with a mention is built, and a writer can follow the work", { tags: "long" }, async ({
  world,
}) => {
  const issue = await world.openIssue();
  await issue.say("Mind the commas.");
  await world.up();
  await listening(world);
  await issue.say("@forgehand help");
  await issue.hears("Assign me");
  await issue.say("And the quotes.");
  await issue.assign();
  await issue.waitsFor("approval");
  const [{ spec }] = await world.sql(`SELECT spec::text FROM "Run"`);
  for (const words of ["Mind the commas.", "And the quotes."]) expect(spec).toContain(words);

  await issue.say("@forgehand approve", "writer");
  await issue.hears("writer is not one");
  await issue.reaches({ waitingFor: "approval" });
  await issue.say("approve");
  const { pr } = await issue.waitsFor("merge");
  await issue.say("@forgehand status", "writer", pr.number);
  await issue.hears("merge", pr.number);
  await world.settled();
  expect(await issue.botComments(pr.number)).toHaveLength(1);
  expect(await world.sql(`SELECT issue FROM "Item"`)).toEqual([{ issue: issue.number }]);
});
