import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { MACHINE_MOUNTS, withMounts } from "./mounts.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "forgehand-mounts-")));
afterAll(() => rmSync(root, { recursive: true }));
const inRoot = (paths) => paths.map((path) => join(root, path));
const NVM = "home/.nvm/versions/node/v20";
const FILES = [
  ["opt/app/forgehand.yaml", "opt/app/agent.mjs", "opt/app/data/token", "opt/secrets", "cache/sound"],
  ["home/.ssh/id", "home/work/runs/other/log", "home/bin/tool", "home/ssl/key", "home/.local/share/keyring"],
  ["home/.local/bin/tool", "home/.local/lib/node_modules/cli/cli.js", `${NVM}/bin/node`, `${NVM}/lib/npm`],
  ["home/.cargo/bin/rustup", "home/.cargo/credentials.toml", "home/.rustup/toolchains/a", "home/.rustup/settings.toml"],
  ["served/notes", "linked/tool", "elsewhere/first", "elsewhere/second"],
];
for (const file of inRoot(FILES.flat())) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, "");
}
symlinkSync("../secrets", join(root, "opt/app/.env"));
symlinkSync("opt/app", join(root, "alias"));
symlinkSync("loop", join(root, "loop"));
symlinkSync("../elsewhere/first", join(root, "linked/first"));

const hidden = {
  folders: [...inRoot(["alias"]), "work"],
  sealed: [...inRoot(["alias/data"]), "work/runs"],
  files: inRoot(["alias/forgehand.yaml", "alias/.env"]),
};

/** The mounts within `root`, for an agent whose command names these files. */
function mounts(named, path = []) {
  const [home, cache] = inRoot(["home", "cache"]);
  const needs = { home, cache, program: ["sh", ...inRoot(named)], paths: [inRoot(path).join(":")] };
  const [perl, ...args] = [...withMounts("/no/box", needs, hidden), "echo", MACHINE_MOUNTS];
  const all = execFileSync(perl, args, { encoding: "utf8" })
    .trim()
    .split(/ (?=--)/);
  return all
    .filter((mount) => mount.includes(root))
    .map((mount) => mount.replaceAll(root, "").replace(/^--ro-bind-try (\S+) \1$/, "$1"));
}

test("private things are covered where they lie within a folder that is shown", () => {
  expect(mounts(["opt", "opt/app/agent.mjs"])).toEqual([
    "/opt",
    "--tmpfs /opt/app",
    "/opt/app/agent.mjs",
    "--ro-bind /dev/null /opt/secrets",
  ]);
});

test("private things are not shown even when they are asked for, under any name", () => {
  const own = ["opt/app", "alias", "alias/data", "alias/data/token", "alias/.env", "opt/app/forgehand.yaml"];
  const users = ["home", "home/.ssh", "home/.ssh/id", "home/work", "home/work/runs/other"];

  expect(mounts([...own, ...users, "loop", "missing"], users)).toEqual([]);
});

test("a file that is reached through a link is shown with the link", () => {
  expect(mounts(["alias/agent.mjs"])).toEqual(["/opt/app/agent.mjs", "--symlink opt/app /alias"]);
});

test("tools in the home are shown with their libraries, and without what lies beside them", () => {
  expect(mounts([], ["home/.local/bin", "home/bin", `${NVM}/bin`])).toEqual([
    "/home/.local/bin",
    "/home/.local/lib",
    `/${NVM}/bin`,
    `/${NVM}/lib`,
    "/home/bin",
  ]);
});

test("rustup is shown with its toolchains, and without Cargo's credentials", () => {
  expect(mounts([], ["home/.cargo/bin"])).toEqual([
    "/home/.cargo/bin",
    "/home/.rustup/settings.toml",
    "/home/.rustup/toolchains",
  ]);
});

test("a socket is not shown, and is covered in a folder that is", async () => {
  const server = createServer().listen(join(root, "served/socket"));
  onTestFinished(() => void server.close());
  await once(server, "listening");

  expect(mounts(["served/socket"])).toEqual([]);
  expect(mounts(["served"])).toEqual(["/served", "--ro-bind /dev/null /served/socket"]);
});

test("a folder's links are remembered until it changes", async () => {
  const remembered = () => mounts([], ["linked"]) && readdirSync(join(root, "cache"));
  rmSync(join(root, "cache/links"), { recursive: true, force: true });
  await expect.poll(remembered, { timeout: 30_000, interval: 300 }).toContain("links");
  expect(mounts([], ["linked"])).toEqual(["/elsewhere/first", "/linked"]);

  symlinkSync("../elsewhere/second", join(root, "linked/second"));

  expect(mounts([], ["linked"])).toEqual(["/elsewhere/first", "/elsewhere/second", "/linked"]);
});
