import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { vmScript } from "./machine/shell.ts";
import { clientFolder, writeKnownHosts } from "./ssh/client.ts";

function removedAfter(folder) {
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

test("a new link removes the old shortcut of one that was cut short, and not that of one being made", () => {
  const links = removedAfter(mkdtempSync("/tmp/links-"));
  const makeShortcut = () =>
    removedAfter(execFileSync("sh", ["-c", vmScript("link-folder"), "link-folder", links], { encoding: "utf8" }));
  const [old, young] = [makeShortcut(), makeShortcut()];
  utimesSync(old, 0, 0);

  makeShortcut();

  expect([old, young, links].map(existsSync)).toEqual([false, true, true]);
});

test("a look at a VM's cache removes an old half-written pack, and not one being written", () => {
  const cache = removedAfter(mkdtempSync("/tmp/cache-"));
  const packs = join(cache, "objects/pack");
  mkdirSync(packs, { recursive: true });
  for (const name of ["tmp_pack_old", "tmp_pack_young"]) writeFileSync(join(packs, name), "PACK");
  utimesSync(join(packs, "tmp_pack_old"), 0, 0);

  execFileSync("sh", ["-c", vmScript("cache-tips"), "cache-tips", cache, "trust"]);

  expect(readdirSync(packs)).toEqual(["tmp_pack_young"]);
});

test("a known-hosts file that cannot be written leaves no draft", () => {
  vi.stubEnv("TMPDIR", removedAfter(mkdtempSync("/tmp/ssh-")));
  onTestFinished(() => void vi.unstubAllEnvs());
  const taken = join(clientFolder(), "taken");
  mkdirSync(taken);

  expect(() => writeKnownHosts(taken, "ssh-ed25519 AAAA")).toThrow("EISDIR");

  expect(readdirSync(clientFolder())).toEqual(["taken"]);
});
