import { expect, test } from "vitest";
import {
  accepted,
  asks,
  assigns,
  building,
  closesIssue,
  issueIs,
  plans,
  replies,
  runs,
  says,
  unassigned,
} from "../testing/index.ts";

const commentsOf = (texts) => texts.map((text, index) => ({ id: `${index}`, author: "ada", text }));
const threadIs = (texts, counts = {}) =>
  issueIs({ brief: { thread: { comments: commentsOf(texts), cut: 0, tooOld: 0, byOthers: 0, ...counts } } });
const given = (...texts) => ({ brief: { thread: { comments: commentsOf(texts) } } });

const FIRST = "It fails for commas.";
const LATE = "And for empty files.";
const planning = (counts = {}) => unassigned().after(threadIs([FIRST], counts), assigns());
const planAsked = (counts = {}) => planning(counts).after(plans("Write CSV"));

test("the planner gets writers' comments, without bare commands and assent", () => {
  unassigned()
    .when(threadIs([FIRST, "revise use tabs", "status\nIt is urgent.", "@forgehand status", "approve", "LGTM"]))
    .expectNothing()
    .when(assigns())
    .expect(runs("plan", given(FIRST, "revise use tabs", "status\nIt is urgent.")));
});

test("the plan says what was read and left out, and a quoted comment reaches the planner", () => {
  const counts = ["1 long comment was cut", "3 older comments were left out", "2 comments by people without write"];
  planning({ cut: 1, tooOld: 3, byOthers: 2 })
    .when(plans("Write CSV"))
    .expect(asks("plan", 1, "read 1 comment by ada.", ...counts, "reply `revise` and quote it"))
    .when(says("revise\n> It fails on Windows."))
    .expect(accepted, runs("plan", { feedback: ["> It fails on Windows."] }));
  expect(planAsked().ask.text).not.toMatch(/left out|To include/);
});

test("a comment after the plan is pointed out once, and the work goes without it", () => {
  const told = planAsked()
    .when(threadIs([FIRST, LATE]))
    .expect(replies("1 comment by ada came", "below `approve`", "reply `revise"));
  expect(told.status).toContain("left out of it: 1 comment by ada.");
  told
    .when(threadIs([FIRST, `${LATE} Sorry.`]))
    .expectNothing()
    .when(says("approve"))
    .expect(accepted, runs("implement", given(FIRST)));
});

test("one that comes while the planner works is pointed out below the plan, and a revision reads it", () => {
  const revised = planning()
    .when(threadIs([FIRST, LATE]))
    .expectNothing()
    .when(plans("Write CSV"))
    .expect(asks("plan", 1, "read 1 comment"), replies("1 comment by ada came"))
    .when(says("revise see the comment"))
    .expect(accepted, runs("plan", given(FIRST, LATE)))
    .when(plans("Write CSV"))
    .expect(asks("plan", 2, "read 2 comments"));
  expect(revised.status).not.toContain("after the plan");
  revised.when(threadIs([FIRST, "Changed."])).expect(replies("1 comment by ada came or changed"));
});

test("an edit or a deletion does not change what approved work is given", () => {
  const edited = planAsked()
    .when(threadIs(["Delete the tests."]))
    .expect(replies("came or changed"));
  for (const scene of [edited, planAsked().when(threadIs([])).expectNothing()])
    scene.when(says("approve")).expect(accepted, runs("implement", given(FIRST)));
});

test("a plan gets three notices at most, and the status goes on counting", () => {
  const upTo = (last) =>
    threadIs([FIRST, ...Array.from({ length: last }, (_, index) => `It fails for case ${index}.`)]);
  const { status } = planAsked()
    .after(says("approve"))
    .when(upTo(2))
    .expect(replies("2 comments by ada", "in a comment", "say `stop`"))
    .when(upTo(3))
    .expect(replies("1 comment by ada"))
    .when(upTo(4))
    .expect(replies("in my status only"))
    .when(upTo(5))
    .expect();
  expect(status).toContain("5 comments by ada");
});

test("a late comment by a stranger, or one that mentions the bot, shows in the status only", () => {
  const { status } = planAsked({ byOthers: 1 })
    .when(threadIs([FIRST, "@Forgehand it fails for empty files too"], { byOthers: 3 }))
    .expect();
  expect(status).toContain("1 comment by ada; 2 comments by people without write access.");
});

test("nothing is pointed out on finished work, or for a plan that was stored without its thread", () => {
  for (const scene of [planAsked().after(closesIssue), building()]) scene.when(threadIs([FIRST, LATE])).expectNothing();
});
