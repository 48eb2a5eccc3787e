import { describe, expect, test } from "vitest";
import {
  accepted,
  asks,
  blocked,
  building,
  builds,
  checksPass,
  ciFails,
  explains,
  halts,
  judges,
  postsVerdict,
  pullClosed,
  pullOpen,
  pullOpens,
  pullReads,
  pullWithdrawn,
  pushIsBehind,
  pushLands,
  pushes,
  repairs,
  replies,
  reviewing,
  runStopped,
  runs,
  saying,
  says,
  updateGives,
  updates,
} from "../testing/index.ts";

describe("the forge's CI", () => {
  test("red on the head is repaired once, with its log", () => {
    pullOpen()
      .when(ciFails("first"))
      .expect(runs("repair", { feedback: [saying("build", "no such column")] }))
      .when(ciFails("first"))
      .expectNothing()
      .after(repairs("second"), pushLands)
      .when(ciFails("first"))
      .expectNothing()
      .when(ciFails("second"))
      .expect(runs("repair", { from: "second" }));
  });

  test("that fails a second job on the same commit has that repaired too", () => {
    const jobs = (...names) => ({ failures: names.map((name) => ({ name, description: "", url: null, log: null })) });
    pullOpen()
      .after(pullReads("first", jobs("lint")), explains("It is flaky."), pullReads("first", jobs("lint", "unit")))
      .when(says("continue"))
      .expect(accepted, runs("repair", { feedback: [saying("changed nothing"), saying("`lint`"), saying("`unit`")] }));
  });

  test("red during the review keeps the draft a draft", () => {
    reviewing().after(ciFails("first")).when(judges("SHIP")).expect(postsVerdict("SHIP"), runs("repair"));
  });

  test("that has turned green by itself is seen at `retry`", () => {
    const scene = pullOpen()
      .after(ciFails("first"), explains("It is flaky."), pullReads("first"))
      .when(says("retry"))
      .expect(accepted);
    expect(scene.view.waitingFor).toBe("merge");
  });
});

describe("a pull request that is not mergeable", () => {
  const suspected = () =>
    building({ hasChecks: true })
      .after(builds("first"), checksPass, pullOpens(11))
      .when(pullReads("first", { mergeable: false }))
      .expect(updates("conflict", "first"));

  test("is left alone unless git finds a conflict", () => {
    suspected().when(updateGives(null)).expectNothing();
  });

  test("is resolved, squashed and checked when git does", () => {
    const scene = suspected()
      .when(updateGives("marked", { onto: "first", conflicts: ["a.ts"] }))
      .expect(runs("repair", { from: "marked", feedback: [saying("a.ts")] }));
    expect(scene.run.squash).toBe(true);
    scene
      .when(repairs("resolved"))
      .expect(runs("checks", { from: "resolved" }))
      .when(checksPass)
      .expect(pushes("resolved"));
  });
});

describe.each([
  ["a review", () => reviewing(), [runStopped], runs("review")],
  ["a repair", () => blocked(), [runStopped], runs("repair", { feedback: [saying("Quote commas.")] })],
  ["a push", () => blocked().after(repairs("second")), [pullWithdrawn], pushes("second")],
  ["an update", () => blocked().after(repairs("second"), pushIsBehind), [], updates("branch", "second")],
])("during %s", (_, start, calledOff, again) => {
  test("`stop` holds it until `continue`", () => {
    const stopping = start().after(says("stop"));
    const stopped = calledOff.includes(runStopped) ? stopping.after(halts()) : stopping;
    stopped
      .when(ciFails("other"))
      .expectNothing()
      .when(pullReads("first"))
      .expectNothing()
      .when(says("continue"))
      .expect(accepted, again);
  });

  test("`abandon` calls it off and closes the pull request", () => {
    start()
      .when(says("abandon"))
      .expect(accepted, ...calledOff, pullClosed(11));
  });
});

test("a push that lands after `stop` is reported, and reviewed after `continue`", () => {
  blocked()
    .after(repairs("second"), says("stop"))
    .when(pushLands)
    .expect(replies("pushed second"))
    .when(says("continue"))
    .expect(accepted, runs("review", { from: "second" }));
});

test("a merge that the agent leaves as it is asks first, and is pushed on continue", () => {
  pullOpen()
    .after(pullReads("first", { mergeable: false }), updateGives("merged", { onto: "first", conflicts: ["logo.png"] }))
    .when(explains("Ours is right."))
    .expect(asks("question", 2, "`continue` to push the merge"))
    .when(says("continue"))
    .expect(accepted, { type: "work.push", work: { head: "merged" } });
});

test("a push that lands after stop and continue calls off the second request for it", () => {
  blocked()
    .after(repairs("second"), says("stop"), says("continue"))
    .when(pushLands)
    .expect({ type: "pull.withdraw" }, replies("pushed second"), runs("review", { from: "second" }));
});
