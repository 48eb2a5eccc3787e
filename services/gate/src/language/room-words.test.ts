import { expect, test } from "vitest";
import { readRoomWords } from "./room-words.ts";

const read = (text) => readRoomWords(text, ["demo", "Web.app"]);

test.each([
  ["new demo Add a greeting.", { project: "demo", text: "Add a greeting.", allGates: false }],
  ["/New DEMO: add it\r\nwith tests", { project: "demo", text: "add it\n\nwith tests" }],
  ["use web.app", { project: "Web.app", text: "", allGates: true }],
  ["use demo.", { project: "demo", text: "" }],
  ["> the export is broken\n\nnew demo mend this", { text: "mend this\n\n> the export is broken" }],
])("%j starts work", (text, wish) => {
  expect(read(text)).toMatchObject({ kind: "new", ...wish });
});

test.each(["lunch?", "> new demo quoted", "`new demo code`", "@second new demo for you", "a new demo is due", "new"])(
  "%j is talk",
  (text) => expect(read(text)).toEqual({ kind: "talk" }),
);

test.each([
  ["new dmeo add it", "demo"],
  ["pause demos", "demo"],
  ["new idea: tabs", null],
  ["use the other one", null],
  ["pause here", null],
])("%j names no project, and the nearest is %j", (text, nearest) => {
  expect(read(text)).toMatchObject({ kind: "unknown_project", nearest });
});

test("`ask` with a project's name is a question, and `new` is none", () => {
  expect(read("Ask demo: where is it?")).toMatchObject({ kind: "new", text: "where is it?", isQuestion: true });
  expect(read("new demo Is it?")).toMatchObject({ isQuestion: false });
  expect(read("ask Sam about lunch?")).toEqual({ kind: "unknown_project", name: "Sam", nearest: null });
});
