import { expect, test } from "vitest";
import { labelsByOperators } from "./labels.ts";

// On a record issue the bot acts in its requester's name, which must not extend to labels.
const people = { bot: "bot", label: "forgehand", operatorOf: (login) => (login === "writer" ? null : "lead") };
const on = (actor, label = "Auto") => ({ kind: "labelled", actor, label });
const off = (actor) => ({ kind: "unlabelled", actor, label: "Auto" });

test.each([
  ["an operator put it on", [on("lead"), on("writer", "bug")], ["auto"]],
  ["an operator put it back", [on("writer"), off("lead"), on("lead")], ["auto"]],
  ["a writer put it on", [on("writer"), on("lead", "gone")], []],
  ["a writer put it back", [on("lead"), off("lead"), on("writer")], []],
  ["the timeline does not yet show who put it back", [on("lead"), off("lead")], []],
  ["the bot put it on", [on("bot")], []],
])("whose a label is when %s", (_, timeline, expected) => {
  expect(labelsByOperators(["Auto", "bug"], timeline, people)).toEqual(expected);
});
