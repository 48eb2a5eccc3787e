import { expect, test } from "vitest";
import { contendersFor, keyOfCase } from "../../apps/cli/src/eval/contenders.ts";
import { load, SAMPLE, withProject } from "./sample.ts";

const CASE = { pull: 2, url: "", issue: { number: 1, title: "Mend it", body: "" }, parent: "a", fix: "b" };

function keysOf(settings: string) {
  const config = load(settings);
  const project = config.projects.get("demo");
  return { result: contendersFor(config, project, null)[0].keyOf(CASE), usable: keyOfCase(project, CASE) };
}

test("other instructions void an agent's results, and other checks void the cases too", () => {
  const plain = keysOf(SAMPLE);
  const instructed = keysOf(withProject("instructions: Be brief."));
  const checked = keysOf(withProject("checks: [make test]"));

  expect(keysOf(SAMPLE)).toEqual(plain);
  expect(new Set([plain.result, instructed.result, checked.result]).size).toBe(3);
  expect(instructed.usable).toBe(plain.usable);
  expect(checked.usable).not.toBe(plain.usable);
});
