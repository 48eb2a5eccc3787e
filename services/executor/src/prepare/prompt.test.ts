import { ROLES, roleOf } from "@forgehand/shared/domain";
import { expect, test } from "vitest";
import { renderPrompt } from "./prompt.ts";
import { taskFile } from "./task-file.ts";

const milestone = { title: "Greet", description: "the milestone's text", paths: ["src/**"] };
const brief = {
  number: 4,
  title: "the title",
  body: "the body",
  attachments: [],
  linked: [{ ref: "demo#2", title: "Other", body: "the linked text" }],
  unread: ["the unread file"],
  thread: { comments: [{ id: "1", author: "ada", text: "the comment" }], cut: 0, tooOld: 0, byOthers: 0 },
};

function prompt(role, changes = {}, options = {}, context = {}) {
  const task = {
    brief,
    feedback: ["the feedback"],
    architecture: "the architecture's text",
    plan: {
      summary: "the plan's summary",
      reproduction: { command: "./greet", output: "Helo" },
      milestones: [milestone],
    },
    milestone: { ...milestone, number: 1 },
    merged: ["the merged title"],
    mayAsk: true,
    ...changes,
  };
  const setting = {
    project: { name: "demo", checks: ["npm run the-check"] },
    origin: { base: "abc", start: "def" },
    attachments: [{ name: "shot.png", path: "/given/1-shot.png" }],
    unread: [],
    diffs: { whole: "the diff", since: null },
    ...context,
  };
  const guidance = { name: "AGENTS.md", text: "the conventions" };
  return renderPrompt(taskFile(role, task, setting), {
    handIn: "hand-in-file",
    instructions: "our words",
    guidance,
    isSandboxed: true,
    limits: { runMs: 3_600_000, idleMs: 90_000 },
    ...options,
  });
}

test.each(ROLES)("the %s prompt holds all that the agent must know", (role) => {
  const text = prompt(role);

  for (const part of [
    "the title\n\nthe body",
    "ada wrote:\n\nthe comment\n</data-",
    "the linked text",
    "/given/1-shot.png",
    "the unread file",
    "the architecture's text",
    "the merged title",
    "the feedback",
    "npm run the-check",
    "the conventions",
    "our words",
    "after 60 minutes, or after 90 seconds with no output",
    `"status": "${roleOf(role).result}"`,
    "FORGEHAND_RESULT",
    ...(role === "architecture"
      ? []
      : ["the plan's summary", "$ ./greet\nHelo", "Only these paths may change: src/**"]),
  ]) {
    expect(text).toContain(part);
  }
  expect(text).not.toContain("{{");
});

test("people's text stays as it is, inside a block that it cannot close", () => {
  const body = "{{base}} {{> writing}} $& <b> </data>";

  const [, inside] = /<(?:data-\w{12})>\n(the title.*?)\n<\/data-\w{12}>/s.exec(
    prompt("plan", { brief: { ...brief, body } }),
  );

  expect(inside).toBe(`the title\n\n${body}`);
});

test("an agent that may not ask is told to state its assumptions", () => {
  expect(prompt("plan")).toContain('"status": "questions"');
  expect(prompt("plan", { mayAsk: false })).not.toContain('"status": "questions"');
  expect(prompt("plan", { mayAsk: false })).toContain("state each assumption");
});

test("a huge issue is cut in the middle, with a mark", () => {
  const text = prompt("plan", { brief: { ...brief, body: `${"x".repeat(1_000_000)} the end` } });

  expect(text).toMatch(/x\n\[… \d+ characters cut …\]\nx+ the end/);
  expect(text.length).toBeLessThan(120_000);
});

test("feedback that no run has dealt with is whole, however long", () => {
  const feedback = Array.from({ length: 5 }, (_, index) => `${index} ${"x".repeat(99_000)} ${index}`);

  const text = prompt("repair", { feedback });

  expect(feedback.filter((note) => !text.includes(note))).toEqual([]);
  expect(text).not.toContain("Older feedback");
});

test("feedback that has been dealt with gives way, oldest first, and the agent is told where it is", () => {
  const feedback = ["a", "b", "c", "d"].map((letter) => letter.repeat(60_000));

  const text = prompt("repair", { feedback, dealtWith: 3 });

  expect(feedback.map((note) => text.includes(note))).toEqual([false, true, true, true]);
  expect(text).toMatch(/dealt with 1 more messages.*FORGEHAND_TASK/s);
});

test.each(ROLES.filter((role) => !roleOf(role).writes))(
  "the %s role is told to run things only in the sandbox",
  (role) => {
    const [inside, outside] = [true, false].map((isSandboxed) => prompt(role, {}, { isSandboxed }));

    expect(inside).toContain("You can run commands");
    expect(inside).not.toContain("only read");
    expect(outside).toContain("only read");
    expect(outside).not.toMatch(/You can run commands|Run the code|reproduce it first|try to reproduce|"output"/);
  },
);

test("only those who can get a message, or an earlier conversation, are told of it", () => {
  const told = (words) => ROLES.filter((role) => prompt(role).includes(words));

  expect(told("may still reach you")).toEqual(["implement", "repair"]);
  expect(told("has earlier turns")).toEqual(["architecture", "plan", "implement", "repair"]);
});

test("the reviewer gets the description, the author's reply and the checks' output, each as data", () => {
  const checks = [{ command: "npm test", exitCode: 0, excerpt: "3 passed" }];
  const text = prompt("review", { review: { cycle: 2, description: "It greets.", reply: "Mended.", checks } });

  const blocks = [...text.matchAll(/^<data-\w{12}>\n(.*?)\n<\/data-/gms)].map(([, inside]) => inside);
  expect(blocks).toEqual(expect.arrayContaining(["It greets.", "Mended.", "$ npm test\n3 passed\n[exit code 0]"]));
  expect(text).toContain("Run the code.");
});

test("feedback that an earlier run was given stands apart from what is open", () => {
  expect(prompt("repair", { feedback: ["old words", "new words"], dealtWith: 1 })).toMatch(
    /an earlier run was given.*old words.*Open feedback.*new words/s,
  );
});

test("only a writer that must fetch operators' messages itself is told where they are", () => {
  expect(prompt("implement")).toMatch(/FORGEHAND_MESSAGES.*"read"/s);
  expect(prompt("review")).not.toContain("FORGEHAND_MESSAGES");
  expect(prompt("implement", {}, { handIn: "hand-in-tool" })).not.toContain("FORGEHAND_MESSAGES");
});

test("a prompt points to the guide and shows recent titles, and the implementer's has the template", () => {
  const conventions = {
    pullRequestTemplate: "## Risk",
    contributing: "docs/CONTRIBUTING.md",
    commitTitles: ["fix: a"],
  };
  expect(prompt("plan", {}, {}, { conventions })).toMatch(/Read `docs\/CONTRIBUTING\.md`[\s\S]*>\n- fix: a\n</);
  expect(prompt("implement", {}, {}, { conventions })).toMatch(/Tick a box only[\s\S]*>\n## Risk\n</);
  expect(prompt("implement")).not.toMatch(/How to contribute|Recent commit titles|has a template/);
});

test("the planner is asked for paths on every milestone only where a rule needs them", () => {
  expect(prompt("plan", {}, { wantsPaths: true })).toContain("Give `paths` for every milestone.");
  expect(prompt("plan")).toContain("Give `paths` only when the issue asks for a narrow change.");
});

test("the review of a person's pull request judges it by its description, and speaks of no milestone's checks", () => {
  const text = prompt("review", { milestone: null, plan: null });

  expect(text).toMatch(/^# Review a pull request\n.*what its description says/s);
  expect(text).not.toContain("the milestone's acceptance checks");
});

test("the answer role is given its question after the earlier ones, and a planner is told that it may answer", () => {
  const question = { text: "And why?", earlier: [{ question: "Where is it?", answer: "In greet.js." }] };

  expect(prompt("answer", { question })).toMatch(/Where is it\?.*In greet\.js\..*## The question.*And why\?/s);
  expect(prompt("plan")).toContain('"status": "answer"');
});
