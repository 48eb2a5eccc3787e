import fs, { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../apps/cli/src/config.ts";
import { ensureDataDir, serverToken } from "../../packages/config/src/index.ts";
import { load, SAMPLE } from "./sample.ts";

test("a configured token is used, and nothing is written", () => {
  const config = load(`${SAMPLE}server: { token: chosen-token }`);
  expect(serverToken(config)).toBe("chosen-token");
  expect(existsSync(config.dataDir)).toBe(false);
});

test("a generated token is private, kept, hidden from git and counted as a secret", () => {
  const config = load(SAMPLE);
  const token = serverToken(config);
  expect(token).toMatch(/^[0-9a-f]{64}$/);
  expect(serverToken(config)).toBe(token);
  expect(statSync(join(config.dataDir, "server-token")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(config.dataDir, ".gitignore"), "utf8")).toBe("*\n");
  expect(loadConfig(config.file, {}).secrets).toContain(token);
});

test("a process that loses the race to generate the token takes the winner's", () => {
  const config = load(SAMPLE);
  const winner = serverToken(config);
  const exists = vi.spyOn(fs, "existsSync").mockReturnValue(false);
  syncBuiltinESMExports();
  onTestFinished(() => {
    exists.mockRestore();
    syncBuiltinESMExports();
  });

  expect(serverToken(config)).toBe(winner);
  expect(exists).toHaveBeenCalledWith(join(config.dataDir, "server-token"));
  expect(readdirSync(config.dataDir).toSorted()).toEqual([".gitignore", "server-token"]);
});

test("an empty token file is never taken for a token", () => {
  const config = load(SAMPLE);
  ensureDataDir(config);
  writeFileSync(join(config.dataDir, "server-token"), "\n");
  expect(() => serverToken(config)).toThrow(/is empty/);
});
