import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { scratchFolder, startDemo } from "../demo/demo-process.ts";
import { MERGED, succeed } from "./shell.ts";

export async function installLocally(...args) {
  const project = scratchFolder();
  writeFileSync(join(project, "package.json"), "{}");
  await succeed(project, ["npm", "install", ...args]);
  return join(project, "node_modules/.bin/forgehand");
}

export async function installGlobally(args, prefix = scratchFolder()) {
  await succeed(prefix, ["npm", "install", "--global", "--prefix", prefix, ...args]);
  return join(prefix, "bin/forgehand");
}

export async function expectWorkingDemo(forgehand) {
  const demo = await startDemo([forgehand, "demo", "--auto"]);
  expect(await demo.ended()).toMatchObject({ code: 0, output: expect.stringContaining(MERGED) });
  expect(demo.leftovers()).toEqual([]);
}
