// Runs one piece in namespaces of its own. However it ends, the kernel then takes its processes and files away.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { root } from "../../scripts/set-up/programs.mjs";
import { recordPiece, SOAK_FOLDER } from "./totals.mjs";

const MB = 1_000_000;
const DISKS = { host: "/tmp/soak-host", vm: "/tmp/soak-vm" };
const DISK_MB = 32;

const tmpfs = (path, mb) => ["--perms", "1777", "--size", String(mb * MB), "--tmpfs", path];
const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();

function namespaces(memoryMb) {
  const builds = join(root, "node_modules/.cache/forgehand");
  mkdirSync(builds, { recursive: true });
  const { PATH, XDG_CACHE_HOME, TEST_GITEA_GIT } = process.env;
  const needed = [root, homedir(), process.execPath, XDG_CACHE_HOME, TEST_GITEA_GIT, ...PATH.split(":")];
  return [
    ["--dev-bind", "/", "/", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--proc", "/proc"],
    // A signal to one's own process group would otherwise reach beyond the namespace.
    "--new-session",
    tmpfs("/tmp", memoryMb),
    needed.filter((path) => path?.startsWith("/tmp/")).flatMap((path) => ["--bind-try", path, path]),
    [builds, "/dev/shm"].flatMap((path) => tmpfs(path, memoryMb)),
    Object.values(DISKS).flatMap((path) => tmpfs(path, DISK_MB)),
    ["--setenv", "TMPDIR", "/tmp", "--chdir", root],
  ].flat();
}

function currentCommit() {
  try {
    return git("rev-parse", "--short", "HEAD") + (git("status", "--porcelain") ? "+changes" : "");
  } catch {
    return "unknown";
  }
}

const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null);

/** Gives the piece's record. Its `failure` is null if it passed. */
export async function runPiece({ seed, items, limitMs, memoryMb }) {
  const begun = { id: randomUUID(), seed, commit: currentCommit(), at: new Date().toISOString() };
  const folder = join(SOAK_FOLDER, `seed-${seed}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  // This stands if the machine goes down.
  recordPiece({ ...begun, failure: "It was interrupted." });
  console.log(`Seed ${seed}: up to ${items} items, in ${Math.round(limitMs / 1_000)} s and ${memoryMb} MB`);

  const settings = { seed, items, deadline: Date.now() + limitMs, memoryMb, folder, disks: DISKS };
  const child = spawn("bwrap", [...namespaces(memoryMb), process.execPath, join(root, "test/chaos/warden.mjs")], {
    env: { ...process.env, CHAOS: JSON.stringify(settings) },
    stdio: ["ignore", "inherit", "inherit"],
    // The warden keeps the deadline. This is in case it cannot.
    timeout: Math.ceil(limitMs) + 10_000,
    killSignal: "SIGKILL",
  });
  const [ending] = await once(child, "exit").catch((error) => [error.message]);
  const verdict = readJson(join(folder, "warden.json")) ?? {
    failure: `It gave no verdict (${ending}). The soak needs Linux, and a bubblewrap that may make namespaces.`,
  };
  const seconds = Math.round((Date.now() - Date.parse(begun.at)) / 1_000);
  const piece = { ...begun, seconds, ...readJson(join(folder, "counts.json")), ...verdict };
  recordPiece(piece);
  if (piece.failure) console.error(`What is known of the failure is in ${folder}`);
  else rmSync(folder, { recursive: true });
  return piece;
}
