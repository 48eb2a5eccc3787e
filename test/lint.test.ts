import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { expect, onTestFinished, test } from "vitest";

const SLOW = {
  "backtracks.ts": "/^(a+)+$/",
  "moves.ts": String.raw`/\s+$/`,
  "moves.test.ts": String.raw`/\s+$/`,
  "moves-after-a-prefix.ts": "/<!--[^]*?-->/",
  "built.ts": 'new RegExp(`${" "}+$`)',
};

test("the linter refuses regular expressions that take more than linear time, and mocks that outlive a test", () => {
  const folder = mkdtempSync(join(tmpdir(), "forgehand-lint-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, pattern] of Object.entries({ ...SLOW, "linear.ts": String.raw`/^\s+$/` })) {
    writeFileSync(join(folder, name), `export const pattern = ${pattern};\n`);
  }
  writeFileSync(join(folder, "mocks.test.ts"), 'import { vi } from "vitest";\nvi.mock("node:fs", { spy: true });\n');
  const args = ["node_modules/oxlint/bin/oxlint", "--config", ".oxlintrc.json", "--format", "json", folder];
  const { stdout } = spawnSync(process.execPath, args, { cwd: assetPath(), encoding: "utf8" });
  const refused = JSON.parse(stdout).diagnostics.map(({ filename }) => filename.split("/").at(-1));
  expect(new Set(refused)).toEqual(new Set([...Object.keys(SLOW), "mocks.test.ts"]));
});
