import { Event } from "@forgehand/shared/domain";
import { describe, expect, test } from "vitest";
import { fixtureOf, RELEASES } from "../../../../test/upgrade/fixture.ts";
import { decide } from "../rules/decide.ts";
import { ISSUE } from "../testing/samples.ts";
import { statusComment } from "../wording/status.ts";
import { StoredItem } from "./stored.ts";
import { summarize } from "./summary.ts";

/** A view now also says why its question is asked. */
const CAUSES = {
  "path refused": "refused_paths",
  "plan in doubt": "low_confidence",
  "builder changed nothing": "empty",
  "checks failed": "checks",
  "pull request closed": "closed_pull",
  "review unreadable": "unreadable",
  "review blocked": "review",
};

describe.each(RELEASES)("the items that release %s stored", (release) => {
  const { Item, Event: events } = fixtureOf(release).tables;
  const started = Item.filter(({ view }) => view);

  test.each(started.map((row) => [row.view.title, row]))("%s shows what it showed then", (title, { state, view }) => {
    const item = StoredItem.read(state);
    expect(summarize(item)).toEqual({ ...view, questionCause: CAUSES[title] });
    expect(statusComment(item)).toBe(item.shown.status);
    expect(StoredItem.read(StoredItem.write(item))).toEqual(item);
    expect(decide(item, { type: "issue.read", issue: item.issue, at: "2026-01-01T00:00:00Z" }).effects).toEqual([]);
  });

  test("have events that parse whole", () => {
    for (const { payload } of events) expect(Event.parse(payload)).toEqual(payload);
  });
});

test("a red commit that version 1 had dealt with buys no second repair", () => {
  const { state } = fixtureOf("1945b2d").tables.Item.find(({ view }) => view?.title === "red CI being repaired");
  const { handled, reading } = StoredItem.read(state).attempt.pull;
  expect(handled).toContain(`ci/${reading.head}/${reading.failures[0].name}`);
});

test("an item from a later release is refused, and not misread", () => {
  expect(() => StoredItem.read({ version: 99, kind: "unstarted", issue: ISSUE })).toThrow(/version/);
});
