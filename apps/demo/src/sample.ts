import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";

const TEST_TIMEOUT_MS = 60_000;

export const SAMPLE = { name: "split-bill", check: "node --test" };

export function sampleFiles(): Record<string, string> {
  const root = assetPath("assets/demo/repository");
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(root, path), "utf8")]));
}

export function sampleIssue(): { title: string; body: string } {
  const [heading = "", ...body] = readFileSync(assetPath("assets/demo/issue.md"), "utf8").split("\n");
  return { title: heading.replace(/^# /, "").trim(), body: body.join("\n").trim() };
}

export function runSampleTests(): { name: string; passed: boolean }[] {
  const { stdout } = spawnSync(process.execPath, ["--test-reporter=tap", "test/bill.test.js"], {
    cwd: assetPath("assets/demo/repository"),
    env: {},
    encoding: "utf8",
    timeout: TEST_TIMEOUT_MS,
  });
  return [...stdout.matchAll(/^(not )?ok \d+ - (.+)$/gm)].map(([, not, name = ""]) => ({ name, passed: !not }));
}

/** The operator's own pull request, which has a fault for the review to find. */
export const OWN_CHANGE = {
  title: "Add discounts",
  path: "src/discount.js",
  text: "export function discount(cents, percent) {\n  return cents - (cents * percent) / 100;\n}\n",
};

export const QUESTION = "Where are amounts rounded?";
