import { pathToFileURL } from "node:url";
import { assetPath } from "@forgehand/system/assets";
import { expect, test } from "vitest";
import { scratchFolder } from "../demo/demo-process.ts";
import { expectWorkingDemo, installGlobally } from "./installs.ts";
import { run } from "./shell.ts";

const GIT_URL = `git+${pathToFileURL(assetPath()).href}`;
/** As the manual gives it. npm 12 refuses a git URL without the flag. */
const FROM_GIT = ["--allow-git=root", GIT_URL];

test("a global install from a git URL asks for --install-links, and with that the demo works", async () => {
  const prefix = scratchFolder();
  const plain = await run(prefix, ["npm", "install", "--global", "--prefix", prefix, ...FROM_GIT]);
  expect(plain).toMatchObject({ code: 1, stderr: expect.stringContaining("again with --install-links") });

  await expectWorkingDemo(await installGlobally(["--install-links", ...FROM_GIT], prefix));
});
