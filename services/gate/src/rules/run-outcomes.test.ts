import { describe, expect, test } from "vitest";
import {
  accepted,
  asks,
  building,
  builds,
  checksFail,
  checksPass,
  dies,
  FAILURE,
  halts,
  judges,
  planAsked,
  planning,
  plans,
  publishing,
  replies,
  reports,
  runEnds,
  runs,
  saying,
  says,
  workOf,
} from "../testing/index.ts";

const RUNNING = {
  architecture: planning({ architectureGate: true }),
  plan: planning(),
  plan_review: planAsked({ planReview: true }),
  implement: building(),
  checks: publishing({ hasChecks: true }),
  repair: publishing({ hasChecks: true }).after(checksFail),
};

describe.each(Object.entries(RUNNING))("a run in the role %s", (role, scene) => {
  const rev = (scene.shownRev ?? 0) + 1;

  test("that dies is reported once, and shows as a failure until the next run starts", () => {
    const failed = scene.when(dies()).expect(asks("recovery", rev, "exit code 137", "out of memory"));
    expect(failed.view).toMatchObject({ stage: scene.view.stage, waitingFor: "operator", failure: FAILURE });
    expect(failed.status).toContain("out of memory");
    expect(failed.when(says("retry")).expect(accepted, runs(role)).view.failure).toBeNull();
  });

  test.each([
    ["vanishes", runEnds({ kind: "vanished" }), "recovery"],
    ["cannot work in the repository", runEnds({ kind: "unworkable", reason: "It uses Git LFS." }), "recovery"],
    ["leaves an unreadable result", runEnds({ kind: "unreadable", reason: "not JSON" }), "question"],
    ["leaves another role's result", role === "plan" ? judges("SHIP") : plans("Other"), "question"],
    ["ends as another kind of run", role === "checks" ? builds("other") : checksPass, "question"],
  ])("that %s goes no further without a person", (_, end, kind) => {
    expect(scene.when(end).expect(asks(kind, rev)).view.failure).toBeNull();
  });
});

test("a dead run's commits are kept: `continue` goes on from them and `retry` does not", () => {
  const failed = building()
    .when(dies("half"))
    .expect(asks("recovery", 2, "kept", "`continue`", "`retry`"));
  failed.when(says("continue")).expect(accepted, runs("implement", { from: "half" }));
  failed.when(says("retry")).expect(accepted, runs("implement", { from: null }));
  failed
    .after(says("continue"), dies())
    .when(says("continue"))
    .expect(accepted, runs("implement", { from: "half" }));
});

test("retrying a repair keeps the work that it set out to repair", () => {
  RUNNING.repair
    .after(dies("worse"))
    .when(says("retry"))
    .expect(accepted, runs("repair", { from: "first" }));
});

test("a dead run that changed nothing offers only `retry`, which starts from the base", () => {
  const failed = building().after(dies());
  expect(failed.ask.text).not.toMatch(/kept|`continue`/);
  failed.when(says("retry")).expect(accepted, runs("implement", { from: null }));
});

test("a repository that cannot be worked on is refused with the cause, at no cost", () => {
  const refused = planning()
    .when(runEnds({ kind: "unworkable", reason: "It uses Git LFS." }, { usage: null }))
    .expect(asks("recovery", 1, "cannot work on this repository", "It uses Git LFS.", "`continue`"));
  expect(refused.view.spent.runs).toBe(0);
  refused.when(says("continue")).expect(accepted, runs("plan"));
});

test("what a checkout lacks is named once, and work goes on", () => {
  const without = (paths, act) => (scene) => ({
    ...act(scene),
    lacking: paths.map((path) => ({ path, why: "is gone" })),
  });
  building({ hasChecks: true })
    .when(without(["lib"], builds("first")))
    .expect(replies("going on without", "`lib` is gone"), runs("checks"))
    .when(without(["lib"], checksFail))
    .expect(runs("repair"))
    .when(without(["lib", "art"], builds("second")))
    .expect(replies("without this:\n\n- `art` is gone"), runs("checks"));
});

test("a note written during a run reaches another run before the pull request, or at once after `stop`", () => {
  const told = building().after(says("Use semicolons."));
  const feedback = ["Use semicolons."];
  told.when(builds("first")).expect(runs("repair", { from: "first", feedback }));
  told
    .after(says("stop"), says("continue"))
    .when(halts("half"))
    .expect(runs("implement", { from: "half", feedback }));
});

test("a failure is no longer shown once the item ends", () => {
  expect(building().after(dies(), says("abandon")).view.failure).toBeNull();
});

test("news that a run has started changes nothing", () => {
  building()
    .when(() => ({ type: "run.started", run: 2 }))
    .expectNothing();
});

test.each([
  ["no commits", null],
  ["commits that undo each other", workOf("undone", false)],
])("%s make no pull request, whatever the agent says", (_, work) => {
  building()
    .when(reports({ status: "done", summary: "All done!" }, { work }))
    .expect(asks("question", 2, "Nothing was changed", "All done!"))
    .when(says("Look in lib/."))
    .expect(accepted, runs("implement", { feedback: [saying("changed nothing", "Look in lib/.")] }));
});
