import { join } from "node:path";
import { assetPath } from "@forgehand/system/assets";
import { expect, test } from "vitest";
import { scratchFolder } from "../demo/demo-process.ts";
import { expectWorkingDemo, installGlobally, installLocally } from "./installs.ts";
import { succeed } from "./shell.ts";

// It packs this checkout. The install from a git URL packs a fresh clone, which has to build itself first.
test("the demo works from the tarball that `npm pack` makes, installed locally or globally", async () => {
  const folder = scratchFolder();
  const { stdout } = await succeed(assetPath(), ["npm", "pack", "--json", "--pack-destination", folder]);
  // A list before npm 12, and since then an object by package name.
  const [{ filename, files }] = Object.values(JSON.parse(stdout));

  expect(files.map(({ path }) => path)).toContain("dist/acp-client.mjs");
  await expectWorkingDemo(await installLocally(join(folder, filename)));
  await expectWorkingDemo(await installGlobally([join(folder, filename)]));
});
