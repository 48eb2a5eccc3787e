import { expect, test } from "vitest";
import {
  accepted,
  asks,
  askUrl,
  assigns,
  BLOCKER,
  builds,
  halts,
  issueIs,
  judges,
  pathsRefused,
  planning,
  plans,
  proposes,
  publishes,
  replies,
  reports,
  runs,
  runStopped,
  says,
  unassigned,
} from "../testing/index.ts";

const rule = (conditions) => ({ autoApprove: { label: null, maxMilestones: null, paths: null, ...conditions } });
const SMALL = rule({ maxMilestones: 1 });
const DOCS = rule({ paths: ["docs/**"] });
const milestone = (paths, index) => ({ title: `Step ${index}`, description: "", paths });
const plansIn = (...paths) => reports({ status: "plan", summary: "Mend it.", milestones: paths.map(milestone) });
const approved = (rev, ...phrases) => ({ ...asks("plan", rev, ...phrases), approvedBy: "autoApprove" });
const waits = (rev, ...phrases) => asks("plan", rev, "does not cover this plan", ...phrases, "`approve`");

test("a plan that meets every condition is posted, recorded as the rule's, and built", () => {
  const built = planning(rule({ label: "Auto", maxMilestones: 1, paths: ["docs/**"] }))
    .after(issueIs({ operatorLabels: ["auto"] }))
    .when(plansIn(["docs/a.md"]))
    .expect(approved(1, "Mend it.", "Approved by", "`Auto`", "1 milestone", "`docs/**`", "`stop`"), runs("implement"));
  expect(built.view).toMatchObject({ stage: "working", waitingFor: null, ask: null });
  expect(built.status).toContain(`[rev-1](${askUrl(1)}) approved by autoApprove`);
  expect(built.all("timer.set")).toEqual([]);
  built.when(says("approve")).expect(replies("autoApprove had already answered rev-1"));
});

test("any other plan names each condition that it missed, and a person's approval is not bound by the rule", () => {
  const asked = planning(rule({ label: "auto", maxMilestones: 1, paths: ["docs/**"] }))
    .when(plansIn(["docs/a.md"], ["src/**"]))
    .expect(waits(1, "`label`", "`auto`", "`maxMilestones`", "2 milestones", "`paths`", "to `src/**`"));
  asked.when(issueIs({ operatorLabels: ["auto"] })).expectNothing();
  expect(asked.after(says("approve"), builds("first")).publication.scope).toEqual({
    paths: ["docs/a.md"],
    allowed: [],
  });
});

test.each([
  ["docs/**", ["docs/**", "docs", "./docs/", "docs/guide/*.md", "docs/{a,b}.md", "docs/.hidden"], true],
  ["docs", ["docs/**", "docs/a.md"], true],
  ["**/*.md", ["README.md", "docs/**/*.md"], true],
  ["packages/*/docs", ["packages/a/docs/b.md"], true],
  ["docs/**", ["**"], false],
  ["docs/**", ["."], false],
  ["docs/**", ["docs-old/a.md"], false],
  ["docs/**", ["Docs/a.md"], false],
  ["docs", ["docs/../src/a.ts"], false],
  ["docs/**", ["{docs,src}/**"], false],
  ["**/*.md", ["docs/**"], false],
  ["docs/**", [], false],
  ["docs/**", undefined, false],
])("under the paths %s, a plan for %j is approved: %s", (glob, paths, isApproved) => {
  const { view } = planning(rule({ paths: [glob] })).after(plansIn(paths));
  expect(view.waitingFor).toBe(isApproved ? null : "approval");
});

test("the rule's paths bind as they were at the approval, until an operator allows more", () => {
  const scope = { paths: ["docs/a.md"], rulePaths: ["docs/**"], allowed: [] };
  planning(DOCS)
    .after(plansIn(["docs/a.md"]))
    .withPolicy({ ...rule({ paths: ["**"] }), cycles: 1 })
    .when(builds("first"))
    .expect(publishes("m1-1", { scope }))
    .after(pathsRefused())
    .when(says("allow ci/build.yml"))
    .expect(accepted, publishes("m1-1", { scope: { ...scope, allowed: ["ci/build.yml"] } }));
});

test("`stop` halts approved work, and a plan that arrives after a stop is not approved until the work goes on", () => {
  planning(SMALL)
    .after(plans("One"))
    .when(says("stop"))
    .expect(accepted, runStopped)
    .when(halts())
    .expect(asks("recovery", 2));
  planning(SMALL)
    .after(says("stop"))
    .when(plans("One"))
    .expect(asks("recovery", 1, "before the plan was approved"))
    .when(says("continue"))
    .expect(accepted, approved(2), runs("implement"));
});

test("the other gates still wait for a person", () => {
  planning({ ...SMALL, architectureGate: true, milestoneGate: true })
    .when(proposes("One module."))
    .expect(asks("architecture", 1))
    .after(says("approve"))
    .when(plans("One"))
    .expect(approved(2), asks("start", 3));
});

test("a plan in doubt waits: objections, low confidence, or a restored item", () => {
  const reviewed = planning({ ...SMALL, planReview: true, rounds: 1 }).after(plans("One"));
  reviewed.when(judges("SHIP")).expect(approved(1), runs("implement"));
  reviewed.when(judges("BLOCK", "Too vague.")).expect(waits(1, "has not agreed"));

  const unsure = reports({ status: "plan", summary: "Perhaps.", confidence: 0.2, milestones: [milestone([], 1)] });
  planning({ ...SMALL, minConfidence: 0.5, rounds: 1 })
    .after(unsure, says("continue"))
    .when(unsure)
    .expect(waits(2, "`minConfidence`"));

  planning(SMALL)
    .after(() => ({ type: "restored" }))
    .when(plans("One"))
    .expect(waits(1, "restored from a backup"));
});

test("an issue that was edited after its assignment waits, whether or not the planner read the edit", () => {
  const brief = { body: "Something else." };
  planning(SMALL)
    .after(issueIs({ brief }))
    .when(plans("One"))
    .expect(waits(1, "edited since"), { type: "comment.post" });
  unassigned(SMALL)
    .after(issueIs({ blockers: [BLOCKER] }), assigns(), issueIs({ brief, blockers: [] }))
    .when(plans("One"))
    .expect(waits(1, "edited since"));
});
