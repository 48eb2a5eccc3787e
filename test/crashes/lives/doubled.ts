import { unescape } from "node:querystring";
import { expect } from "vitest";
import { done, verdict } from "../../support/pull.ts";
import { EFFECTS_BY_PROJECT } from "../projects.ts";

const TYPES = "'status.show', 'ask.post', 'issue.create', 'pull.publish', 'review.post', 'thread.reply'";

/** What a frozen publisher does when it resumes, for the first effect of each type. The times give them an order. */
const askForSecondLooks = (name) => `
  UPDATE "Effect" SET "recheckAt" = now() - interval '1 hour' + id * interval '1 millisecond' WHERE id IN (
    SELECT min(id) FROM ${EFFECTS_BY_PROJECT} WHERE project = '${name}' AND type IN (${TYPES}) GROUP BY queue, type)`;

/** Has each of `count` lives wait after its `work` until the others have done theirs, so that they share their kills. */
export function meetingOf(count) {
  let open;
  const allHere = new Promise((resolve) => (open = resolve));
  return (work) => work.finally(() => --count === 0 && open()).then(() => allHere);
}

/** The first such write that holds `text` arrives once more. */
async function sendAgain({ fronts }, what, text = "") {
  for (const { proxy, under = "", writeIn, repeat } of fronts) {
    const request = proxy
      .writes()
      .filter((each) => each.path.includes(under) && writeIn(each) === what)
      .find((each) => unescape(each.text.replaceAll("+", " ")).includes(text));
    if (request) return repeat ? repeat(request) : expect((await request.forward()).status).toBeLessThan(300);
  }
  throw new Error(`Forgehand has sent no ${what} with "${text}".`);
}

/** Work from chat gets as far as a team's review. Then very late requests double one of everything. */
export async function doubled(project, onForge, inChat, together) {
  const { name, world, agent, settings, eventually, settled } = project;
  const forge = await onForge(project, { ".github/CODEOWNERS": "* @team/web\n" }, { team: "web" });
  const chat = await inChat(project);
  settings.reviewer = name;
  agent.script({
    implement: [{ write: { "greeting.txt": "Hello.\n" } }],
    review: [verdict("SHIP", { text: "It could be warmer.", path: "greeting.txt", line: 1 })],
    repair: [{ write: { "farewell.txt": "Bye.\n" }, result: done("It says farewell.") }],
  });
  const [issue, pull] = [1, 2];
  const verdicts = async () => (await forge.reviews(pull)).filter(({ body }) => body.includes("SHIP"));
  let thread;

  async function build() {
    await chat.isHeard();
    await chat.say(null, `new ${name} Add a greeting`);
    thread = (await chat.hears(null, `${name}#${issue}`)).id;
    await forge.hears(issue, "### Plan (rev-1)");
    await settled();
    await forge.say(issue, "approve");
    await forge.hears(issue, "is ready for review");
    await settled();
    if (!forge.hasThreads) return;
    await forge.requestChanges(pull, [{ path: "greeting.txt", line: 1, body: "Add a farewell." }]);
    await eventually("the second review", async () => (await verdicts()).length >= 2);
    await settled();
  }

  const ids = (rows) => rows.map(({ id }) => id);
  const open = (rows) => rows.filter(({ state }) => state === "open").map(({ number }) => number);
  const look = async () => ({
    issues: open(await forge.issues()),
    pulls: open(await forge.pulls()),
    comments: ids(await forge.ask("GET", `/issues/${issue}/comments`)),
    reviews: ids(await verdicts()),
    notes: ids(await forge.notes(pull)),
    posts: await chat.textsIn(thread),
  });

  async function double() {
    await sendAgain(project, "POST /issues");
    await sendAgain(project, "POST /issues/N/comments", "forgehand:v1 status");
    await sendAgain(project, "PATCH /issues/comments/N");
    await sendAgain(project, "POST /issues/N/comments", "### Plan (rev-1)");
    await sendAgain(project, "POST /pulls/N/reviews");
    if (forge.hasThreads) await sendAgain(project, "POST /pulls/N/comments/N/replies");
    await sendAgain(project, "post", "Plan (rev-1)");
    // A forge takes a second pull request only if the two requests overlap. One for another base needs no race.
    await forge.addBranch("aside");
    await forge.ask("POST", "/pulls", { title: "Add a greeting", head: "forgehand/issue-1/m1-1", base: "aside" });
  }

  return async () => {
    let before;
    await together(
      build()
        .then(async () => (before = await look()))
        .then(double),
    );
    await world.sql(askForSecondLooks(name));
    await settled();

    expect(await look()).toEqual(before);
    expect(before).toMatchObject({ issues: [issue], pulls: [pull] });
    await forge.expectSaid(issue, { status: "Waiting for review" }, "### Plan (rev-1)", "is ready for review");
    expect(await forge.askedToReview(pull)).toEqual(["operator", "web"]);
    expect(agent.runs("plan")).toHaveLength(1);
  };
}
