import { join } from "node:path";
import { expect, test } from "vitest";
import { expectWorkingDemo, installGlobally, installLocally } from "./installs.ts";
import { freshClone, succeed } from "./shell.ts";

test("the demo works from the tarball that `npm pack` makes in a fresh clone, installed locally or globally", async () => {
  const clone = await freshClone();
  // A list before npm 12, and since then an object by package name.
  const [{ filename, files }] = Object.values(JSON.parse((await succeed(clone, ["npm", "pack", "--json"])).stdout));

  expect(files.map(({ path }) => path)).toContain("dist/acp-client.mjs");
  await expectWorkingDemo(await installLocally(join(clone, filename)));
  await expectWorkingDemo(await installGlobally([join(clone, filename)]));
});
