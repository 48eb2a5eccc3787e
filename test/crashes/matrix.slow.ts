// The lives are in one file because they share one ledger of kills.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { suiteNeeding } from "../support/programs.ts";
import { createWorld } from "../support/world.ts";
import { inMatrix, inSlack } from "./chats.ts";
import { onGitea, onGitHub } from "./forges.ts";
import { GATEWAY, PUBLISHER, RUNNER, startKilling, TIDIER } from "./killing.ts";
import { openLedger } from "./ledger.ts";
import { calledOff } from "./lives/called-off.ts";
import { doubled, meetingOf } from "./lives/doubled.ts";
import { withLfs } from "./lives/lfs.ts";
import { merged } from "./lives/merged.ts";
import { forksPull, personsPull, question, restored, schedule } from "./lives/origins.ts";
import { charged, steered } from "./lives/runs.ts";
import { addProject } from "./projects.ts";
import { LISTED_POINTS } from "./writes.ts";

const ledger = openLedger(LISTED_POINTS);
const kills = [];

/**
 * Plays `lives` side by side on one installation. Each is `[project, title, life]`. A life sets its project up, and
 * gives back the function that plays it and checks what came of it.
 */
function describeKilling(title, victim, lives) {
  describe.concurrent(title, () => {
    const closers = [];
    const whenFinished = (close) => closers.push(close);
    const plays = new Map();
    let world;
    let killing;

    beforeAll(async () => {
      world = await createWorld();
      const projects = lives.map(([name]) => addProject(world, name, whenFinished));
      await Promise.all(lives.map(async ([name, , life], index) => plays.set(name, await life(projects[index]))));
      delete world.config.projects.demo;
      killing = await startKilling(
        world,
        victim,
        projects.flatMap(({ fronts }) => fronts),
        ledger,
      );
    });

    afterAll(async () => {
      await killing?.stop();
      kills.push(...(killing?.kills ?? []));
      await world.close();
      await Promise.all(closers.map((close) => close()));
    });

    for (const [name, what] of lives) {
      test(what, ({ onTestFailed }) => {
        onTestFailed(() => {
          const log = world
            .log()
            .split("\n")
            .filter((line) => line.includes(name));
          console.error(`The kills:\n${killing.kills.join("\n")}\nForgehand's log for ${name}:\n${log.join("\n")}`);
        });
        return killing.during(plays.get(name));
      });
    }
  });
}

suiteNeeding("bwrap", "git-lfs")("kill -9", () => {
  describeKilling("of the publisher", PUBLISHER, [
    ["merged-gitea", "an issue is built, reviewed and merged on Gitea", (project) => merged(project, onGitea)],
    ["merged-github", "an issue is built, reviewed and merged on GitHub", (project) => merged(project, onGitHub)],
    ["matrix", "work from Matrix is parked and abandoned on Gitea", (project) => calledOff(project, onGitea, inMatrix)],
    ["slack", "work from Slack is parked and abandoned on GitHub", (project) => calledOff(project, onGitHub, inSlack)],
    ["lfs-gitea", "LFS objects reach Gitea", (project) => withLfs(project, onGitea)],
    ["lfs-github", "LFS objects reach GitHub", (project) => withLfs(project, onGitHub)],
    ["persons-pull", "a person's pull request gets one review, and one fix on top of their commits", personsPull],
    ["forks-pull", "a fix for a fork comes as one pull request, linked once", forksPull],
    ["question", "a question gets one record issue and one answer, and the issue is closed", question],
    ["schedule", "a schedule opens one issue, whose plan is posted once and built by the rule", schedule],
    ["restored", "a restored item looks for its pull request, and opens one", restored],
  ]);
  const together = meetingOf(2);
  describeKilling("of the publisher as it tidies up", TIDIER, [
    [
      "doubled-gitea",
      "duplicates go from Gitea and Matrix",
      (project) => doubled(project, onGitea, inMatrix, together),
    ],
    [
      "doubled-github",
      "duplicates go from GitHub and Slack",
      (project) => doubled(project, onGitHub, inSlack, together),
    ],
  ]);
  describeKilling("of the vm service and the executor", RUNNER, [
    ["steered", "a run is launched once, gets its note once and keeps its work, and its VM is rebuilt once", steered],
  ]);
  describeKilling("of the gateway", GATEWAY, [
    ["charged", "each request that a provider served is charged once", charged],
  ]);

  // Forgehand tidies a duplicate away, so the final state would not show one. Removals are listed for TIDIER alone.
  test("has struck before and after every point in writes.ts, and no other point was met", () => {
    process.stdout.write(`${kills.length} kills at ${kills.flat().length} sides of ${LISTED_POINTS.length} points\n`);
    expect(ledger.gaps()).toEqual({ owed: [], unlisted: [] });
  });
});
