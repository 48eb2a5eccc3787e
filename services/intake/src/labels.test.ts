import { expect, test } from "vitest";
import { labelsByOperators, withRenames } from "./labels.ts";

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

test("a renamed label counts only where it was put on under its new name", () => {
  const seen = (known, name, hour) => withRenames(known, [{ id: "7", name }], new Date(`2026-01-02T${hour}:00:00Z`));
  const counts = (known, hour) => {
    const entry = { ...on("lead"), labelId: "7", at: `2026-01-02T${hour}:00:00Z` };
    return labelsByOperators(["Auto"], [entry], people, known).length > 0;
  };
  const asBug = seen({}, "bug", 10);
  const renamed = seen(seen(asBug, "Auto", 12), "Auto", 14);

  expect(counts(seen({}, "auto", 12), 11)).toBe(true);
  expect([counts(asBug, 11), counts(renamed, 11), counts(renamed, 13)]).toEqual([false, false, true]);
});
