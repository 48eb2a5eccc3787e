import { beforeAll, expect } from "vitest";
import { violationsIn } from "../chaos/checker.ts";
import { gatherEvidence, useJournallingAgent } from "../chaos/evidence.ts";
import { playOperator } from "../chaos/operator.ts";
import { createWorld, test } from "../support/world.ts";
import { killingPublisher } from "./killing.ts";

const LIFE_LIMIT_MS = 780_000;

/** One item from assignment to closing. The publisher is killed once at each of `kills`. Returns the points it passed. */
async function live(world, kills = { names: [] }) {
  const journal = useJournallingAgent(world);
  world.config.projects.demo.reviewer = "script";
  world.config.projects.demo.checks = ["test -f README.md"];
  const passed = { write: new Set(), commit: new Set() };
  const ahead = new Set(kills.names);
  function sideToKill({ kind, name }) {
    passed[kind].add(name);
    return ahead.delete(name) ? kills.side : null;
  }

  const lease = kills.names.length > 0 ? "1s" : "10s";
  const life = await killingPublisher(world, { sideToKill, lease }, () => {
    const home = { project: "demo", repository: world.repository };
    return playOperator(world, home, { givesFeedback: true }, AbortSignal.timeout(LIFE_LIMIT_MS));
  });

  const evidence = await gatherEvidence([life], journal());
  expect(violationsIn(evidence)).toEqual([]);
  expect(life.recoveries).toEqual([]);
  expect([...ahead], "recorded points that were not hit").toEqual([]);
  const [{ pulls }] = evidence;
  expect(pulls).toHaveLength(1);
  expect(pulls[0].comments.filter(({ body }) => body.includes("### Test evidence"))).toHaveLength(1);
  expect(pulls[0].reviews.slice(0, 2).map(({ body }) => /BLOCK|SHIP/.exec(body)[0])).toEqual(["BLOCK", "SHIP"]);
  expect(journal().flatMap(({ file, role }) => (file ? [role] : []))).toEqual(["implement", "repair", "repair"]);
  return passed;
}

let recorded;

beforeAll(async () => {
  const world = await createWorld();
  recorded = await live(world).finally(() => world.close());
  for (const [kind, names] of Object.entries(recorded)) {
    expect(names.size, `${kind}s in the recorded life`).toBeGreaterThan(0);
    process.stdout.write(`${names.size} kinds of ${kind}:\n${[...names].map((name) => `  ${name}\n`).join("")}`);
  }
});

test.concurrent.for([
  ["before", "write"],
  ["after", "write"],
  ["before", "commit"],
  ["after", "commit"],
])("an item's life survives kill -9 %s each %s", async ([side, kind], { world }) => {
  await live(world, { side, names: [...recorded[kind]] });
});
