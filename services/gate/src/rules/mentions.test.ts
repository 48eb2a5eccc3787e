import { describe, expect, test } from "vitest";
import {
  assigns,
  edits,
  noted,
  planAsked,
  pullOpen,
  replies,
  runs,
  saying,
  says,
  unassigned,
} from "../testing/index.ts";
import { ISSUE } from "../testing/samples.ts";

const bot = `@${ISSUE.bot}`;
const policy = { operators: ["lead", "second"] };
const source = { channel: "issue", commentId: "9" };
const writes =
  (text, more = {}) =>
  () => ({ type: "mention", login: "wanda", isOperator: false, place: "comment", text, source, ...more });

describe("a writer who is no operator", () => {
  test("hears the status and the help, with or without a mention", () => {
    for (const text of [`${bot} status`, "status"]) planAsked().when(writes(text)).expect(replies("rev-1"));
    planAsked(policy)
      .when(writes(`${bot} help`))
      .expect(replies("You can say", "(lead, second) can ask", "`approve`"));
  });

  test.each(["approve", "stop", "ask why?", "fix it", "vm block local broken", "please hurry"])(
    "changes nothing with %j, and is told who may ask",
    (words) => {
      const before = planAsked(policy);
      const after = before.when(writes(`${bot} ${words}`)).expect(replies("wanda is not one", "(lead, second)"));
      expect(after.view).toEqual(before.view);
    },
  );

  test("is answered where they wrote", () => {
    const onPull = { channel: "pull request", commentId: "9", pull: 11 };
    pullOpen()
      .when(writes(`Is this ready, ${bot}?`, { source: onPull }))
      .expect({ ...replies("starts nothing"), replyTo: onPull });
  });

  test.each([`> ${bot} help\n\nThat is how.`, `Write \`${bot} help\`.`, `\`\`\`\n${bot} help\n\`\`\``, "help"])(
    "does not address the bot with %j",
    (text) => void unassigned().when(writes(text)).expectNothing(),
  );

  test("gets ten replies in an hour, which costs no other writer theirs", () => {
    const nagging = (at, login = "wanda") => writes(`${bot} hello`, { at: `2026-01-02T${at}:00Z`, login });
    const capped = unassigned()
      .after(...Array.from({ length: 9 }, () => nagging("10:00")))
      .when(nagging("10:01"))
      .expect(replies("the last for now"));
    capped.when(nagging("10:59")).expectNothing();
    capped.when(nagging("10:59", "walter")).expect(replies("walter is not one"));
    capped.when(nagging("11:02")).expect(replies("wanda is not one"));
  });
});

describe("an operator, where the bot is not at work", () => {
  test.each([
    `${bot} help`,
    `${bot} status`,
    bot,
    `${bot} approve`,
    `Could ${bot} do this?`,
    `@second and ${bot}, look`,
  ])("is told what can be done here after %j", (text) => {
    const after = unassigned(policy)
      .when(says(text))
      .expect(replies("not working on this issue", "ask <", "Assign me"));
    expect(after.view).toBeNull();
  });

  test("is told that a description and an edit hold no command", () => {
    unassigned()
      .when(writes(`${bot} ask why?`, { isOperator: true, place: "description" }))
      .expect(replies("edit a description", "new comments"));
    unassigned()
      .when(edits(`${bot} help`, { known: false }))
      .expect(replies("An edited comment"));
  });

  test.each(["review", "ask why is it slow?"])("is given %j from a description to post as a comment", (job) => {
    unassigned()
      .when(writes(`Speeds up the parser.\n\n${bot} ${job}`, { isOperator: true, place: "description" }))
      .expect(replies("I have not started", `text\n${bot} ${job}\n`));
  });

  test("gets only a reaction for thanks", () => {
    unassigned()
      .when(says(`${bot} thanks`))
      .expect(noted);
  });

  test("talks to others undisturbed, and a later plan gets those words", () => {
    const talked = unassigned()
      .when(says("LGTM", { beforeHandover: true }))
      .expectNothing()
      .when(says("Mind the commas.", { beforeHandover: true }))
      .expectNothing();
    talked.when(assigns()).expect(runs("plan", { feedback: expect.arrayContaining([saying("Mind the commas.")]) }));
  });
});

test("on live work, a mention behind another person's name is not passed over in silence", () => {
  planAsked({ people: ["second"] })
    .when(says(`@second ${bot} status`))
    .expect(replies("meant for somebody else"));
});
