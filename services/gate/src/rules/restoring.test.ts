import { expect, test } from "vitest";
import {
  accepted,
  asks,
  building,
  halts,
  planAsked,
  planning,
  plans,
  pullClosed,
  replies,
  runs,
  runStopped,
  saying,
  says,
  tellsOwner,
} from "../testing/index.ts";
import { pullUrl, workOf } from "../testing/samples.ts";

const restored = () => ({ type: "restored" });
const asksFound = (rev) => () => ({ type: "ask.found", rev });
const pullFound = (state) => () => ({
  type: "pull.found",
  branch: "forgehand/issue-7/m1-1",
  pull: { number: 11, url: pullUrl(11), state },
  work: workOf("old"),
});
const seeks = (attempt) => ({ type: "pull.seek", branch: `forgehand/issue-7/${attempt}` });
const replanned = () => planning().after(asksFound(2), plans("One", "Two"), says("approve"));

test("an open ask that forgotten ones have overtaken is asked anew above them, and their answers approve nothing", () => {
  planAsked()
    .when(asksFound(3))
    .expect(asks("plan", 4, "no record of"))
    .when(says("approve", { saw: 3 }))
    .expect(replies("changed nothing"))
    .when(asksFound(3))
    .expect()
    .when(says("approve"))
    .expect(accepted, seeks("m1-1"), runs("implement"));
});

test("a pull request of the same plan is adopted in the place of the run", () => {
  const scene = building().when(restored).expect(seeks("m1-1"));
  expect(scene.after(pullFound("open")).view).toMatchObject({ waitingFor: "merge", pr: { number: 11 } });
  expect(scene.after(pullFound("merged")).view).toMatchObject({ milestone: 2 });
  expect(scene.after(pullFound("closed")).view).toMatchObject({ waitingFor: "answer" });
  expect(scene.when(pullFound("open")).outward).toEqual(
    expect.arrayContaining([
      expect.objectContaining(runStopped),
      expect.objectContaining(tellsOwner("ready for review")),
    ]),
  );
});

test("an earlier plan's merged pull request does not count for the new plan", () => {
  replanned().when(pullFound("merged")).expect(runStopped, seeks("m1-2"), runs("implement"));
});

test("an earlier plan's open pull request is adopted, and checked against the new plan", () => {
  const scene = replanned().after(pullFound("open"));
  expect(scene.view.pr).toMatchObject({ number: 11 });
  expect(scene.run).toMatchObject({ role: "repair", task: { feedback: [saying("an earlier plan")] } });
});

test.for([
  ["another attempt", () => replanned().after(pullFound("merged"))],
  ["a new plan", () => building().after(restored, says("stop"), halts(), says("revise Do less."))],
])("a pull request that is found open once the work has moved on to %s is closed", ([, movedOn]) => {
  movedOn().when(pullFound("open")).expect(pullClosed(11));
  movedOn().when(pullFound("closed")).expectNothing();
});

test("a stopped item stays stopped, and looks again when it goes on", () => {
  building().after(restored, says("stop")).when(pullFound("open")).expectNothing();
});

test("a pull request that was found while the item was stopped is closed when it is abandoned", () => {
  building()
    .after(restored, says("stop"), pullFound("open"))
    .when(says("abandon"))
    .expect(accepted, seeks("m1-1"))
    .when(pullFound("open"))
    .expect(pullClosed(11));
});

test("an earlier plan's closed pull request is looked at again at the end, since it may have been reopened", () => {
  replanned()
    .after(pullFound("closed"))
    .when(says("abandon"))
    .expect(accepted, runStopped, seeks("m1-1"), seeks("m1-2"));
});

test("the status is written again, since the forge may show a later one", () => {
  const before = planAsked();
  expect(before.after(restored).effects.slice(before.effects.length)).toEqual([
    { type: "status.show", text: before.status },
  ]);
});
