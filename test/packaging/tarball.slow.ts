import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { expect, test } from "vitest";
import { scratchFolder } from "../demo/demo-process.ts";
import { expectWorkingDemo, installGlobally, installLocally } from "./installs.ts";
import { succeed } from "./shell.ts";

// It packs this checkout. The install from a git URL packs a fresh clone, which has to build itself first.
test("the demo works from the tarball that `npm pack` makes, and that installs globally too", async () => {
  const folder = scratchFolder();
  const { stdout } = await succeed(assetPath(), ["npm", "pack", "--json", "--pack-destination", folder]);
  // A list before npm 12, and since then an object by package name.
  const [{ filename, files, version }] = Object.values(JSON.parse(stdout));

  expect(files.map(({ path }) => path)).toContain("dist/acp-client.mjs");
  await expectWorkingDemo(await installLocally(join(folder, filename)));
  // The install from a git URL ends in this same layout, and runs the demo from it.
  const forgehand = await installGlobally([join(folder, filename)]);
  expect((await succeed(folder, [forgehand, "--version"])).stdout).toContain(version);
});
